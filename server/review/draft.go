package review

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"confer/server/lazyregexp"
)

// A draft is what one statement and its details give towards a finding.
type draft struct {
	Report
	// tagged is set when the first line has a severity, and certain when that
	// needs no place to make the line a finding.
	tagged, certain bool
	// placed is set when the first line names a place, and placeLeads when it opens with it.
	placed, placeLeads bool
	// placeIsFirst is also set when a sentence about the place follows it.
	placeIsFirst bool
	// labelled is set when a field gives the severity, or the file and the line.
	labelled bool
	// statesProblem is set when a field says what is wrong.
	statesProblem bool
	// risks are the fields such as "Risk: High", which are read after all the others.
	risks []*node
}

var (
	// What follows a place that opens a finding, and not a sentence about the place.
	afterLeadingPlace = lazyregexp.New("^[`*)\\]]*(?:\\(\\S*\\))?\\s*(?:[:—–|(\\[-]|$)")
	// A line of the file that the title above names: "Line 4: ...".
	bareLine    = lazyregexp.New(`^[^\pL\pN]*(?i:lines? |L)(\d{1,9})(?:[-–]L?\d+)?[*)\]]*`)
	firstNumber = lazyregexp.New(`\d{1,9}`)
	// A place as it is written, with the marks around it.
	writtenPlace = lazyregexp.New("^[`*(\\[]*.*?(?::L?|#L|,? \\(?lines? )\\d+(?::\\d+)?(?:[-–]L?\\d+)?[`*)\\]]*(?:\\(\\S*\\))?")
	numbering    = lazyregexp.New(`^[*_]*(?:(?i:finding|issue|bug) #?\d{1,3}\b|\d{1,3}[.)]\s)`)
)

// readLine reads the severity, the place and the text of one line. Path is the
// file that a title above it names, if any.
func (r *proseReader) readLine(line, path string) draft {
	var d draft
	d.Severity, d.Text = cutRating(line)
	d.tagged = d.Severity != Unrated
	d.certain = d.tagged && certainRating().MatchString(line)
	d.Text = trimSeparators(numbering().ReplaceAllString(d.Text, ""))

	place, offset, found := r.places.firstIn(d.Text)
	bare := bareLine().FindStringSubmatch(d.Text)
	switch {
	case bare != nil && path != "":
		number, _ := strconv.Atoi(bare[1])
		d.Place = r.places.check(path, number)
		d.placed, d.placeLeads = true, true
		d.Text = d.Text[len(bare[0]):]
	case found && opensText(d.Text, offset):
		after := d.Text[len(writtenPlace().FindString(d.Text)):]
		d.Place, d.placed = place, true
		d.placeIsFirst = true
		d.placeLeads = afterLeadingPlace().MatchString(after)
		d.Text = after
	case found:
		d.Place, d.placed = place, true
	}
	if d.placeLeads && !d.tagged { // "a.go:4 — High — ..."
		d.Severity, d.Text = cutRating(d.Text)
		d.tagged = d.Severity != Unrated
	}
	d.Text = trimSeparators(d.Text)
	return d
}

// opensText reports whether nothing stands before the path at offset but marks,
// or the start of a path that has spaces and is in backticks.
func opensText(text string, offset int) bool {
	before := strings.TrimLeft(text[:offset], "*([")
	return before == "" || (strings.HasPrefix(before, "`") && strings.Count(before, "`") == 1)
}

var (
	// A hyphen or a star before a word belongs to it, as in -1 and *ptr.
	leadingSeparators = lazyregexp.New(`^(?:[\s:|,—–]|-+\s|\*+(?:[\s:]|$))+`)
	boldEnd           = lazyregexp.New("^([^*`]*[^*`\\s])\\*\\*(\\W|$)")
	boldStart         = lazyregexp.New(`^\*\*([^*]*)(?:\*\*)?$`)
)

// trimSeparators drops what is left around a text once its tag and place are cut
// out: punctuation, and half of a pair of bold marks.
func trimSeparators(text string) string {
	text = leadingSeparators().ReplaceAllString(strings.TrimRight(text, " |—–"), "")
	text = boldStart().ReplaceAllString(text, "$1")
	return boldEnd().ReplaceAllString(text, "$1$2")
}

// isRatedFinding reports whether the first line alone makes a finding.
func (d draft) isRatedFinding() bool { return d.certain || (d.tagged && d.placed) }

