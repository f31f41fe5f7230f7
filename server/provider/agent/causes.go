package agent

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"confer/server/lazyregexp"
	"confer/server/provider"
)

// A cause is a known reason for a call to fail: how to recognise it in what a CLI
// prints, and what to tell the user in its place.
type cause struct {
	status provider.Status
	// code, if set, is an HTTP status that means this cause and no other.
	code int
	// matches, if set, recognises it in the text of an error.
	matches func(text string) bool
	// In reason, fix and command, {title} stands for the product, {name} for the
	// provider's name in the settings, {model} for its model, {package} for its
	// npm package and {sign-in} for the command that signs in.
	reason, fix, command string
}

// Error lets a failure carry its cause to where it is put in words.
func (c *cause) Error() string { return string(c.status) }

// fail keeps what the CLI said for the log.
func (c *cause) fail(detail string) *provider.Failure {
	return provider.Fail(c.status, "%w: %s", c, detail)
}

// pattern matches in any letter case. It compiles on first use, since most
// processes never see an agent fail.
func pattern(expression string) func(string) bool {
	compiled := lazyregexp.New(`(?i)` + expression)
	return func(text string) bool { return compiled().MatchString(text) }
}

const chooseModel = "confer-mcp config set providers.{name}.model MODEL"

// specificCauses have a fix of their own. They outrank an error's HTTP status: a
// service may report no credit as 400, 402, 403 or 429.
var specificCauses = []*cause{
	{
		status:  provider.RateLimited,
		matches: pattern(`usage.limit|hit your .{0,20}limit|(daily|weekly|monthly) (quota|limit)|exhausted your capacity`),
		reason:  "{title} has used up its plan's quota", fix: "Wait until the quota renews, or ask another agent",
	},
	{
		status: provider.RateLimited, code: http.StatusPaymentRequired,
		matches: pattern(`credit balance|insufficient.(quota|credit|balance|funds)|(out of|no|more) credits|billing.error|payment required|quota exceeded\. check your plan`),
		reason:  "the account that {title} uses has no credit left", fix: "Add credit to it, or ask another agent",
	},
	{
		status: provider.ModelMissing, code: http.StatusGone,
		matches: pattern(`model.{0,120}(end.of.life|retired|decommissioned|deprecated|no longer (available|offered|supported))`),
		reason:  "the service behind {title} has retired {model}", fix: "Choose another", command: chooseModel,
	},
	{
		status:  provider.Error,
		matches: pattern(`requires more system memory|out of memory`),
		reason:  "{title} or its model ran out of memory", fix: "Close other programs, or choose a smaller model", command: chooseModel,
	},
	{
		status:  provider.Error,
		matches: pattern(`requires a newer version`),
		reason:  "{title} is too old for {model}", fix: "Update it", command: "npm install -g {package}@latest",
	},
	{
		status:  provider.Unreachable,
		matches: pattern(`self.signed.cert|unable.to.(get.local.issuer|verify.(the.first|leaf))|invalid peer certificate`),
		reason:  "{title} does not trust the certificate that it was shown, as happens behind a company's proxy",
		fix:     "Put the path of that proxy's certificate in NODE_EXTRA_CA_CERTS and SSL_CERT_FILE",
	},
}

// generalCauses has one cause for each status. Their patterns are tried in this
// order, on an error that has no telling HTTP status.
var generalCauses = []*cause{
	{
		status:  provider.RateLimited,
		matches: pattern(`rate.?limit|too many requests|quota|overloaded|at capacity|high demand|been exhausted`),
		reason:  "{title} hit a rate limit or is out of quota", fix: "Wait and try again, or ask another agent",
	},
	signedOut,
	{
		status:  provider.ModelMissing,
		matches: pattern(`model.?not.?found|no-route|model unavailable|unknown model|selected model|model.{0,80}(not found|not exist|not supported|not available)|variant unavailable`),
		reason:  "{title} does not offer {model}", fix: "Choose another", command: chooseModel,
	},
	{
		status:  provider.LimitExceeded,
		matches: pattern(`context.?(window|length|overflow|limit)|prompt is too long|input exceeds|too large|token count`),
		reason:  "the prompt is too long for {title}", fix: "Shorten it, or ask another agent",
	},
	{
		status:  provider.Unreachable,
		matches: pattern(`ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH|(cannot|could not|unable to) connect|connection.(refused|failed|error)|fetch failed|error sending request|provider\.transport`),
		reason:  "{title} cannot reach its model", fix: "Check the network and its endpoint, or ask another agent",
	},
	{status: provider.Timeout, reason: "{title} did not finish in time", fix: "Allow more time, or ask for less"},
	{status: provider.InvalidAnswer, reason: "{title} ended without an answer", fix: "Try again, or ask another agent"},
}

// The causes that other code refers to.
var (
	// signedOut takes its fix from needsSignIn.
	signedOut = &cause{
		status:  provider.NotSignedIn,
		matches: pattern(`unauthori[sz]ed|unauthenticated|authenticat|provider\.auth|AuthError|api.?key|not logged in|not signed in|(log|sign) ?in again|/login|auth method|missing environment variable|refresh token`),
		reason:  "{title} is not signed in, or its sign-in was refused",
	}
	noTools = &cause{
		status: provider.Error,
		reason: "{title} could not start Confer's tools", fix: "If Confer was just updated or moved, restart the program that runs it",
	}
	tooMuchOutput = &cause{
		status: provider.LimitExceeded,
		reason: "{title} printed more than the output limit, and was stopped", fix: "Ask for less, or ask another agent",
	}
	unknownCause = &cause{
		status: provider.Error,
		reason: "{title} failed", fix: "The cause is in Confer's log. To check the set-up", command: "confer-mcp doctor",
	}
)

// causeOf returns the general cause for a status.
func causeOf(status provider.Status) *cause {
	for _, c := range generalCauses {
		if c.status == status {
			return c
		}
	}
	return unknownCause
}

var httpCode = lazyregexp.New(`(?i)(?:status|code|API Error)"?:? ?([45]\d\d)\b`)

// classify names the cause of an error. code is its HTTP status, or 0 if the CLI
// gives none apart from the text.
func (d driver) classify(code int, text string) *cause {
	const enough = 4 << 10
	text = text[:min(len(text), enough)]
	match := httpCode().FindStringSubmatch(text)
	if code == 0 && match != nil {
		code, _ = strconv.Atoi(match[1])
	}
	if c := firstMatch(slices.Concat(d.causes, specificCauses), code, text); c != nil {
		return c
	}
	if status := provider.HTTPStatus(code); status != provider.Error {
		return causeOf(status)
	}
	if c := firstMatch(generalCauses, code, text); c != nil {
		return c
	}
	return unknownCause
}

func firstMatch(causes []*cause, code int, text string) *cause {
	for _, c := range causes {
		byCode := c.code != 0 && c.code == code
		byText := c.matches != nil && c.matches(text)
		if byCode || byText {
			return c
		}
	}
	return nil
}

// classifyLog goes by the last complaint in a CLI's standard error, leaving
// aside the frames of a stack trace, whose function names would mislead.
func (d driver) classifyLog(log string) *cause {
	for _, line := range slices.Backward(strings.Split(log, "\n")) {
		if strings.HasPrefix(strings.TrimSpace(line), "at ") {
			continue
		}
		if c := d.classify(0, line); c != unknownCause {
			return c
		}
	}
	return unknownCause
}
