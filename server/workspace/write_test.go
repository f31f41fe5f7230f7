package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"confer/server/secret"
)

func content(dir, name string) string {
	raw, _ := os.ReadFile(filepath.Join(dir, name))
	return string(raw)
}

func writable(t *testing.T, content files) (*Workspace, string) {
	dir := tree(t, content)
	return open(t, Rules{Dir: dir, Originals: filepath.Join(t.TempDir(), "originals")}), dir
}

func TestWritingKeepsEncodingAndLineEnds(t *testing.T) {
	for name, encode := range encodings {
		added := "new €"
		if name == "Latin-1" {
			added = "new"
		}
		w, dir := writable(t, files{"a": encode("café\nold\nend\n")})
		call(t, w, "edit_file", args{"path": "a", "old": "é\nold", "new": "é\n" + added + "\nmore"})
		if got := content(dir, "a"); got != encode("café\n"+added+"\nmore\nend\n") {
			t.Errorf("%s after edit_file: %q", name, got)
		}
		call(t, w, "write_file", args{"path": "a", "content": "café\r\nall\n"})
		if got := content(dir, "a"); got != encode("café\nall\n") {
			t.Errorf("%s after write_file: %q", name, got)
		}
	}
	w, dir := writable(t, files{"mixed": "a\r\nb\nc é \xe9\r\n"})
	call(t, w, "edit_file", args{"path": "mixed", "old": "a\nb\nc", "new": "A\nb\nC"})
	if got := content(dir, "mixed"); got != "A\r\nb\nC é \xe9\r\n" {
		t.Errorf("mixed: %q", got)
	}
}

