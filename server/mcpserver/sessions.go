package mcpserver

import (
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// sessionCalls lets the calls of an HTTP session end with it. Left alone, the SDK
// waits for them, and an agent would work on for a client that has quit.
type sessionCalls struct {
	cancels sync.Map // of *context.CancelFunc, to the session's id
}

func (s *sessionCalls) track(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if id := req.GetSession().ID(); id != "" && method == "tools/call" {
			var cancel context.CancelFunc
			ctx, cancel = context.WithCancel(ctx)
			defer cancel()
			s.cancels.Store(&cancel, id)
			defer s.cancels.Delete(&cancel)
		}
		return next(ctx, method, req)
	}
}

func (s *sessionCalls) end(id string) {
	for cancel, session := range s.cancels.Range {
		if session == id {
			(*cancel.(*context.CancelFunc))()
		}
	}
}
