package chat

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"confer/server/provider"
	"confer/server/secret"
)

type openAI struct {
	*model
	// newLimit is set once the server has asked for max_completion_tokens, as
	// OpenAI's reasoning models do. Many other servers know only max_tokens.
	newLimit bool
}

type openAIRequest struct {
	Model               string     `json:"model"`
	Messages            []message  `json:"messages"`
	Tools               []toolSpec `json:"tools,omitempty"`
	Stream              bool       `json:"stream"`
	MaxTokens           int        `json:"max_tokens,omitempty"`
	MaxCompletionTokens int        `json:"max_completion_tokens,omitempty"`
	ReasoningEffort     string     `json:"reasoning_effort,omitempty"`
}

type openAIReply struct {
	Choices []struct {
		Message      message `json:"message"`
		FinishReason string  `json:"finish_reason"`
	} `json:"choices"`
	Usage struct {
		PromptTokens     int `json:"prompt_tokens"`
		CompletionTokens int `json:"completion_tokens"`
	} `json:"usage"`
	// Timings come from llama.cpp.
	Timings struct {
		PromptPerSecond    float64 `json:"prompt_per_second"`
		PredictedPerSecond float64 `json:"predicted_per_second"`
	} `json:"timings"`
}

func (o *openAI) probe(context.Context) (target, error) {
	if o.endpoint.key = o.keyInVariable(); o.settings.KeyEnv == "" {
		o.endpoint.key, _ = secret.Key(o.name) // many servers need none, and the rest say so
	}
	return target{model: o.settings.Model, remote: !o.settings.Local}, o.ready()
}

func (o *openAI) keyInVariable() string { return strings.TrimSpace(os.Getenv(o.settings.KeyEnv)) }

func (o *openAI) ready() error {
	if o.settings.KeyEnv != "" && o.keyInVariable() == "" {
		return &provider.Failure{
			Status: provider.NotSignedIn,
			Reason: "the variable that key_env names is not set",
			Fix:    "Set it where Confer is started, or keep the key in the keyring instead",
		}
	}
	return nil
}

func (o *openAI) load(context.Context, target, func(string)) error { return nil }

// path allows for a url given with or without /v1.
func (o *openAI) path(name string) string {
	if strings.Count(strings.TrimRight(o.settings.URL, "/"), "/") == len("//") {
		return "/v1/" + name
	}
	return name
}

func (o *openAI) chat(ctx context.Context, t target, turn turn) (reply, error) {
	// These models may think first, and that counts against the limit. A server
	// may refuse a limit past its context, and our count of tokens is rough.
	thinkingTokens := min(4096, turn.spareTokens/2)
	request := openAIRequest{
		Model: t.model, Messages: slices.Clone(turn.messages), Tools: turn.tools,
		MaxTokens: turn.maxTokens + thinkingTokens, ReasoningEffort: o.settings.Effort,
	}
	for i := range request.Messages {
		request.Messages[i].ToolName = "" // strict servers refuse the key
	}
	if o.newLimit {
		request.MaxTokens, request.MaxCompletionTokens = 0, request.MaxTokens
	}
	var got openAIReply
	if err := o.endpoint.post(ctx, o.path("chat/completions"), request, &got); err != nil {
		if refusal, ok := errors.AsType[*httpError](err); ok && !o.newLimit && refusal.mentions("max_completion_tokens") {
			o.newLimit = true
			return o.chat(ctx, t, turn)
		}
		return reply{}, o.explain(err)
	}
	if len(got.Choices) == 0 {
		return reply{}, &provider.Failure{Status: provider.InvalidAnswer, Reason: "the reply is empty"}
	}
	if got.Choices[0].FinishReason == "content_filter" {
		return reply{}, &provider.Failure{Status: provider.InvalidAnswer, Reason: "the server's content filter stopped the answer", Fix: "Ask another provider"}
	}
	return reply{
		message: got.Choices[0].Message,
		cut:     got.Choices[0].FinishReason == "length",
		tokens:  provider.Tokens{Input: got.Usage.PromptTokens, Output: got.Usage.CompletionTokens},
		speed:   speed{got.Timings.PromptPerSecond, got.Timings.PredictedPerSecond},
	}, nil
}

func (o *openAI) explain(err error) error {
	failure := provider.AsFailure(err)
	switch key := "providers." + o.name; failure.Status {
	case provider.Unreachable:
		failure.Fix = "Start the server, or correct " + key + ".url"
	case provider.NotSignedIn:
		failure.Fix = "Enter its key under Providers in the Confer app, or name a variable that holds it in " + key + ".key_env"
	case provider.ModelMissing:
		failure.Fix = "Check " + key + ".url and " + key + ".model"
	case provider.LimitExceeded:
		failure.Fix = "Set " + key + ".context_tokens to the model's context size"
	}
	return failure
}

func (o *openAI) check(ctx context.Context) provider.Health {
	var list struct {
		Data []struct {
			ID string `json:"id"`
		} `json:"data"`
	}
	_, err := o.model.probe(ctx)
	if err == nil {
		err = o.endpoint.get(ctx, o.path("models"), &list)
	}
	if err != nil {
		return provider.AsFailure(o.explain(err)).Health(o.name)
	}
	var models []string
	for _, m := range list.Data {
		models = append(models, m.ID)
	}
	health := provider.Health{Name: o.name, OK: true, Detail: o.endpoint.address() + "; model " + o.settings.Model}
	// A server with one model may answer to any name.
	if len(models) > 1 && !slices.Contains(models, o.settings.Model) {
		health = o.missing(o.settings.Model).Health(o.name)
	}
	health.Models = models
	return health
}
