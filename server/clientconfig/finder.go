package clientconfig

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A ServerEntry is the definition of an MCP server that a client uses in some folder.
type ServerEntry struct {
	File string
	// IsProjectFile is set if File lies in a project, and so may be somebody else's work.
	IsProjectFile bool
	// Project is the folder that has this definition, or that has switched the
	// global one off. It is empty where the global one applies as it is.
	Project string
	// Dir is the folder that it was found from, which SwitchServer takes.
	Dir string
	Off bool
	// CanSwitch is set if the client has a key for SwitchServer to change.
	CanSwitch bool
	// DeclinedIn is the file that records that the user did not approve the server.
	// Only the client itself should take that back.
	DeclinedIn string
}

// A Finder looks up servers in a client's config files. It reads each file once
// and holds it, so use one briefly. It is not for concurrent use.
type Finder struct {
	client   Client
	sources  map[string][]source                // by starting folder
	tables   map[string]map[string]gjson.Result // by file and keys
	sections map[string]string                  // the global file's keys under "projects", by folder
}

// Finder returns a new finder of the client's servers.
func (c Client) Finder() *Finder {
	f := &Finder{
		client:  c,
		sources: map[string][]source{},
		tables:  map[string]map[string]gjson.Result{},
	}
	if c.hasPrivateSections {
		f.sections = sectionKeys(f.members(c.file, keys{sectionsKey}))
	}
	return f
}

// Find returns the entry that the client uses when it starts in dir, even one
// that is switched off. With dir empty, only the global config counts.
func (f *Finder) Find(name, dir string) (ServerEntry, bool) {
	server, found := f.locate(name, dir)
	if !found {
		return ServerEntry{}, false
	}
	used := server.used()
	entry := ServerEntry{File: used.file, IsProjectFile: used.isProjectFile(), Project: used.project, Dir: dir}
	for i, key := range f.offKeys(server) {
		isWritten := i == 0 && !used.isGlobal()
		if key.scope != "" && (key.isSet || isWritten) {
			entry.Project = key.scope
		}
		if key.isSet && key.isRefusal {
			entry.DeclinedIn = key.path
		}
		entry.Off = entry.Off || key.isSet
		entry.CanSwitch = entry.DeclinedIn == ""
	}
	return entry, true
}

// A definition is a server's entry in one source.
type definition struct {
	source
	table int // which of the client's tables has it
	path  keys
}

// A locatedServer is a server as a client that starts in dir sees it.
type locatedServer struct {
	name, dir string
	// definitions is not empty, and a later one overrides an earlier one.
	definitions []definition
}

func (s locatedServer) used() definition { return s.definitions[len(s.definitions)-1] }

func (s locatedServer) overridden() []definition { return s.definitions[:len(s.definitions)-1] }

func (f *Finder) locate(name, dir string) (locatedServer, bool) {
	server := locatedServer{name: name, dir: dir}
	for _, s := range f.sourcesFor(dir) {
		for i, table := range f.client.tables {
			path := table.with(name)
			if s.isPrivate {
				path = slices.Concat(f.section(s.project), path)
			}
			if f.value(s.file, path).IsObject() {
				server.definitions = append(server.definitions, definition{s, i, path})
			}
		}
	}
	return server, len(server.definitions) > 0
}

func (f *Finder) sourcesFor(dir string) []source {
	if f.sources[dir] == nil {
		f.sources[dir] = slices.Concat(f.client.globalSources(), f.client.projectSources(dir))
	}
	return f.sources[dir]
}

// section returns the keys of a project's part of the global file, which need not exist.
func (f *Finder) section(folder string) keys {
	key, known := f.sections[folder]
	if !known {
		key = filepath.ToSlash(folder) // as Claude Code spells it on Windows
	}
	return keys{sectionsKey, key}
}

func (f *Finder) value(file string, path keys) gjson.Result {
	last := len(path) - 1
	return f.members(file, path[:last])[path[last]]
}

// members returns a table's values by key. It remembers them, because Claude Code's
// file of many megabytes is asked about every server in every project.
func (f *Finder) members(file string, path keys) map[string]gjson.Result {
	id := strings.Join(path.with(file), "\x00")
	members, known := f.tables[id]
	if known {
		return members
	}
	var table gjson.Result
	if len(path) == 0 {
		table, _ = readDocument(f.client.format, file) // a broken file names no server
	} else {
		table = f.value(file, path)
	}
	if table.IsObject() {
		members = map[string]gjson.Result{}
		for key, value := range table.ForEach {
			members[key.Str] = value // of two equal keys the last counts
		}
	}
	f.tables[id] = members
	return members
}
