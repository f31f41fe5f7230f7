// Package clientconfig reads and edits the files of MCP clients: which servers
// they name, the entry that connects them to Confer, and the skill and the
// instructions that teach their model to use it.
//
// An edit adds or removes only one small part of a file, saves the file first,
// and is undone to the byte unless the user has edited the file since. No API key
// is ever written. The package takes no lock that a client would respect, so a
// client that saves its file at the same moment can win. Only
// SwitchServer edits a project's files.
//
// A new client takes one function in known_cli.go or known_desktop.go, and its
// place in All.
package clientconfig

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Client is a program that can use Confer. Its paths are those of the
// environment at the time it was looked up.
type Client struct {
	ID    string // as typed on the command line
	Title string

	// command is its name on the PATH, if it has one.
	command string
	// mcpNames are how the names that it gives itself over MCP begin, in lower case.
	mcpNames []string

	home       string
	file       string   // where Confer's entry goes
	otherFiles []string // also read for every project, before file
	// projectFiles are relative to a project's folder. A later one overrides an
	// earlier one, and a nearer folder's override a parent's.
	projectFiles []string
	// overridingFiles are like projectFiles, but override those of every folder.
	overridingFiles []string
	reach           reach
	// hasPrivateSections is set if file also holds servers for single projects.
	hasPrivateSections bool

	format format
	tables []keys // where it lists servers; Confer's entry goes in the first
	stdio  func(Server) entry
	http   func(Server) entry // nil if its file cannot name a URL
	// rejects names what, in a file that Confer can edit, makes the client refuse
	// it. It is nil if there is no such thing.
	rejects func(text []byte) string
	// expands reports whether the client would take part of a text for a variable.
	// It is nil if the client expands nothing.
	expands func(text string) bool

	limit    callLimit
	teaching teaching
	// offKeys is nil if the client has no way to switch a server off.
	offKeys func(*Finder, locatedServer) []offKey
}

// All returns the clients in the order to show them.
func All() []Client {
	return []Client{
		codex(), claude(), openCode(), gemini(), copilot(), qwen(), cline(),
		claudeDesktop(), cursor(), vsCode(), windsurf(), zed(), antigravity(),
	}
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
func IDs() []string {
	var ids []string
	for _, c := range All() {
		ids = append(ids, c.ID)
	}
	return ids
}

// Home is the folder where the client keeps its settings. Codex, Claude Code,
// Gemini and Copilot keep their history there too.
func (c Client) Home() string { return c.home }

// File is the config file that Connect edits. It need not exist.
func (c Client) File() string { return c.file }

// CanShare reports whether the client can use the shared HTTP server.
func (c Client) CanShare() bool { return c.http != nil }

func (c Client) files() []string { return append([]string{c.file}, c.otherFiles...) }

// CallerTitle returns the product's name for the name that a client gives itself
// over MCP, or that name itself if the client is not known.
func CallerTitle(mcpName string) string {
	if c, ok := findByMCPName(mcpName); ok {
		return c.Title
	}
	return mcpName
}

func findByMCPName(mcpName string) (Client, bool) {
	for _, c := range All() {
		if c.callsItself(mcpName) {
			return c, true
		}
	}
	return Client{}, false
}

// callsItself reports whether this is the client that gives an MCP server this name.
func (c Client) callsItself(mcpName string) bool {
	return slices.ContainsFunc(c.mcpNames, func(prefix string) bool {
		return strings.HasPrefix(strings.ToLower(mcpName), prefix)
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// under joins names to one of the user's folders. With no such folder the
// result is relative, and readFile refuses it.
func under(folder func() (string, error), names ...string) string {
	dir, _ := folder()
	return filepath.Join(dir, filepath.Join(names...))
}
