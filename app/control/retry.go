package control

import (
	"context"
	"slices"
	"strings"

	"confer/server/provider"
	"confer/server/review"
	"confer/server/runs"
	"confer/server/service"
)

// CanRetry reports whether the run got no answer, and enough is kept to ask again.
func (r Report) CanRetry() bool {
	ended := r.State != runs.Running && r.State != runs.Done
	switch {
	case !ended || r.Tool == runs.SearchTool:
		return false
	case r.Tool == runs.ReviewTool:
		return r.Review != nil
	case r.Tool == runs.OpinionTool:
		// Only a call that was refused its folder can have ended before an agent was chosen.
		isAgentSettled := r.agent() != "" || r.FolderToAllow != ""
		return r.Question != "" && isAgentSettled && !r.wasKeptLocal()
	default:
		return r.Question != "" && folderOf(r.Record) != ""
	}
}

// wasKeptLocal reports whether the call was refused to a provider that is not local. Its
// thread may be the reason, and a retry would leave that behind.
func (r Report) wasKeptLocal() bool {
	return slices.ContainsFunc(r.Attempts, func(attempt runs.Attempt) bool { return attempt.Status == string(provider.NotLocal) })
}

// agent is who an opinion was for, or "" if that is not known.
func (r Report) agent() string {
	switch {
	case len(r.Asked) > 0:
		return r.Asked[0]
	case len(r.Attempts) > 0:
		return r.Attempts[0].Provider
	default:
		return ""
	}
}

// Retry makes a run's call again, as a new run whose record tells how it went. It
// never lets an agent write, and an opinion starts a new thread. It is slow.
func (c *Controller) Retry(r Report) {
	ctx := context.Background()
	caller := service.Caller{Client: ownClient, Progress: func(string) {}}
	folder := r.SourceFolder()
	switch r.Tool {
	case runs.ReviewTool:
		_, _ = c.service.Review(ctx, caller, reviewAgain(r.Review))
	case runs.OpinionTool:
		_, _ = c.service.Opinion(ctx, caller, service.OpinionRequest{Prompt: r.Question, Directory: folder, Agent: r.agent()})
	default:
		only := strings.TrimPrefix(strings.TrimPrefix(r.Tool, runs.AnalyzeTool), "_")
		_, _ = c.analyze(ctx, caller, service.Question{Directory: folder, Prompt: r.Question, Provider: only})
	}
}

func reviewAgain(earlier *review.Kept) service.ReviewRequest {
	request, target := earlier.Request, earlier.Request.Target
	return service.ReviewRequest{
		Directory: earlier.Folder, Base: target.Base, Staged: target.Staged, Commit: target.Commit, Paths: target.Paths,
		Agents: request.Agents, Focus: request.Focus, CrossCheck: request.CrossCheck, FollowUp: earlier.Follows,
	}
}
