package window

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"confer/app/control"
	"confer/app/look"
	"confer/server/review"
	"confer/server/runs"
	"confer/server/service"
	"confer/server/testkit"
	"confer/server/testkit/standin"
)

var agent = service.Caller{Client: "some-agent", Progress: func(string) {}}

// asAgent makes calls as another server would, and lets the window hear of them.
func (u *user) asAgent(calls func(*service.Service)) {
	server := service.New("")
	calls(server)
	server.Close()
	u.catchUpFully()
}

func (u *user) agentAsks(folder, question string) {
	u.asAgent(func(s *service.Service) {
		_, _ = s.Analyze(u.t.Context(), agent, service.Question{Directory: folder, Prompt: question})
	})
}

func TestARunShowsItsQuestionAnswerAndReceipt(t *testing.T) {
	u := newUserIn(t, homeWithModel(t, says(cartAnswer)), Activity)
	u.sees("No calls yet")
	u.agentAsks(u.home.Project, "Where is the discount taken?")
	u.sees("Analysis in project|Done", "from some-agent", "Question|Where is the discount taken?",
		"The discount is taken off the price", "Ollama|Answered", "To Ollama|Local", "cart/total.go|1 masked", "1 secret masked")

	u.followCitation("taken off")
	u.sees("cart/total.go|", "3|func Total", "[masked-secret]")
	if len(u.opened)+len(u.edited) > 0 {
		t.Error("a click on a citation handed a file to the desktop")
	}
	u.press("Open in editor")
	if !slices.Equal(u.edited, []string{filepath.Join(u.home.Project, "cart", "total.go")}) {
		t.Errorf("edited %q", u.edited)
	}
}

func TestASearchShowsItsQuery(t *testing.T) {
	u := newUserIn(t, homeWithModel(t, says(cartAnswer)), Activity)
	u.asAgent(func(s *service.Service) {
		_, _ = s.Search(t.Context(), agent, service.SearchRequest{Directory: u.home.Project, Query: "discount total"})
	})
	u.sees("Search in project|Done", "Question|discount total", "Back to the caller", "cart/total.go")
}

func TestAnAnswerLeadsOnlyToFilesThatAModelMaySee(t *testing.T) {
	const answer = "## Analysis\nSee .env:1 and ../outside.txt:1, or [this page](http://127.0.0.1:9/) ![](http://127.0.0.1:9/a.png) for more."
	home := homeWithModel(t, says(answer))
	home.Write(map[string]string{".env": "A=1\n", "../outside.txt": "private\n"})
	u := newUserIn(t, home, Activity)
	u.agentAsks(home.Project, "What is this?")
	u.sees("Does not match the files as they are now: ")
	u.followCitation("this page (http://127.0.0.1:9/)")
	if len(u.dialogs)+len(u.opened)+len(u.edited) > 0 {
		t.Errorf("the answer has a link, which led to %q", words(u.screen()))
	}
}

func TestAllowTheFolderThenRetry(t *testing.T) {
	home := homeWithModel(t, says(cartAnswer))
	home.Set("roots", []string{})
	u := newUserIn(t, home, Activity)
	u.agentAsks(home.Project, "Where is the discount taken?")
	u.sees("not allowed", "nothing was read or sent")
	u.seesNo("Retry")
	u.press("Allow this folder")
	u.press("Retry")
	u.catchUpFully()
	u.sees("from Confer", "The discount is taken off the price")
}

func TestAFailureShowsItsCauseAndCanBeRetried(t *testing.T) {
	var mended atomic.Bool
	u := newUserIn(t, homeWithModel(t, func(testkit.Request) testkit.Reply {
		if mended.Load() {
			return testkit.Say("Keep prices as whole cents, which add up exactly.")
		}
		return testkit.Reply{Status: 500, Text: "model requires more system memory"}
	}), Activity)
	u.asAgent(func(s *service.Service) {
		_, _ = s.Opinion(t.Context(), agent, service.OpinionRequest{Agent: "ollama", Directory: u.home.Project, Prompt: "Cents or floats?"})
	})
	u.sees("Second opinion in project|Failed", "memory")
	u.press("Open the log")
	if !slices.Equal(u.opened, []string{service.LogPath()}) {
		t.Errorf("opened %q", u.opened)
	}
	mended.Store(true)
	u.press("Retry")
	u.catchUpFully()
	u.sees("Keep prices as whole cents")
}

