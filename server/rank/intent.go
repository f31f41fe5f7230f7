package rank

import (
	"slices"
	"strings"

	"confer/server/lazyregexp"
	"confer/server/terms"
)

// An intent is what a question asks for, beyond passages that share its words.
// It is read from the title, and only in English.
type intent struct {
	// subject is the name whose callers are asked for, or "".
	subject     string
	asksForFlow bool
	// wantedRoles are the kinds of file that it asks for, such as tests.
	wantedRoles [terms.Roles]bool
}

const (
	// calledName matches Cart.total() and the like, and captures the last name.
	calledName = "(?:the )?(?:function |method )?`?(?:\\w+(?:\\.|::|#))*(\\w+)(?:\\(\\))?`?(?: function| method)?"
	// nameEnds tells "who calls payment?" from "who calls the payment gateway?".
	nameEnds = `(?:\s*$|[?.,;:!]| (?:and|in|from|with|to|outside|across|besides|directly)\b)`
)

var (
	asksWhoCalls = lazyregexp.New(`(?i)\b(?:(?:who|what|which(?: \w+){1,3}?|places that|code that) (?:calls?|uses?|invokes?|references?)|` +
		`(?:callers?|call ?sites?|usages?|uses) (?:of|for)|(?:references|calls) to) ` + calledName + nameEnds)
	asksWhereCalled = lazyregexp.New(`(?i)\bwhere (?:else )?(?:is|are|does) ` + calledName + ` (?:get |being )?` +
		`(?:called|used|invoked|referenced|thrown|raised|constructed|instantiated)\b`)
	asksHowItFlows = lazyregexp.New(`(?i)\bhow\b.*\b(?:flows?|travels?|reach(?:es)?|gets? from|go(?:es)? from)\b|\b(?:flow of|(?:flow|path) from)\b|` +
		`\b(?:call (?:chain|path|graph)|step by step|end.to.end|what happens (?:when|after|between)|walk me through)\b|^trace\b`)

	askingWords = map[terms.Role]terms.Set{
		terms.Test:     terms.SetOf("test tests tested testing specs"),
		terms.Example:  terms.SetOf("example examples sample samples demo demos bench benches benchmark benchmarks tutorial tutorials playground fuzz"),
		terms.Prose:    terms.SetOf("docs documentation documented readme changelog license licence guide manual"),
		terms.Outdated: terms.SetOf("deprecated legacy obsolete"),
	}
)

func readIntent(title string) intent {
	found := intent{asksForFlow: asksHowItFlows().MatchString(title)}
	match := asksWhoCalls().FindStringSubmatch(title)
	if match == nil {
		match = asksWhereCalled().FindStringSubmatch(title)
	}
	if match != nil && !stopWords.Has(strings.ToLower(match[1])) {
		found.subject = match[1]
	}
	words := wordsOf(title)
	for role, asking := range askingWords {
		found.wantedRoles[role] = slices.ContainsFunc(words, asking.Has)
	}
	return found
}

// wordsOf lists a text's words in lower case, without the stop words.
func wordsOf(text string) []string {
	var words []string
	for start, end := range terms.Parts([]byte(text)) {
		word := strings.ToLower(text[start:end])
		if len(word) > 1 && !stopWords.Has(word) {
			words = append(words, word)
		}
	}
	return words
}

// questionStarts open a question or a request, as a bug report's title seldom does.
var questionStarts = terms.SetOf("how what where which who why explain describe find list show trace walk give summarize summarise")

// isAsking reports whether a report's title asks for something. One that only
// states a fault has no intent: "Wrong path when a test fails" wants no tests.
func isAsking(title string) bool {
	first, _, _ := strings.Cut(title, " ")
	return questionStarts.Has(strings.ToLower(first)) || strings.HasSuffix(strings.TrimSpace(title), "?")
}
