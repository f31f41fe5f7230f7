package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"confer/server/testkit"
)

func TestExitCodesOfAReview(t *testing.T) {
	l := newReviewLoop(t)
	const medium = "- [medium] cart.go:8: The file is never closed."
	l.round(medium, 0)
	l.round(medium, 0, "--fail-on", "high")
	l.round(medium, 2, "--fail-on", "Medium")
	l.round("- cart.go:8: The file is never closed.", 2, "--fail-on", "critical")
	l.round("No findings.", 0, "--fail-on", "low")
	l.round("Let me think about it.", 1, "--fail-on", "low")

	for wrong, advice := range map[string]string{
		"main": "--base main", "HEAD": "--commit HEAD", "main..HEAD": "--commit main..HEAD", "-": "--staged", "mian": "no file or folder mian",
		"--fail-on=severe": "critical, high, medium or low", "--base=": "--base is empty",
	} {
		expectText(t, l.RunExit(1, "review", wrong).Stderr, advice)
	}

	commitAll(t, l.Home, "second")
	l.round("unused", 0, "--fail-on", "low")
	l.Write(map[string]string{"logo.bin": "\x00\x01"})
	expectText(t, l.round("unused", 1).Text(), "No changed file can be sent")
}

func TestReviewAsJSON(t *testing.T) {
	a := newAdvisers(t, saying("- [high] a.go:3: Wrong value.")).withChanges()
	out := gjson.Parse(a.Run("review", "--json", "--agent", "cloud").Stdout)
	const want = `{"id":"f1","state":"new","severity":"high","path":"a.go","line":3,"text":"Wrong value.","agents":["cloud"]}`
	got := out.Get("findings.0.{id,state,severity,path,line,text,agents}|@ugly").Raw
	if got != want || !strings.HasPrefix(out.Get("run").String(), "review-") {
		t.Errorf("got %s", out.Raw)
	}
	if failed := a.RunExit(1, "review", "--json", "--agent", "codex").Stdout; !gjson.Get(failed, "findings").IsArray() {
		t.Errorf("got %s", failed)
	}
}

func TestReviewAsSARIF(t *testing.T) {
	l := newReviewLoop(t)
	l.Write(map[string]string{"my cart #2.go": "package a\n"})
	first := l.round("- [high] `my cart #2.go:1`: One.\n- [medium] There are no tests.\n- [low] cart.go:4: Three.\n- [low] cart.go:6: Four.", 0)
	l.answer.Store(new("f4: fixed"))
	run := gjson.Get(l.Run("review", "--sarif", "--follow-up", first.Run, "--dismiss", "f3").Stdout, "runs.0")
	for path, want := range map[string]string{
		"invocations.0.executionSuccessful":                           "true",
		"results.#.level|@ugly":                                       `["error","warning","note"]`,
		"results.0.locations.0.physicalLocation.artifactLocation.uri": "my%20cart%20%232.go",
		"results.0.locations.0.physicalLocation.region.startLine":     "1",
		"results.1.locations":                                         "",
		"results.2.suppressions.0.kind":                               "external",
	} {
		if got := run.Get(path).String(); got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
}

// recipe returns the first block of code in a language under a heading of the manual's page on gates.
func recipe(t *testing.T, heading, language string) string {
	t.Helper()
	page := strings.ReplaceAll(testkit.ReadFile(t, "../../docs/gates.md"), "\r\n", "\n")
	_, section, _ := strings.Cut(page, "\n## "+heading+"\n")
	_, block, _ := strings.Cut(section, "```"+language+"\n")
	code, _, found := strings.Cut(block, "```")
	if !found {
		t.Fatalf("docs/gates.md has no %s under %q", language, heading)
	}
	return code
}

// installHook saves a recipe's script in the project, and puts what it runs on the PATH.
func installHook(t *testing.T, h *testkit.Home, heading, path string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the test's PATH has no shell on Windows")
	}
	h.Write(map[string]string{path: recipe(t, heading, "sh")})
	testkit.Must(t, os.Chmod(filepath.Join(h.Project, path), 0o700))
	h.Link("grep")
	testkit.Must(t, os.Symlink(testkit.Binary(t), filepath.Join(h.Bin, "confer-mcp")))
}

func TestThePreCommitHook(t *testing.T) {
	l := newReviewLoop(t)
	installHook(t, l.Home, "Before each commit", ".git/hooks/pre-commit")
	commit := func(answer string, wantExit, wantRequests int, args ...string) string {
		t.Helper()
		l.answer.Store(&answer)
		out := runGit(t, l.Home, append([]string{"commit", "-qm", "more"}, args...)...)
		if out.Exit != wantExit || len(l.local.Requests()) != wantRequests {
			t.Fatalf("after %d requests: %+v", len(l.local.Requests()), out)
		}
		return out.Stderr
	}
	l.Set("providers.cloud.enabled", false)
	l.Git(l.Project, "add", "cart.go")
	blocked := commit("- [high] cart.go:6: The total ignores the quantity.", 1, 1)
	expectText(t, blocked, "staged work", "The total ignores the quantity.", "--fail-on high is reached by f1.")
	expectText(t, commit("unused", 1, 1), "reused:", "The total ignores the quantity.")

	_, run, _ := strings.Cut(blocked, "\nrun: ")
	l.Run("review", "--follow-up", strings.Fields(run)[0], "--dismiss", "f1")
	commit("unused", 0, 1)

	// With -a, git shows the hook an index of its own.
	l.Write(map[string]string{"cart.go": cartSource + "\nvar unstaged = 1\n"})
	commit("No findings.", 0, 2, "-a")
	expectText(t, lastRequest(t, l.local).Text("user"), "+var unstaged = 1")
}

func TestTheStopHook(t *testing.T) {
	l := newReviewLoop(t)
	const path = ".claude/hooks/confer-review.sh"
	installHook(t, l.Home, "When Claude Code stops", path)
	l.Set("providers.cloud.enabled", false)
	l.Setenv("CLAUDE_PROJECT_DIR", l.Project)
	stop := func(input, answer string, wantExit, wantRequests int) string {
		t.Helper()
		l.answer.Store(&answer)
		hook := l.Program(filepath.Join(l.Project, path))
		hook.Stdin = strings.NewReader(input)
		out := testkit.Run(t, hook)
		if out.Exit != wantExit || len(l.local.Requests()) != wantRequests {
			t.Fatalf("after %d requests: %+v", len(l.local.Requests()), out)
		}
		return out.Stderr
	}
	const first, again = `{"stop_hook_active":false}`, `{"stop_hook_active": true}`
	expectText(t, stop(first, cartFindings, 2, 1), "The total ignores the quantity.")
	stop(first, cartFindings, 0, 1)
	l.Write(map[string]string{"cart.go": cartSource + "// more\n"})
	stop(again, cartFindings, 0, 1)
	stop(first, "No findings.", 0, 2)
	stop(first, "unused", 0, 2)

	l.Write(map[string]string{"cart.go": cartSource + "// yet more\n"})
	l.Set("providers.ollama.enabled", false)
	expectText(t, stop(first, "unused", 1, 2), "No review was made")
}
