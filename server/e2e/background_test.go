package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"confer/server/testkit"
)

// heldAdvisers answer only once release is called.
func heldAdvisers(t *testing.T) (a *advisers, release func()) {
	held := make(chan struct{})
	return newAdvisers(t, func(testkit.Request) testkit.Reply {
		select {
		case <-held:
		case <-t.Context().Done():
		case <-time.After(time.Minute):
		}
		return testkit.Say("At last.")
	}), func() { close(held) }
}

// begin starts a background opinion, and returns its id once the model has it.
func (a *advisers) begin(s *testkit.Session) string {
	a.t.Helper()
	asked := len(a.cloud.Requests())
	result := s.Call("get_second_opinion", testkit.Args{"prompt": "Why?", "agent": "cloud", "background": true, "inline": true})
	if result.IsError {
		a.t.Fatal(result.Text)
	}
	testkit.Eventually(a.t, "the model is asked", func() bool { return len(a.cloud.Requests()) > asked })
	return result.Text
}

func TestBackgroundRun(t *testing.T) {
	for name, connect := range map[string]func(*advisers) *testkit.Session{
		"stdio": func(a *advisers) *testkit.Session { return a.Connect() },
		"http":  func(a *advisers) *testkit.Session { return a.ServeHTTP().Connect() },
	} {
		t.Run(name, func(t *testing.T) {
			a, release := heldAdvisers(t)
			s := connect(a)
			id := a.begin(s)
			waiting := s.Call("get_result", testkit.Args{"run": id, "wait_seconds": 1})
			if expectText(t, waiting.Text, "running", "cloud: "); waiting.IsError {
				t.Error("a running run is an error")
			}
			release()
			done := s.Call("get_result", testkit.Args{"run": id})
			path, _, _ := strings.Cut(done.Text, "\n")
			if expectText(t, done.Text, "At last."); done.IsError || filepath.Base(path) != id+".md" {
				t.Errorf("got %+v for %s", done, id)
			}
			// Again, from another server, by its path, and too late to cancel.
			if again := a.Connect().Call("get_result", testkit.Args{"run": path, "cancel": true}); again != done {
				t.Errorf("got %+v, want %+v", again, done)
			}
		})
	}
}

func TestEndingAnHTTPSessionEndsItsCalls(t *testing.T) {
	a, _ := heldAdvisers(t)
	url, session := a.ServeHTTP().URL, ""
	send := func(method, body string) (http.Header, error) {
		request, _ := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Session-Id": {session}}
		response, err := testkit.WithToken{}.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		_, _ = io.Copy(io.Discard, response.Body)
		return response.Header, response.Body.Close()
	}
	header, err := send(http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
	testkit.Must(t, err)
	session = header.Get("Mcp-Session-Id")
	go func() {
		_, _ = send(http.MethodPost, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"get_second_opinion","arguments":{"agent":"cloud","prompt":"Why?"}}}`)
	}()
	testkit.Eventually(t, "the model is asked", func() bool { return len(a.cloud.Requests()) > 0 })
	_, err = send(http.MethodDelete, "")
	testkit.Must(t, err)
	expectText(t, a.Run("runs").Stdout, "cancelled")
}

func TestAStoppingServerAnswersItsCalls(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send a signal")
	}
	const calls = 3
	a, _ := heldAdvisers(t)
	server := a.ServeHTTP()
	s := server.Connect()
	var callers sync.WaitGroup
	for range calls {
		callers.Go(func() {
			if result, err := s.Try(t.Context(), "get_second_opinion", testkit.Args{"prompt": "Why?", "agent": "cloud"}); err != nil || !result.IsError {
				t.Errorf("got %+v, %v", result, err)
			}
		})
	}
	testkit.Eventually(t, "all are asked", func() bool { return len(a.cloud.Requests()) == calls })
	testkit.Must(t, server.Cmd.Process.Signal(os.Interrupt))
	callers.Wait()
}

func TestGetResultReadsAnAnswerFile(t *testing.T) {
	a := newAdvisers(t, saying("It is right."))
	path, s := a.opinion("cloud", nil).Text, a.Connect()
	expectText(t, s.Call("get_result", testkit.Args{"run": path}).Text, path, "!It is right.")
	expectText(t, s.Call("get_result", testkit.Args{"run": path, "inline": true}).Text, path+"\n\n<!-- agent: cloud", "It is right.")

	testkit.WriteFiles(t, filepath.Dir(path), map[string]string{filepath.Base(path): "another file"})
	isRefusal(t, s.Call("get_result", testkit.Args{"run": path, "inline": true}), "the answer is no longer in", "!another file")
}

func TestBackgroundRunSurvivesALateCancellation(t *testing.T) {
	a, release := heldAdvisers(t)
	cmd := a.Command()
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = stdin.Close(), cmd.Wait() }()
	replies := bufio.NewScanner(stdout)
	send := func(message string) { _, _ = fmt.Fprintf(stdin, `{"jsonrpc":"2.0",%s}`+"\n", message) }
	call := func(message string) string {
		send(message)
		var reply struct {
			ID     int
			Result struct{ Content []struct{ Text string } }
		}
		for reply.ID == 0 && replies.Scan() {
			_ = json.Unmarshal(replies.Bytes(), &reply)
		}
		if len(reply.Result.Content) == 0 {
			return ""
		}
		return reply.Result.Content[0].Text
	}
	call(`"id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	send(`"method":"notifications/initialized"`)
	id := call(`"id":2,"method":"tools/call","params":{"name":"get_second_opinion","arguments":{"prompt":"Why?","agent":"cloud","background":true,"inline":true}}`)
	send(`"method":"notifications/cancelled","params":{"requestId":2}`)
	result := `"method":"tools/call","params":{"name":"get_result","arguments":{"run":"` + id + `","wait_seconds":`
	expectText(t, call(`"id":3,`+result+`1}}`), "running")
	release()
	expectText(t, call(`"id":4,`+result+`60}}`), "At last.")
}

func TestBackgroundRunEnds(t *testing.T) {
	a, release := heldAdvisers(t)
	defer release()
	watcher := a.Connect()
	ended := func(id string) testkit.Result { return watcher.Call("get_result", testkit.Args{"run": id}) }

	s := a.Connect()
	id := a.begin(s)
	if result := s.Call("get_result", testkit.Args{"run": id, "cancel": true}); result.IsError || result.Text != "cloud was cancelled" {
		t.Errorf("got %+v", result)
	}
	isRefusal(t, ended(id), "cloud was cancelled")

	id = a.begin(s)
	a.Run("runs", "cancel", id)
	isRefusal(t, ended(id), "cloud was cancelled")

	id = a.begin(s)
	_ = s.Close()
	isRefusal(t, ended(id), "cloud was cancelled")

	s = a.Connect()
	id = a.begin(s)
	_ = s.Cmd.Process.Kill()
	isRefusal(t, ended(id), id+" was interrupted")
	expectText(t, a.Run("runs", "--json").Stdout, `"cancelled"`, `"interrupted"`, `!"running"`)

	isRefusal(t, ended("../config"), "there is no run")
	a.Set("paused", true)
	isRefusal(t, a.Connect().Call("get_result", testkit.Args{"run": id}), "the user has paused")
}
