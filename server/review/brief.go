package review

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"confer/server/rank"
	"confer/server/workspace"
)

// What a reviewer can pass to read_file when the diff is sent in part.
const (
	indexName = "confer-diff-index.txt"
	partName  = "confer-diff-%d.txt"
	// partBytes keeps each read of a long diff quick.
	partBytes = 256 << 10
)

// A brief is what one reviewer is given.
type brief struct {
	prompt string
	// attachments hold, by name, the files that the prompt has no room for.
	attachments map[string]string
	// whole counts the files that are in the prompt in full.
	whole int
}

// brief fits the diff into about limit bytes.
func (d *Diff) brief(focus string, limit int) brief {
	var b strings.Builder
	fmt.Fprintf(&b, "Review these changes on branch %s (%s).\n", d.branch, d.since)
	if focus = strings.TrimSpace(focus); focus != "" {
		fmt.Fprintf(&b, "The author asks you to focus on this: %s\n", focus)
	}
	b.WriteString(d.notSent())

	size := 0
	for _, p := range d.patches {
		size += len(p.text)
	}
	room := limit
	if size > limit {
		room -= limit / 8 // for the list of the rest
	}
	var shown, rest []patch
	for _, p := range slices.SortedStableFunc(slices.Values(d.patches), byWorth) {
		if len(p.text) <= room && (len(rest) == 0 || p.worth == rest[0].worth) {
			shown, room = append(shown, p), room-len(p.text)
		} else {
			rest = append(rest, p)
		}
	}
	slices.SortFunc(shown, func(a, b patch) int { return strings.Compare(a.path, b.path) })
	for _, p := range shown {
		b.WriteString("\n" + p.text)
	}
	if len(rest) == 0 {
		return brief{prompt: b.String(), whole: len(shown)}
	}

	if start := wholeLines(rest[0].text, room); start != "" {
		b.WriteString("\n" + start + "[The rest of this file's diff is not shown here.]\n")
	}
	attachments := attach(rest)
	index := wholeLines(attachments[indexName], limit/8)
	fmt.Fprintf(&b, "\nThe diff is large, so it is sent in part. Use read_file for the diff of %s more:\n%s", count(len(rest), "file"), index)
	if len(index) < len(attachments[indexName]) {
		fmt.Fprintf(&b, "[This list goes on in %s.]\n", indexName)
	}
	return brief{b.String(), attachments, len(shown)}
}

// byWorth puts first what most needs a reviewer, and then what fits best.
func byWorth(a, b patch) int {
	return cmp.Or(cmp.Compare(b.worth, a.worth), cmp.Compare(len(a.text), len(b.text)))
}

func worthOf(f *file) int {
	name := strings.ToLower(path.Base(f.path))
	madeByTool := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	switch {
	case f.generated || slices.ContainsFunc([]string{".lock", "-lock.json", "-lock.yaml", "go.sum", ".min.js", ".min.css", ".map", ".snap", ".svg"}, madeByTool):
		return 0
	case !f.new.exists() || f.skipped && !strings.HasPrefix(f.path, "."): // deleted, or vendored
		return 1
	case rank.IsAside(f.path):
		return 2
	}
	return 3
}

// wholeLines returns as many of text's first lines as fit in limit bytes.
func wholeLines(text string, limit int) string {
	return text[:strings.LastIndexByte(text[:min(len(text), max(limit, 0))], '\n')+1]
}

// attach lays patches out in parts, with an index of where each is.
func attach(patches []patch) map[string]string {
	attachments := map[string]string{}
	var part, index strings.Builder
	line := 1
	for i, p := range patches {
		name := fmt.Sprintf(partName, len(attachments)+1)
		lines := strings.Count(p.text, "\n")
		fmt.Fprintf(&index, "%s (+%d -%d): %s, lines %d-%d\n", displayName(p.path), p.added, p.removed, name, line, line+lines-1)
		part.WriteString(p.text)
		if line += lines; part.Len() >= partBytes || i == len(patches)-1 {
			attachments[name], line = part.String(), 1
			part.Reset()
		}
	}
	attachments[indexName] = index.String()
	return attachments
}

// open returns the reviewer's view of the folder: with the changed files that
// are usually skipped, without those that a secret moved to, and with the
// attachments, which it writes to dir.
func (d *Diff) open(b brief, dir string) (*workspace.Workspace, error) {
	rules := d.w.Rules()
	rules.Exclude = slices.Clip(rules.Exclude)
	for _, p := range d.patches {
		if p.skipped {
			rules.Tracked = append(rules.Tracked, p.path)
		}
	}
	for _, f := range d.withheld {
		if f.withheld == whyMoved || f.withheld == whyEncrypted {
			rules.Exclude = append(rules.Exclude, exactly(rules.Dir, f.path))
		}
	}
	rules.Attachments = map[string]string{}
	for name, text := range b.attachments {
		rules.Attachments[name] = filepath.Join(dir, name)
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(rules.Attachments[name], []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	return workspace.Open(rules)
}

// exactly returns a glob for one path, whatever characters it has.
func exactly(dir, path string) workspace.Glob {
	literal := strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "]", "?", "{", "?", "}", "?", `\`, "?", " ", "[ ]")
	return workspace.Glob{Base: dir, Pattern: "/" + literal.Replace(path)}
}
