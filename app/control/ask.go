package control

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"confer/server/analyze"
	"confer/server/config"
	"confer/server/doctor"
	"confer/server/service"
)

// An Answer is the outcome of a question, put for a person.
type Answer struct {
	// Run is the id of the call.
	Run string
	// Answered is false when no model did, and Text then says where to look.
	Answered bool
	Text     Document
	// Byline says who answered, in what time, and whether the citations hold.
	Byline string
	// Failures are those of the providers that the user relies on.
	Failures []Attempt
}

// Ask puts a question to the chain, as the AskTask. With no folder it asks about a
// sample project. It is slow.
func (c *Controller) Ask(folder, question string) {
	folder = config.ExpandHome(folder)
	c.runTask(AskTask, func(ctx context.Context, report reporter) (string, error) {
		c.update(func(s *State) {
			s.Question = question
			s.Answer = nil
		})
		began := time.Now()
		result, err := c.analyze(ctx, report.caller(), service.Question{Directory: folder, Prompt: question})
		if err != nil || ctx.Err() != nil {
			return "", err
		}
		answer := c.answerOf(*result.Analysis, folder, time.Since(began))
		answer.Run = result.Run
		c.update(func(s *State) { s.Answer = &answer })
		return "", nil
	})
}

func (c *Controller) analyze(ctx context.Context, caller service.Caller, question service.Question) (service.Result, error) {
	if question.Directory == "" {
		return c.service.AnalyzeSample(ctx, caller, doctor.SampleProject(), question)
	}
	return c.service.Analyze(ctx, caller, question)
}

func (c *Controller) answerOf(result analyze.Result, folder string, took time.Duration) Answer {
	state := c.State()
	var answer Answer
	for _, attempt := range result.Attempts {
		p := state.Provider(attempt.Provider)
		if p.InUse() {
			answer.Failures = append(answer.Failures, Attempt{
				Title: p.Title(), Word: StatusWord(string(attempt.Status)), Outcome: TurnFailed,
				Cause: attempt.Reason, Fix: attempt.Fix, Command: attempt.Command,
			})
		}
	}
	if result.Answer == nil {
		answer.Byline = "No model answered. These places match the question best."
		if len(result.Best) == 0 {
			answer.Byline = "No model answered, and nothing in the folder matches the question."
		}
		answer.Text = c.document(listPlaces(result.Best), folder)
		return answer
	}

	answer.Answered = true
	answer.Text = documentOf(*result.Answer, folder)
	answerer := state.Provider(result.Answer.Provider)
	model := cmp.Or(result.Answer.Model, answerer.Model)
	answer.Byline = JoinFacts(answerer.Title(), model, Duration(took), citationsText(result.Answer.Citations))
	return answer
}

// documentOf keeps the call's own verdicts on the citations, since the sample project is
// no longer there to check them against.
func documentOf(answer analyze.Answer, folder string) Document {
	document := Document{Markdown: answer.Body(), Folder: folder, Caveats: service.CaveatsOf(answer)}
	headingLength := strings.LastIndex(answer.Text, document.Markdown)
	for _, citation := range answer.Citations.All {
		citation.Offset -= headingLength
		document.Citations = append(document.Citations, citation)
	}
	return document
}

func listPlaces(passages []analyze.Passage) string {
	var text strings.Builder
	for _, passage := range passages {
		fmt.Fprintf(&text, "- `%s:%d-%d`\n", passage.Path, passage.StartLine, passage.EndLine)
	}
	return text.String()
}

// IsLocalOnly reports whether a folder may go only to local models. It is slow.
func (c *Controller) IsLocalOnly(folder string) bool { return c.service.IsLocalOnly(folder) }

// Destination says who would get a question that is asked now. After a local model it
// names the first that is not, since the code goes there if the local one fails.
func (s State) Destination(folderIsLocalOnly bool) string {
	if s.Settings.Paused {
		return "Confer is stopped, so it takes no question."
	}
	local := ""
	for _, p := range s.Providers {
		switch {
		case !p.InChain || !p.On():
		case !p.Checked():
			return "Looking for a model…"
		case !p.CanBeAsked():
		case p.IsLocal():
			local = cmp.Or(local, p.Title())
		case folderIsLocalOnly:
		case local == "":
			return "Goes to " + p.Title() + ", with the code that it reads."
		default:
			return "Goes to " + local + " or, if that fails, to " + p.Title() + "."
		}
	}
	switch {
	case local != "":
		return "Goes to " + local + ", on your own machines."
	case folderIsLocalOnly:
		return "It is local only and no local model is ready, so the answer can only say where to look."
	default:
		return "No model is ready, so the answer can only say where to look."
	}
}

// LastOwnRun is the id of the newest call that was made from the window, if any.
func (s State) LastOwnRun() string {
	for _, run := range s.Runs {
		if run.Client == ownClient {
			return run.ID
		}
	}
	return ""
}
