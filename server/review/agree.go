package review

// This file decides which reports are about the same fault. Being near each
// other is not enough: they must also say alike things, and the more so the
// further apart they are. Nor are alike words enough, since one kind of fault is
// often made on several lines. When in doubt they stay apart: a fault that is
// listed twice costs a moment, and one that is merged away may be missed.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"confer/server/terms"
)

// How much of the shorter report's words the other must share.
const (
	sameLineOverlap = 0.2
	nearOverlap     = 0.3
	closeOverlap    = 0.5
	// repeatOverlap is for one reviewer, which may well find two faults on one line.
	repeatOverlap = 0.8
)

// Reviewers cite one fault at its cause or at its effect, which are seldom further apart than these.
const (
	nearLines = 10
	farLines  = 30
)

// agreement is how alike two reports are if they are about one fault, and else 0.
func agreement(a, b Report) float64 {
	var needed float64
	apart := distance(a.Line, b.Line)
	switch {
	case mentions(a, b.Place) || mentions(b, a.Place): // a caller and its callee
		needed = nearOverlap
	case a.Path != b.Path:
		return 0
	case !a.holds() || !b.holds():
		needed = closeOverlap
	case apart == 0:
		needed = sameLineOverlap
	case apart > farLines, !areLinked(a, b):
		return 0
	case apart <= nearLines:
		needed = nearOverlap
	default:
		needed = closeOverlap
	}
	shared := overlap(a, b)
	if shared < needed {
		return 0
	}
	// Of two reports that are equally alike, the nearer is meant.
	return shared + 1/float64(2+apart)
}

// areLinked reports whether reports on two lines may be the cause and the effect
// of one fault. Then both speak of something that only one of the lines has, so
// one of them looks past its own line.
func areLinked(a, b Report) bool {
	wordsA, wordsB := stems(a.Text), stems(b.Text)
	codeA, codeB := stems(a.Code), stems(b.Code)
	// A blank line or a brace has no fault of its own, so that reviewer counted wrongly.
	isLinked := letters(a.Code) == "" || letters(b.Code) == ""
	shared := 0
	for word := range wordsA {
		if !wordsB[word] {
			continue
		}
		shared++
		isGeneral := faultSynonyms()[word] != "" || keywords.Has(word)
		if !isGeneral && codeA[word] != codeB[word] {
			isLinked = true
		}
	}
	// A cause and an effect are told in different words. The same words are one remark, made of two lines.
	isSameRemark := float64(shared) >= repeatOverlap*float64(max(len(wordsA), len(wordsB)))
	return isLinked && !isSameRemark
}

func mentions(report Report, place Place) bool {
	return place.holds() && report.Path != place.Path && strings.Contains(report.Text, place.Location())
}

// overlap is the share of the shorter report's words that the other has too. A
// word that is in the code of both places counts little, since any fault there would name it.
func overlap(a, b Report) float64 {
	if letters(a.Text) == letters(b.Text) {
		return 1
	}
	const codeWeight = 0.3
	codeA, codeB := stems(a.Code), stems(b.Code)
	weighShared := func(words, others map[string]bool) (weight float64) {
		for word := range words {
			switch {
			case !others[word]:
			case codeA[word] && codeB[word]:
				weight += codeWeight
			default:
				weight++
			}
		}
		return weight
	}
	wordsA, wordsB := stems(a.Text), stems(b.Text)
	shorter := min(weighShared(wordsA, wordsA), weighShared(wordsB, wordsB))
	// With this least length, one shared word joins two short reports only on the same line.
	const shortest = 4
	return weighShared(wordsA, wordsB) / max(shorter, shortest)
}

// stems returns the words of a text that say something, each in one spelling.
func stems(text string) map[string]bool {
	found := map[string]bool{}
	for start, end := range terms.Parts([]byte(text)) {
		word := strings.ToLower(text[start:end])
		if len(word) < 3 || fillerWords.Has(word) {
			continue
		}
		stem := terms.Stem(word)
		found[cmp.Or(faultSynonyms()[stem], stem)] = true
	}
	return found
}

