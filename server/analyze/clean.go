package analyze

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"confer/server/provider"
)

const (
	heading = "## Analysis"
	// greetingWords is the most before the heading that is dropped with no note.
	greetingWords = 8
)

var (
	// Models also write it deeper, in bold, with a title, or straight after a sentence.
	headingLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)(?:^[ \t*]*|[.!] ?)#{2,} Analysis\b(?: (?:of|for) .*[^.!\n]\n| (?:Summary|Results?|Report)\n|[:*]*)`)
	})
	// dangling matches an ending that no finished sentence has.
	dangling = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:[:,(]|\s(?:an?|the|and|or|but|then|of|to|by|with|in|at|is|that|which|because))$`)
	})
	// citedLast matches a short answer such as "7421 (settings.go:80)".
	citedLast = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\S \(\S+:\d+\S*\)$`) })
	// Chinese and Japanese have no spaces; two characters make about a word.
	word = sync.OnceValue(func() *regexp.Regexp {
		const unspaced = `\p{Han}\p{Hiragana}\p{Katakana}`
		return regexp.MustCompile(`[` + unspaced + `]{1,2}|[^\s` + unspaced + `]+`)
	})
	// A full stop after a lone number is a list's marker, not a sentence's end.
	sentenceEnd = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^\s*\d+\.\s|\b(?:e\.g|i\.e|vs|cf)\.|([.!?]["')*_` + "`" + `]*(?:\s|$)|[。！？])`)
	})
)

// clean turns a provider's text into an analysis of at most maxWords, with a
// note on what was left out, or rejects it.
func clean(raw provider.Answer, maxWords int) (text, note string, err error) {
	text = provider.StripReasoning(strings.ReplaceAll(raw.Text, "\r\n", "\n"))
	start := headingLine().FindStringIndex(text)
	if start == nil {
		return "", "", provider.Fail(provider.InvalidAnswer, "the answer has no %q heading", heading)
	}
	body := strings.TrimSpace(text[start[1]:])
	words := word().FindAllStringIndex(body, maxWords+5)
	finished := lastSentenceEnd(body) > 0 || !raw.Cut && citedLast().MatchString(body)
	if !strings.ContainsFunc(body, unicode.IsLetter) || !finished && (raw.Cut && len(words) <= maxWords || len(words) < 4 || dangling().MatchString(body)) {
		return "", "", provider.Fail(provider.InvalidAnswer, "the answer is a fragment")
	}
	switch {
	case len(words) > maxWords:
		body = endAtSentence(body, words[maxWords-1][1])
		note = fmt.Sprintf("cut to %d words; raise maxWords for more", maxWords)
	case raw.Cut:
		body = endAtSentence(body, len(body))
		note = "the model ran out of output tokens; raise maxWords for more"
	case len(word().FindAllStringIndex(text[:start[0]], greetingWords+1)) > greetingWords:
		note = "what the model wrote before the heading is left out"
	}
	return heading + "\n" + body, note, nil
}

// endAtSentence cuts text at the last sentence end before limit, unless that
// loses most of it.
func endAtSentence(text string, limit int) string {
	text = text[:limit]
	if end := lastSentenceEnd(text); end > limit/4 {
		text = strings.TrimSpace(text[:end])
	} else {
		text += "…"
	}
	if strings.Count(text, "```")%2 == 1 {
		text += "\n```"
	}
	return text
}

func lastSentenceEnd(text string) (end int) {
	for _, match := range sentenceEnd().FindAllStringSubmatchIndex(text, -1) {
		end = max(end, match[3])
	}
	return end
}
