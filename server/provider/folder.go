package provider

import (
	"context"

	"confer/server/workspace"
)

// A Folder is what one call may show, and to whom.
type Folder struct {
	// Local is what a local provider sees, and Remote what any other does. They
	// differ when a local-only folder lies inside, and are nil with no files.
	Local, Remote *workspace.Workspace
	// LocalOnly keeps even the prompt from providers that are not local.
	LocalOnly bool
}

// Admit sets what p may see in req, or fails when p may not be asked at all.
func (f Folder) Admit(ctx context.Context, p Provider, req *Request) error {
	switch {
	case (f.LocalOnly || f.Local != f.Remote) && p.Local(ctx):
		req.Workspace, req.LocalOnly = f.Local, true
	case f.LocalOnly:
		return &Failure{
			Status: NotLocal,
			Reason: "this call is local only (by the settings of its folder, or because its thread could read such a folder), and " + p.Name() + " is not a local provider",
			Fix:    "Ask a local provider, such as ollama with a model of its own",
		}
	default:
		req.Workspace = f.Remote
	}
	return nil
}
