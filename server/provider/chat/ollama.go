package chat

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"confer/server/provider"
)

type ollama struct {
	*model
	installed []installedModel
}

type installedModel struct {
	Name         string   `json:"name"`
	Size         int64    `json:"size"`
	RemoteHost   string   `json:"remote_host"`
	Capabilities []string `json:"capabilities"`
}

type ollamaRequest struct {
	Model     string     `json:"model"`
	Messages  []message  `json:"messages,omitempty"`
	Tools     []toolSpec `json:"tools,omitempty"`
	Stream    bool       `json:"stream"`
	Think     any        `json:"think"` // false, or a level
	KeepAlive string     `json:"keep_alive"`
	// Unless both are false, an overlong prompt silently loses its question.
	Truncate bool          `json:"truncate"`
	Shift    bool          `json:"shift"`
	Options  ollamaOptions `json:"options"`
}

type ollamaOptions struct {
	NumCtx     int `json:"num_ctx"`
	NumPredict int `json:"num_predict,omitempty"`
}

type ollamaReply struct {
	Message            message       `json:"message"`
	Done               bool          `json:"done"`
	DoneReason         string        `json:"done_reason"`
	PromptEvalCount    int           `json:"prompt_eval_count"`
	PromptEvalDuration time.Duration `json:"prompt_eval_duration"`
	EvalCount          int           `json:"eval_count"`
	EvalDuration       time.Duration `json:"eval_duration"`
}

func (o *ollama) ready() error { return nil }

func (o *ollama) probe(ctx context.Context) (target, error) {
	var tags struct {
		Models []installedModel `json:"models"`
	}
	if err := o.endpoint.get(ctx, "/api/tags", &tags); err != nil {
		if provider.AsFailure(err).Status == provider.ModelMissing { // HTTP 404
			return target{}, &provider.Failure{
				Status: provider.Error, Reason: "what answers at " + o.endpoint.address() + " is not an Ollama", Cause: err,
				Fix: "Give providers." + o.name + `.url with no /v1 or /api after it, or use the kind "openai" for another server`,
			}
		}
		return target{}, o.explain(err)
	}
	o.installed = tags.Models
	t := target{model: o.settings.Model, remote: o.endpoint.public.Load() && !o.settings.Local}
	listed := slices.IndexFunc(o.installed, func(m installedModel) bool {
		return strings.EqualFold(m.Name, t.model) || strings.EqualFold(m.Name, t.model+":latest")
	})
	switch {
	case isCloudName(t.model), listed >= 0 && o.installed[listed].RemoteHost != "":
		t.remote = true
	case listed >= 0:
	case o.settings.DefaultModel:
		if t.model = o.nearModel(ctx); t.model == "" {
			return target{}, o.missing(o.settings.Model)
		}
	default:
		t.unlisted = true
	}
	return t, nil
}

func isCloudName(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ":cloud") || strings.HasSuffix(name, "-cloud")
}

// isPlainName reports whether a model's name is safe to paste into a shell.
func isPlainName(name string) bool {
	return strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789._:/-") == ""
}

// nearModel picks the installed local model with tools that is nearest in size
// to the default: a smaller one answers worse, and a larger one too slowly.
func (o *ollama) nearModel(ctx context.Context) string {
	const defaultSize = 17 << 30
	distance := func(m installedModel) int { return int(max(m.Size-defaultSize, defaultSize-m.Size) >> 20) }
	nearest := slices.SortedStableFunc(slices.Values(o.installed), func(a, b installedModel) int {
		return distance(a) - distance(b)
	})
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	for _, m := range nearest {
		if m.RemoteHost == "" && !isCloudName(m.Name) && o.hasTools(ctx, m) {
			return m.Name
		}
	}
	return ""
}

func (o *ollama) hasTools(ctx context.Context, m installedModel) bool {
	if m.Capabilities == nil {
		request := struct {
			Model string `json:"model"`
		}{m.Name}
		_ = o.endpoint.post(ctx, "/api/show", request, &m) // with no answer, it has none
	}
	return slices.Contains(m.Capabilities, "tools")
}

