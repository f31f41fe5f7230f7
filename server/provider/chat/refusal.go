package chat

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"confer/server/lazyregexp"
	"confer/server/provider"
)

// A refusal is a server's error. Its words are for the log alone.
type refusal struct {
	cause cause
	code  int
	// inBody is set when the response was a 200, and code is the error's own or a guess.
	inBody bool
	words  string
	// retryAfter is nil when the server did not say how long to wait.
	retryAfter *time.Duration
}

// errNotListed is what a server would say of a model that is not in its list.
var errNotListed = &refusal{cause: noSuchModel, code: http.StatusNotFound, words: "the model is not in the server's list"}

func (r *refusal) Error() string { return fmt.Sprintf("HTTP %d: %s", r.code, r.words) }

func (r *refusal) mentions(phrases ...string) bool {
	words := strings.ToLower(r.words)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(words, phrase) })
}

// A cause is what a refusal comes down to.
type cause int

const (
	unknownCause cause = iota
	outOfMemory
	noCredit
	retired
	freeTierOnly
	noToolSupport
	contextFull
	// unparsedCall is a server that could not parse what its own model wrote.
	unparsedCall
	cannotRunModel
	wrongPath
	badKey
	noSuchModel
	overloaded
)

// A sign gives a cause by a refusal's HTTP code, by its words, or by both.
type sign struct {
	cause cause
	codes []int
	words *regexp.Regexp
}

// statusOverloaded is the code that Anthropic and its gateways give when they are too busy.
const statusOverloaded = 529

