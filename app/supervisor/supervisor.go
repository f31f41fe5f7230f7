// Package supervisor keeps the shared server, confer-mcp serve --http, running.
package supervisor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"confer/server/proc"
	"confer/server/secret"
)

const (
	maxFailures = 6 // in a row
	// steady is how long a server must run for its crash to start a new count.
	steady = 30 * time.Second
	// grace lets the server record its running calls as ended.
	grace = 2 * time.Second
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
}

const portRefusal = "cannot use port "

// PortRefused reports whether the server failed because of its port.
func (s Status) PortRefused() bool {
	return s.Phase == Failed && strings.HasPrefix(s.Reason, portRefusal)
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
	for failures := 0; ; {
		began := time.Now()
		reason := s.runOnce(ctx, report)
		if time.Since(began) > steady {
			failures = 0
		}
		if ctx.Err() != nil {
			break
		}
		if failures++; failures == maxFailures {
			report(Status{Phase: Failed, Reason: reason})
			return
		}
		report(Status{Phase: Starting, Reason: reason})
		select {
		case <-time.After(firstDelay << (failures - 1)):
		case <-ctx.Done():
		}
	}
	report(Status{Phase: Stopped})
}

// runOnce runs the server until it ends, and returns why it did.
func (s Server) runOnce(ctx context.Context, report func(Status)) (reason string) {
	var lastLine string
	var listened bool
	stderr := &proc.Lines{MaxLine: 1 << 20, MaxTotal: 1 << 30, Overflow: func() {}, Each: func(line []byte) {
		text := strings.TrimSpace(string(line))
		if url, ok := strings.CutPrefix(text, "listening on "); ok {
			listened = true
			report(Status{Phase: Running, URL: url})
		} else if text != "" {
			lastLine = text
		}
	}}
	child, err := proc.Start(ctx, proc.Command{
		Path:   s.Program,
		Args:   []string{"serve", "--http", fmt.Sprintf("127.0.0.1:%d", s.Port)},
		Env:    append(os.Environ(), secret.TokenVariable+"="+s.Token),
		Dir:    filepath.Dir(s.Program),
		Stderr: stderr,
		Grace:  grace,
	})
	if err != nil {
		return err.Error()
	}
	err = child.Wait()
	stderr.Flush()
	switch _, why, portRefused := strings.Cut(lastLine, ": bind: "); {
	case !listened && portRefused:
		return portRefusal + fmt.Sprintf("%d (%s)", s.Port, why)
	case !listened && lastLine != "":
		return strings.TrimPrefix(lastLine, "confer-mcp: ")
	case err != nil:
		return fmt.Sprintf("it ended unexpectedly (%v)", err)
	default:
		return "it ended unexpectedly"
	}
}
