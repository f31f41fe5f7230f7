// Package secret masks credentials in text, and keeps Confer's own in the
// system's keyring.
//
// A secret is known in one of two ways. Private keys, vendors' tokens and the
// passwords in URLs and Oracle's logons have a format of their own. Any other value
// is masked if it looks like a secret and stands near a telling name, such as
// DB_PASSWORD. No language is parsed, so the syntax between the two does not matter.
// named.go has that rule; name.go, shape.go and walk.go give it its three inputs.
//
// Masking keeps every line at its number, changes nothing outside the secrets,
// and takes time in proportion to the text. It does not find every secret: one
// that looks like an ordinary word, or has neither a format nor a name, stays
// visible. Nor can it tell a made-up secret in a test from a real one.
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
	s := scanner{text: withoutTypography(text)}
	s.findPrivateKeys()
	s.findTokens()
	s.findLoneToken()
	s.findURLPasswords()
	s.findOracleLogons()
	s.findNamedSecrets()
	return merge(s.found)
}

// merge sorts spans and joins those that touch, since two rules may find the
// same secret.
func merge(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	var merged []Span
	for _, span := range spans {
		last := len(merged) - 1
		if last >= 0 && span.Start <= merged[last].End {
			merged[last].End = max(merged[last].End, span.End)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}
