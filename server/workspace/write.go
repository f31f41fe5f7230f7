package workspace

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/tidwall/gjson"
)

type writeArguments struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

type editArguments struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

func (w *Workspace) writeFile(ctx context.Context, args writeArguments) (Excerpt, error) {
	apply := func(rel string, before snapshot) ([]byte, error) {
		if !before.exists {
			return newFile(args.Content)
		}
		if err := w.ledger.checkOverwrite(rel, before, len(args.Content)); err != nil {
			return nil, err
		}
		return rewrite(before.raw, func(string) (string, error) { return withLF(args.Content), nil })
	}
	return w.change(ctx, writeRequest{path: args.Path, apply: apply, givesWholeText: true})
}

func (w *Workspace) editFile(ctx context.Context, args editArguments) (Excerpt, error) {
	old := withLF(args.Old)
	if strings.Contains(old, "\r\n") { // The text that it is looked for in has no such ends.
		old = string(withPlainLineEnds([]byte(old)))
	}
	replaceOnce := func(text string) (string, error) {
		at := strings.Index(text, old)
		switch {
		case at < 0:
			return "", errors.New("old is not in the file: copy it exactly, without line numbers")
		case at != strings.LastIndex(text, old):
			return "", errors.New("old is in the file more than once: add lines around it")
		}
		return text[:at] + withLF(args.New) + text[at+len(old):], nil
	}
	apply := func(_ string, before snapshot) ([]byte, error) {
		switch {
		case old == "":
			return nil, errors.New("old is empty; write_file makes a new file")
		case !before.exists:
			return nil, fs.ErrNotExist
		}
		return rewrite(before.raw, replaceOnce)
	}
	return w.change(ctx, writeRequest{path: args.Path, apply: apply})
}

// A writeRequest is one call of write_file or edit_file.
type writeRequest struct {
	path string // as the model gave it
	// apply returns the new content of the file with this true name.
	apply          func(rel string, before snapshot) ([]byte, error)
	givesWholeText bool
}

// An editError is the failure of an edit that had got as far as its file's true name.
type editError struct {
	edit  record
	cause error
}

func (e *editError) Error() string { return e.cause.Error() }
func (e *editError) Unwrap() error { return e.cause }

// writing makes a tool one that writes. Each call that fails, for whatever cause, goes
// in the journal: a model may well go on to claim that it succeeded.
func (w *Workspace) writing(tool Tool) Tool {
	call := tool.Call
	tool.ReadOnly = false
	tool.Call = func(ctx context.Context, arguments json.RawMessage) (Excerpt, error) {
		result, err := call(ctx, arguments)
		if err != nil {
			_ = w.journal.add(refusalOf(arguments, err)) // Journal has it even if it is not saved
		}
		return result, err
	}
	return tool
}

func refusalOf(arguments json.RawMessage, err error) record {
	given := gjson.GetBytes(arguments, "path").String()
	refusal := record{Kind: recordRefused, Path: path.Clean(Clip(given, 200)), Reason: err.Error()}
	if failed, ok := errors.AsType[*editError](err); ok {
		refusal.Path = failed.edit.Path
		refusal.Edit = failed.edit.Edit
	}
	if described, ok := errors.AsType[*pathError](err); ok {
		refusal.Reason = described.cause.Error()
	}
	return refusal
}

// change replaces a file with what the request makes of it.
func (w *Workspace) change(ctx context.Context, request writeRequest) (Excerpt, error) {
	// A model may send several edits of one file at once, and each needs the last.
	w.writeMu.Lock()
	defer w.writeMu.Unlock()
	rel, err := w.writable(request.path)
	if err != nil {
		return Excerpt{}, describe(request.path, err)
	}
	begun := record{Path: rel, Edit: rand.Text()}
	before, after, err := w.prepare(rel, request)
	if err == nil && before.sum() == after.sum() {
		return Note("No change to " + rel + "."), nil
	}
	if err == nil {
		err = w.commit(ctx, begun, before, after)
	}
	if err != nil {
		return Excerpt{}, &editError{edit: begun, cause: describe(request.path, err)}
	}
	// An edit earns the model no right to overwrite the file that it did not have.
	knowsAll := request.givesWholeText || w.ledger.checkOverwrite(rel, before, 0) == nil
	w.ledger.noteWrite(rel, after, knowsAll)
	return Note("Wrote " + rel + "."), nil
}

// prepare works out an edit, and touches nothing.
func (w *Workspace) prepare(rel string, request writeRequest) (before, after snapshot, err error) {
	if before, err = w.snapshot(rel); err != nil {
		return before, after, err
	}
	if err := w.ledger.checkCurrent(rel, before); err != nil {
		return before, after, err
	}
	raw, err := request.apply(rel, before)
	if len(raw) > MaxFileSize {
		err = errors.New("a file may not grow past " + maxFileSizeText)
	}
	return before, snapshot{exists: true, raw: raw}, err
}

// commit puts an edit on record, and only then makes it.
func (w *Workspace) commit(ctx context.Context, edit record, before, after snapshot) error {
	edit.Before = before.sum()
	edit.After = after.sum()
	edit.NewFolders = w.missingFolders(path.Dir(edit.Path))
	if err := w.journal.begin(edit, before); err != nil {
		return fmt.Errorf("not written, because its original cannot be kept: %w", withoutPath(err))
	}
	if err := w.replace(ctx, edit, before, after); err != nil {
		w.removeEmptyFolders(path.Dir(edit.Path), edit.NewFolders)
		return err
	}
	// If this is not saved, the file itself shows that it was written.
	_ = w.journal.add(record{Kind: recordWritten, Path: edit.Path, Edit: edit.Edit})
	return nil
}
