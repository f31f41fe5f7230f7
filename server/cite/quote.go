package cite

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"confer/server/lazyregexp"
)

// slack is how many lines off a quote may be: models miscount by one.
const slack = 1

// statementWords start a statement in the usual languages.
var statementWords = []string{"return", "if", "while", "for", "throw", "raise", "await", "yield", "defer", "import", "from"}

// A source is a file in the form in which quotes are compared.
type source struct {
	text  string
	lines []string
	// squeezed is the text without spaces, and starts has each line's offset in
	// it, then its length.
	squeezed string
	starts   []int
}

func newSource(text string) *source {
	s := &source{text: text, lines: slices.Collect(strings.Lines(text))}
	var squeezed strings.Builder
	for _, line := range s.lines {
		s.starts = append(s.starts, squeezed.Len())
		squeezed.WriteString(squeeze(line))
	}
	s.squeezed = squeezed.String()
	s.starts = append(s.starts, squeezed.Len())
	return s
}

// squeeze drops what models change when they quote: spacing and kind of quote.
func squeeze(code string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return -1
		case strings.ContainsRune("'`“”‘’", r):
			return '"'
		}
		return r
	}, code)
}

// problemWith returns "" when the claim's lines exist, and the code that it
// quotes is there.
func (s *source) problemWith(cl claim) Problem {
	first, last := 1, len(s.lines)
	if !cl.WholeFile {
		if cl.StartLine < 1 || cl.EndLine < cl.StartLine || cl.EndLine > len(s.lines) {
			return NoLine
		}
		first = max(cl.StartLine-slack, first)
		last = min(cl.EndLine+slack, last)
	}
	if s.holdsInline(cl.quote, first, last) && s.holdsBlock(cl.block, first, last) {
		return ""
	}
	return WrongQuote
}

func (s *source) holdsInline(quote string, first, last int) bool {
	// A name may be that of the function around the line, with its package in
	// front or made-up arguments behind. Literal arguments are a real quote.
	name, arguments, isName := nameIn(quote)
	if isName && !strings.ContainsAny(arguments, `"'0123456789`) {
		return s.hasName(name) || namesOutcome(name)
	}
	parts := pieces(quote)
	if len(parts) == 0 || (s.touches(parts[0], first, last) && s.containsAll(parts)) {
		return true
	}
	// A signature is often quoted without its types.
	words := tokens(quote)
	isStatement := slices.Contains(statementWords, words[0])
	return strings.Contains(quote, "(") && !isStatement && slices.ContainsFunc(s.lines[first-1:last], func(line string) bool {
		return isSubsequence(words, tokens(line))
	})
}

// hasName looks for a whole name, so that Login does not pass for Log.
func (s *source) hasName(name string) bool {
	for from := 0; ; {
		at := strings.Index(s.text[from:], name)
		if at < 0 {
			return false
		}
		before, _ := utf8.DecodeLastRuneInString(s.text[:from+at])
		from += at + len(name)
		after, _ := utf8.DecodeRuneInString(s.text[from:])
		if !isAlphanumeric(before) && !isAlphanumeric(after) {
			return true
		}
	}
}

// holdsBlock wants every line of code in the file, and one at the cited place.
func (s *source) holdsBlock(block []string, first, last int) bool {
	var parts []string
	for _, line := range block {
		line = strings.TrimSpace(line)
		if rest := strings.TrimLeft(line, "0123456789"); rest != line {
			line = strings.TrimLeft(rest, ":| \t") // a line number
		}
		// Models add remarks of their own.
		line, _, _ = strings.Cut(" "+line, " //")
		line, _, _ = strings.Cut(line, " # ")
		parts = append(parts, pieces(line)...)
	}
	if len(parts) == 0 {
		return true
	}
	return s.containsAll(parts) && slices.ContainsFunc(parts, func(part string) bool { return s.touches(part, first, last) })
}

// touches reports whether squeezed code overlaps the lines first to last.
func (s *source) touches(code string, first, last int) bool {
	from := max(s.starts[first-1]-len(code)+1, 0)
	to := min(s.starts[last]+len(code)-1, len(s.squeezed))
	return from < to && strings.Contains(s.squeezed[from:to], code)
}

func (s *source) containsAll(parts []string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(s.squeezed, part) })
}

// pieces returns the squeezed runs of code between ellipses, less those that
// are mere punctuation.
func pieces(code string) []string {
	var parts []string
	for part := range strings.SplitSeq(strings.ReplaceAll(code, "…", "..."), "...") {
		if strings.ContainsFunc(part, isAlphanumeric) {
			parts = append(parts, strings.TrimRight(squeeze(part), ";,"))
		}
	}
	return parts
}

// nameIn returns the last name of code such as Login, auth.Login or Login(user).
func nameIn(code string) (name, arguments string, ok bool) {
	head, arguments, isCall := strings.Cut(code, "(")
	if isCall && strings.IndexByte(arguments, ')') != len(arguments)-1 {
		return "", "", false
	}
	names := strings.FieldsFunc(head, func(r rune) bool { return strings.ContainsRune(".:#", r) })
	if len(names) == 0 || strings.ContainsFunc(strings.Join(names, ""), func(r rune) bool { return !inName(r) }) {
		return "", "", false
	}
	return names[len(names)-1], arguments, true
}

// namesOutcome reports whether a name tells what code does, as in "`nil`
// dereference", rather than what it says.
func namesOutcome(name string) bool {
	return slices.Contains([]string{"nil", "null", "NULL", "None", "undefined", "NaN", "true", "false", "panic"}, name) ||
		strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Exception")
}

func inName(r rune) bool { return isAlphanumeric(r) || r == '_' || r == '$' }

var token = lazyregexp.New(`[\pL\p{Nd}_$]+|[-=!<>+&|*/%]+`)

// tokens splits code into names and operators.
func tokens(code string) []string {
	const enough = 500 // for any signature, on a line that may be a whole minified file
	return token().FindAllString(code, enough)
}

func isSubsequence(words, line []string) bool {
	for _, word := range line {
		if len(words) > 0 && word == words[0] {
			words = words[1:]
		}
	}
	return len(words) == 0
}
