package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func joined(pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOf(rapid.SampledFrom(pieces)), func(parts []string) string { return strings.Join(parts, "") })
}

// checkQuery compares the needles' shortcut with matching every line.
func checkQuery(t rapid.TB, pattern, text string) {
	q, err := newQuery(pattern, true)
	decoded, decodeErr := Decode([]byte(text))
	if err != nil || decodeErr != nil {
		return
	}
	var want, got []string
	re := regexp.MustCompile(pattern)
	for line := range strings.Lines(decoded) {
		if line = strings.TrimSuffix(line, "\n"); re.MatchString(line) {
			want = append(want, line)
		}
	}
	for start, end := range q.candidateLines([]byte(decoded)) {
		if q.couldMatch([]byte(text)) && q.find(context.Background(), []byte(decoded[start:end])) >= 0 {
			got = append(got, decoded[start:end])
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%q in %q: got %q, want %q", pattern, text, got, want)
	}
}

func TestNeedlesMissNoMatch(t *testing.T) {
	patterns := joined("a", "B", "ab", "é", "世", "@", "(?i)", "|", "?", "*", "+", "{0,2}", "(a|b)", "(ba)", "[ab]", ".", "^", "$", `\b`)
	texts := joined("a", "A", "b", "B", "ab", "é", "É", "\xe9", "世", "@", "`", "        ", "\n", "\r\n")
	rapid.Check(t, func(t *rapid.T) { checkQuery(t, patterns.Draw(t, "pattern"), texts.Draw(t, "text")) })
}

func FuzzQuery(f *testing.F) {
	f.Add(`(?i)func \w+(Read|Write)\(`, "func bufRead(\r\nx")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		// Needles do not fold the Kelvin sign and the long s to k and s.
		if decoded, _ := Decode([]byte(text)); !strings.ContainsAny(decoded, "\u212a\u017f") {
			checkQuery(t, pattern, text)
		}
	})
}

func TestRewritingEqualsEncodingTheNewText(t *testing.T) {
	texts := joined("a", "b", "é", " €", "\n")
	rapid.Check(t, func(t *rapid.T) {
		// The first line shows the encoding and the line ends.
		before, after := "é\n"+texts.Draw(t, "before"), texts.Draw(t, "after")
		for name, encode := range encodings {
			got, err := rewrite([]byte(encode(before)), func(string) (string, error) { return after, nil })
			// In a file that is not UTF-8, only what concerns ASCII alone is sure to be written.
			if name == "Latin-1" && (errors.Is(err, errEncoding) || errors.Is(err, errHalfCharacter)) {
				continue
			}
			if string(got) != encode(after) {
				t.Fatalf("%s: got %q, %v", name, got, err)
			}
		}
	})
}

// Lines in several encodings and with both line ends, as no one file would mix them.
var foreignLines = []string{
	"\x83\x52\x83\x81\x83\x93\x83\x67\x95\x5c\n", // Shift-JIS
	"\xd7\xa2\xca\xcd\xd6\xd0\xce\xc4\r\n",       // GBK, partly valid as UTF-8
	"\xc7\xd1\xb1\xdb\n", "caf\xe9\r\n", "café\n", "\n", "\r\n", "plain\r\r\n",
}

func TestUntouchedLinesKeepTheirBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Many lines, since a diff stops looking after a hundred differences.
		count := rapid.SampledFrom([]int{3, 10, 400}).Draw(t, "lines")
		lines := rapid.SliceOfN(rapid.SampledFrom(append(foreignLines, "", "", "")), count, count).Draw(t, "kinds")
		var before, want strings.Builder
		for i, line := range lines {
			if line == "" {
				fmt.Fprintf(&before, "old %d \x83\x81\r\n", i)
				fmt.Fprintf(&want, "new %d \x83\x81\r\n", i)
			} else {
				before.WriteString(line)
				want.WriteString(line)
			}
		}
		got, err := rewrite([]byte(before.String()), func(text string) (string, error) { return strings.ReplaceAll(text, "old ", "new "), nil })
		if string(got) != want.String() {
			t.Fatalf("got %q, %v, want %q", got, err, &want)
		}
	})
}

