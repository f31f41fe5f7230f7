package review

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"confer/server/secret"
	"confer/server/workspace"
)

// maxLineBytes keeps one minified line from using up a reviewer's room.
const maxLineBytes = 2000

// A patch is one file's part of the diff.
type patch struct {
	*file
	text           string
	added, removed int
	// worth is higher for what needs a reviewer more.
	worth int
	// gone is the removed lines.
	gone string
}

// newPatch returns a unified diff whose new lines carry their numbers, which
// models cannot count for themselves.
func newPatch(f *file) patch {
	p := patch{file: f, worth: worthOf(f)}
	var b, gone strings.Builder
	fmt.Fprintf(&b, "=== %s (%s)\n", displayName(f.path), strings.Join(f.remarks(), "; "))
	hunks := string(diff.Diff("", []byte(f.before), "", []byte(f.after)))
	hunks = hunks[max(0, strings.Index(hunks, "@@")):]
	number := 0
	for line := range strings.Lines(hunks) {
		if len(line) > maxLineBytes {
			line = fmt.Sprintf("%s [line cut; it has %d bytes]\n", workspace.Clip(line, maxLineBytes), len(line)-2)
		}
		switch line[0] {
		case '@':
			_, _ = fmt.Sscanf(line[strings.IndexByte(line, '+'):], "+%d", &number)
		case '\\':
		case '-':
			p.removed++
			gone.WriteString(line[1:])
			b.WriteString("     ")
		case '+':
			p.added++
			fallthrough
		default:
			fmt.Fprintf(&b, "%4d ", number)
			number++
		}
		b.WriteString(line)
	}
	p.text, p.gone = b.String(), gone.String()
	return p
}

// remarks say what the lines alone do not.
func (f *file) remarks() []string {
	remarks := []string{"modified"}
	switch {
	case f.from != "":
		remarks[0] = "renamed from " + displayName(f.from)
	case !f.old.exists():
		remarks[0] = "new"
	case !f.new.exists():
		remarks[0] = "deleted"
	}
	both := f.old.exists() && f.new.exists()
	add := func(holds bool, remark string) {
		if holds {
			remarks = append(remarks, remark)
		}
	}
	add(f.conflict, "has an unresolved merge conflict")
	add(f.stagedOnly, "staged, but the working file does not have this change")
	add(f.untracked && both && f.from == "", "no longer tracked")
	add(f.new.mode == modeLink || f.old.mode == modeLink, "a symbolic link, shown as its target's name")
	add(both && f.old.mode != f.new.mode, "mode "+f.old.mode+" became "+f.new.mode)
	if both && f.before == f.after && len(remarks) == 1 && f.from == "" {
		masked := strings.Contains(f.after, secret.Marker)
		add(masked, "only a masked secret, line ends or the encoding changed")
		add(!masked, "only line ends or the encoding changed")
	}
	return remarks
}

// displayName quotes a path that would not stay on its line as plain text.
func displayName(path string) string {
	if !utf8.ValidString(path) || path != strings.TrimSpace(path) || strings.ContainsFunc(path, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.Quote(path)
	}
	return path
}