func TestARetryGoesToTheAgentThatWasNamed(t *testing.T) {
	for _, ending := range []string{"cancelled", "not allowed"} {
		t.Run(ending, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			home := homeWithModel(t, func(testkit.Request) testkit.Reply {
				if ending == "cancelled" && ctx.Err() == nil {
					cancel()
					return testkit.Reply{Delay: time.Hour}
				}
				return testkit.Say("Keep prices as whole cents, which add up exactly.")
			})
			claude := standin.Install(t, home, "claude", standin.Script{})
			if ending == "not allowed" {
				home.Set("roots", []string{})
			}
			u := newUserIn(t, home, Activity)
			u.asAgent(func(s *service.Service) {
				_, _ = s.Opinion(ctx, agent, service.OpinionRequest{Agent: "ollama", Directory: home.Project, Prompt: "Cents or floats?"})
			})
			u.fill("Filter by question, folder, provider or client", "Ollama")
			u.sees(ending, "Ollama|No answer")

			testkit.Must(t, u.control.AddFolder(home.Project))
			u.refresh()
			u.press("Retry")
			u.catchUpFully()
			u.sees("Keep prices as whole cents")
			if len(claude.Calls()) > 0 {
				t.Error("the question went to another agent")
			}
		})
	}
}

func TestAnOpinionThatWasKeptLocalOffersNoRetry(t *testing.T) {
	home := homeWithModel(t, says(cartAnswer))
	standin.Install(t, home, "claude", standin.Script{})
	home.Set("local_only", true)
	u := newUserIn(t, home, Activity)
	u.asAgent(func(s *service.Service) {
		_, _ = s.Opinion(t.Context(), agent, service.OpinionRequest{Agent: "claude", Directory: home.Project, Prompt: "Cents or floats?"})
	})
	u.sees("Claude Code|Not local")
	u.seesNo("Retry")
	u.seesNo("failed: not-local") // the attempt says so already
}

func TestDismissAndReopenAFinding(t *testing.T) {
	finding := testkit.Args{"severity": "high", "path": "cart/total.go", "line": 3, "text": "It adds the `discount`."}
	home := homeWithModel(t, testkit.Script(testkit.Use("report_finding", finding), testkit.Say("That is the only finding.")))
	home.UseGit(t)
	home.Git(home.Project, "init")
	home.Commit(home.Project, "first")
	home.Write(map[string]string{"cart/total.go": strings.Replace(cartFile, " - ", " + ", 1)})
	u := newUserIn(t, home, Activity)
	u.asAgent(func(s *service.Service) {
		_, _ = s.Review(t.Context(), agent, service.ReviewRequest{Directory: home.Project, Agents: []string{"ollama"}})
	})
	u.sees("High|cart/total.go:3|New|It adds the discount.", "f1 · Ollama")
	u.press("Dismiss")
	u.sees("cart/total.go:3|Dismissed")
	kept, err := review.Load(u.state.Runs[0].ID)
	if err != nil || kept.Findings[0].State != review.Dismissed {
		t.Errorf("kept %+v, error %v", kept, err)
	}
	u.press("Reopen")
	u.sees("cart/total.go:3|New", "Dismiss")

	// A commit hook's second try reuses the review, and the finding can be dismissed there too.
	u.asAgent(func(s *service.Service) {
		_, _ = s.ReviewInFull(t.Context(), agent, service.ReviewRequest{Directory: home.Project, Agents: []string{"ollama"}}, true)
	})
	u.openRun(u.state.Runs[0].ID)
	u.sees("reused", "nobody was asked again", "cart/total.go:3|New")
	u.press("Dismiss")
	u.sees("nobody was asked again", "cart/total.go:3|Dismissed")
}

func TestUndoEdits(t *testing.T) {
	write := testkit.Use("write_file", testkit.Args{"path": "notes.txt", "content": "new\n"})
	u := newUserIn(t, homeWithModel(t, testkit.Script(write, testkit.Say("I have written the notes that you asked for."))), Activity)
	u.asAgent(func(s *service.Service) {
		_, _ = s.Opinion(t.Context(), agent, service.OpinionRequest{Agent: "ollama", Directory: u.home.Project, Prompt: "Write notes.", Write: true})
	})
	u.sees("notes.txt|Created")
	u.press("Undo")
	u.press("Undo")
	u.sees("notes.txt|Undone")
	if _, err := os.Stat(filepath.Join(u.home.Project, "notes.txt")); err == nil {
		t.Error("the file is still there")
	}
}

func TestFilterKeepAndClear(t *testing.T) {
	u := newUserIn(t, homeWithModel(t, says(cartAnswer)), Activity)
	u.agentAsks(u.home.Project, "Where is the discount taken?")
	u.agentAsks(u.home.Project, "Who calls Total?")
	u.fill("Filter by question, folder, provider or client", "OLLAMA calls")
	u.seesNo("Where is the discount")
	all[*look.Choice[control.Kind]](u.screen())[0].SetSelected("Failed")
	u.sees("No call matches")

	u.open(General)
	u.flip("Keep answers")
	u.agentAsks(u.home.Project, "Is this kept?")
	u.Show(Place{Run: u.state.Runs[0].ID})
	u.sees("Keep answers is off", "Where is the discount taken?")
	u.seesNo("Is this kept?")

	u.open(General)
	u.press("Clear history…")
	u.press("Clear")
	u.open(Activity)
	u.sees("No calls yet")
	if kept, _ := filepath.Glob(filepath.Join(u.home.Confer, "threads", "*", "*")); len(kept) > 0 {
		t.Errorf("still kept: %q", kept)
	}
}

