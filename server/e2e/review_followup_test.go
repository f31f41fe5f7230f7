package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"confer/server/review"
	"confer/server/testkit"
)

const cartSource = `package a

func Total(items []Item) int {
	total := 0
	for _, item := range items {
		total += item.Price
	}
	file, _ := os.Open(ratesPath)
	log.Print(card.Number)
	return total
}
`

const cartFindings = `- [critical] cart.go:9: The card number is written to the log.
- [high] cart.go:6: The total ignores the quantity.
- [medium] cart.go:8: The file is never closed.
- [low] cart.go:4: The sum may overflow.`

// A reviewLoop is a project with a new cart.go, and models whose answer can be changed.
type reviewLoop struct {
	*advisers
	answer atomic.Pointer[string]
}

func newReviewLoop(t *testing.T) *reviewLoop {
	l := &reviewLoop{}
	l.advisers = newAdvisers(t, func(testkit.Request) testkit.Reply { return testkit.Say(*l.answer.Load()) })
	commitAll(t, l.Home, "first")
	l.Write(map[string]string{"cart.go": cartSource})
	return l
}

// round runs a review in which the models give an answer.
func (l *reviewLoop) round(answer string, exit int, flags ...string) review.Review {
	l.t.Helper()
	l.answer.Store(&answer)
	var made review.Review
	testkit.Must(l.t, json.Unmarshal([]byte(l.RunExit(exit, append([]string{"review", "--json"}, flags...)...).Stdout), &made))
	return made
}

func expectStates(t *testing.T, made review.Review, want string) {
	t.Helper()
	var states []string
	for _, f := range made.Findings {
		states = append(states, fmt.Sprintf("%s %s %d", f.ID, f.State, f.Line))
	}
	if got := strings.Join(states, ", "); got != want {
		t.Errorf("got  %s\nwant %s\n%s", got, want, made.Text())
	}
}

func TestAFollowUpThatFailsFixesNothing(t *testing.T) {
	l := newReviewLoop(t)
	first := l.round("- [high] cart.go:6: The total ignores the quantity.", 2, "--agent", "cloud", "--fail-on", "high")
	l.Write(map[string]string{"cart.go": strings.Replace(cartSource, "item.Price", "item.Cents", 1)})
	failed := l.round("I cannot help with that.", 1, "--follow-up", first.Run, "--fail-on", "high")
	expectStates(t, failed, "f1 open 6")
	expectStates(t, l.round("f1: still open", 2, "--follow-up", failed.Run, "--fail-on", "high"), "f1 open 6")
}

func TestAReviewLoopEnds(t *testing.T) {
	l := newReviewLoop(t)
	first := l.round(cartFindings, 2, "--agent", "cloud", "--fail-on", "low")
	expectStates(t, first, "f1 new 9, f2 new 6, f3 new 8, f4 new 4")

	// Two lines move everything down, f1's line is removed, and f2's is indented.
	edited := strings.NewReplacer("package a\n", "package a\n\nimport \"os\"\n", "\tlog.Print(card.Number)\n", "", "\t\ttotal +=", "\t\t\ttotal +=").Replace(cartSource)
	l.Write(map[string]string{"cart.go": edited})
	second := l.round("- [low] cart.go:6: The sum can overflow on a large cart.\n- [high] cart.go:3: The import of log is missing.",
		2, "--follow-up", first.Run, "--dismiss", "f4", "--fail-on", "high")
	expectStates(t, second, "f1 fixed 11, f5 new 3, f2 open 8, f3 open 10, f4 dismissed 6")
	expectText(t, lastRequest(t, l.cloud).Text("user"), "f2 [high] cart.go:8: The total ignores", `+import "os"`, "!+func Total", "Do not report them again:\nf4")

	// The fix is committed, so the uncommitted work is empty.
	l.Write(map[string]string{"cart.go": strings.Replace(edited, "\treturn total", "\tdefer file.Close()\n\treturn total", 1)})
	commitAll(t, l.Home, "second")
	third := l.round("f3: fixed\nf5: fixed", 2, "--follow-up", second.Run, "--fail-on", "high")
	expectStates(t, third, "f1 fixed 12, f5 fixed 3, f2 open 8, f3 fixed 10, f4 dismissed 6")
	expectText(t, third.Text(), "- f1 (fixed: its code is gone)", "- f3 (fixed: cloud says so)", "f2 (open)")
	expectText(t, lastRequest(t, l.cloud).Text("user"), "+\tdefer file.Close()", "!card number")

	asked := len(l.cloud.Requests())
	last := l.round("unused", 0, "--follow-up", third.Run, "--dismiss", "F2", "--fail-on", "low")
	expectStates(t, last, "f1 fixed 12, f5 fixed 3, f2 dismissed 8, f3 fixed 10, f4 dismissed 6")
	if len(l.cloud.Requests()) > asked {
		t.Error("a reviewer was asked with nothing left to judge")
	}
	expectText(t, l.RunExit(1, "review", "--follow-up", last.Run, "--dismiss", "f9").Stderr, "It has f1 to f5")
	expectText(t, l.RunExit(1, "review", "--dismiss", "f1").Stderr, "--follow-up")
	expectText(t, l.RunExit(1, "review", "--follow-up", "review-1-00000000").Stderr, "there is no such review")
}

