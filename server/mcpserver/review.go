package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"confer/server/runs"
	"confer/server/service"
)

type reviewInput struct {
	Directory      string          `json:"working_directory,omitempty" about:"Absolute path in the git work tree; default: the server's own"`
	Base           string          `json:"base,omitempty" about:"Review everything since the merge base with this branch or commit"`
	Paths          []string        `json:"paths,omitempty" about:"Only these files, folders or globs"`
	Agents         []string        `json:"agents,omitempty" about:"Provider names; default: up to two that are ready"`
	Focus          string          `json:"focus,omitempty" about:"What the change is for, or what to look at"`
	TimeoutSeconds *service.Number `json:"timeout_seconds,omitempty" about:"1 to 3600; default 600"`
	Background     bool            `json:"background,omitempty" about:"Return a run id at once, for get_result"`
}

func addReviewTool(server *mcp.Server, svc *service.Service) {
	addTool(server, &mcp.Tool{
		Name: runs.ReviewTool,
		Description: "Has other agents review the uncommitted work, untracked files included. Confer takes the diff itself. " +
			"Returns findings with severity and checked path:line, grouped by place. It can take minutes: prefer background.",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}, func(ctx context.Context, caller service.Caller, in reviewInput) (service.Result, error) {
		return svc.Review(ctx, caller, service.ReviewRequest(in))
	})
}
