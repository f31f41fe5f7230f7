package chat

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"confer/server/provider"
	"confer/server/provider/suggest"
)

// ollama speaks Ollama's own API, which unlike its OpenAI one can set the context.
type ollama struct {
	*model
	installed []installedModel
	// effort is the setting, less what the server has refused of it.
	effort string
}

func newOllama(m *model) *ollama {
	return &ollama{model: m, effort: strings.ToLower(m.settings.Effort)}
}

// An ollamaRequest has no "shift". From Ollama 0.30 a change in it reloads the
// model, so setting it would fight every other app that uses the same one.
type ollamaRequest struct {
	Model     string     `json:"model"`
	Messages  []any      `json:"messages,omitempty"`
	Tools     []toolSpec `json:"tools,omitempty"`
	Stream    bool       `json:"stream"`
	Think     any        `json:"think"` // a boolean, or a level
	KeepAlive string     `json:"keep_alive"`
	// Truncate stays false, or an overlong prompt would silently lose its question.
	Truncate bool          `json:"truncate"`
	Options  ollamaOptions `json:"options"`
}

type ollamaOptions struct {
	// NumCtx is the same on every request, since a change reloads the model.
	NumCtx     int `json:"num_ctx"`
	NumPredict int `json:"num_predict,omitempty"`
}

type ollamaResponse struct {
	Message            message       `json:"message"`
	Done               bool          `json:"done"`
	DoneReason         string        `json:"done_reason"`
	PromptEvalCount    int           `json:"prompt_eval_count"`
	PromptEvalDuration time.Duration `json:"prompt_eval_duration"`
	EvalCount          int           `json:"eval_count"`
	EvalDuration       time.Duration `json:"eval_duration"`
}

func (o *ollama) ready() error { return nil }

// load sends no prompt, and the options of the turns to come: others would reload
// the model. A fault that matters comes again with the first turn.
func (o *ollama) load(ctx context.Context, t target, progress func(string)) {
	progress("loading " + t.model)
	_ = o.endpoint.post(ctx, "/api/generate", o.request(t, chatRequest{}), &ollamaResponse{})
}

func (o *ollama) request(t target, req chatRequest) ollamaRequest {
	return ollamaRequest{
		Model:     t.model,
		Messages:  onTheWire(req.messages),
		Tools:     req.tools,
		Think:     o.think(t),
		KeepAlive: "30m",
		Options:   ollamaOptions{NumCtx: o.settings.ContextWindow(), NumPredict: req.maxTokens},
	}
}

// think turns the effort setting, which may be in any provider's words, into Ollama's.
func (o *ollama) think(t target) any {
	if meansNoThinking(o.effort) {
		if strings.Contains(t.model, "gpt-oss") {
			return "low" // it cannot stop thinking
		}
		return false
	}
	switch o.effort {
	case "minimal", "low":
		return "low"
	case "medium":
		return "medium"
	case "high", "xhigh", "max":
		return "high"
	default:
		return true
	}
}

func (o *ollama) chat(ctx context.Context, t target, req chatRequest) (completion, error) {
	var got ollamaResponse
	err := o.endpoint.post(ctx, "/api/chat", o.request(t, req), &got)
	refused, isRefusal := errors.AsType[*refusal](err)
	if isRefusal && o.adapt(refused) {
		return o.chat(ctx, t, req)
	}
	if err != nil {
		return completion{}, err
	}
	if !got.Done {
		return completion{}, &provider.Failure{Status: provider.InvalidAnswer, Reason: "the reply is not complete", Fix: "Ask again"}
	}
	return completion{
		message:    got.Message,
		cut:        got.DoneReason == "length",
		tokens:     provider.Tokens{Input: got.PromptEvalCount, Output: got.EvalCount},
		speed:      speed{Prompt: rate(got.PromptEvalCount, got.PromptEvalDuration), Output: rate(got.EvalCount, got.EvalDuration)},
		generating: got.EvalDuration,
	}, nil
}