func TestAFindingThatAReviewerStillSeesStaysOpen(t *testing.T) {
	l := newReviewLoop(t)
	first := l.round("- [high] cart.go:6: The total ignores the quantity.", 0, "--agent", "cloud")
	l.Write(map[string]string{"cart.go": strings.Replace(cartSource, "item.Price", "item.Cents", 1)})
	second := l.round("f1: still open. Only the field was renamed.", 0, "--follow-up", first.Run)
	expectStates(t, second, "f1 open 6")
	third := l.round("No new findings.", 0, "--follow-up", second.Run)
	expectStates(t, third, "f1 open 6")
	fourth := l.round("f1: fixed", 0, "--follow-up", third.Run)
	expectStates(t, l.round("unused", 0, "--follow-up", fourth.Run), "f1 fixed 6")
}

func TestAFollowUpOfTheLatestCommitSeesTheFix(t *testing.T) {
	l := newReviewLoop(t)
	commitAll(t, l.Home, "second")
	first := l.round("- [high] cart.go:6: The total ignores the quantity.", 0, "--agent", "cloud", "--commit", "HEAD")
	l.Write(map[string]string{"cart.go": strings.Replace(cartSource, "item.Price", "item.Price * item.Count", 1)})
	expectStates(t, l.round("No new findings.", 0, "--follow-up", first.Run), "f1 fixed 6")
}

func TestWhatNobodyReviewedIsSentAgain(t *testing.T) {
	l := newReviewLoop(t)
	failed := l.round("I cannot help with that.", 1, "--agent", "cloud")
	l.round("No findings.", 0, "--follow-up", failed.Run)
	expectText(t, lastRequest(t, l.cloud).Text("user"), "+func Total")
}

func TestALocalOnlyReviewStaysLocal(t *testing.T) {
	l := newReviewLoop(t)
	l.Set("local_only", true)
	first := l.round(cartFindings, 0, "--agent", "ollama")
	l.Set("local_only", false)
	second := l.round("No new findings.", 0, "--follow-up", first.Run)
	for _, run := range []string{first.Run, second.Run} {
		expectText(t, l.round("unused", 1, "--follow-up", run, "--agent", "cloud").Text(), "cloud=not-local")
		isRefusal(t, l.opinion("cloud", testkit.Args{"follow_up": run}), "cloud failed: not-local")
	}
	if len(l.cloud.Requests()) > 0 {
		t.Error("the findings left the machine")
	}
}

func TestAFindingInAFileThatIsNowExcludedIsNotSent(t *testing.T) {
	l := newReviewLoop(t)
	first := l.round(cartFindings, 0, "--agent", "cloud")
	l.Set("roots", []testkit.Args{{"path": l.Project, "exclude": []string{"cart.go"}}})
	l.Write(map[string]string{"b.go": "package a\n"})
	expectStates(t, l.round("No new findings.", 0, "--follow-up", first.Run), "f1 open 9, f2 open 6, f3 open 8, f4 open 4")
	expectText(t, lastRequest(t, l.cloud).Text(), "b.go", "!card", "!item.Price")
}

