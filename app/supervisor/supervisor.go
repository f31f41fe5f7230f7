// Package supervisor keeps the shared server, confer-mcp serve --http, running. It
// starts one that ends again, and gives up on one that keeps failing. The server ends
// with the app, even if that is killed. One that hangs is not noticed.
package supervisor

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"confer/app/desktop"
	"confer/server/proc"
	"confer/server/secret"
)

const (
	maxFailures = 6 // in a row
	// steady is how long a server must run for its crash to start a new count.
	steady = 30 * time.Second
	// grace lets the server end its agents, and record their calls, before it is killed.
	grace = 4 * time.Second
)

// firstDelay doubles with each failure.
var firstDelay = 200 * time.Millisecond

// A Phase is where the server is in its life.
type Phase int

// The phases.
const (
	Stopped Phase = iota
	Starting
	Running
	Failed
)

// A Status describes the server.
type Status struct {
	Phase Phase
	// URL is its MCP endpoint, while it is Running.
	URL string
	// Reason is why it Failed, or why it is Starting again.
	Reason string
	// PortRefused is set when it Failed because it could not listen on its port.
	PortRefused bool
}

// A Server is how to run the child.
type Server struct {
	Program string
	Port    int
	Token   string
}

// Beside returns the path of the confer-mcp that was installed with the app.
func Beside(app string) string {
	name := "confer-mcp"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(filepath.Dir(app), name)
}

// Keep runs the server until ctx ends or it has failed too often, and reports
// each change. No process is left when it returns.
func (s Server) Keep(ctx context.Context, report func(Status)) {
	if _, err := os.Stat(s.Program); err != nil {
		report(Status{Phase: Failed, Reason: s.Program + " is missing. Install Confer again."})
		return
	}
	report(Status{Phase: Starting})
	failures := 0
	for ctx.Err() == nil {
		began := time.Now()
		failure := s.runOnce(ctx, report)
		if ctx.Err() != nil {
			break
		}
		if time.Since(began) > steady {
			failures = 0
		}
		failures++
		if failures == maxFailures {
			report(failure)
			return
		}
		report(Status{Phase: Starting, Reason: failure.Reason, PortRefused: failure.PortRefused})
		select {
		case <-time.After(firstDelay << (failures - 1)):
		case <-ctx.Done():
		}
	}
	report(Status{Phase: Stopped})
}

// runOnce runs the server until it ends, and returns that as a failure.
func (s Server) runOnce(ctx context.Context, report func(Status)) Status {
	var lastLine string
	var listened bool
	stderr := &proc.Lines{MaxLine: 1 << 20, MaxTotal: 1 << 30, Overflow: func() {}}
	stderr.Each = func(line []byte) {
		text := strings.TrimSpace(string(line))
		url, isReady := strings.CutPrefix(text, "listening on ")
		switch {
		case isReady:
			listened = true
			report(Status{Phase: Running, URL: url})
		case text != "":
			lastLine = text
		}
	}
	err := s.run(ctx, stderr)
	stderr.Flush()

	switch {
	case !listened && lastLine != "":
		return s.refusal(lastLine)
	case err != nil:
		return Status{Phase: Failed, Reason: fmt.Sprintf("it ended unexpectedly (%v)", err)}
	default:
		return Status{Phase: Failed, Reason: "it ended unexpectedly"}
	}
}

// run holds the server's stdin, whose end makes the server stop. So it also stops when
// this process is killed, with no watcher process to take up memory all day.
func (s Server) run(ctx context.Context, stderr io.Writer) error {
	cmd := exec.CommandContext(ctx, s.Program, "serve", "--http", fmt.Sprintf("127.0.0.1:%d", s.Port), "--until-stdin-ends")
	cmd.Env = append(os.Environ(), secret.TokenVariable+"="+s.Token)
	cmd.Dir = filepath.Dir(s.Program)
	cmd.Stderr = stderr
	cmd.SysProcAttr = desktop.NoConsole()
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	cmd.Cancel = stdin.Close
	cmd.WaitDelay = grace
	return cmd.Run()
}

// refusal reads the last words of a server that would not start.
func (s Server) refusal(line string) Status {
	_, why, isAboutPort := strings.Cut(line, ": bind: ")
	if isAboutPort {
		return Status{Phase: Failed, Reason: fmt.Sprintf("cannot use port %d (%s)", s.Port, why), PortRefused: true}
	}
	return Status{Phase: Failed, Reason: strings.TrimPrefix(line, "confer-mcp: ")}
}