func TestCancelInALongList(t *testing.T) {
	u := newUser(t, Activity)
	ctx, run, err := runs.Start(t.Context(), runs.Record{ID: "live", Tool: runs.ReviewTool, Progress: "asking codex"})
	testkit.Must(t, err)
	defer func() { _ = run.Finish(runs.Cancelled) }()
	live, _ := runs.Get("live")
	records := append([]runs.Record{live}, manyRuns(1000)...)
	u.control.SetRuns(records)
	u.refresh()
	u.sees("Review|Running", "Asking codex", "Analysis in repo0")
	if n := len(all[*look.Text](u.screen())); n > 200 {
		t.Errorf("%d texts: rows out of view have widgets", n)
	}
	u.press("Cancel")
	<-ctx.Done()

	all[*widget.List](u.screen())[0].Select(2)
	u.control.SetRuns(records[1:]) // the chosen call moves up
	u.refresh()
	u.sees("Analysis in repo1|Done", "4,001 tokens read, 200 written")
}

func TestALongListOpensAtItsChosenCall(t *testing.T) {
	records := manyRuns(100)
	for _, chosen := range []int{0, 50} {
		u := newUser(t, Overview)
		u.control.SetRuns(records)
		u.Show(Place{Run: records[chosen].ID})
		list := all[*widget.List](u.screen())[0]
		rowHeight := list.CreateItem().MinSize().Height + theme.Padding()
		top := float32(chosen)*rowHeight - list.GetScrollOffset()
		if top < 0 || top > list.Size().Height {
			t.Errorf("row %d starts at %v, in a list of height %v", chosen, top, list.Size().Height)
		}
	}
}

func TestARunOfTheLastVersionOpens(t *testing.T) {
	u := newUser(t, Activity)
	testkit.WriteFiles(t, u.home.Confer, map[string]string{"runs/analysis-1700000000000-0a0b0c0d.json": `{"version":1,
		"id":"analysis-1700000000000-0a0b0c0d","tool":"analyze_code","state":"done","started":"2023-11-14T22:13:20Z",
		"ended":"2023-11-14T22:13:32Z","provider":"nvidia","attempts":[{"provider":"ollama","status":"unreachable","ms":0},
		{"provider":"nvidia","status":"ok","ms":9500}]}`})
	u.catchUpFully()
	u.sees("Ollama|Unreachable", "NVIDIA|Answered|9.5 s", "older than receipts")
}

func TestALongAnswerSaysThatItIsCut(t *testing.T) {
	u := newUser(t, Overview)
	whole := strings.Repeat("word ", 5000) + strings.Repeat("é", 30_000)
	shown := u.newDocument(control.Document{Markdown: whole})
	shown.Resize(fyne.NewSize(300, 100))
	if !slices.Contains(words(shown), "This is the first 40 KB of 85.") {
		t.Error("nothing says that the text is cut")
	}
}

func TestCitationsOpenInAProjectThatIsNoRoot(t *testing.T) {
	home := homeWithModel(t, says(cartAnswer))
	home.Set("roots", []testkit.Args{})
	home.Write(map[string]string{".env": "KEY=1"})
	u := newUserIn(t, home, Activity)
	inProject := service.Caller{Client: agent.Client, Folders: []string{home.Project}, Progress: agent.Progress}
	u.asAgent(func(s *service.Service) {
		_, _ = s.Analyze(t.Context(), inProject, service.Question{Prompt: "Where is the discount?"})
	})
	report := u.inbox.pane.report
	if len(report.Body.Citations) == 0 {
		t.Errorf("no citations in %q", report.Body.Markdown)
	}
	_, citedErr := u.control.ReadSource(report.SourceFolder(), "cart/total.go")
	_, secretErr := u.control.ReadSource(report.SourceFolder(), ".env")
	if citedErr != nil || secretErr == nil {
		t.Errorf("the cited file: %v; .env: %v", citedErr, secretErr)
	}
}

func TestAReviewOfNothingIsNotShownAsClean(t *testing.T) {
	home := homeWithModel(t, says("unused"))
	home.UseGit(t)
	home.Git(home.Project, "init")
	home.Commit(home.Project, "first")
	u := newUserIn(t, home, Activity)
	u.asAgent(func(s *service.Service) {
		_, _ = s.Review(t.Context(), agent, service.ReviewRequest{Directory: home.Project, Staged: true})
	})
	u.sees("There was nothing to review")
}
