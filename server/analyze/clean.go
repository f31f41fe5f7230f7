package analyze

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"confer/server/lazyregexp"
	"confer/server/provider"
	"confer/server/provider/reply"
)

const (
	heading = "## Analysis"
	// greetingWords is the most before the heading that is dropped with no note.
	greetingWords = 8
	// sentenceWords is the least that counts as a sentence with no full stop.
	sentenceWords = 4

	reminder = `That is not yet an answer that can be used. Give your whole answer now: begin with the line "` + heading +
		`", write whole sentences, and cite each claim as path:line.`
)

var (
	// Models also write it deeper, in bold, with a title, or straight after a sentence.
	headingLine = lazyregexp.New(`(?im)(?:^[ \t*]*|[.!] ?)#{2,} Analysis\b(?: (?:of|for) .*[^.!\n]\n| (?:Summary|Results?|Report)\n|[:*]*)`)
	// label matches the heading's word in another style, which would double ours.
	label = lazyregexp.New(`(?i)^[#* ]*Analysis\**(?::\**|\n)`)
	// dangling matches an ending that no finished sentence has.
	dangling = lazyregexp.New(`(?:[:,(]|\s(?:an?|the|and|or|but|then|of|to|by|with|in|at|is|that|which|because))$`)
	// citedLast matches a short answer such as "7421 (settings.go:80)".
	citedLast = lazyregexp.New(`\S \(\S+:\d+\S*\)$`)
	// Chinese and Japanese have no spaces; two characters make about a word.
	word = sync.OnceValue(func() *regexp.Regexp {
		const unspaced = `\p{Han}\p{Hiragana}\p{Katakana}`
		return regexp.MustCompile(`[` + unspaced + `]{1,2}|[^\s` + unspaced + `]+`)
	})
	// sentenceEnd has the end as its group. A full stop after a lone number is a
	// list's marker, and that of "e.g." ends nothing, so those match outside it.
	sentenceEnd = lazyregexp.New(`(?m)^\s*\d+\.\s|\b(?:e\.g|i\.e|vs|cf)\.|([.!?]["')*_` + "`" + `]*(?:\s|$)|[。！？])`)
)

// A form is what the caller is promised of an analysis.
type form struct {
	maxWords int
	// hasCitation reports whether any citation in a text holds.
	hasCitation func(text string) bool
}

// check fails for a provider's text that cannot be given as an analysis.
func (f form) check(raw provider.Answer) error {
	_, body, hasHeading := cutHeading(raw.Text)
	// The heading shows that the model meant this as its answer. Without it, the
	// text must be complete, and must rest on something in the folder.
	if !hasHeading {
		breaksOff := raw.Cut || dangling().MatchString(body) || reply.AnnouncesWork(body)
		if breaksOff || !f.hasCitation(body) {
			return invalid(`the answer has neither the heading "` + heading + `" nor a finished claim with a citation that holds`)
		}
	}
	// Past maxWords it is cut by us, wherever the model's tokens ran out.
	words := len(word().FindAllStringIndex(body, f.maxWords+sentenceWords))
	if isFragment(body, words, raw.Cut && words <= f.maxWords) {
		return invalid("the answer is a fragment")
	}
	return nil
}

// clean turns a text that passed check into an analysis of at most maxWords, with
// a note on what was left out.
func (f form) clean(raw provider.Answer) (text, note string) {
	greeting, body, _ := cutHeading(raw.Text)
	words := word().FindAllStringIndex(body, f.maxWords+1)
	switch {
	case len(words) > f.maxWords:
		body = endAtSentence(body, words[f.maxWords-1][1])
		note = fmt.Sprintf("cut to %d words; raise maxWords for more", f.maxWords)
	case raw.Cut:
		body = endAtSentence(body, len(body))
		note = "the model ran out of output tokens; raise maxWords for more"
	case len(word().FindAllStringIndex(greeting, greetingWords+1)) > greetingWords:
		note = "what the model wrote before the heading is left out"
	}
	return heading + "\n" + body, note
}

// CountWords measures a text as maxWords does, also in scripts that have no spaces.
func CountWords(text string) int { return len(word().FindAllStringIndex(text, -1)) }

func invalid(reason string) error {
	return &provider.Failure{Status: provider.InvalidAnswer, Reason: reason, Fix: "Ask again, or use a stronger model"}
}

// cutHeading splits text around its heading. With none, all of it is the body.
func cutHeading(text string) (before, body string, found bool) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	at := headingLine().FindStringIndex(text)
	if at == nil {
		return "", strings.TrimSpace(label().ReplaceAllString(text, "")), false
	}
	return text[:at[0]], strings.TrimSpace(text[at[1]:]), true
}

// isFragment reports whether body has no finished sentence in it. Cut is set when
// it ends where the model ran out of tokens.
func isFragment(body string, words int, cut bool) bool {
	switch {
	case !strings.ContainsFunc(body, unicode.IsLetter):
		return true
	case lastSentenceEnd(body) > 0:
		return false
	case cut:
		return true
	case citedLast().MatchString(body):
		return false
	default:
		return words < sentenceWords || dangling().MatchString(body)
	}
}

// endAtSentence cuts text at the last sentence end before limit, unless that
// loses most of it.
func endAtSentence(text string, limit int) string {
	text = text[:limit]
	end := lastSentenceEnd(text)
	if end > limit/4 {
		text = strings.TrimSpace(text[:end])
	} else {
		text += "…"
	}
	if strings.Count(text, "```")%2 == 1 {
		text += "\n```"
	}
	return text
}

func lastSentenceEnd(text string) int {
	end := 0
	for _, match := range sentenceEnd().FindAllStringSubmatchIndex(text, -1) {
		end = max(end, match[3])
	}
	return end
}
