package control

import (
	"slices"

	"confer/server/clientconfig"
	"confer/server/usage"
)

// A Server is an MCP server's counts, with its entries in its client's config.
type Server struct {
	usage.Server
	// Entries has one for each place that defines the name, beginning with the one
	// that was called last. It is empty for a server that only the history names.
	Entries []clientconfig.ServerEntry
}

// ServerKey tells a server from those of the same name in other clients.
func ServerKey(s usage.Server) string { return s.Client + " " + s.Name }

// Entries holds what the clients' configs say of each server in each of its folders.
type Entries map[serverPlace]clientconfig.ServerEntry

// A serverPlace with no dir stands for the global config.
type serverPlace struct{ client, name, dir string }

// places are the server's folders, and then the global config.
func places(server usage.Server) []serverPlace {
	var all []serverPlace
	for _, dir := range server.Folders {
		all = append(all, serverPlace{server.Client, server.Name, dir})
	}
	return append(all, serverPlace{client: server.Client, name: server.Name})
}

// FindEntries looks up the servers' entries. It is slow.
func FindEntries(servers []usage.Server) Entries {
	entries := Entries{}
	for _, client := range clientconfig.All() {
		finder := client.Finder()
		for _, server := range servers {
			if server.Client != client.ID {
				continue
			}
			for _, place := range places(server) {
				entries[place], _ = finder.Find(place.name, place.dir) // an empty entry records the search
			}
		}
	}
	return entries
}

// Lacks reports whether a server, or one of its folders, has not been looked up.
func (e Entries) Lacks(server usage.Server) bool {
	return slices.ContainsFunc(places(server), func(place serverPlace) bool {
		_, known := e[place]
		return !known
	})
}

// Attach returns a server with its entries. For the counts of one project, it
// leaves out a global entry that the project does not use.
func (e Entries) Attach(server usage.Server, isOneProject bool) Server {
	var found []clientconfig.ServerEntry
	for _, place := range places(server) {
		if place.dir == "" && isOneProject && len(found) > 0 {
			break
		}
		entry := e[place]
		isSame := func(other clientconfig.ServerEntry) bool {
			return other.File == entry.File && other.Project == entry.Project
		}
		if entry.File != "" && !slices.ContainsFunc(found, isSame) {
			found = append(found, entry)
		}
	}
	return Server{Server: server, Entries: found}
}

// IsOff reports whether the server is switched off wherever it is defined.
func (s Server) IsOff() bool {
	isOn := func(entry clientconfig.ServerEntry) bool { return !entry.Off }
	return len(s.Entries) > 0 && !slices.ContainsFunc(s.Entries, isOn)
}

// PlanSwitch plans the change that switches one of the server's entries off, or
// on again. It is slow.
func (s Server) PlanSwitch(entry clientconfig.ServerEntry) (*clientconfig.Change, error) {
	client, err := clientconfig.Find(s.Client)
	if err != nil {
		return nil, err
	}
	return client.SwitchServer(s.Name, entry.Dir, entry.Off)
}

// A Verdict is what stands out about an MCP server. The most pressing is least.
type Verdict int

// The verdicts.
const (
	Failing     Verdict = iota // by its recent calls
	Unused                     // configured, and not called
	SwitchedOff                // in its client's config
	HistoryOnly                // called, and no longer configured
	Fine
)

// Verdict returns the verdict on a server.
func (s Server) Verdict() Verdict {
	switch {
	case s.IsOff():
		return SwitchedOff
	case s.Calls == 0:
		return Unused
	case s.Failing:
		return Failing
	case !s.Configured:
		return HistoryOnly
	default:
		return Fine
	}
}
