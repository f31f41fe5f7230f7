package control

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"confer/server/activity"
	"confer/server/runs"
)

// A Kind is a part of the inbox.
type Kind int

// The kinds.
const (
	AllRuns Kind = iota
	FailedRuns
	Analyses
	Opinions
	Reviews
	Searches
)

func (k Kind) has(run runs.Record) bool {
	switch k {
	case FailedRuns:
		return HasFailed(run)
	case Analyses:
		return isAnalysis(run)
	case Opinions:
		return run.Tool == runs.OpinionTool
	case Reviews:
		return run.Tool == runs.ReviewTool
	case Searches:
		return run.Tool == runs.SearchTool
	default:
		return true
	}
}

// Inbox returns the runs of a kind that have every word of search in their question,
// folder, client, provider or state.
func (s State) Inbox(kind Kind, search string) []runs.Record {
	words := strings.Fields(strings.ToLower(search))
	if kind == AllRuns && len(words) == 0 {
		return s.Runs
	}
	var found []runs.Record
	for _, run := range s.Runs {
		if kind.has(run) && s.matches(run, words) {
			found = append(found, run)
		}
	}
	return found
}

func (s State) matches(run runs.Record, words []string) bool {
	facts := []string{s.Questions[run.ID], Describe(run), s.Outcome(run), run.Provider, string(run.State), run.ID}
	for _, name := range run.Asked {
		facts = append(facts, name, s.Provider(name).Title())
	}
	text := strings.ToLower(JoinFacts(facts...))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// Headline is a run's question, or its Subject when no question is kept.
func (s State) Headline(run runs.Record) string { return cmp.Or(s.Questions[run.ID], Subject(run)) }

// Byline is the rest of what tells a run from others in a list.
func (s State) Byline(run runs.Record) string {
	switch {
	case s.Questions[run.ID] != "":
		return JoinFacts(Subject(run), s.Outcome(run))
	case run.Client != "":
		return JoinFacts("Asked by "+Caller(run), s.Outcome(run))
	default:
		return s.Outcome(run)
	}
}

// LacksQuestions reports whether ReadQuestions has anything to read.
func (s State) LacksQuestions() bool {
	return slices.ContainsFunc(s.Runs, s.lacksQuestion)
}

// lacksQuestion looks again at a call that has only just begun, since its record is
// written before its question.
func (s State) lacksQuestion(run runs.Record) bool {
	question, read := s.Questions[run.ID]
	isNew := time.Since(run.Started) < 2*time.Second
	return !read || (isNew && question == "")
}

// ReadQuestions fills in State.Questions. It is slow the first time.
func (c *Controller) ReadQuestions() {
	state := c.State()
	questions := make(map[string]string, len(state.Runs))
	for _, run := range state.Runs {
		question := state.Questions[run.ID]
		if state.lacksQuestion(run) {
			question = readQuestion(run)
		}
		questions[run.ID] = question
	}
	if !maps.Equal(questions, state.Questions) {
		c.update(func(s *State) { s.Questions = questions })
	}
}

func readQuestion(run runs.Record) string {
	if run.Tool == runs.ReviewTool {
		return "" // its prompt is Confer's own, and much the same each time
	}
	details, _ := activity.Get(run.ID) // one that cannot be read has no question
	return firstWords(details.Question)
}

// firstWords is as much of a question as a list can show, on one line.
func firstWords(question string) string {
	const longest = 300
	start := strings.ToValidUTF8(question[:min(len(question), longest)], "")
	return strings.Join(strings.Fields(start), " ")
}

// ClearHistory forgets every run that has ended, with its question and answer. It is slow.
func (c *Controller) ClearHistory() error {
	err := activity.Clear()
	records, listErr := runs.List()
	c.SetRuns(records)
	c.update(func(s *State) {
		s.Questions = nil
		s.Question = ""
		s.Answer = nil
	})
	return errors.Join(err, listErr)
}