var fillerWords = terms.SetOf(`the and but for nor not are was were been being has have had does did can could may might will would
	should must this that these those there here its their them they then than when where which while who what how with without
	from into onto out over any all each every only also just still now new because since instead use uses used using make makes
	fix add line code function method call calls called cause causes case never always before after`)

// faultSynonyms maps the stems of words for one kind of fault to the first of them.
var faultSynonyms = sync.OnceValue(func() map[string]string {
	kinds := []string{
		"nil null none undefined",
		"panic crash segfault",
		"race concurrent concurrently unsynchronized",
		"leak unclosed",
		"ignore discard swallow unchecked unhandled drop omit",
		"error err exception failure",
		"bounds overflow overrun",
		"injection inject unescaped unsanitized",
		"wrong incorrect",
		"divide division",
	}
	synonyms := map[string]string{}
	for _, kind := range kinds {
		words := strings.Fields(kind)
		for _, word := range words {
			synonyms[terms.Stem(word)] = terms.Stem(words[0])
		}
	}
	return synonyms
})

// A match pairs a report with a finding that it may be about, by their indexes.
type match struct {
	report, finding int
	agreement       float64
}

// merge adds one agent's reports to the findings that are about the same fault,
// and returns the indexes of those findings and the reports that match none. A
// finding takes at most one of the reports, since their author told them apart.
func merge(findings []Finding, t turn) (matched []int, unmatched []Report) {
	reports := t.reports
	var matches []match
	for r, report := range reports {
		for f, finding := range findings {
			if t.verdicts[finding.ID].Ruling == IsFixed {
				finding.State = Fixed // to this reviewer, who then means another fault
			}
			best := finding.agreement(report)
			if best > 0 {
				matches = append(matches, match{report: r, finding: f, agreement: best})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.agreement, a.agreement) })

	isMerged := make([]bool, len(reports))
	for _, m := range matches {
		if !isMerged[m.report] && !slices.Contains(matched, m.finding) {
			findings[m.finding].add(reports[m.report])
			isMerged[m.report] = true
			matched = append(matched, m.finding)
		}
	}
	for r, report := range reports {
		if !isMerged[r] {
			unmatched = append(unmatched, report)
		}
	}
	return matched, unmatched
}

// agreement is the report's best with any of the finding's own.
func (f Finding) agreement(report Report) float64 {
	best := 0.0
	for _, own := range f.Reports {
		if f.mayTake(own, report) {
			best = max(best, agreement(own, report))
		}
	}
	return best
}

// mayTake keeps a new or a worse fault from vanishing into an earlier finding on a
// word or two. One that is fixed or dismissed stops no gate, so it takes only a
// report in its own words, or one on its own line that is no worse.
func (f Finding) mayTake(own, report Report) bool {
	isWorse := report.Severity.compare(f.Severity) < 0
	switch {
	case f.State == New:
		return true
	case f.Stands():
		return !isWorse || overlap(own, report) >= closeOverlap
	}
	return overlap(own, report) >= repeatOverlap || (!isWorse && distance(own.Line, report.Line) <= 1)
}

// newFinding starts a finding from its first report. It has no id yet.
func newFinding(report Report, run string) Finding {
	return Finding{
		State:    New,
		Severity: report.Severity,
		Place:    report.Place,
		Text:     report.Text,
		Agents:   []string{report.Agent},
		Reports:  []Report{report},
		FirstRun: run,
	}
}

// number gives ids to the new findings, the most urgent first. No finding is
// ever dropped from a review's follow-ups, so no id is given twice.
func number(findings []Finding) {
	slices.SortStableFunc(findings, byUrgency)
	last := 0
	for _, finding := range findings {
		if finding.ID != "" {
			last++
		}
	}
	for i := range findings {
		if findings[i].ID == "" {
			last++
			findings[i].ID = fmt.Sprint("f", last)
		}
	}
}
