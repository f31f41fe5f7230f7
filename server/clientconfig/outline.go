package clientconfig

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// outline returns a config file cut down to Confer's entry and the keys around it.
// A diff of two outlines therefore marks a table only if it really comes or goes.
func (c Client) outline(text []byte) string {
	if len(bytes.TrimSpace(text)) == 0 {
		return ""
	}
	doc, _ := c.format.Read(text) // the plan has read it
	if c.format == format(jsonFormat) {
		return "{\n" + c.outlineMembers(doc, nil) + "}\n"
	}
	// In TOML, the entry's own header names the table that it is in.
	entry := c.entryIn(doc)
	if !entry.Exists() {
		return ""
	}
	alone, _ := c.withEntry(nil, shownEntry(entry)) // an empty file takes any entry
	return string(alone)
}

// outlineMembers writes the inside of a JSON object that lies at path. One line of
// dots stands for all that is the user's own.
func (c Client) outlineMembers(object gjson.Result, path keys) string {
	const oneLevel = "  "
	indent := strings.Repeat(oneLevel, len(path)+1)
	var out bytes.Buffer
	hasOthers := false
	for key, value := range object.ForEach {
		label := indent + toJSON(key.Str).Raw + ": "
		switch {
		case key.Str == serverName && c.isTable(path):
			out.WriteString(label)
			_ = json.Indent(&out, []byte(shownEntry(value).Raw), indent, oneLevel) // it is valid JSON
			out.WriteString("\n")
		case value.IsObject() && c.isTable(path.with(key.Str)):
			out.WriteString(label + "{\n")
			out.WriteString(c.outlineMembers(value, path.with(key.Str)))
			out.WriteString(indent + "}\n")
		default:
			hasOthers = true
		}
	}
	if hasOthers {
		out.WriteString(indent + "...\n")
	}
	return out.String()
}

// isTable reports whether the client lists servers at path.
func (c Client) isTable(path keys) bool {
	return slices.ContainsFunc(c.tables, func(table keys) bool { return slices.Equal(table, path) })
}
