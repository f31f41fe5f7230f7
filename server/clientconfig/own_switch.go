package clientconfig

import (
	"slices"

	"github.com/tidwall/gjson"
)

// This file is about the switches that keep Confer itself from starting in every
// project. One that the user set for a single project is their choice for that
// project, so Status does not report it and Connect does not clear it.

// keysAgainstConfer returns the global keys that switch Confer off now.
func (c Client) keysAgainstConfer() []offKey {
	finder := c.Finder()
	server, found := finder.locate(serverName, "")
	if !found {
		// A list goes by name, so it will also stop an entry that is added later.
		server.definitions = []definition{{source: source{file: c.file}, path: c.tables[0].with(serverName)}}
	}
	return slices.DeleteFunc(finder.offKeys(server), func(key offKey) bool { return !key.needsClearing() })
}

// switchedOffIn returns a file that switches Confer off, if there is one. It also
// knows the entry's flag for the clients that have no offKeys.
func (c Client) switchedOffIn(entry gjson.Result, against []offKey) string {
	isFlagged := entry.Get("enabled").Type == gjson.False || entry.Get("disabled").Bool()
	switch {
	case len(against) > 0:
		return against[0].path
	case isFlagged:
		return c.file
	default:
		return ""
	}
}

// switchConferOn adds the steps that clear the keys outside Confer's entry. A flag
// in the entry needs none, since Connect writes the entry without it.
func (c *Change) switchConferOn() {
	client := c.client
	against := client.keysAgainstConfer()
	for _, key := range against {
		if !key.isInEntry {
			c.steps = append(c.steps, key.step)
		}
	}
	entry, _ := client.currentEntry() // the plan reports a file that cannot be read
	if client.switchedOffIn(entry, against) != "" {
		c.notes = append(c.notes, "Confer is switched off in "+client.Title+", and this switches it on again.")
	}
}
