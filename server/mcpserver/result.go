package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"confer/server/service"
)

type resultInput struct {
	Run         string          `json:"run" about:"The run id, or its answer's path"`
	WaitSeconds *service.Number `json:"wait_seconds,omitempty" about:"0 to 3600; default 45"`
	Cancel      bool            `json:"cancel,omitempty"`
	Inline      bool            `json:"inline,omitempty" about:"Also return the text of the answer file"`
}

func addResultTool(server *mcp.Server, svc *service.Service) {
	addTool(server, &mcp.Tool{
		Name:        "get_result",
		Description: "Waits for a background run and returns its result, or its progress if it is still running; or cancels it. Also reads any run's answer file.",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}, func(ctx context.Context, caller service.Caller, in resultInput) (service.Result, error) {
		return svc.Await(ctx, caller, service.ResultRequest(in))
	})
}
