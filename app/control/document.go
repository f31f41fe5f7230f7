package control

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"confer/server/answer"
	"confer/server/cite"
	"confer/server/doctor"
)

// A Document is Markdown that a model wrote. It is untrusted: nothing in it may be
// fetched or run, and its citations lead only to files that a model may see.
type Document struct {
	Markdown string
	// Folder is what the citations are about. It is empty for the sample project.
	Folder    string
	Citations []cite.Citation
	Caveats   answer.Caveats
}

// document checks the citations against the folder as it is now. Those of a folder
// that cannot be opened lead nowhere.
func (c *Controller) document(markdown, folder string) Document {
	document := Document{Markdown: markdown, Folder: folder}
	if folder == "" || markdown == "" {
		return document
	}
	if files, err := c.service.WorkspaceOfRun(folder); err == nil {
		document.Citations = cite.Check(files, markdown).All
	}
	return document
}

// Doubts lists the reasons not to take the text at its word.
func (d Document) Doubts() []string {
	var doubts []string
	if d.Caveats.Note != "" {
		doubts = append(doubts, d.Caveats.Note)
	}
	if len(d.Caveats.Unseen) > 0 {
		doubts = append(doubts, "the model was never shown these lines, so it guessed: "+strings.Join(d.Caveats.Unseen, ", "))
	}
	// For an old answer, this may only mean that the file has changed.
	failed := d.failedCitations()
	if len(failed) > 0 {
		doubts = append(doubts, "does not match the files as they are now: "+strings.Join(failed, ", "))
	}
	return doubts
}

func (d Document) failedCitations() []string {
	var failed []string
	for _, citation := range d.Citations {
		text := citation.String() + " (" + string(citation.Problem) + ")"
		if citation.Problem != "" && !slices.Contains(failed, text) {
			failed = append(failed, text)
		}
	}
	return failed
}

// citationsText does not count a guess as verified, since a person would take that
// word to mean that the model read the line.
func citationsText(report cite.Report) string {
	sound := report.Verified - len(report.Unseen)
	citations := english.Plural(report.Total, "citation", "")
	switch {
	case report.Total == 0:
		return "no citations"
	case sound == report.Total:
		return citations + " verified"
	default:
		return fmt.Sprintf("%d of %s verified", sound, citations)
	}
}

// A Source is a file as a model sees it, with its secrets masked.
type Source struct {
	Lines []string
	// File is its path on disk, and is empty in the sample project.
	File string
}

// ReadSource reads a cited file, if a model may see it. That keeps a path which a
// model made up from leading out of the folder, or to a credential. It is slow.
func (c *Controller) ReadSource(folder, path string) (Source, error) {
	if folder == "" {
		text, err := fs.ReadFile(doctor.SampleProject(), path)
		return Source{Lines: splitLines(string(text))}, err
	}
	files, err := c.service.WorkspaceOfRun(folder)
	if err != nil {
		return Source{}, err
	}
	text, err := files.Read(path)
	if err != nil {
		return Source{}, fmt.Errorf("cannot show %s: %w", path, err)
	}
	source := Source{Lines: splitLines(text.String()), File: filepath.FromSlash(path)}
	if !filepath.IsAbs(source.File) {
		source.File = filepath.Join(folder, source.File)
	}
	return source, nil
}

func splitLines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }
