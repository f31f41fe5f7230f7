package answer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"confer/server/runs"
	"confer/server/testkit"
)

func TestID(t *testing.T) {
	const id = "second-opinion-codex-1700000000000-0123abcd"
	for _, reference := range []string{id, id + ".md", "/tmp/a b/" + id + ".md\n\n<!-- agent", `"C:\Temp\` + id + ".md\"\r\n"} {
		if got := ID(reference); got != id {
			t.Errorf("ID(%q) = %q", reference, got)
		}
	}
}

func TestWriteNeverReplaces(t *testing.T) {
	dir := t.TempDir()
	path, err := Write(dir, "run", "first")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Write(dir, "run", "second"); !errors.Is(err, fs.ErrExist) {
		t.Errorf("the second write gave %v", err)
	}
	if text, _ := os.ReadFile(path); string(text) != "first" {
		t.Errorf("the file holds %q", text)
	}
}

func TestWriteAvoidsADefaultFolderThatIsNotOurs(t *testing.T) {
	temp, theirs := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	_ = os.Symlink(theirs, runs.AnswerFolder())
	if _, err := os.Lstat(runs.AnswerFolder()); err != nil { // Windows may not allow links, and Wine only pretends
		if err := os.WriteFile(runs.AnswerFolder(), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	path, err := Write("", "run", "text")
	if err != nil || filepath.Dir(path) == runs.AnswerFolder() || filepath.Dir(filepath.Dir(path)) != temp {
		t.Errorf("wrote %q, %v", path, err)
	}
}

func TestPruneKeepsTheNewestAndWhatIsNeeded(t *testing.T) {
	t.Setenv("CONFER_HOME", t.TempDir())
	ids, now := make([]string, keep+slack+1), time.Now()
	for age := range ids {
		ids[age] = fmt.Sprintf("review-%d-00000000", now.Add(-time.Duration(age)*time.Second).UnixMilli())
		testkit.Must(t, os.MkdirAll(KeptPath(ids[age], ""), 0o700))
	}
	edited, running := ids[keep+1], ids[keep+2]
	testkit.Must(t, os.Mkdir(Originals(edited), 0o700))
	_, run, err := runs.Start(t.Context(), runs.Record{ID: running})
	testkit.Must(t, err)

	// Searches are counted apart, so a newer one takes no review's place.
	testkit.Must(t, KeepExchange(runs.NewID(runs.SearchPrefix), Exchange{Question: "total"}))

	Prune()
	for age, id := range ids {
		_, err := os.Stat(KeptPath(id, ""))
		if want := age < keep || id == edited || id == running; (err == nil) != want {
			t.Errorf("run %d from the newest: %v, want it kept: %v", age, err, want)
		}
	}
	testkit.Must(t, run.Finish(runs.Done))
}
