package workspace

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// MaxFileSize is the size in bytes past which a file is refused unread.
const MaxFileSize = 4 << 20

const maxFileSizeText = "4 MiB"

var (
	// ErrBinary marks a file that holds no text.
	ErrBinary = errors.New("a binary file")
	// ErrTooLarge marks a file of more than MaxFileSize bytes.
	ErrTooLarge = errors.New("too large to read (over " + maxFileSizeText + "): ask the user for the part that matters")

	errSpecial = errors.New("not a regular file")
)

const utf8BOM = "\xef\xbb\xbf"

// read reads a file of f into buffer's space.
func (f folder) read(name string, buffer []byte) ([]byte, error) {
	file, size, err := f.open(name)
	if err != nil {
		return buffer, err
	}
	defer file.Close()
	if size > MaxFileSize {
		return buffer, ErrTooLarge
	}
	buffer = slices.Grow(buffer[:0], int(size))[:size]
	n, err := io.ReadFull(file, buffer)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = nil // it shrank meanwhile
	}
	return buffer[:n], err
}

// Decode returns a file's text as UTF-8 with no BOM and with LF line ends, not
// masked. It fails with ErrBinary.
func Decode(raw []byte) (string, error) {
	text, err := decode(raw)
	return string(text), err
}

// decode returns raw itself, or a part of it, when that needs no change.
func decode(raw []byte) ([]byte, error) {
	text := toUTF8(raw)
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, ErrBinary
	}
	if !utf8.Valid(text) {
		text = repairStrayBytes(text)
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		text = withPlainLineEnds(text)
	}
	return text, nil
}

// withPlainLineEnds returns a copy of text in which every line end is LF.
func withPlainLineEnds(text []byte) []byte {
	plain := make([]byte, 0, len(text))
	last := lineBreak(text)
	for line := range bytes.SplitAfterSeq(text, last) {
		content, end := cutLineEnd(line, last)
		plain = append(plain, content...)
		if len(end) > 0 {
			plain = append(plain, '\n')
		}
	}
	return plain
}

// lineBreak returns the last byte of text's line ends. A lone CR ends a line only
// where there is no LF, since compilers and git do not count it.
func lineBreak(text []byte) []byte {
	if bytes.IndexByte(text, '\n') < 0 {
		return []byte("\r")
	}
	return []byte("\n")
}

// cutLineEnd splits a line from its end, if it has one. That takes in all the CRs
// before an LF, since a file that was converted twice has two.
func cutLineEnd(line, lineBreak []byte) (content, end []byte) {
	content, hasEnd := bytes.CutSuffix(line, lineBreak)
	if hasEnd {
		content = bytes.TrimRight(content, "\r")
	}
	return content, line[len(content):]
}

// toUTF8 undoes the encoding that a byte order mark names, and removes the mark.
func toUTF8(raw []byte) []byte {
	_, body := cutMarks(raw)
	return body
}

// cutMarks is toUTF8, and also returns the marks that UTF-16's encoder does not
// write by itself. A tool that adds one blindly leaves a file with several.
func cutMarks(raw []byte) (marks, body []byte) {
	wide := wideEncoding(raw)
	if wide != nil {
		raw, _ = wide.NewDecoder().Bytes(raw)
	}
	body = raw
	for bytes.HasPrefix(body, []byte(utf8BOM)) {
		body = body[len(utf8BOM):]
	}
	return raw[:len(raw)-len(body)], body
}

// wideEncoding returns the UTF-16 that raw's byte order mark names, or nil.
func wideEncoding(raw []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(raw, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

func repairStrayBytes(text []byte) []byte {
	repaired := make([]byte, 0, len(text)+len(text)/8)
	for len(text) > 0 {
		r, size := nextRune(text)
		repaired, text = utf8.AppendRune(repaired, r), text[size:]
	}
	return repaired
}

// nextRune reads UTF-8, and takes a byte that is not as Windows's Latin-1.
func nextRune(text []byte) (rune, int) {
	r, size := utf8.DecodeRune(text)
	if r == utf8.RuneError && size == 1 {
		r = charmap.Windows1252.DecodeByte(text[0])
	}
	return r, size
}

// Clip shortens text to about limit bytes, and marks the cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:runeStart(text, limit)] + "…"
}

// runeStart steps back from offset to the start of a character.
func runeStart(text string, offset int) int {
	for offset > 0 && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}
