package clientconfig

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"confer/server/config"
)

// Status is what a client's global config says of Confer.
type Status struct {
	Installed bool // the client has its folder here
	Connected bool // it has an entry for Confer
	Shared    bool // which names the HTTP server
	// Problem says why the entry will not work, or why a file cannot be read.
	Problem string
}

// Status reads the client's config.
func (c Client) Status(settings *config.Settings) Status {
	status := Status{Installed: exists(c.home) || exists(c.file)}
	var ownText []byte
	for _, path := range c.files() {
		text, doc, err := readWithText(c.format, path)
		if path == c.file {
			ownText = text
		}
		if err != nil {
			status.Problem = fmt.Sprintf("%s cannot be read: %v", path, err)
			return status
		}
		entry := c.entryIn(doc)
		if !entry.Exists() || status.Connected {
			continue
		}
		server := serverIn(entry)
		status.Connected, status.Shared = true, server.url != ""
		switch home := entry.Get("[env,environment].0.CONFER_HOME").Str; {
		case entry.Get("enabled").Raw == "false" || entry.Get("disabled").Bool():
			status.Problem = "Confer is switched off in its config. Connect again to switch it on."
		case status.Shared && server.url != sharedURL(settings):
			status.Problem = fmt.Sprintf("It looks for Confer at another address than %s. Connect again.", sharedURL(settings))
		case filepath.IsAbs(server.program) && !exists(server.program):
			status.Problem = server.program + " is no longer there. Connect again."
		case home != "" && !strings.Contains(home, "$") && filepath.Clean(home) != config.Home():
			status.Problem = "Its server obeys the settings in " + home + ", not these. Connect again."
		}
	}
	if status.Connected {
		status.Problem = cmp.Or(c.refusal(ownText), status.Problem)
	}
	return status
}