func TestBytesThatCannotBeKnownAreNotWritten(t *testing.T) {
	const shiftJIS, cp1251 = "x = \"\x83\x52\x95\x5c\x82\xa9\" // old\n", "x = \"\xcf\xf0\xe8\" // old\n"
	for name, c := range map[string]struct{ raw, old, new string }{
		"a sign in Shift-JIS":        {shiftJIS, "old", "5 × 3"},
		"a sign in CP1251":           {cp1251, "old", "café"},
		"a letter of its own":        {cp1251, "old", "да"},
		"partly UTF-8":               {"é \xe9 old\n", "old", "é"},
		"a second byte that is R":    {shiftJIS, "R", "Q"},
		"a second byte that escapes": {shiftJIS, `\`, `/`},
		"a first byte alone":         {shiftJIS, "‚", ""},
	} {
		w, dir := writable(t, files{"a": c.raw})
		seen := must(w.Read("a")).String()
		for tool, a := range map[string]args{
			"edit_file":  {"path": "a", "old": c.old, "new": c.new},
			"write_file": {"path": "a", "content": strings.Replace(seen, c.old, c.new, 1)},
		} {
			_, err := try(t, w, tool, a)
			if err == nil || !strings.Contains(err.Error(), "not UTF-8") || content(dir, "a") != c.raw {
				t.Errorf("%s, %s: got %v, and the file holds %q", name, tool, err, content(dir, "a"))
			}
		}
	}
	w, dir := writable(t, files{"a": shiftJIS})
	call(t, w, "edit_file", args{"path": "a", "old": `" // old`, "new": `!" // new`})
	call(t, w, "edit_file", args{"path": "a", "old": "x =", "new": "y ="})
	if got := content(dir, "a"); got != "y = \"\x83\x52\x95\x5c\x82\xa9!\" // new\n" {
		t.Errorf("ASCII beside Shift-JIS: %q", got)
	}
	call(t, w, "edit_file", args{"path": "a", "old": `ƒR•\‚©`, "new": "COLOR"})
	if got := content(dir, "a"); got != "y = \"COLOR!\" // new\n" {
		t.Errorf("ASCII in place of Shift-JIS: %q", got)
	}
}

func TestAWordThatTheFileHasCanBeMovedAndRepeated(t *testing.T) {
	for _, word := range []string{"caf\xe9", "\xcf\xf0\xe8", "\x83\x52\x95\x5c\x82\xa9"} {
		w, dir := writable(t, files{"a": `m("` + word + `", 1)` + "\nend\n"})
		seen := must(w.Read("a")).String()
		line, _, _ := strings.Cut(seen, "\n")
		changed := strings.NewReplacer("m(", "n(", "1)", "2)").Replace(line)
		call(t, w, "write_file", args{"path": "a", "content": changed + "\nend\n\t" + line + "\n"})
		want := `n("` + word + `", 2)` + "\nend\n\t" + `m("` + word + `", 1)` + "\n"
		if got := content(dir, "a"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDoubledMarksAndLineEndsAreKept(t *testing.T) {
	for name, encode := range map[string]func(string) string{
		"two CRs":            strings.NewReplacer("\n", "\r\r\n").Replace,
		"two BOMs":           func(text string) string { return utf8BOM + utf8BOM + text },
		"two BOMs in UTF-16": func(text string) string { return encodings["UTF-16LE"](utf8BOM + text) },
	} {
		w, dir := writable(t, files{"a": encode("one\ntwo\nend\n")})
		seen := must(w.Read("a")).String()
		call(t, w, "write_file", args{"path": "a", "content": strings.Replace(seen, "two", "2", 1)})
		if got := content(dir, "a"); got != encode("one\n2\nend\n") {
			t.Errorf("%s after write_file: %q", name, got)
		}
		call(t, w, "edit_file", args{"path": "a", "old": "one\n2", "new": "1\n2\n3"})
		if got := content(dir, "a"); got != encode("1\n2\n3\nend\n") {
			t.Errorf("%s after edit_file: %q", name, got)
		}
	}
}

func TestTwoCRsAreWrittenAsGiven(t *testing.T) {
	for _, lineEnd := range []string{"\n", "\r\n", "\r\r\n"} {
		w, dir := writable(t, files{"a": "one" + lineEnd + "two" + lineEnd})
		call(t, w, "write_file", args{"path": "a", "content": "one\r\ntwo\r\r\nnew\r\r\n"})
		if got := content(dir, "a"); got != "one"+lineEnd+"two\r\r\nnew\r\r\n" {
			t.Errorf("with %q: %q", lineEnd, got)
		}
		call(t, w, "edit_file", args{"path": "a", "old": "two\r\r\nnew", "new": "2\r\r\nnew"})
		if got := content(dir, "a"); got != "one"+lineEnd+"2\r\r\nnew\r\r\n" {
			t.Errorf("with %q, after edit_file: %q", lineEnd, got)
		}
	}
}

func TestAnEditDoesNotCountAsReadingTheFile(t *testing.T) {
	w, _ := writable(t, files{"a": "one\n" + strings.Repeat("a line that was never shown\n", 100)})
	call(t, w, "edit_file", args{"path": "a", "old": "one", "new": "1"})
	if _, err := try(t, w, "write_file", args{"path": "a", "content": "1\n"}); err == nil {
		t.Error("the unread line was overwritten")
	}
}

func TestAnUnreadFileThatChangedIsNotOverwritten(t *testing.T) {
	w, dir := writable(t, files{"a": "old\n"})
	write(t, dir, files{"a": "the user's edit\n"})
	if err := os.Chtimes(filepath.Join(dir, "a"), time.Time{}, time.Now().Add(time.Minute)); err != nil { // a disk's clock is coarse
		t.Fatal(err)
	}
	if _, err := try(t, w, "write_file", args{"path": "a", "content": "new\n"}); err == nil || content(dir, "a") != "the user's edit\n" {
		t.Errorf("got %v, and the file holds %q", err, content(dir, "a"))
	}
	call(t, w, "read_file", args{"path": "a"})
	call(t, w, "write_file", args{"path": "a", "content": "new\n"})
}

func TestAFileSeenInPartIsNotOverwritten(t *testing.T) {
	long := strings.Repeat("x", 3000)
	w, _ := writable(t, files{"a": "one\ntwo\n" + long + "\n"})
	for _, read := range []args{{"end_line": 1}, {"start_line": 2}, {"start_line": 3, "end_line": 3}} {
		if _, err := try(t, w, "write_file", args{"path": "a", "content": "one\n"}); err == nil {
			t.Fatalf("it was overwritten before the read of %v", read)
		}
		read["path"] = "a"
		call(t, w, "read_file", read)
	}
	call(t, w, "write_file", args{"path": "a", "content": "one\n"})
}

func TestSecretsSurviveWriting(t *testing.T) {
	const text = "top\nkey = \"%\"\nurl = pg://u:hunter2@db\nend\n"
	original := strings.Replace(text, "%", token, 1)
	w, dir := writable(t, files{"a": original})
	seen := must(w.Read("a")).String()
	for _, a := range []args{
		{"old": secret.Marker + `"`, "new": `[REDACTED]"`},
		{"old": "end", "new": secret.Marker},
		{"old": "pg://", "new": "pg: "}, // would uncover the password
		{"old": `key = "`, "new": `name = "x`},
		{"content": "new\n" + seen + "new\n"},
		{"content": "gone"},
		{"content": seen, "path": "copy"},
	} {
		tool := "write_file"
		if a["old"] != nil {
			tool = "edit_file"
		}
		if a["path"] == nil {
			a["path"] = "a"
		}
		if _, err := try(t, w, tool, a); !errors.Is(err, errMask) || content(dir, "a") != original {
			t.Errorf("%v: %v", a, err)
		}
	}
	_, right := try(t, w, "edit_file", args{"path": "a", "old": token[:9], "new": token[:9]})
	_, wrong := try(t, w, "edit_file", args{"path": "a", "old": "ghp_guess", "new": "ghp_guess"})
	if right == nil || right.Error() != wrong.Error() {
		t.Errorf("a right guess at the secret gives %v, a wrong one %v", right, wrong)
	}

	call(t, w, "write_file", args{"path": "a", "content": seen + "more\n"})
	call(t, w, "edit_file", args{"path": "a", "old": `key = "` + secret.Marker, "new": `name = "` + secret.Marker})
	if got, want := content(dir, "a"), strings.Replace(original, "key", "name", 1)+"more\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFileChangedSinceItWasRead(t *testing.T) {
	w, dir := writable(t, files{"a": "one"})
	call(t, w, "read_file", args{"path": "./a"})
	write(t, dir, files{"a": "one two"})
	edit := args{"path": "a", "old": "one", "new": "1"}
	for tool, a := range map[string]args{"edit_file": edit, "write_file": {"path": "a", "content": "1"}} {
		if _, err := try(t, w, tool, a); !errors.Is(err, errChanged) {
			t.Errorf("%s: %v", tool, err)
		}
	}
	call(t, w, "read_file", args{"path": "a"})
	call(t, w, "edit_file", edit)
	if got := content(dir, "a"); got != "1 two" {
		t.Errorf("got %q", got)
	}
}

func TestOriginalsAreKept(t *testing.T) {
	w, dir := writable(t, files{"b": "first", "same": "same"})
	originals := w.Rules().Originals
	if got := must(ReadJournal(originals)).Changes; got != nil {
		t.Errorf("before any write: %v", got)
	}
	for _, step := range [][2]string{{"b", "second"}, {"b", "third"}, {"a/b/new", "x"}, {"a/b/new", "y"}, {"same", "same"}} {
		call(t, w, "write_file", args{"path": step[0], "content": step[1]})
	}
	want := []Change{{Path: "a/b/new", Created: true}, {Path: "b", Original: filepath.Join(originals, "changed", "b")}}
	if got := must(ReadJournal(originals)).Changes; !slices.Equal(got, want) || content(want[1].Original, "") != "first" || content(dir, "a/b/new") != "y" {
		t.Errorf("got %v", got)
	}
}

func TestRefusedWrites(t *testing.T) {
	dir := tree(t, files{".gitignore": "*.log", ".github/ci.yml": "a", "twice": "aaa", "binary": "a\x00", "locked": "a", "sub/a": "a"})
	_ = os.Chmod(filepath.Join(dir, "locked"), 0o444)
	w := open(t, Rules{Dir: dir, Originals: t.TempDir(), Included: globs(dir, "**")})
	for _, path := range []string{"../a", ".git/hooks/pre-commit", ".gitignore", ".github/ci.yml", "x/.env", "new.pem", "a.log", "vendor/a", "", "sub", "twice/a", "binary", "locked"} {
		if _, err := try(t, w, "write_file", args{"path": path, "content": "x"}); err == nil {
			t.Errorf("%q was written", path)
		}
	}
	for _, a := range []args{{"path": "twice", "old": "aa", "new": ""}, {"path": "sub/a", "old": "a"}, {"path": "none", "old": "a", "new": "b"}} {
		if _, err := try(t, w, "edit_file", a); err == nil {
			t.Errorf("%v was done", a)
		}
	}
	if _, err := try(t, w, "write_file", args{"path": "twice"}); err == nil {
		t.Error("a file was emptied")
	}
	if changes := must(w.Journal()).Changes; changes != nil || len(must(os.ReadDir(dir))) != 6 {
		t.Errorf("left behind: %v, %v", changes, must(os.ReadDir(dir)))
	}
}

func TestNeverWritesThroughALink(t *testing.T) {
	w, dir := writable(t, files{"sub/a": "kept", ".git/HEAD": head})
	outside := tree(t, files{"a": "kept"})
	link(t, dir, "file", "sub/a")
	link(t, dir, "folder", "sub")
	link(t, dir, "dangling", ".git/config")
	link(t, dir, "out", outside)
	for path, want := range map[string]error{"file": errLink, "folder/a": errLink, "folder/new": errLink, "dangling": errLink, "out/a": ErrOutside} {
		if _, err := try(t, w, "write_file", args{"path": path, "content": "x"}); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
	if err := os.Link(filepath.Join(outside, "a"), filepath.Join(dir, "hard")); err != nil {
		t.Fatal(err)
	}
	call(t, w, "read_file", args{"path": "hard"})
	call(t, w, "write_file", args{"path": "hard", "content": "x"})
	if got := content(outside, "a"); got != "kept" {
		t.Errorf("a hard link was written through: %q", got)
	}
}
