package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"confer/server/config"
	"confer/server/provider"
)

var (
	// errStale marks a failure that an out-of-date idea of the program could cause.
	errStale = errors.New("the program may have changed")
	// errRejected marks a CLI that did not know one of our arguments.
	errRejected = errors.New("arguments rejected")
)

// signs are tried in order on an error's text, when it comes with no HTTP code.
var signs = sync.OnceValue(func() []sign {
	return []sign{
		newSign(provider.RateLimited, `rate.?limit|usage limit|too many requests|quota|overloaded|at capacity|high demand|been exhausted|credit balance|hit your .{0,20}limit`),
		newSign(provider.NotSignedIn, `unauthori[sz]ed|unauthenticated|authenticat|provider\.auth|AuthError|api.?key|not logged in|not signed in|(log|sign) ?in again|/login|auth method|missing environment variable|refresh token`),
		newSign(provider.ModelMissing, `model.?not.?found|no-route|model unavailable|unknown model|selected model|model.{0,80}(not found|not exist|not supported|deprecated)|variant unavailable`),
		newSign(provider.LimitExceeded, `context.?(window|length|overflow)|prompt is too long|input exceeds|too large|token count`),
		newSign(provider.Unreachable, `ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH|(cannot|unable to) connect|connection.(refused|failed|error)|fetch failed|error sending request|provider\.transport`),
	}
})

type sign struct {
	status  provider.Status
	pattern *regexp.Regexp
}

func newSign(status provider.Status, pattern string) sign {
	return sign{status, regexp.MustCompile(`(?i)` + pattern)}
}

var (
	httpCode = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:status|code|API Error)"?:? ?([45]\d\d)\b`)
	})
	rejection = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)unexpected argument|unknown (option|argument|flag)|unrecognized (flag|option)|^Positionals:`)
	})
)

// classify names the cause of an error, from its HTTP code if that is not 0.
func classify(code int, text string) provider.Status {
	const enough = 4 << 10
	text = text[:min(len(text), enough)]
	if match := httpCode().FindStringSubmatch(text); code == 0 && match != nil {
		code, _ = strconv.Atoi(match[1])
	}
	if status := provider.HTTPStatus(code); status != provider.Error {
		return status
	}
	for _, sign := range signs() {
		if sign.pattern.MatchString(text) {
			return sign.status
		}
	}
	return provider.Error
}

// classifyLog goes by the last complaint in a CLI's stderr.
func classifyLog(log string) provider.Status {
	for _, line := range slices.Backward(strings.Split(log, "\n")) {
		if status := classify(0, line); status != provider.Error && !strings.HasPrefix(strings.TrimSpace(line), "at ") {
			return status
		}
	}
	return provider.Error
}

// explain puts a failure in our own words, with its fix.
func (a *agent) explain(err error) *provider.Failure {
	f := provider.AsFailure(err)
	switch {
	case errors.Is(err, errRejected):
		return a.needsUpdate("", f.Cause)
	case f.Reason != "":
		return f
	case errors.Is(err, context.Canceled):
		f.Reason = "the call was cancelled"
		return f
	}
	switch f.Status {
	case provider.Timeout:
		f.Reason, f.Fix = a.title+" did not finish in time", "Allow more time, or ask for less"
	case provider.NotSignedIn:
		f.Reason = a.title + " is not signed in, or its sign-in was refused"
		f.Fix, f.Command = a.signInFix()
	case provider.RateLimited:
		f.Reason, f.Fix = a.title+" hit a rate limit or is out of quota", "Wait and try again, or ask another agent"
	case provider.Unreachable:
		f.Reason, f.Fix = a.title+" cannot reach its model", "Check the network and its endpoint, or ask another agent"
	case provider.ModelMissing:
		f.Reason = a.title + " does not offer " + cmp.Or(a.settings.Model, "the model that it is set to use")
		f.Fix, f.Command = "Choose another", "confer-mcp config set providers."+a.name+".model MODEL"
	case provider.LimitExceeded:
		f.Reason, f.Fix = "the prompt is too long for "+a.title, "Shorten it, or ask another agent"
	case provider.InvalidAnswer:
		f.Reason, f.Fix = a.title+" gave an empty answer", "Try again, or ask another agent"
	default:
		f.Reason = a.title + " failed"
		if f.Exit != 0 {
			f.Reason += " with exit code " + strconv.Itoa(f.Exit)
		}
		f.Fix, f.Command = "The cause is in Confer's log. To check the set-up", "confer-mcp doctor"
	}
	return f
}

func (a *agent) loginCommand() string {
	return strings.TrimSpace(string(a.settings.Kind) + " " + a.login)
}

// needsInstall keeps the user on the line of releases that their version is from.
func (a *agent) needsInstall(version, reason, fix string, cause error) *provider.Failure {
	command := "npm install -g " + a.releaseOf(version).pkg + "@latest"
	return &provider.Failure{Status: provider.NotInstalled, Reason: reason, Fix: fix, Command: command, Cause: cause}
}

func (a *agent) needsUpdate(version string, cause error) *provider.Failure {
	reason := fmt.Sprintf("%s %s cannot be confined to Confer's tools; %s or later is needed",
		a.title, cmp.Or(version, "as installed"), a.releaseOf(version).minimum)
	return a.needsInstall(version, reason, "Update it", cause)
}

func (a *agent) noScratch(err error) *provider.Failure {
	return &provider.Failure{
		Status: provider.Error, Reason: "cannot write to the temp folder " + os.TempDir(),
		Fix: "Free some space there, or check its permissions", Cause: err,
	}
}

// badConfig reports a file of the user's without which the call could go to
// another model or provider than theirs.
func badConfig(kind config.Kind, path string, err error) *provider.Failure {
	return &provider.Failure{
		Status: provider.Error, Reason: path + " cannot be read or parsed",
		Fix: "Correct it; " + string(kind) + " itself will say where", Cause: err,
	}
}
