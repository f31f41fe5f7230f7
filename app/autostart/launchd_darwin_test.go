//go:build real

package autostart

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"confer/server/testkit"
)

// This loads the entry as a login does, into the session of the user who runs it.
func TestLaunchdStartsTheProgram(t *testing.T) {
	home := testkit.TempDir(t)
	t.Setenv("HOME", home)
	program := filepath.Join(home, "My <Apps> & more")
	testkit.Must(t, os.WriteFile(program, []byte("#!/bin/sh\nprintf %s \"$1\" >\"$0.started\"\n"), 0o700))
	testkit.Must(t, Set(program, true))

	path, _, _ := entry("darwin", program)
	session := fmt.Sprint("gui/", os.Getuid())
	if out, err := exec.Command("launchctl", "bootstrap", session, path).CombinedOutput(); err != nil {
		t.Fatalf("launchctl: %v\n%s", err, out)
	}
	defer func() { _ = exec.Command("launchctl", "bootout", session, path).Run() }()
	testkit.Eventually(t, "launchd has started the program", func() bool {
		given, _ := os.ReadFile(program + ".started")
		return string(given) == Flag
	})
}