// load sends no prompt, and the options of the turns to come: others would reload the model.
func (o *ollama) load(ctx context.Context, t target, progress func(string)) error {
	progress("loading " + t.model)
	return o.endpoint.post(ctx, "/api/generate", o.request(t, turn{}), &ollamaReply{})
}

func (o *ollama) request(t target, turn turn) ollamaRequest {
	request := ollamaRequest{
		Model: t.model, Messages: turn.messages, Tools: turn.tools, Think: false, KeepAlive: "30m",
		Options: ollamaOptions{NumCtx: o.contextTokens(), NumPredict: turn.maxTokens},
	}
	if strings.Contains(t.model, "gpt-oss") {
		request.Think = "low" // it cannot stop thinking
	}
	return request
}

func (o *ollama) chat(ctx context.Context, t target, turn turn) (reply, error) {
	var got ollamaReply
	if err := o.endpoint.post(ctx, "/api/chat", o.request(t, turn), &got); err != nil {
		return reply{}, o.explain(err)
	}
	if !got.Done {
		return reply{}, &provider.Failure{Status: provider.InvalidAnswer, Reason: "the reply is not complete"}
	}
	return reply{
		message: got.Message,
		cut:     got.DoneReason == "length",
		tokens:  provider.Tokens{Input: got.PromptEvalCount, Output: got.EvalCount},
		speed:   speed{rate(got.PromptEvalCount, got.PromptEvalDuration), rate(got.EvalCount, got.EvalDuration)},
	}, nil
}

// explain adds the fix to the failures that have one.
func (o *ollama) explain(err error) error {
	failure := provider.AsFailure(err)
	refusal, refused := errors.AsType[*httpError](err)
	switch {
	case failure.Status == provider.Unreachable && o.onThisMachine():
		failure.Fix, failure.Command = "Install Ollama from ollama.com, then open its app or start it", "ollama serve"
	case failure.Status == provider.Unreachable, refused && refusal.code == http.StatusForbidden:
		failure.Status = provider.Unreachable
		failure.Fix = "Check providers." + o.name + ".url, and give that machine's IP address as fallback_url. " +
			`On that machine Ollama must listen on the network: switch on "Expose Ollama to the network" in its app, or run`
		failure.Command = "OLLAMA_HOST=0.0.0.0 ollama serve"
	case failure.Status == provider.ModelMissing && o.target.model != "":
		missing := o.missing(o.target.model)
		missing.Cause = failure.Cause
		return missing
	case refused && refusal.mentions("support tools"):
		return o.noTools()
	}
	return failure
}

func (o *ollama) noTools() *provider.Failure {
	return &provider.Failure{
		Status: provider.ModelMissing,
		Reason: "the model " + o.target.model + " cannot call tools",
		Fix:    "Set providers." + o.name + ".model to one that can, such as qwen3.5:9b",
	}
}

func (o *ollama) onThisMachine() bool {
	u, err := url.Parse(o.settings.URL)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return ip.IsLoopback() || u.Hostname() == "localhost"
}

func (o *ollama) check(ctx context.Context) provider.Health {
	t, err := o.model.probe(ctx)
	if err == nil && t.unlisted {
		err = o.missing(t.model)
	}
	health := provider.Health{Name: o.name, OK: true, Detail: "model " + t.model}
	if err != nil {
		health = provider.AsFailure(err).Health(o.name)
	} else if t.model != o.settings.Model {
		health.Detail += fmt.Sprintf(" (in place of %s, which is not installed)", o.settings.Model)
	}
	if t.remote {
		health.Detail += ", not local"
	}
	if health.OK || health.Status == provider.ModelMissing {
		var about struct {
			Version string `json:"version"`
		}
		_ = o.endpoint.get(ctx, "/api/version", &about) // only for the detail
		health.Detail = fmt.Sprintf("%s at %s; %s", strings.TrimSpace("Ollama "+about.Version), o.endpoint.address(), health.Detail)
	}
	for _, m := range o.installed {
		health.Models = append(health.Models, m.Name)
	}
	return health
}
