package service

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"confer/server/access"
	"confer/server/analyze"
	"confer/server/answer"
	"confer/server/config"
	"confer/server/runs"
)

// DefaultMaxWords is the length of an analysis when the caller names none.
const DefaultMaxWords = 300

// A Question asks for an analysis.
type Question struct {
	Directory string
	Prompt    string
	MaxWords  *Number
	BudgetMs  *Number
	// Provider, when set, is tried alone in place of the chain.
	Provider string
}

// Analyze answers a question about a folder. When no provider answers, the
// Result is an error that holds the ranked passages.
func (s *Service) Analyze(ctx context.Context, caller Caller, q Question) (Result, error) {
	began := time.Now()
	record := runs.Record{ID: runs.NewID("analysis"), Tool: runs.AnalyzeTool}
	if q.Provider != "" {
		record.Tool += "_" + q.Provider
	}
	// A caller that cannot wait for the answer gets the passages.
	var passages atomic.Pointer[func() string]
	soFar := func() string {
		if render := passages.Load(); render != nil {
			return (*render)()
		}
		return ""
	}
	return s.doOrHandOver(ctx, caller, record, soFar, func(ctx context.Context, c *call) (Result, error) {
		maxWords, wordsErr := number("maxWords", q.MaxWords, DefaultMaxWords, 1, 10_000)
		budgetMs, budgetErr := number("budgetMs", q.BudgetMs, c.settings.Timeouts.AnalyzeSeconds*1000, 100, config.MaxSeconds*1000)
		chain, chainErr := c.chain(q.Provider)
		if err := errors.Join(checkPrompt(q.Prompt), wordsErr, budgetErr, chainErr); err != nil {
			return Result{}, err
		}
		c.keep(answer.Exchange{Question: q.Prompt})
		folder, err := c.folder(ctx, access.Request{Dir: q.Directory, UsesChain: q.Provider == ""})
		if err != nil {
			return Result{}, err
		}
		budget := time.Duration(budgetMs) * time.Millisecond
		result, err := analyze.Run(ctx, analyze.Job{
			Folder:   folder,
			Prompt:   q.Prompt,
			MaxWords: maxWords,
			Chain:    chain,
			Started:  func(render func() string) { passages.Store(&render) },
			Budget:   budget - time.Since(began),
			Watcher:  c.watcher(),
		})
		if err != nil {
			return Result{}, err
		}
		if result.Answer == nil && q.Provider == "" {
			hinting, cancel := context.WithDeadline(ctx, began.Add(budget))
			defer cancel()
			result.Hint = c.chooser(c.settings, c.caller.Client, folder).chainHint(hinting, result.Statuses())
		}
		result.Warning = c.warning
		if result.Answer != nil {
			c.keep(answer.Exchange{Question: q.Prompt, Answer: result.Answer.Body(), Caveats: CaveatsOf(*result.Answer)})
		}
		text := result.String()
		c.run.Update(func(r *runs.Record) { r.WordsReturned = analyze.CountWords(text) })
		return Result{Text: text, IsError: result.Answer == nil, Analysis: &result}, nil
	})
}

// CaveatsOf returns what must be shown beside an analysis's text.
func CaveatsOf(analysis analyze.Answer) answer.Caveats {
	caveats := answer.Caveats{Note: analysis.Note}
	for _, citation := range analysis.Citations.Unseen {
		caveats.Unseen = append(caveats.Unseen, citation.String())
	}
	return caveats
}

// chain is the providers to try: the one named, or else those in the settings.
func (c *call) chain(only string) ([]analyze.Link, error) {
	names := c.settings.Chain
	if only != "" {
		names = []string{only}
	}
	var chain []analyze.Link
	for _, name := range names {
		p, err := c.provider(c.settings, name)
		if err != nil {
			return nil, err
		}
		p.obeysCooldown = only == ""
		kind := p.settings.Kind.Info()
		chain = append(chain, analyze.Link{Provider: p, Favoured: kind.Favoured, Queues: !kind.Agent})
	}
	return chain, nil
}
