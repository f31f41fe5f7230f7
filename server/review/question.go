package review

import (
	"regexp"
	"slices"
	"strings"

	"confer/server/lazyregexp"
)

// A question is what reviewers are asked about findings that already have ids.
// The zero value asks nothing, as in a first review.
type question struct {
	ids []string
	// choices are the rulings that answer it.
	choices []choice
}

// A choice is a ruling, with the ways in which models say it.
type choice struct {
	ruling Ruling
	// word is what judge_finding asks for.
	word string
	// forms are the ways to state it in prose. Each captures the ids.
	forms []func() *regexp.Regexp
}

// The answers to a follow-up and to a cross-check. The denial comes first, so
// that "not fixed" is never read as "fixed".
var (
	fixedOrOpen = []choice{
		newChoice(IsOpen, "open", `(?:still )?(?:open|present|unfixed|unresolved)|remains|still (?:there|applies)|`+
			`(?:not|partly|partially) (?:yet |fully )?(?:fixed|resolved|addressed)|`+
			`(?:fixed|resolved|addressed)\W+(?:only )?(?:in part|partly|partially|false)`),
		newChoice(IsFixed, "fixed", `fixed|resolved|addressed`),
	}
	confirmOrDispute = []choice{
		newChoice(Disputes, "dispute", `dispute[ds]?|disagreed?|reject(?:ed)?|refuted|invalid|(?:a )?false positive|`+
			`not (?:confirmed|valid|real|a (?:real )?(?:bug|fault|problem))`),
		newChoice(Confirms, "confirm", `confirm(?:ed|s)?|agreed?|valid|real`),
	}
)

// newChoice takes an expression for all the words that mean a ruling.
func newChoice(ruling Ruling, word, spellings string) choice {
	said := `(?:` + spellings + `)\b`
	idsFirst := idList + about + marks + `(?:(?:is|are|was|were|has been|have been|now|i) )*` + marks + said
	rulingFirst := `(?:i )?` + said + `(?: with)?` + marks + idList
	noID := `(?:i )?` + said + `()(?: (?:with )?(?:this|it|the finding)(?: finding)?)?[*_]*\s*(?:[:.,—–-]|$)`
	c := choice{ruling: ruling, word: word}
	for _, form := range []string{idsFirst, rulingFirst, noID} {
		c.forms = append(c.forms, lazyregexp.New(`(?i)^`+marks+form))
	}
	return c
}

const (
	marks  = `[^\pL\pN]*`
	idList = `(?:findings? )?(f\d+(?:\W+(?:and )?f\d+)*)\b`
	// about is a reminder of which finding is meant: "(a.go:4)", "[high] a.go:4".
	about = `(?:[^\pL\pN(\[]*(?:\([^)]*\)|\[[^\]]*\]|\S+:\d+))*`
)

var (
	findingID = lazyregexp.New(`(?i)\bf\d+\b`)
	nextID    = lazyregexp.New(`(?i)[.;,]\W+f\d+\b`)
)

// verdictsIn reads a line such as "f1: fixed", "f1 and f2 are still open" or
// "Dispute f3: ...". The ruling must stand right beside the ids, since "f1 should
// be fixed by a lock" does not say that it was.
func (q question) verdictsIn(line string) (map[string]Verdict, bool) {
	verdicts := map[string]Verdict{}
	for {
		ids, ruling, reason := q.openingVerdict(line)
		if len(ids) == 0 {
			return verdicts, len(verdicts) > 0
		}
		// The line may go on to the next finding: "f1 is fixed; f2 is still open".
		line = ""
		next := nextID().FindStringIndex(reason)
		if next != nil {
			nextIDs, _, _ := q.openingVerdict(reason[next[0]:])
			if len(nextIDs) > 0 {
				reason, line = reason[:next[0]], reason[next[0]:]
			}
		}
		for _, id := range ids {
			verdicts[id] = Verdict{Ruling: ruling, Reason: strings.TrimLeft(reason, separators+".;)]")}
		}
	}
}

// openingVerdict reads the ruling that a text opens with. It returns no ids if there is none.
func (q question) openingVerdict(text string) (ids []string, ruling Ruling, rest string) {
	for _, c := range q.choices {
		for _, form := range c.forms {
			match := form().FindStringSubmatch(text)
			if match != nil && !strings.HasPrefix(text[len(match[0]):], "?") {
				return q.meant(match[1]), c.ruling, text[len(match[0]):]
			}
		}
	}
	return nil, "", ""
}

// meant returns those of the listed ids that were asked about. A ruling with no
// id is clear only when there is one finding.
func (q question) meant(list string) []string {
	if list == "" && len(q.ids) == 1 {
		return q.ids
	}
	listed := findingID().FindAllString(strings.ToLower(list), -1)
	return slices.DeleteFunc(listed, func(id string) bool { return !slices.Contains(q.ids, id) })
}

// words lists the answers, as in "open or fixed".
func (q question) words() string {
	var words []string
	for _, c := range q.choices {
		words = append(words, c.word)
	}
	return strings.Join(words, " or ")
}
