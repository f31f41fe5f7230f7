package main

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"confer/server/testkit"
)

func TestEveryCommandReadsTimeoutAlike(t *testing.T) {
	h := testkit.NewHome(t)
	h.Write(map[string]string{"retry.py": "def retry():\n    pass\n"})
	for _, limit := range []string{"30", "30s", "1m"} {
		out := h.Run("search", "--timeout", limit, "retry")
		if !strings.HasPrefix(out.Stdout, "retry.py:1-2") || out.Stderr != "" {
			t.Errorf("search --timeout %s: %+v", limit, out)
		}
	}
	// A limit that is too long is refused with the seconds that it was read as.
	for _, command := range []string{"opinion why", "review"} {
		refuses(t, h, command+" --timeout 7200", "is 7200, and must be")
		refuses(t, h, command+" --timeout 2h", "is 7200, and must be")
		refuses(t, h, command+" --timeout 0", "is 0, and must be")
		refuses(t, h, command+" --timeout soon", "give seconds, or a time such as")
	}
}

func TestAWrongNumberOfArgumentsShowsTheForm(t *testing.T) {
	h := testkit.NewHome(t)
	refuses(t, h, "config set chain ollama codex", "the form is: confer-mcp config set KEY VALUE\n")
	refuses(t, h, "roots add", "the form is: confer-mcp roots add DIR\n")
	refuses(t, h, "runs show", "the form is: confer-mcp runs show ID\n")
}

func TestRunsAreListedAndNamedAsElsewhere(t *testing.T) {
	h := testkit.NewHome(t)
	h.Run("ask", "why")
	listed := h.Run("runs", "list", "--json").Stdout
	id := gjson.Get(listed, "runs.0.id").Str
	if id == "" || listed != h.Run("runs", "--json").Stdout {
		t.Fatalf("runs list gave:\n%s", listed)
	}
	refuses(t, h, "runs cancel answers/"+id+".md", id+" is not running")
}

func refuses(t *testing.T, h *testkit.Home, command, want string) {
	t.Helper()
	out := h.RunExit(1, strings.Fields(command)...)
	if !strings.Contains(out.Stderr, want) {
		t.Errorf("%s: got %q, want %q", command, out.Stderr, want)
	}
}
