package secret

import (
	"strings"

	"confer/server/lazyregexp"
)

// colourCode matches a terminal's colour code, also as JSON and shells spell it.
var colourCode = lazyregexp.New(`(?:\x1b|\\u001[bB]|\\x1[bB]|\\033)\[[0-9;]{0,20}m`)

// straightQuotes keeps the length, since a curly quote takes three bytes.
var straightQuotes = strings.NewReplacer("“", `  "`, "”", `"  `)

// withoutTypography blanks the colour codes of a pasted log, and straightens the
// quotes of a word processor. Both would otherwise count as part of the word
// beside them. Every byte keeps its offset.
func withoutTypography(text string) string {
	if strings.Contains(text, "“") {
		text = straightQuotes.Replace(text)
	}
	// Coloured text ends its colours with one of these, and looking for them is quick.
	if strings.Contains(text, "[0m") || strings.Contains(text, "[39m") || strings.Contains(text, "\x1b") {
		text = colourCode().ReplaceAllStringFunc(text, func(code string) string { return strings.Repeat(" ", len(code)) })
	}
	return text
}
