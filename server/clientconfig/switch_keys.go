package clientconfig

import (
	"path/filepath"
	"slices"
	"strings"
)

// The functions in this file say how each client switches a server off.

// codexOffKeys is the flag in the entry. Codex merges the entries of one name key
// by key, so one without the flag is off if the entry beneath it is.
func codexOffKeys(f *Finder, server locatedServer) []offKey {
	return []offKey{f.entryFlag(server, []offFlag{{key: "enabled", off: false}})}
}

// openCodeOffKeys is the flag in the entry. Of several .opencode folders, 2.x obeys
// the nearest and 1.x the farthest, so the flag goes into each.
func openCodeOffKeys(f *Finder, server locatedServer) []offKey {
	offKeys := []offKey{openCodeFlag(f, server)}
	for len(server.definitions) > 1 {
		nearer := server.used()
		server.definitions = server.overridden()
		if !server.used().isOverriding {
			break
		}
		if server.used().project != nearer.project {
			key := openCodeFlag(f, server)
			key.isAlsoWritten = true
			if key.isSet { // only 1.x obeys it
				key.isSet = false
				key.isInDoubt = true
			}
			offKeys = append(offKeys, key)
		}
	}
	return offKeys
}

// openCodeFlag is spelt differently in each table. 1.x merges entries as Codex does,
// but 2.x takes the last whole one as it is.
func openCodeFlag(f *Finder, server locatedServer) offKey {
	flags := []offFlag{{key: "enabled", off: false}, {key: "disabled", off: true}}
	key := f.entryFlag(server, flags)
	used := server.used()
	entry := f.members(used.file, used.path)
	isWhole := entry["type"].Exists()
	hasOwnFlag := entry[flags[used.table].key].IsBool()
	if !isWhole {
		key.caveat = `Only OpenCode 1.x obeys this: 2.x ignores an entry that has no "type".`
	}
	if key.isSet && !hasOwnFlag {
		key.isSet = false
		key.isInDoubt = true
	}
	return key
}

// geminiOffKeys are mcp.excluded, of which the user's and the project's both count,
// and the file of Gemini's own /mcp disable.
func geminiOffKeys(f *Finder, server locatedServer) []offKey {
	excluded := listedPart{list: keys{"mcp", "excluded"}, name: server.name}
	var offKeys []offKey
	for _, s := range f.sourcesFor(server.dir) {
		offKeys = append(offKeys, f.listed(s, excluded))
	}
	if !server.used().isGlobal() {
		slices.Reverse(offKeys) // a project's server is switched off in the project
	}
	file := filepath.Join(f.client.home, "mcp-server-enablement.json")
	enabled := flagPart{format: jsonFormat, path: keys{strings.ToLower(server.name), "enabled"}, off: false, mustSayOn: true}
	flag := f.value(file, enabled.path)
	return append(offKeys, offKey{step: step{path: file, part: enabled}, isSet: flag.IsBool() && !flag.Bool()})
}

// copilotOffKeys is the list that "copilot mcp disable" writes, wherever the server is defined.
func copilotOffKeys(f *Finder, server locatedServer) []offKey {
	settings := source{file: filepath.Join(f.client.home, "settings.json")}
	return []offKey{f.listed(settings, listedPart{list: keys{"disabledMcpServers"}, name: server.name})}
}

// claudeOffKeys leave a project's files alone. Claude Code's /mcp disable writes a
// list for one project in the global file. A global server is denied in the user's
// settings, which is the only key that holds in every project.
func claudeOffKeys(f *Finder, server locatedServer) []offKey {
	settings := source{file: filepath.Join(f.client.home, "settings.json")}
	denied := f.listed(settings, listedPart{list: keys{"deniedMcpServers"}, itemKey: "serverName", name: server.name})
	sources := f.sourcesFor(server.dir)
	private := sources[len(sources)-1]
	if !private.isPrivate {
		return []offKey{denied}
	}
	section := f.section(private.project)
	disabled := f.listed(private, listedPart{list: section.with("disabledMcpServers"), name: server.name})
	switch {
	case server.used().isGlobal():
		return []offKey{denied, disabled}
	case server.used().isPrivate:
		return []offKey{disabled, denied}
	default:
		return append([]offKey{disabled, denied}, claudeRefusals(f, server, settings, private)...)
	}
}

// claudeRefusals are where Claude Code records a no to a server from .mcp.json.
func claudeRefusals(f *Finder, server locatedServer, settings, private source) []offKey {
	const list = "disabledMcpjsonServers"
	refusals := []offKey{f.listed(private, listedPart{list: f.section(private.project).with(list), name: server.name})}
	files := []source{settings}
	for _, folder := range []string{server.dir, private.project} {
		for _, name := range []string{"settings.json", "settings.local.json"} {
			files = append(files, source{file: filepath.Join(folder, ".claude", name), project: private.project})
		}
	}
	for _, file := range files {
		refusals = append(refusals, f.listed(file, listedPart{list: keys{list}, name: server.name}))
	}
	for i := range refusals {
		refusals[i].isRefusal = true
	}
	return refusals
}

// An offFlag is the key in a server's entry that switches it off.
type offFlag struct {
	key string
	off bool // the value that means off
}

// entryFlag is the flag in the entry that is used. flags has one for each of the client's tables.
func (f *Finder) entryFlag(server locatedServer, flags []offFlag) offKey {
	isOffBeneath := false
	for _, d := range server.overridden() {
		value := f.value(d.file, d.path.with(flags[d.table].key))
		if value.IsBool() {
			isOffBeneath = value.Bool() == flags[d.table].off
		}
	}
	used := server.used()
	flag := flags[used.table]
	entry := f.members(used.file, used.path)
	// An entry with nothing else in it would be left empty, which OpenCode refuses.
	isOnlyKey := len(entry) == 1 && entry[flag.key].Exists()
	part := flagPart{format: f.client.format, path: used.path.with(flag.key), off: flag.off, mustSayOn: isOffBeneath || isOnlyKey}
	return offKey{step: used.stepFor(part), scope: used.project, isSet: part.meansOff(entry[flag.key]), isInEntry: true}
}

func (f *Finder) listed(in source, part listedPart) offKey {
	return offKey{step: in.stepFor(part), scope: in.project, isSet: part.indexIn(f.value(in.file, part.list)) >= 0}
}

func (s source) stepFor(p part) step {
	if s.isProjectFile() {
		return step{path: s.file, part: p, project: s.project}
	}
	return step{path: s.file, part: p}
}
