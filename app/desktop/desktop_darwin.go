package desktop

import (
	"os/exec"
	"strings"
)

// openCommand asks for the text editor, since macOS has no program for .jsonc or .toml.
func openCommand(path string) *exec.Cmd { return exec.Command("/usr/bin/open", "-t", path) }

func editCommand(path string) (*exec.Cmd, error) { return openCommand(path), nil }

// Notify shows a notification. A click on it is reported only on Linux.
func Notify(title, body string, _ func()) {
	const script = `on run texts
		display notification (item 2 of texts) with title "Confer" subtitle (item 1 of texts)
	end run`
	_ = exec.Command("/usr/bin/osascript", "-e", script, "--", title, body).Run()
}

// Copy puts text on the clipboard. pbcopy takes its encoding from the locale, and an
// app that Finder started has none.
func Copy(text string) error {
	pbcopy := exec.Command("/usr/bin/pbcopy")
	pbcopy.Env = append(pbcopy.Environ(), "LC_ALL=en_US.UTF-8")
	pbcopy.Stdin = strings.NewReader(text)
	return pbcopy.Run()
}
