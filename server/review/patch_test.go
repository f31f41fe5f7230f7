package review

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func edited(path, before, after string) *file {
	return &file{change: change{path: path, old: version{mode: modeFile}, new: version{mode: modeFile}}, before: before, after: after}
}

func TestPatchNumbersAreThoseOfTheNewFile(t *testing.T) {
	lines := rapid.SliceOf(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "d\n", "\n", "@@ -1 +9 @@\n", "+++ x\n", "\\ y\n"}))
	numbered := regexp.MustCompile(`(?m)^ *(\d+) [ +](.*\n)`)
	rapid.Check(t, func(t *rapid.T) {
		before, after := lines.Draw(t, "before"), lines.Draw(t, "after")
		p := newPatch(edited("f", strings.Join(before, ""), strings.Join(after, "")))
		if len(before)+p.added-p.removed != len(after) {
			t.Fatalf("+%d -%d does not add up:\n%s", p.added, p.removed, p.text)
		}
		for _, m := range numbered.FindAllStringSubmatch(p.text, -1) {
			if n, _ := strconv.Atoi(m[1]); after[n-1] != m[2] {
				t.Fatalf("line %d is %q:\n%s", n, after[n-1], p.text)
			}
		}
	})
}

func TestBriefLosesNoFile(t *testing.T) {
	const limit = 8 << 10
	rapid.Check(t, func(t *rapid.T) {
		var d Diff
		for i, lines := range rapid.SliceOfN(rapid.IntRange(1, 900), 1, 60).Draw(t, "lines") {
			d.patches = append(d.patches, newPatch(edited(fmt.Sprint("file", i), "", strings.Repeat("a line\n", lines))))
		}
		b := d.brief("", limit)
		if len(b.prompt) > limit+500 || b.whole < len(d.patches) != strings.Contains(b.prompt, "sent in part") {
			t.Fatalf("%d of %d files whole, in %d bytes", b.whole, len(d.patches), len(b.prompt))
		}
		for _, p := range d.patches {
			if strings.Contains(b.prompt, p.text) {
				continue
			}
			var part, first, last int
			_, entry, _ := strings.Cut(b.attachments[indexName], fmt.Sprintf("%s (+%d -0): ", p.path, p.added))
			if _, err := fmt.Sscanf(entry, partName+", lines %d-%d", &part, &first, &last); err != nil {
				t.Fatalf("%s is not in the index: %v", p.path, err)
			}
			if got := strings.SplitAfter(b.attachments[fmt.Sprintf(partName, part)], "\n")[first-1 : last]; strings.Join(got, "") != p.text {
				t.Fatalf("the index points %s to %q", p.path, got[0])
			}
		}
	})
}

func TestBriefPrefersSource(t *testing.T) {
	d := Diff{patches: []patch{
		newPatch(edited("go.sum", "", strings.Repeat("sum\n", 300))),
		newPatch(edited("main.go", "", strings.Repeat("code\n", 400))),
		newPatch(edited("main_test.go", "", strings.Repeat("test\n", 300))),
	}}
	if b := d.brief("", 6000); b.whole != 1 || !strings.Contains(b.prompt, d.patches[1].text) {
		t.Errorf("main.go is not whole in:\n%s", b.prompt)
	}
}

func FuzzParseIndex(f *testing.F) {
	f.Add("H 100644 0cfbf08 0\ta b\x00  ctime: 1:2\n  mtime: 3:4\n  dev: 5\tino: 6\n  size: 2\tflags: 0\n")
	f.Fuzz(func(t *testing.T, out string) {
		entries, _ := parseIndex(out)
		for _, e := range entries {
			if e.path == "" || strings.Contains(e.path, "\x00") {
				t.Fatalf("an entry has the path %q", e.path)
			}
		}
	})
}