// signs are tried in order. Words come before bare codes, because servers use one
// code for many causes: OpenAI's 429 may mean no credit, and OpenRouter's 404 no tools.
var signs = sync.OnceValue(func() []sign {
	words := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?i)` + pattern) }
	return []sign{
		// These quote what the model wrote, which may hold any of the words below.
		{unparsedCall, []int{400, 500}, words(`error parsing tool call|tool_use_failed|failed to parse input`)},
		{outOfMemory, nil, words(`requires more system memory|out of memory|insufficient (memory|system resources)|cudaMalloc|(unable|failed) to allocate`)},
		{noCredit, nil, words(`insufficient[ _](quota|credits?|balance|funds)|credit balance|(more|out of|all available) credits|` +
			`key limit exceeded|spending limit`)},
		{retired, nil, words(`decommissioned|end of life|has been (deprecated|retired)|model.{0,80}no longer (available|supported)`)},
		{freeTierOnly, nil, words(`FreeTierError`)},
		{noToolSupport, nil, words(`support (tools|tool use|tool call|function call)|(tool|function)[ _-]?(s|use|call\w*)\W+(is|are) not (supported|enabled)|enable-auto-tool-choice|requires --jinja`)},
		{contextFull, []int{400, 413, 422, 500}, words(`context.?(length|size|window|limit|overflow)|maximum context|prompt is too long|input token count`)},
		{cannotRunModel, []int{500}, words(`unable to load model|error loading model|unknown model architecture|runner .{0,30}(terminated|stopped)`)},
		{unparsedCall, []int{500}, words(`pars(e|ing)|tool.?call|syntax|unexpected (end|EOF)\b|invalid character`)},
		{wrongPath, nil, words(`unexpected endpoint`)},
		{badKey, []int{400}, words(`api.?key`)},
		{noSuchModel, []int{400, 500}, words(`model.{0,80}(not found|does not exist)|invalid model|no models loaded|not a valid model`)},

		{noCredit, []int{http.StatusPaymentRequired}, nil},
		{retired, []int{http.StatusGone}, nil},
		{contextFull, []int{http.StatusRequestEntityTooLarge}, nil},
		{badKey, []int{http.StatusUnauthorized, http.StatusForbidden}, nil},
		{noSuchModel, []int{http.StatusNotFound}, nil},
		{overloaded, []int{http.StatusTooManyRequests, http.StatusServiceUnavailable, statusOverloaded}, nil},
	}
})

func (s sign) fits(r *refusal) bool {
	codeFits := s.codes == nil || slices.Contains(s.codes, r.code)
	wordsFit := s.words == nil || s.words.MatchString(r.words)
	return codeFits && wordsFit
}

// refusalIn returns the error that a response holds, or nil if it holds none. Key
// is kept out of its words, since some servers quote the key that they refuse.
func refusalIn(response *http.Response, body []byte, key string) *refusal {
	const maxWordsBytes = 2000
	r := &refusal{code: response.StatusCode, words: string(body), retryAfter: retryAfter(response.Header)}
	if r.code == http.StatusOK {
		// OpenRouter and LM Studio report an error with a 200.
		detail := gjson.GetBytes(body, "error")
		if !detail.IsObject() && detail.Str == "" {
			detail = gjson.GetBytes(body, "choices.0.error")
		}
		if !detail.IsObject() && detail.Str == "" {
			return nil
		}
		r.inBody = true
		r.words = detail.Raw
		r.code = int(detail.Get("code").Int())
		if r.code < http.StatusBadRequest || r.code > 599 {
			r.code = http.StatusInternalServerError
		}
	}
	if key != "" {
		r.words = strings.ReplaceAll(r.words, key, "[key]")
	}
	r.words = r.words[:min(len(r.words), maxWordsBytes)]
	if i := slices.IndexFunc(signs(), func(s sign) bool { return s.fits(r) }); i >= 0 {
		r.cause = signs()[i].cause
	}
	return r
}

// retryAfter reads the header, which is a number of seconds or a date.
func retryAfter(header http.Header) *time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if wait, err := time.ParseDuration(value + "s"); err == nil {
		return new(max(wait, 0))
	}
	if at, err := http.ParseTime(value); err == nil {
		return new(max(time.Until(at), 0))
	}
	return nil
}

// windowSize matches how llama.cpp, vLLM, OpenAI, LM Studio and Ollama state their context.
var windowSize = lazyregexp.New(`(?i)(?:n_ctx\W*|context (?:length|size|window)(?: is| of)?(?: only)? \(?)(\d{3,8})`)

// statedWindow is the context that a refusal says the model has, or 0.
func (r *refusal) statedWindow() int {
	match := windowSize().FindStringSubmatch(r.words)
	if match == nil {
		return 0
	}
	tokens, _ := strconv.Atoi(match[1])
	return tokens
}

// explain words the failures that are the same for both APIs. Each API then puts in
// the fixes that only it can give. It also returns the cause, for that purpose.
func (m *model) explain(err error) (*provider.Failure, cause) {
	refused, ok := errors.AsType[*refusal](err)
	if !ok {
		return provider.AsFailure(err), unknownCause
	}
	server := m.endpoint.address()
	theModel := "the model " + m.modelName()
	setModel := "Set " + m.setting("model")
	f := &provider.Failure{Status: provider.Error, Cause: refused}
	switch refused.cause {
	case outOfMemory:
		f.Reason = "the server has too little memory for " + theModel
		f.Fix = "Close other programs there, or have it load a smaller model or less context"
	case noCredit:
		f.Status = provider.RateLimited
		f.Reason = "the account at " + server + " has no credit left"
		f.Fix = "Add credit there, or use another provider"
	case retired:
		f.Status = provider.ModelMissing
		f.Reason = theModel + " has been retired by " + server
		f.Fix = setModel + " to one that it still offers"
	case freeTierOnly:
		f.Status = provider.NotSignedIn
		f.Reason = "OpenCode's free models serve only OpenCode with its own tools, shell included, which Confer never offers"
		f.Fix = setModel + " to a paid one, or use another provider"
	case noToolSupport:
		f.Status = provider.ModelMissing
		f.Reason = theModel + " cannot call tools"
		f.Fix = setModel + " to one that can"
	case contextFull:
		f.Status = provider.LimitExceeded
		f.Reason = "the request does not fit in the context of " + theModel
		f.Fix = "Have the server load it with more context, and set " + m.setting("context_tokens") + " to that size"
	case cannotRunModel:
		f.Reason = "the server could not run " + theModel
		f.Fix = "Update the server, download the model again, or try a smaller one"
	case wrongPath:
		f.Reason = "the server has no API at " + server
		f.Fix = "Correct " + m.setting("url") + ", which usually ends in /v1"
	case badKey:
		f.Status = provider.NotSignedIn
		f.Reason = server + " wants a key, or refused the one it got"
		f.Fix = "Enter its key under Providers in the Confer app, or name a variable that holds it in " + m.setting("key_env")
	case noSuchModel:
		f.Status = provider.ModelMissing
		f.Reason = server + " does not have " + theModel
		f.Fix = setModel + " to one that it has, or correct " + m.setting("url")
	case overloaded:
		f.Status = provider.RateLimited
		f.Reason = server + " is over its rate limit, or overloaded"
		f.Fix = "Ask again later"
		if refused.retryAfter != nil {
			f.RetryAfter = *refused.retryAfter
			f.Fix = "Ask again in " + refused.retryAfter.Round(time.Second).String()
		}
	default:
		f.Reason = fmt.Sprintf("%s answered with HTTP %d", server, refused.code)
		if refused.inBody {
			f.Reason = server + " answered with an error"
		}
		f.Fix = "What it said is in confer.log, in the settings folder"
	}
	return f, refused.cause
}

// modelName is that of the model that serves, or before that is known, of the one in the settings.
func (m *model) modelName() string {
	return cmp.Or(m.target.model, m.settings.Model)
}
