package service

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"confer/server/access"
	"confer/server/answer"
	"confer/server/config"
	"confer/server/opinion"
	"confer/server/provider"
	"confer/server/runs"
)

// An OpinionRequest asks one provider for a second opinion.
type OpinionRequest struct {
	Prompt string
	// Agent defaults to the thread's last one, and else to one that is ready.
	Agent string
	// Directory defaults to the thread's last one, and else to the server's own.
	Directory      string
	TimeoutSeconds *Number
	OutputDir      string
	Inline         bool
	FollowUp       string
	Background     bool
	Write          bool
}

// Opinion returns the path of the answer file, or in the background the run's id.
func (s *Service) Opinion(ctx context.Context, caller Caller, q OpinionRequest) (Result, error) {
	var thread opinion.Thread
	var threadErr error
	if q.FollowUp != "" {
		thread, threadErr = opinion.Recall(q.FollowUp)
	}
	wanted := access.Request{Dir: q.Directory, FilesOptional: true, Earlier: thread.History, SendsAnswers: true}
	agent := cmp.Or(strings.TrimSpace(q.Agent), thread.Agent())
	wasNamed := agent != ""
	if !wasNamed {
		agent = s.defaultAgent(ctx, caller, wanted)
	}
	name, known := s.providerName(agent)
	record := runs.Record{ID: runs.NewID("second-opinion-" + name), Tool: runs.OpinionTool}
	if !known {
		record.ID = runs.NewID("second-opinion") // the id names files, so it takes no text of the caller's
	}
	if known && wasNamed {
		record.Asked = []string{name} // a retry must go to it too, however early this call ends
	}
	if q.Write {
		wanted.Originals = answer.Originals(record.ID)
	}

	return s.launch(ctx, caller, record, q.Background, func(ctx context.Context, c *call) (task, error) {
		end, timeoutErr := deadline(q.TimeoutSeconds, c.settings.Timeouts.OpinionSeconds)
		p, providerErr := c.provider(c.settings, name)
		if err := errors.Join(checkPrompt(q.Prompt), timeoutErr, providerErr, threadErr); err != nil {
			return nil, err
		}
		c.keep(answer.Exchange{Question: q.Prompt})
		folder, err := c.folder(ctx, wanted)
		if err != nil {
			return nil, err
		}
		job := opinion.Job{
			ID: c.id, Provider: p, Prompt: q.Prompt, Thread: thread, ThreadBytes: opinion.MaxThreadBytes,
			Inline: q.Inline, Deadline: end, Warning: c.warning, Watcher: c.watcher(),
		}
		if !p.settings.Kind.IsAgent() {
			job.Search = true
			job.ThreadBytes = p.settings.PromptBytes()
		}
		if q.OutputDir != "" {
			if job.OutputDir, err = c.policy.OutputDir(q.OutputDir); err != nil {
				return nil, err
			}
		}
		admitting, cancel := context.WithDeadline(ctx, end)
		defer cancel()
		if job.Grant, err = p.admit(admitting, folder); err != nil {
			c.tried(name, 0, provider.Tokens{}, err)
			return nil, errors.New(answer.Outcome{Agent: name, Err: err}.Problem())
		}
		return func() answer.Result { return opinion.Run(ctx, job) }, nil
	})
}

// defaultAgent chooses for a caller who named none. It comes before the run,
// whose id names the agent. Whatever is wrong here, the run itself reports.
func (s *Service) defaultAgent(ctx context.Context, caller Caller, wanted access.Request) string {
	policy, err := s.admit(caller)
	if err != nil {
		return string(config.Codex)
	}
	folder, err := policy.Open(ctx, wanted)
	if err != nil {
		return string(config.Codex)
	}
	return s.chooser(policy.Settings, caller.Client, folder).forOpinion(ctx).Name()
}

// providerName spells a name as the settings do, if they have it.
func (s *Service) providerName(given string) (name string, known bool) {
	if settings, _ := s.Settings(); settings != nil {
		if _, ok := settings.Providers[given]; ok {
			return given, true
		}
		for _, name := range settings.ProviderNames() {
			if strings.EqualFold(name, given) {
				return name, true
			}
		}
	}
	return given, false
}

// admit fails when the provider may not or cannot be asked about the folder.
func (m *managed) admit(ctx context.Context, folder access.Folder) (*access.Grant, error) {
	if m.settings.Off() {
		return nil, m.off() // before Admit, which may look at its endpoint
	}
	grant, err := provider.Admit(ctx, m, folder)
	if err != nil {
		return nil, err
	}
	return grant, m.Ready()
}