// isRemark is asked beside "No findings." or findings with severities, where an
// unrated list item may be a remark such as "a.go:4 is fine". In doubt it is a
// finding, since a remark stops no gate.
func (d draft) isRemark() bool {
	switch {
	case d.Severity != Unrated, d.labelled, soundsSerious().MatchString(d.Text):
		return false
	case d.placeIsFirst, d.placeLeads:
		return saysFine().MatchString(d.Text)
	}
	return true
}

// draftOf reads a statement with its details.
func (r *proseReader) draftOf(n *node, details []*node, s setting) draft {
	d := r.readLine(n.text, s.path)
	if n.kind == recordNode {
		r.addFields(&d, details, s)
		d.settleRisks(s)
		return d
	}
	d.rateByClosingRisk(s)
	if n.kind == titleNode && len(details) > 0 && endsInWord(d.Text) {
		d.Text += "."
	}
	for _, detail := range details {
		if detail.kind == recordNode {
			r.addFields(&d, detail.children, s)
		} else {
			d.Text = joinText(d.Text, detail.allText())
		}
	}
	r.placeFromText(&d)
	d.settleRisks(s)
	return d
}

func endsInWord(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return unicode.IsLetter(last)
}

// addFields adds what a record's fields say to a draft.
func (r *proseReader) addFields(d *draft, fields []*node, s setting) {
	path, line := s.path, 0
	for _, field := range fields {
		rest := ""
		d.statesProblem = d.statesProblem || field.is(problemField)
		switch {
		case field.isRiskRating():
			d.risks = append(d.risks, field)
		case field.is(severityField):
			var severity Severity
			severity, rest = cutFirstWord(field.text)
			if severity != Unrated {
				d.Severity, d.labelled = severity, true
			} else if firstNumber().MatchString(rest) {
				rest = "" // a priority on a scale that is not known
			}
		case field.is(placeField):
			given := r.readLine(field.text, "")
			if given.placed {
				d.Place, d.labelled = given.Place, true
				rest = given.Text
			} else {
				path = strings.Trim(field.text, "`*\"' ")
			}
		case field.is(lineField):
			line, _ = strconv.Atoi(firstNumber().FindString(field.text))
		case field.is(idField):
		case field.is(problemField) && d.Severity == Unrated && openingRating().MatchString(field.text):
			d.Severity, rest = cutRating(field.text)
			d.labelled = true
		default:
			rest = field.allText()
		}
		d.Text = joinText(d.Text, trimSeparators(rest))
	}
	if d.Line == 0 && path != "" && line > 0 {
		d.Place, d.labelled = r.places.check(path, line), true
	}
	r.placeFromText(d)
	if d.Path == "" {
		d.Path = r.places.fileNamed(path)
	}
}

// placeFromText gives a draft that has no line the first place that its text names.
func (r *proseReader) placeFromText(d *draft) {
	if d.Line > 0 {
		return
	}
	place, _, found := r.places.firstIn(d.Text)
	if found {
		d.Place = place
	}
}

// isFinding decides whether a statement reports a fault. HasStatements says that
// others are set under it, as they are under the title of a list.
func (d draft) isFinding(n *node, s setting, hasStatements bool) bool {
	isEmpty := d.Line == 0 && (d.Text == "" || emptySection().MatchString(d.Text) || isAside(d.Text))
	isHeadingOnly := sectionSeverity(n.text) != Unrated || isGeneralTitle(n.text)
	if isEmpty || isHeadingOnly || n.kind == codeNode || n.kind == fieldNode {
		return false
	}
	if d.isRatedFinding() || (d.tagged && (n.kind == titleNode || d.Line > 0)) {
		return true
	}
	if d.labelled {
		// "I found one fault:" introduces a record, and is not its title.
		return n.kind == recordNode || n.kind == itemNode || !isLeadIn(n.text)
	}
	// What is left has no severity of its own, so its position must show what it is.
	isRemark := s.aside || isAside(n.text) || saysNoFindings(n.text)
	titlesOthers := hasStatements && !d.placed
	if isRemark || titlesOthers {
		return false
	}
	if s.severity != Unrated {
		return d.Line > 0 || n.kind == itemNode || (s.first && n.kind != titleNode)
	}
	isListed := n.kind == itemNode || n.kind == titleNode
	return d.Text != "" && (d.placeLeads || (d.placed && isListed))
}
