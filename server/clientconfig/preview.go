package clientconfig

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/tidwall/gjson"

	"confer/server/secret"
)

// Preview shows how Confer's part changes in each file: a switch in words, and the
// rest as a diff. It shows none of the user's other settings, no token and no value
// of the user's own variables.
func (c *Change) Preview() string {
	var out strings.Builder
	for _, e := range c.edits {
		fmt.Fprintln(&out, e.path)
		out.WriteString(e.part.preview(e.before, e.after))
		if e.wanted && e.path == c.client.file {
			if rejection := c.client.rejection(e.after); rejection != "" {
				fmt.Fprintln(&out, "Warning:", rejection)
			}
		}
	}
	if c.holdsToken && !c.Empty() {
		out.WriteString("The file will hold the token, so only you will be able to read it.\n")
	}
	for _, note := range c.notes {
		fmt.Fprintln(&out, note)
	}
	return out.String()
}

// markedDiff shows a short text whole, without secrets, and marks the lines that
// come or go. It is empty if none do.
func markedDiff(before, after string) string {
	from := slices.Collect(strings.Lines(secret.Mask(before)))
	to := slices.Collect(strings.Lines(secret.Mask(after)))
	if slices.Equal(from, to) {
		return ""
	}
	// The lines at both ends are set aside, since a unified diff would keep only three.
	var head, tail string
	for len(from) > 0 && len(to) > 0 && from[0] == to[0] {
		head += " " + from[0]
		from = from[1:]
		to = to[1:]
	}
	for len(from) > 0 && len(to) > 0 && from[len(from)-1] == to[len(to)-1] {
		tail = " " + from[len(from)-1] + tail
		from = from[:len(from)-1]
		to = to[:len(to)-1]
	}
	return head + changedLines(strings.Join(from, ""), strings.Join(to, "")) + tail
}

// changedLines is a unified diff without its line numbers, which are not the file's.
func changedLines(before, after string) string {
	unified := diff.Diff("", []byte(before), "", []byte(after))
	_, hunks, _ := strings.Cut(string(unified), " @@\n")
	var out strings.Builder
	for line := range strings.Lines(hunks) {
		if strings.HasPrefix(line, "@@") {
			line = " ...\n"
		}
		out.WriteString(line)
	}
	return out.String()
}

// textDiff is the preview of a part that is lines of plain text.
func textDiff(p part, before, after []byte) string {
	from, _ := p.find(before) // the plan has read both
	to, _ := p.find(after)
	return markedDiff(withUnixLineEnds(string(from)), withUnixLineEnds(string(to)))
}

// shownEntry is an entry as it may be shown, with its keys in their order.
func shownEntry(entry gjson.Result) gjson.Result {
	var members []string
	for key, value := range entry.ForEach {
		switch {
		case key.Str == "env_vars":
			value = shortenedNames(value)
		case key.Str == "env" || key.Str == "environment" || strings.HasSuffix(key.Str, "headers"):
			value = withHiddenValues(value)
		}
		members = append(members, toJSON(key.Str).Raw+":"+value.Raw)
	}
	return gjson.Parse("{" + strings.Join(members, ",") + "}")
}

// shownVariables is how many of the variables that are passed on by name a preview
// lists. There are dozens, and they would bury the lines that matter.
const shownVariables = 2

func moreVariables(count int) string {
	return fmt.Sprintf("... and %d more variables", count)
}

func shortenedNames(list gjson.Result) gjson.Result {
	names := list.Array()
	if len(names) <= shownVariables+1 {
		return list
	}
	var shown []string
	for _, name := range names[:shownVariables] {
		shown = append(shown, name.String())
	}
	return toJSON(append(shown, moreVariables(len(names)-shownVariables)))
}

// withHiddenValues hides, in a table of variables or headers, every value but the
// paths that connect itself writes. It sums up a long run of references.
func withHiddenValues(table gjson.Result) gjson.Result {
	ours := locationsAndSettings()
	var members []string
	add := func(name, value string) { members = append(members, toJSON(name).Raw+":"+toJSON(value).Raw) }
	references := 0
	for name, value := range table.ForEach {
		switch {
		case value.Str == reference(name.Str):
			references++
			if references <= shownVariables {
				add(name.Str, value.Str)
			}
		case ours[name.Str] != "":
			add(name.Str, value.Str)
		default:
			add(name.Str, "(hidden)")
		}
	}
	if references > shownVariables {
		add(moreVariables(references-shownVariables), "passed on by name")
	}
	return gjson.Parse("{" + strings.Join(members, ",") + "}")
}
