package service

import (
	"context"
	"errors"
	"strings"
	"time"

	"confer/server/access"
	"confer/server/answer"
	"confer/server/rank"
	"confer/server/runs"
)

const (
	// DefaultSearchTokens is the size of a search's result when the caller names none.
	DefaultSearchTokens = 2000
	minSearchTokens     = 100
	// maxSearchTokens is under the 25,000 at which Claude Code refuses a tool's result.
	maxSearchTokens = 20_000

	// searchTimeLimit is for a huge folder or a slow disk. A search then gives what it has.
	searchTimeLimit = 30 * time.Second
)

// ErrEmptyQuery refuses a search for nothing.
var ErrEmptyQuery = errors.New("the query is empty")

// A SearchRequest asks for the passages that answer a query.
type SearchRequest struct {
	Query     string
	Directory string
	MaxTokens *Number
}

// Search ranks a folder's passages for the calling agent, and asks no provider.
func (s *Service) Search(ctx context.Context, caller Caller, q SearchRequest) (Result, error) {
	record := runs.Record{ID: runs.NewID(runs.SearchPrefix), Tool: runs.SearchTool}
	return s.do(ctx, caller, record, func(ctx context.Context, c *call) (Result, error) {
		if strings.TrimSpace(q.Query) == "" {
			return Result{}, ErrEmptyQuery
		}
		tokens, tokensErr := number("max_tokens", q.MaxTokens, DefaultSearchTokens, minSearchTokens, maxSearchTokens)
		if err := errors.Join(checkPrompt(q.Query), tokensErr); err != nil {
			return Result{}, err
		}
		c.keep(answer.Exchange{Question: q.Query})
		folder, err := c.folder(ctx, access.Request{Dir: q.Directory})
		if err != nil {
			return Result{}, err
		}

		limit := searchTimeLimit
		if caller.Patience > 0 {
			limit = min(limit, caller.Patience)
		}
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		text, err := searchForCaller(ctx, folder.ForCaller(), q.Query, tokens)
		if c.warning != "" {
			text += "\nwarning: " + c.warning
		}
		return Result{Text: text}, err
	})
}

func searchForCaller(ctx context.Context, grant *access.Grant, query string, tokens int) (string, error) {
	ranked, err := rank.Search(ctx, grant.Workspace(), query)
	if err != nil {
		return "", err
	}
	if grant.PlacesOnly() {
		return "This folder is local only, so these are the places without their code:\n" + ranked.Places(tokens), nil
	}
	return grant.Send(ranked.Passages(tokens))
}