func TestAReviewIsFollowedUpAsAnOpinion(t *testing.T) {
	l := newReviewLoop(t)
	first := l.round(cartFindings, 0, "--agent", "cloud")
	if result := l.opinion("", testkit.Args{"follow_up": first.Answers, "prompt": "Why is f2 high?"}); result.IsError {
		t.Fatal(result.Text)
	}
	expectText(t, lastRequest(t, l.cloud).Text("user"), "f2 (new)", "The total ignores the quantity.", "Why is f2 high?")
}

func TestTheAppDismissesAndReopensAFinding(t *testing.T) {
	h := testkit.NewHome(t)
	h.UseOllama(testkit.NewModel(t, saying(cartFindings)))
	h.Write(map[string]string{"cart.go": cartSource})
	h.UseGit(t)
	h.Git(h.Project, "init", "-q")
	run := func(flags ...string) (made review.Review) {
		testkit.Must(t, json.Unmarshal([]byte(h.Run(append([]string{"review", "--json"}, flags...)...).Stdout), &made))
		return made
	}
	first := run()
	second := run("--follow-up", first.Run)

	h.Enter(t)
	kept, err := review.Load(first.Run)
	testkit.Must(t, err)
	testkit.Must(t, kept.Dismiss("f1"))
	kept, err = review.Load(second.Run)
	testkit.Must(t, err)
	expectStates(t, kept.Review, "f1 dismissed 9, f2 open 6, f3 open 8, f4 open 4")

	// A follow-up stores the finding as dismissed, and that too gives way.
	third := run("--follow-up", second.Run, "--dismiss", "f1")
	testkit.Must(t, kept.Reopen("f1"))
	kept, err = review.Load(third.Run)
	testkit.Must(t, err)
	expectStates(t, kept.Review, "f1 open 9, f2 open 6, f3 open 8, f4 open 4")
	expectStates(t, run("--follow-up", third.Run), "f1 open 9, f2 open 6, f3 open 8, f4 open 4")
}

func TestCrossCheck(t *testing.T) {
	a := newAdvisers(t, saying("unused"))
	commitAll(t, a.Home, "first")
	a.Write(map[string]string{"cart.go": cartSource})
	reviewer := func(findings string, verdicts ...testkit.Reply) *testkit.Model {
		return testkit.NewModel(t, func(request testkit.Request) testkit.Reply {
			if strings.Contains(request.Text("user"), "Cross-check") {
				return testkit.Script(verdicts...)(request)
			}
			return testkit.Say(findings)
		})
	}
	one := reviewer(cartFindings, testkit.Say("Hard to say."))
	two := reviewer("- [high] cart.go:6: Quantity is left out of the total.\n- [low] cart.go:1: The package needs a comment.",
		testkit.Use("judge_finding", testkit.Args{"id": "f1", "verdict": "confirm", "reason": "It is the whole number."}),
		testkit.Say("f3: dispute. The caller closes it."))
	a.UseOpenAI("one", one)
	a.UseOpenAI("two", two)

	expectText(t, a.review(testkit.Args{"agents": []string{"one", "two"}, "cross_check": true}).Text,
		"agents: one=ok two=ok\n", "f2 (new): cart.go:6, flagged by 2 agents", "two confirms it: It is the whole number.",
		"The file is never closed.", "two disputes it: The caller closes it.",
		"two was asked, and gave no verdict", "one was asked, and gave no verdict", "in the cross-check, one said: Hard to say.")
	expectText(t, lastRequest(t, two).Text("user"), "f1 [critical]", "f3 [medium]", "!f2 [high]", "!needs a comment")
	expectText(t, a.review(testkit.Args{"agents": []string{"two"}, "cross_check": true}).Text, "not cross-checked, as no other agent reviewed the change: f1, f2")
}
