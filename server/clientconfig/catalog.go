package clientconfig

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Catalog lists the servers in a client's config files. It reads each file
// once, so make a new one after an edit. It is not for concurrent use.
type Catalog struct {
	client   Client
	names    map[string][]string // by file
	byFolder map[string][]string // Claude Code keeps a project's private servers in the global file
	problems []Problem
}

// A Problem is a config file that could not be understood.
type Problem struct {
	Path string
	Err  error
}

// Catalog returns a new catalog of the client's servers.
func (c Client) Catalog() *Catalog {
	return &Catalog{client: c, names: map[string][]string{}, byFolder: map[string][]string{}}
}

// Global returns the servers of every project, sorted.
func (c *Catalog) Global() []string {
	var names []string
	for _, s := range c.client.globalSources() {
		names = append(names, c.read(s.file)...)
	}
	return sortedSet(names)
}

// Project returns the servers that a client which starts in a folder has besides
// the global ones, sorted.
func (c *Catalog) Project(dir string) []string {
	var names []string
	for _, s := range c.client.projectSources(dir) {
		found := c.read(s.file)
		if s.isPrivate {
			found = c.byFolder[s.project]
		}
		names = append(names, found...)
	}
	return sortedSet(names)
}

// Projects returns the folders that the global file gives servers of their own.
func (c *Catalog) Projects() []string {
	c.read(c.client.file)
	return slices.Sorted(maps.Keys(c.byFolder))
}

// Files returns every file that was looked for so far, whether or not it exists.
func (c *Catalog) Files() []string { return slices.Sorted(maps.Keys(c.names)) }

// Problems returns those of the Files that could not be understood.
func (c *Catalog) Problems() []Problem { return c.problems }

func (c *Catalog) read(path string) []string {
	if names, ok := c.names[path]; ok {
		return names
	}
	doc, err := readDocument(c.client.format, path)
	if err != nil && filepath.IsAbs(path) { // with no home folder there is nothing to miss
		c.problems = append(c.problems, Problem{path, err})
	}
	c.names[path] = c.client.serverNames(doc)
	if path == c.client.file && c.client.hasPrivateSections {
		sections := lookup(doc, keys{sectionsKey}).Map()
		for folder, key := range sectionKeys(sections) {
			names := c.client.serverNames(sections[key])
			if len(names) > 0 {
				c.byFolder[strings.Clone(folder)] = names
			}
		}
	}
	return c.names[path]
}

// serverNames lists the servers in a file, or in a project's part of one.
func (c Client) serverNames(doc gjson.Result) []string {
	var names []string
	for i, table := range c.tables {
		servers := lookup(doc, table)
		// OpenCode's second table, mcp.servers, may instead be a server named "servers".
		if !servers.IsObject() || (i > 0 && isServer(servers)) {
			continue
		}
		// OpenCode 2.x has two settings among the servers in its first table.
		mayHoldSettings := i == 0 && len(c.tables) > 1
		for key, value := range servers.ForEach {
			namesSetting := key.Str == "servers" || key.Str == "timeout"
			if mayHoldSettings && namesSetting && !isServer(value) {
				continue
			}
			names = append(names, strings.Clone(key.Str)) // not to keep the whole file in memory
		}
	}
	return names
}

// isServer tells a server's entry from a setting of the same name.
func isServer(value gjson.Result) bool {
	return value.Get("type").Type == gjson.String || value.Get("enabled").IsBool()
}
