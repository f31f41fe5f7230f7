package clientconfig

import (
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"
)

// An entryPart is Confer's entry in a client's config file.
type entryPart struct {
	client Client
	entry  gjson.Result
}

// anyEntry stands for whatever entry the client has, in order to remove it.
func (c Client) anyEntry() entryPart { return entryPart{c, toJSON(entry{Type: "stdio"})} }

func (p entryPart) find(text []byte) ([]byte, error) {
	doc, err := p.client.format.Read(text)
	found := p.client.entryIn(doc)
	if !found.Exists() {
		return nil, err
	}
	return []byte(found.Raw), nil
}

func (p entryPart) addTo(text []byte) ([]byte, error) {
	c := p.client
	text, err := c.withoutEntry(text, c.tables[1:]) // one there would override ours
	if err != nil {
		return nil, err
	}
	doc, err := c.format.Read(text)
	if err != nil {
		return nil, err
	}
	old := c.entryIn(doc)
	entry := merged(old, p.entry)
	if same(old, entry) {
		return text, nil
	}
	text, err = c.withEntry(text, entry)
	if err != nil {
		return nil, err
	}
	// In TOML, a header can be added under a key that is no table.
	doc, err = c.format.Read(text)
	if err != nil || !same(c.entryIn(doc), entry) {
		return nil, fmt.Errorf("%q is not a table of servers", c.tables[0][0])
	}
	return text, nil
}

func (p entryPart) removeFrom(text, original []byte) ([]byte, error) {
	c := p.client
	text, err := c.withoutEntry(text, c.tables)
	if err != nil || original == nil {
		return text, err
	}
	now, err := c.format.Read(text)
	if err != nil {
		return nil, err
	}
	before, _ := c.format.Read(original) // it was read when it was chosen
	table := c.tables[0]
	wasAddedForUs := !lookup(before, table).Exists()
	if wasAddedForUs && lookup(now, table).Raw == "{}" {
		return c.format.Remove(text, table)
	}
	return text, nil
}

func (p entryPart) isUnedited(found []byte) bool {
	entry := gjson.ParseBytes(found)
	ours, err := p.client.entryFor(serverIn(entry))
	return err == nil && same(entry, ours)
}

func (p entryPart) preview(before, after []byte) string {
	return markedDiff(p.client.outline(before), p.client.outline(after))
}

func (entryPart) backupSuffix() string { return backupSuffix }

// withEntry adds or replaces Confer's entry.
func (c Client) withEntry(text []byte, entry gjson.Result) ([]byte, error) {
	return c.format.Set(text, c.tables[0].with(serverName), json.RawMessage(entry.Raw))
}

// withoutEntry returns text with no entry of ours in these tables.
func (c Client) withoutEntry(text []byte, tables []keys) ([]byte, error) {
	for _, table := range tables {
		var err error
		text, err = c.format.Remove(text, table.with(serverName))
		if err != nil {
			return nil, err
		}
	}
	return text, nil
}