// adapt asks for less thinking when the model cannot give what was asked, and
// reports whether there was less to ask for.
func (o *ollama) adapt(refused *refusal) bool {
	before := o.effort
	switch {
	case refused.code != http.StatusBadRequest || before == "":
	case refused.mentions("support thinking"):
		o.effort = ""
	case refused.mentions("think value"): // older versions take a level only for gpt-oss
		o.effort = "true"
	}
	return o.effort != before
}

func (o *ollama) explain(err error) *provider.Failure {
	f, cause := o.model.explain(err)
	refused, _ := errors.AsType[*refusal](err)
	// Ollama answers 403 to a Host header that it does not know as its own.
	hostRefused := cause == badKey && refused.code == http.StatusForbidden && !o.target.remote
	switch {
	case f.Status == provider.Unreachable && o.endpoint.isOnThisMachine():
		f.Fix = "Install Ollama from ollama.com if you lack it, then open its app or start it"
		f.Command = "ollama serve"
	case f.Status == provider.Unreachable, hostRefused:
		if hostRefused {
			f.Status = provider.Unreachable
			f.Reason = o.endpoint.address() + " refuses requests from the network"
		}
		f.Fix = "Check " + o.setting("url") + ", and give that machine's IP address as fallback_url. " +
			`On that machine Ollama must listen on the network: switch on "Expose Ollama to the network" in its app, or run`
		f.Command = "OLLAMA_HOST=0.0.0.0 ollama serve"
	case cause == badKey && o.target.remote:
		f.Reason = "Ollama is not signed in, which its cloud models need"
		f.Fix = "Sign in"
		f.Command = "ollama signin"
	case cause == badKey:
		f.Fix = `Point ` + o.setting("url") + ` at Ollama itself, or use the kind "openai", which can send a key`
	case cause == noSuchModel:
		o.explainMissing(f)
	case cause == outOfMemory:
		o.explainOutOfMemory(f)
	}
	return f
}

func (o *ollama) explainMissing(f *provider.Failure) {
	name := o.modelName()
	f.Reason = "the model " + name + " is not installed"
	isHere := o.endpoint.isOnThisMachine()
	needsAppleSilicon := strings.HasSuffix(name, "-mlx") && !suggest.ThisMachine().AppleSilicon
	switch {
	case isHere && o.settings.DefaultModel:
		// Any installed model serves for the default, so nothing has to be set.
		fitting := suggest.Model()
		f.Reason = "Ollama has no model to answer with"
		f.Fix = "Download " + fitting.String() + ", which fits this machine"
		f.Command = fitting.Command()
	case isHere && needsAppleSilicon:
		fitting := suggest.Model()
		f.Reason += ", and runs only on Apple silicon"
		f.Fix = "Use " + fitting.String() + ", which fits this machine"
		f.Command = o.switchCommand(fitting)
	case isPlainName(name):
		f.Fix = "Set " + o.setting("model") + " to one that the server has, or download it there"
		f.Command = "ollama pull " + name
	}
}

func (o *ollama) explainOutOfMemory(f *provider.Failure) {
	const lessContext = 8192
	smaller, found := suggest.SmallerThan(o.modelName())
	// The suggestions know nothing of a model from outside their list.
	isSmaller := o.target.billions == 0 || billionsIn(smaller.Name) < o.target.billions
	switch {
	case found && isSmaller && o.endpoint.isOnThisMachine():
		f.Fix = "Close other programs, lower " + o.setting("context_tokens") + ", or use the smaller " + smaller.String()
		f.Command = o.switchCommand(smaller)
	case o.settings.ContextWindow() > lessContext:
		f.Fix = "Close other programs there, use a smaller model, or give it less context"
		f.Command = "confer-mcp config set " + o.setting("context_tokens") + " 8192"
	}
}

// switchCommand downloads a model and makes it this provider's.
func (o *ollama) switchCommand(to suggest.Suggestion) string {
	return to.Command() + " && confer-mcp config set " + o.setting("model") + " " + to.Name
}

// isPlainName reports whether a model's name is safe to paste into a shell.
func isPlainName(name string) bool {
	return strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789._:/-") == ""
}
