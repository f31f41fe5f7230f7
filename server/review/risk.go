package review

// This file reads the label "Risk", which models use in two senses: "Risk: High"
// rates a finding, and "Risk: data is lost" describes it. Even a rating may be
// that of the fix or of the whole change, so it counts only where there is no other.

import (
	"strings"

	"confer/server/lazyregexp"
)

var (
	riskLabel = lazyregexp.New(`^risk(?:level|rating)?$`)
	// A rating ends its value or is set off, unlike the first word of "Low memory kills it".
	afterRisk = lazyregexp.New(`^\s*(?:$|[(:,.;—–]|-\s)`)
	// The same at the end of a line: "a.go:4: Data loss. (Risk: high)".
	closingRisk = lazyregexp.New(`(?i)\s[*_(\[]*risk(?: level| rating)?[*_]*:[*_ ]*` + anyRating + `[*_)\].]*$`)
)

// riskRating returns the severity that a field called Risk gives, and the rest of
// its text. For any other node it returns Unrated.
func (n *node) riskRating() (Severity, string) {
	if n.kind != fieldNode || !riskLabel().MatchString(letters(n.label)) {
		return Unrated, ""
	}
	severity, rest := cutFirstWord(n.text)
	if !afterRisk().MatchString(rest) {
		return Unrated, ""
	}
	return severity, rest
}

func (n *node) isRiskRating() bool {
	severity, _ := n.riskRating()
	return severity != Unrated
}

// mayTakeRisk reports whether neither the draft nor its section has a severity.
func (d *draft) mayTakeRisk(s setting) bool { return d.Severity == Unrated && s.severity == Unrated }

// settleRisks rates a draft by its risk, or else adds that to its text.
func (d *draft) settleRisks(s setting) {
	for _, field := range d.risks {
		if !d.mayTakeRisk(s) {
			d.Text = joinText(d.Text, field.allText())
			continue
		}
		severity, rest := field.riskRating()
		d.Severity = severity
		d.Text = joinText(d.Text, trimSeparators(strings.TrimPrefix(rest, ".")))
		// With neither a line nor a problem, it is a summary that rates the whole change.
		d.labelled = d.labelled || d.Line > 0 || d.statesProblem
	}
}

// rateByClosingRisk rates a draft by the risk that ends its first line.
func (d *draft) rateByClosingRisk(s setting) {
	match := closingRisk().FindStringSubmatch(d.Text)
	if match == nil || !d.placed || !d.mayTakeRisk(s) {
		return
	}
	d.Severity = severityOf(match[1])
	d.Text = trimSeparators(strings.TrimSuffix(d.Text, match[0]))
}
