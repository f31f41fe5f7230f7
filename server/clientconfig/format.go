package clientconfig

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const (
	maxFileBytes = 64 << 20
	bom          = "\uFEFF"
)

// keys lead from the top of a file to one table.
type keys []string

func (k keys) with(key string) keys { return append(slices.Clip(k), key) }

// A format reads one syntax, and edits Confer's entry without touching other bytes.
type format interface {
	// read returns the content as JSON.
	read(text []byte) (gjson.Result, error)
	// put adds or replaces the entry in a table, which it makes if need be.
	put(text []byte, table keys, entry gjson.Result) ([]byte, error)
	// remove takes out the value that path leads to, if there is one.
	remove(text []byte, path keys) ([]byte, error)
}

// readFile returns nil for a file that does not exist.
func readFile(path string) ([]byte, error) {
	if !filepath.IsAbs(path) {
		return nil, errors.New("there is no home folder: set HOME")
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxFileBytes:
		return nil, fmt.Errorf("it is larger than %d MiB", maxFileBytes>>20)
	}
	text, err := os.ReadFile(path)
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("it is saved as UTF-16 or is not text, and the client needs UTF-8")
	}
	return text, err
}

func readDocument(f format, path string) (gjson.Result, error) {
	_, doc, err := readWithText(f, path)
	return doc, err
}

// readWithText returns a file both as written and as understood.
func readWithText(f format, path string) (text []byte, doc gjson.Result, err error) {
	if text, err = readFile(path); err == nil && text != nil {
		doc, err = f.read(text)
	}
	return text, doc, err
}

// parsable blanks out a BOM and stray Latin-1 bytes, and moves nothing.
func parsable(text []byte) []byte {
	text = bytes.Clone(text)
	if bytes.HasPrefix(text, []byte(bom)) {
		copy(text, "   ")
	}
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && size == 1 {
			text[i] = '?'
		}
		i += size
	}
	return text
}

// lookup follows keys. Of two equal keys the last counts, as it does for the clients.
func lookup(value gjson.Result, path keys) gjson.Result {
	for _, key := range path {
		parent := value
		value = gjson.Result{}
		for name, child := range parent.ForEach {
			if name.Str == key {
				value = child
			}
		}
	}
	return value
}
