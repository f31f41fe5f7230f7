package mcpserver

import (
	"context"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"confer/server/config"
	"confer/server/runs"
	"confer/server/service"
)

type analyzeInput struct {
	Directory string          `json:"directory" about:"Absolute path of the folder"`
	Prompt    string          `json:"prompt" about:"The question. Name any file, symbol or error text you know"`
	MaxWords  *service.Number `json:"maxWords,omitempty" about:"Longest answer; default 300"`
	BudgetMs  *service.Number `json:"budgetMs,omitempty" about:"Wall time for the whole call"`
}

// diagnoseInput is analyzeInput without the descriptions, which a client would
// otherwise read once for each provider.
type diagnoseInput struct {
	Directory string          `json:"directory"`
	Prompt    string          `json:"prompt"`
	MaxWords  *service.Number `json:"maxWords,omitempty"`
	BudgetMs  *service.Number `json:"budgetMs,omitempty"`
}

// analyzers keeps one diagnostic tool for each provider in the chain.
type analyzers struct {
	server *mcp.Server
	svc    *service.Service
	chain  []string
}

func addAnalyzeTools(server *mcp.Server, svc *service.Service) *analyzers {
	a := &analyzers{server: server, svc: svc}
	addTool(server, &mcp.Tool{
		Name: runs.AnalyzeTool,
		Description: "Answers a question about a folder of code, read-only, with a local model or its fallbacks, " +
			"and checks the path:line citations. Set budgetMs to about 90000 for a focused question, " +
			"180000 for several files, 270000 for a deep one. If no model answers, you get the best passages.",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}, func(ctx context.Context, caller service.Caller, in analyzeInput) (service.Result, error) {
		return a.ask(ctx, caller, in, "")
	})
	a.followChain()
	return a
}

func (a *analyzers) ask(ctx context.Context, caller service.Caller, in analyzeInput, provider string) (service.Result, error) {
	return a.svc.Analyze(ctx, caller, service.Question{
		Directory: in.Directory, Prompt: in.Prompt, MaxWords: in.MaxWords, BudgetMs: in.BudgetMs, Provider: provider,
	})
}

func (a *analyzers) followChain() {
	settings, _ := a.svc.Settings()
	if settings == nil {
		settings = config.Defaults() // their tools will say what is wrong
	}
	for _, name := range a.chain {
		if !slices.Contains(settings.Chain, name) {
			a.server.RemoveTools(runs.AnalyzeTool + "_" + name)
		}
	}
	for _, name := range settings.Chain {
		if slices.Contains(a.chain, name) {
			continue
		}
		addTool(a.server, &mcp.Tool{
			Name:        runs.AnalyzeTool + "_" + name,
			Description: "Diagnostic: analyze_code with only " + name + ".",
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		}, func(ctx context.Context, caller service.Caller, in diagnoseInput) (service.Result, error) {
			return a.ask(ctx, caller, analyzeInput(in), name)
		})
	}
	a.chain = settings.Chain
}
