// Package clientconfig reads and edits the config files of MCP clients: which
// servers they name, and the entry that connects them to Confer.
package clientconfig

import (
	"fmt"
	"os"
	"strings"
)

// A Client is a program that can use Confer. Its paths are those of the
// environment at the time it was looked up.
type Client struct {
	ID    string // as typed on the command line
	Title string

	home         string
	file         string   // where Confer's entry goes
	otherFiles   []string // also read for every project
	projectFiles []string // relative to a project's folder
	climbs       bool     // outside a repository, it reads every parent's projectFiles too
	format       format
	tables       []keys // where it lists servers; Confer's entry goes in the first
	stdio        func(Server) entry
	http         func(Server) entry  // nil if its file cannot name a URL
	strict       func([]byte) string // what in a file that we can read makes the client refuse it
	expands      func(string) bool   // would it substitute something in this text?
}

// Find returns the client with this ID.
func Find(id string) (Client, error) {
	for _, c := range All() {
		if strings.EqualFold(c.ID, strings.TrimSpace(id)) {
			return c, nil
		}
	}
	return Client{}, fmt.Errorf("unknown client %q: use one of %s", id, strings.Join(IDs(), ", "))
}

// IDs returns those of All.
func IDs() (ids []string) {
	for _, c := range All() {
		ids = append(ids, c.ID)
	}
	return ids
}

// Home is the folder where the client keeps its settings. Codex, Claude Code
// and Gemini keep their history there too.
func (c Client) Home() string { return c.home }

// File is the config file that Connect edits. It need not exist.
func (c Client) File() string { return c.file }

// CanShare reports whether the client can use the shared HTTP server.
func (c Client) CanShare() bool { return c.http != nil }

func (c Client) files() []string { return append([]string{c.file}, c.otherFiles...) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
