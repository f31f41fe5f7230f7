// Package secret masks credentials in text, and keeps Confer's own in the
// system's keyring.
//
// Masking is on the path of every file that a model sees, so it is a few linear
// scans with nothing to compile. A general secret scanner costs more memory and
// start-up time than the rest of the server, and flags ordinary code.
package secret

import (
	"slices"
	"strings"
)

// Marker stands in for a secret, once on each of its lines.
const Marker = "[masked-secret]"

// A Span is the place of a secret in a text, in bytes. It holds no line end.
type Span struct{ Start, End int }

// Mask replaces the recognisable secrets in text with Marker, keeping every
// line at its number. Mask a whole file before cutting it up: the lines of a
// private key are known by the line above them.
func Mask(text string) string { return Replace(text, Marker) }

// Replace is Mask with a marker of the caller's choice.
func Replace(text, marker string) string {
	spans := Find(text)
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	done := 0
	for _, span := range spans {
		out.WriteString(text[done:span.Start])
		out.WriteString(marker)
		done = span.End
	}
	out.WriteString(text[done:])
	return out.String()
}

// Find returns the secrets that Mask would replace, in order and apart.
func Find(text string) []Span {
	s := scanner{text: text}
	s.privateKeys()
	s.tokens()
	s.urlPasswords()
	s.passwords()
	s.punctuatedSecrets()
	slices.SortFunc(s.found, func(a, b Span) int { return a.Start - b.Start })
	var spans []Span
	for _, span := range s.found {
		if last := len(spans) - 1; last >= 0 && span.Start <= spans[last].End {
			spans[last].End = max(spans[last].End, span.End)
		} else {
			spans = append(spans, span)
		}
	}
	return spans
}

// A scanner collects the secrets of one text.
type scanner struct {
	text  string
	found []Span
	// keyEnd is the end of the last private key, so that none is read twice.
	keyEnd int
}

func (s *scanner) add(start, end int) { s.found = append(s.found, Span{start, end}) }

// each calls visit with the offset just past each occurrence of part.
func (s *scanner) each(part string, visit func(end int)) {
	for at := 0; ; {
		offset := strings.Index(s.text[at:], part)
		if offset < 0 {
			return
		}
		at += offset + len(part)
		visit(at)
	}
}

// ahead returns at most limit bytes from an offset, within its line.
func (s *scanner) ahead(at, limit int) string {
	text := s.text[at:min(len(s.text), at+limit)]
	if end := strings.IndexAny(text, "\r\n"); end >= 0 {
		return text[:end]
	}
	return text
}

// behind returns at most limit bytes up to an offset.
func (s *scanner) behind(at, limit int) string { return s.text[max(0, at-limit):at] }
