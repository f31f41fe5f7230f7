package clientconfig

import (
	"fmt"
	"slices"
)

// SwitchServer plans to switch a server on or off for a client that starts in dir.
// It acts on the entry that a Finder finds there. The preview says where the
// change applies, since some clients have only one switch for every project.
func (c Client) SwitchServer(name, dir string, on bool) (*Change, error) {
	finder := c.Finder()
	server, found := finder.locate(name, dir)
	if !found {
		return nil, fmt.Errorf("%s's config has no server %q", c.Title, name)
	}
	offKeys := finder.offKeys(server)
	if len(offKeys) == 0 {
		return nil, fmt.Errorf("%s's config has no key that switches a server off", c.Title)
	}
	if on {
		offKeys = slices.DeleteFunc(offKeys, func(key offKey) bool { return !key.needsClearing() })
	} else {
		others := slices.DeleteFunc(offKeys[1:], func(key offKey) bool { return !key.isAlsoWritten })
		offKeys = slices.Concat(offKeys[:1], others)
	}
	change := &Change{client: c}
	for _, key := range offKeys {
		if key.isRefusal {
			return nil, fmt.Errorf("%q was declined in %s, so approve it in %s itself", name, key.path, c.Title)
		}
		key.wanted = !on
		key.server = name
		change.steps = append(change.steps, key.step)
		change.notes = append(change.notes, key.notes()...)
	}
	change.notes = slices.Compact(change.notes)
	return change, change.plan()
}

// An offKey is one key that can keep a server from starting.
type offKey struct {
	step
	// scope is the project in which the key applies. It is empty for all of them.
	scope string
	isSet bool
	// isInEntry is set for a flag in the server's own entry.
	isInEntry bool
	// isAlsoWritten is set if switching off needs this key as well as the first.
	isAlsoWritten bool
	// isInDoubt is set if the key holds in only some versions of the client.
	isInDoubt bool
	// isRefusal is set for a record that the user did not approve the server.
	isRefusal bool
	// caveat, if any, is for the preview.
	caveat string
}

func (k offKey) needsClearing() bool { return k.isSet || k.isInDoubt }

func (k offKey) notes() []string {
	notes := []string{"This applies in every project."}
	if k.scope != "" {
		notes = []string{"This applies in " + k.scope + "."}
	}
	if k.project != "" {
		notes = append(notes, "The file is the project's, so git may show the change.")
	}
	if k.caveat != "" {
		notes = append(notes, k.caveat)
	}
	return notes
}

// offKeys returns the keys that can switch a server off. Switching off sets the
// first and any that isAlsoWritten, and switching on clears them all.
func (f *Finder) offKeys(server locatedServer) []offKey {
	if f.client.offKeys == nil {
		return nil
	}
	return f.client.offKeys(f, server)
}
