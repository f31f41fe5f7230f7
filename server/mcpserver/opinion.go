package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"confer/server/runs"
	"confer/server/service"
)

type opinionInput struct {
	Prompt         string          `json:"prompt" about:"It sees none of your conversation: give the goal, what you tried, and file names"`
	Agent          string          `json:"agent,omitempty" about:"codex (default), claude, gemini, opencode, or another provider such as ollama"`
	Directory      string          `json:"working_directory,omitempty" about:"Absolute path of the project; default: the server's own"`
	TimeoutSeconds *service.Number `json:"timeout_seconds,omitempty" about:"1 to 3600; default 120"`
	OutputDir      string          `json:"output_directory,omitempty" about:"Existing folder for the answer file"`
	Inline         bool            `json:"inline,omitempty" about:"Also return the answer. Set it if you cannot read the temp folder"`
	FollowUp       string          `json:"follow_up,omitempty" about:"Path or id of an earlier answer to continue"`
	Background     bool            `json:"background,omitempty" about:"Return a run id at once, for get_result"`
	Write          bool            `json:"write,omitempty" about:"Let it edit files, where the user allows that"`
}

func addOpinionTool(server *mcp.Server, svc *service.Service) {
	addTool(server, &mcp.Tool{
		Name: runs.OpinionTool,
		Description: "Asks another agent, which can read the project but run nothing. Returns the path of a Markdown file " +
			"with its answer; citations that do not hold are listed at the end. Use background past 240 seconds.",
		// Not read-only, because of write; an edit keeps the original.
		Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false)},
	}, func(ctx context.Context, caller service.Caller, in opinionInput) (service.Result, error) {
		return svc.Opinion(ctx, caller, service.OpinionRequest(in))
	})
}
