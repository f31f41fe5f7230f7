//go:build real && linux

package e2e

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"confer/server/service"
	"confer/server/testkit"
)

// capped runs confer-mcp with a cap on its memory, past which it crashes.
func capped(t *testing.T, h *testkit.Home, args ...string) *exec.Cmd {
	if testkit.HasRaceDetector(testkit.Binary(t)) {
		return h.Command(args...) // it cannot start under a cap
	}
	return h.Program("/bin/sh", append([]string{"-c", `ulimit -d 262144 && exec "$@"`, "sh", testkit.Binary(t)}, args...)...)
}

// endless is a reader of one byte, for ever.
type endless byte

func (e endless) Read(buffer []byte) (int, error) {
	for i := range buffer {
		buffer[i] = byte(e)
	}
	return len(buffer), nil
}

// hugeFile makes 10 GB that start as text and take no room.
func hugeFile(t *testing.T, path string) {
	testkit.WriteFiles(t, filepath.Dir(path), map[string]string{filepath.Base(path): strings.Repeat("login\n", 10_000)})
	if err := os.Truncate(path, 10<<30); err != nil {
		t.Fatal(err)
	}
}

func TestLimitsOnTheCommandLine(t *testing.T) {
	nested := func(t *testing.T, path string) {
		testkit.WriteFiles(t, filepath.Dir(path), map[string]string{filepath.Base(path): "{\"a\":" + strings.Repeat("[", 1_000_000)})
	}
	nestedTOML := func(t *testing.T, path string) {
		testkit.WriteFiles(t, filepath.Dir(path), map[string]string{filepath.Base(path): "a = " + strings.Repeat("[", 1_000_000)})
	}
	for name, c := range map[string]struct {
		file  string // relative to the home folder
		write func(*testing.T, string)
		args  string
		want  string
	}{
		"prompt of ask":              {args: "ask -", want: "2 MiB"},
		"prompt of opinion":          {args: "opinion -", want: "2 MiB"},
		"size of the settings":       {"../confer/config.jsonc", hugeFile, "config show", "1 MiB"},
		"nesting of the settings":    {"../confer/config.jsonc", nested, "config show", "levels deep"},
		"size of a client's config":  {".claude.json", hugeFile, "connect claude", "64 MiB"},
		"size of a client's TOML":    {".codex/config.toml", hugeFile, "connect codex", "larger than"},
		"nesting of a client's JSON": {".claude.json", nested, "connect claude", "levels deep"},
		"nesting of a client's TOML": {".codex/config.toml", nestedTOML, "connect codex", "nest"},
	} {
		t.Run(name, func(t *testing.T) {
			h := testkit.NewHome(t)
			if c.write != nil {
				c.write(t, filepath.Join(h.Dir, c.file))
			}
			cmd := capped(t, h, strings.Fields(c.args)...)
			cmd.Stdin = endless('a')
			start := time.Now()
			out := testkit.Run(t, cmd)
			t.Logf("refused in %v", time.Since(start))
			if out.Exit != 1 || !strings.Contains(out.Stderr, c.want) {
				t.Errorf("want exit 1 and %q, got %d and %.1000s", c.want, out.Exit, out.Stderr)
			}
		})
	}
}

func TestLimitsOfTheTools(t *testing.T) {
	h, _ := loginProject(t, testkit.Say("## Analysis\nIt is all in huge.txt:5, I am told."))
	hugeFile(t, filepath.Join(h.Project, "huge.txt"))
	server, files := testkit.Connect(t, capped(t, h)), testkit.Connect(t, capped(t, h, "workspace", "."))
	long := strings.Repeat("\x01", service.MaxPromptBytes+1) // six times as long in JSON
	_, err := server.Try(t.Context(), "get_second_opinion", testkit.Args{"prompt": strings.Repeat("a", 20<<20)})
	if err == nil || !strings.Contains(err.Error(), "16 MiB") {
		t.Errorf("a message past the limit gave %v", err)
	}
	for _, c := range []struct {
		session    *testkit.Session
		tool, want string
		args       testkit.Args
	}{
		{server, "analyze_code", "2 MiB", testkit.Args{"directory": h.Project, "prompt": long}},
		{server, "get_second_opinion", "2 MiB", testkit.Args{"prompt": long}},
		{server, "analyze_code", "0 of 1 verified", loginQuestion(h.Project)},
		{files, "read_file", "4 MiB", testkit.Args{"path": "huge.txt"}},
		{files, "search_text", "4 MiB", testkit.Args{"pattern": "login"}},
	} {
		start := time.Now()
		expectText(t, c.session.Call(c.tool, c.args).Text, c.want)
		t.Logf("%s said %q in %v; the peak so far is %d MiB", c.tool, c.want, time.Since(start), testkit.Measure(t, c.session.Cmd).PeakMemory>>20)
	}
}

func TestLimitsOfAMessage(t *testing.T) {
	const opening = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"analyze_code","arguments":{"prompt":`
	for name, message := range map[string]func() io.Reader{
		"size": func() io.Reader {
			return io.MultiReader(strings.NewReader(opening+`"`), io.LimitReader(endless('a'), 1<<30), strings.NewReader("\"}}}\n"))
		},
		"nesting": func() io.Reader {
			return strings.NewReader(opening + strings.Repeat("[", 5<<20) + strings.Repeat("]", 5<<20) + "}}}\n")
		},
	} {
		t.Run(name+" on stdio", func(t *testing.T) {
			cmd := capped(t, testkit.NewHome(t))
			cmd.Stdin = message()
			start := time.Now()
			out := testkit.Run(t, cmd)
			t.Logf("refused in %v: %.200s", time.Since(start), out.Stdout+out.Stderr)
			if out.Exit != 0 || !strings.Contains(out.Stdout, `"id":1,"error"`) {
				t.Errorf("want a refusal, got exit %d and %.1000s", out.Exit, out.Stderr)
			}
		})
		t.Run(name+" over HTTP", func(t *testing.T) {
			server := testkit.NewHome(t).ServeHTTP()
			request, _ := http.NewRequest(http.MethodPost, server.URL, message())
			request.Header.Set("Content-Type", "application/json")
			request.Header.Set("Accept", "application/json, text/event-stream")
			start := time.Now()
			// The server may hang up before the client has read its refusal.
			if reply, err := (testkit.WithToken{}).RoundTrip(request); err == nil {
				defer reply.Body.Close()
				if reply.StatusCode/100 != 4 {
					t.Errorf("got %s", reply.Status)
				}
			}
			peak := testkit.Measure(t, server.Cmd).PeakMemory >> 20
			t.Logf("refused in %v and %d MiB", time.Since(start), peak)
			if _, err := server.Connect().ListTools(t.Context(), nil); err != nil || peak > 256 {
				t.Errorf("afterwards the server has used %d MiB, and gives %v", peak, err)
			}
		})
	}
}
