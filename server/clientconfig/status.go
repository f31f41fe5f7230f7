package clientconfig

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"confer/server/config"
)

// Status is what a client's global config says of Confer.
type Status struct {
	Installed bool // the client has its files or its command here
	Connected bool // it has an entry for Confer
	Shared    bool // which names the HTTP server
	Off       bool // it has an entry, but is set not to start it in any project
	Taught    bool // it has the skill and the instructions
	// Problem says why the entry will not work, or why a file cannot be read.
	Problem string
}

// Status reads the client's config.
func (c Client) Status(settings *config.Settings) Status {
	status := Status{Installed: c.IsInstalled(), Taught: c.isTaught()}
	entry, err := c.currentEntry()
	if err != nil {
		status.Problem = err.Error()
	}
	if !entry.Exists() {
		return status
	}
	status.Connected = true
	status.Shared = serverIn(entry).url != ""
	offIn := c.switchedOffIn(entry, c.keysAgainstConfer())
	status.Off = offIn != ""
	if status.Off && err == nil {
		status.Problem = "Confer is switched off in " + offIn + ". Connect again to switch it on."
	}
	ownText, _ := readFile(c.file) // currentEntry has reported any error
	status.Problem = cmp.Or(status.Problem, c.rejection(ownText), entryProblem(entry, settings))
	return status
}

// IsInstalled reports whether the client has left files here, or has its command
// on the PATH. An empty folder is what a connect and a disconnect leave.
func (c Client) IsInstalled() bool {
	files, _ := os.ReadDir(c.home)
	if len(files) > 0 || exists(c.file) {
		return true
	}
	_, err := exec.LookPath(c.command)
	return err == nil
}

// currentEntry returns the first entry for Confer in the client's global files.
// The error is that of the first file that cannot be read.
func (c Client) currentEntry() (gjson.Result, error) {
	var entry gjson.Result
	for _, path := range c.files() {
		doc, err := readDocument(c.format, path)
		if err != nil {
			return entry, fmt.Errorf("%s cannot be read: %w", path, err)
		}
		if !entry.Exists() {
			entry = c.entryIn(doc)
		}
	}
	return entry, nil
}

// entryProblem says why an entry does not lead to Confer with these settings.
func entryProblem(entry gjson.Result, settings *config.Settings) string {
	server := serverIn(entry)
	home := environmentIn(entry).Get("CONFER_HOME").Str
	// Only the client knows what a path with a variable in it comes to.
	hasOtherHome := home != "" && !strings.Contains(home, "$") && filepath.Clean(home) != config.Home()
	switch {
	case server.url != "" && server.url != sharedURL(settings):
		return fmt.Sprintf("It looks for Confer at another address than %s. Connect again.", sharedURL(settings))
	case filepath.IsAbs(server.program) && !exists(server.program):
		return server.program + " is no longer there. Connect again."
	case hasOtherHome:
		return "Its server obeys the settings in " + home + ", not these. Connect again."
	}
	return ""
}