func FuzzRewrite(f *testing.F) {
	for _, line := range foreignLines {
		f.Add([]byte("a = 1\n"+line+"b = 1"), "1", "2")
	}
	f.Fuzz(func(t *testing.T, raw []byte, old, replacement string) {
		if !utf8.ValidString(old + replacement) {
			return // a tool's arguments are JSON
		}
		same, err := rewrite(raw, func(text string) (string, error) { return text, nil })
		if err == nil && !bytes.Equal(same, raw) {
			t.Errorf("no edit turns %q into %q", raw, same)
		}
		_, _ = rewrite(raw, func(text string) (string, error) { return strings.ReplaceAll(text, old, replacement), nil })
	})
}

// maze returns a check that a path, or a glob, gets at nothing hidden.
func maze(t testing.TB) func(t rapid.TB, path string) {
	top := tree(t, files{
		"out/a": "LEAK", "in/.env": "LEAK", "in/a.pem": "LEAK", "in/.git/a": "LEAK", "in/log/a": "LEAK", "in/x/a": "LEAK", "in/p/a": "LEAK",
		"in/s/.h/a": "LEAK", "in/.gitignore": "/log/", "in/a": "plain", "in/s/a": "plain",
	})
	dir := filepath.Join(top, "in")
	for name, target := range map[string]string{"o": "../out", "e": ".env", "s/u": "..", "s/t": "../..", "g": ".git", "s/l": "../log/a", "q": filepath.Join(dir, "p")} {
		link(t, dir, name, target)
	}
	w := open(t, Rules{Dir: dir, Root: top, Excluded: []Globs{globs(top, "in/x")}, Private: []string{filepath.Join(dir, "p")}})
	return func(t rapid.TB, path string) {
		path = strings.ReplaceAll(path, "$", top)
		if rel, err := w.writable(path); err == nil {
			if old := content(dir, rel); old == "LEAK" || !filepath.IsLocal(rel) || strings.Contains("/"+rel, "/.") {
				t.Fatalf("%q may be written, as %q", path, rel)
			}
		}
		read, _ := w.Read(path)
		byPath, _ := w.searchText(context.Background(), searchArguments{Pattern: "EA", selectionArguments: selectionArguments{Path: path}})
		byGlob, _ := w.searchText(context.Background(), searchArguments{Pattern: "EA", selectionArguments: selectionArguments{Glob: path}})
		if strings.Contains(read.String()+byPath.String()+byGlob.String(), "LEAK") {
			t.Fatalf("%q leaks: %q %q %q", path, read, byPath, byGlob)
		}
	}
}

func TestNoPathLeadsToAHiddenFile(t *testing.T) {
	check := maze(t)
	paths := joined("$/", "in/", "out/", "../", "./", "/", `\`, " ", "a", "a.pem", ".env", ".git/", "log/", "x/", "p/", "s/", ".h/", "o/", "e", "u/", "t/", "g/", "l", "q/", "*")
	rapid.Check(t, func(t *rapid.T) { check(t, paths.Draw(t, "path")) })
}

func FuzzPath(f *testing.F) {
	for _, seed := range []string{"s/u/s/a", "$/in/s/t/out/a", `s\u\e`, "q/a", "g/a", "s/l", "x/../log/a", "**/{a,.env}", "o/a", "a.pem", "s/.h/a"} {
		f.Add(seed)
	}
	check := maze(f)
	f.Fuzz(func(t *testing.T, path string) {
		// Absolute paths stay in the maze, so that no other file is touched.
		if trimmed := strings.TrimSpace(path); !strings.HasPrefix(trimmed, "/") && !strings.HasPrefix(trimmed, `\`) {
			check(t, path)
		}
	})
}
