package control

import (
	"context"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"confer/app/supervisor"
	"confer/server/runs"
	"confer/server/service"
)

// clientName is how the app's own calls show in the run records.
const clientName = "Confer"

// Ask sends a question to the server child as a client would, and returns the
// result's text, also when that tells of a failure.
func (c *Controller) Ask(ctx context.Context, folder, question string, progress func(string)) (string, error) {
	server := c.State().Server
	if server.Phase != supervisor.Running {
		return "", errors.New("the server is not running; start it first")
	}
	token, err := c.sharedToken()
	if err != nil {
		return "", err
	}
	client := mcp.NewClient(&mcp.Implementation{Name: clientName, Version: service.Version}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, note *mcp.ProgressNotificationClientRequest) {
			progress(note.Params.Message)
		},
	})
	bearer := oauth2.NewClient(ctx, oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}))
	transport := &mcp.StreamableClientTransport{Endpoint: server.URL, HTTPClient: bearer}
	session, err := client.Connect(ctx, transport, nil)
	if err != nil {
		return "", err
	}
	defer session.Close()

	call := &mcp.CallToolParams{Name: runs.AnalyzeTool, Arguments: map[string]string{"directory": folder, "prompt": question}}
	call.SetProgressToken("ask")
	result, err := session.CallTool(ctx, call)
	if err != nil && ctx.Err() == nil && c.State().port() == 0 {
		return "", errors.New("the server was stopped before it answered")
	}
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, content := range result.Content {
		if part, ok := content.(*mcp.TextContent); ok {
			text.WriteString(part.Text)
		}
	}
	return text.String(), nil
}
