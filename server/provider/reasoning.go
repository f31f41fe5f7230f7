package provider

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// tagOrCode matches a reasoning tag, or code in which one is only being quoted.
var tagOrCode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?i)</?(?:think|thinking|thought|reasoning)>|```(?s:.*?)```|`[^`\n]*`")
})

// StripReasoning removes the thinking that some models leak into an answer. A
// closing tag alone ends thinking that began at the start. An opening tag alone,
// at the start of a line, begins thinking that lasts until the next heading or the end.
func StripReasoning(text string) string {
	var kept strings.Builder
	from, opened, thinking := 0, 0, false
	for _, match := range tagOrCode().FindAllStringIndex(text, -1) {
		switch tag := text[match[0]:match[1]]; {
		case tag[0] == '`', !thinking && isMention(text[:match[0]], text[match[1]:]):
			continue
		case tag[1] == '/':
			if !thinking && from == 0 && strings.HasPrefix(strings.TrimSpace(text), "## ") {
				kept.WriteString(text[:match[0]]) // a stray tag after the answer began
			} else if !thinking && from > 0 {
				kept.WriteString(text[from:match[0]])
			}
			thinking = false
		case !thinking:
			kept.WriteString(text[from:match[0]])
			opened, thinking = match[0], true
		}
		from = match[1]
	}
	if !thinking {
		kept.WriteString(text[from:])
	} else if lead := strings.TrimRight(text[:opened], " "); lead != "" && !strings.HasSuffix(lead, "\n") {
		kept.WriteString(text[opened:])
	} else if heading := strings.Index(text[from:], "\n## "); heading >= 0 {
		kept.WriteString(text[from+heading:])
	}
	return strings.TrimSpace(kept.String())
}

// isMention reports whether a tag is being talked about, as in an answer on code
// that handles such tags: it is in quotes or indented code, or is a word in a sentence.
func isMention(before, after string) bool {
	const lineBytes = 200
	line := before[max(0, len(before)-lineBytes):]
	line = line[strings.LastIndexByte(line, '\n')+1:]
	if len(line) < len(before) && (strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")) {
		return true
	}
	before, spaced := strings.CutSuffix(before, " ")
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, " "))
	quoted := strings.ContainsRune(`"'“‘([/`, last) && strings.ContainsRune(`"'”’)]/(.\`, next)
	goesOn := next == ',' || next == '.' || strings.HasPrefix(after, " ") && unicode.IsLower(next)
	return quoted || spaced && (unicode.IsLetter(last) || last == ',') && goesOn
}
