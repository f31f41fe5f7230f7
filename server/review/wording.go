package review

// This file holds the words that models use in a review, whatever they were
// asked for. Each function reads one line, with no regard to those around it.

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"confer/server/lazyregexp"
)

// noFindings is what a reviewer is asked to answer when it finds nothing.
const noFindings = "No findings."

// letters returns the letters and digits of text, in lower case.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// severityOf returns the severity that a word means, or Unrated.
func severityOf(word string) Severity {
	switch letters(word) {
	case "critical", "blocker", "blocking", "p0":
		return Critical
	case "high", "major", "severe", "important", "error", "p1":
		return High
	case "medium", "moderate", "warning", "p2":
		return Medium
	case "low", "minor", "nit", "nitpick", "info", "suggestion", "p3":
		return Low
	}
	return Unrated
}

const (
	// These words are only ever ratings.
	ratingWords = `critical|blocker|high|major|medium|moderate|low|minor|nit|nitpick|p[0-3]`
	// These also open ordinary sentences, as in "Error: rate limit reached".
	everydayWords = `blocking|severe|important|error|warning|info|suggestion`
	anyRating     = `(` + ratingWords + `|` + everydayWords + `)(?: (?:severity|priority|risk))?`
	// decoration is what may stand before a line's first word: emoji, emphasis, a number.
	decoration = `^[^\pL\pN]*(?:\d{1,3}[.)] [^\pL\pN]*)?`
	// separators set the parts of a line apart.
	separators = " \t*:|—–-,"
)

var (
	// A rating that opens a line: "[high] ...", "**High** — ...", "HIGH a.go:4".
	openingRating = lazyregexp.New(decoration + `(?:(?i:` + anyRating + `)(?:[*_]*\s*[:|\])—–]|[*_]*\s+-\s|\*\*)|(CRITICAL|HIGH|MEDIUM|LOW|P[0-3])\s)`)
	// A rating further on must be set off, since "the risk is low" and items[low] rate nothing.
	innerRating = lazyregexp.New(`(?i)(?:^|\s)[*_]*(?:[\[(][*_]*` + anyRating + `[*_]*[\])]|\(?severity[*_]*:[*_ ]*` + anyRating + `\b\)?)[*_]*`)
	// A rating that needs no place to make its line a finding.
	certainRating = lazyregexp.New(`(?i)` + decoration + `(?:\[` + anyRating + `\]|(?:` + ratingWords + `)\b)`)
	sectionTitle  = lazyregexp.New(`(?i)` + decoration + anyRating + `s?(?:[- ](?:severity|priority))?` +
		`(?:(?: security| correctness)? (?:issues?|findings?|problems?|bugs?))?[^\pL]*$`)
	firstWord     = lazyregexp.New(`^[^\pL\pN]*([\pL\pN]+)(?i: (?:severity|priority|risk))?[*_\])]*`)
	secondRating  = lazyregexp.New(`(?i)^(?:[-/]| to )(` + ratingWords + `)\b`)
	askedForm     = lazyregexp.New(`(?i)^\s*(?:[-*+]|\d+[.)]) \[` + anyRating + `\] `)
	laterFinding  = lazyregexp.New(`(?i)([.;]) +(\[(?:` + ratingWords + `)\] \S+:\d)`)
	soundsSerious = lazyregexp.New(`(?i)\b(?:critical|blocker|high|major|severe|security|must)\b`)
	saysFine      = lazyregexp.New(`(?i)\b(?:fine|ok|okay|good|correct(?:ly)?|safe(?:ly)?|handled|unchanged|no (?:issues?|problems?))\b`)
	listMarker    = lazyregexp.New(`^\s*(?:[-*+]|\d+[.)])\s`)
)

// cutRating returns the severity that a line is tagged with, and the line without
// the tag. Of two tags, as in "Warning: [critical] ...", the worse counts.
func cutRating(line string) (Severity, string) {
	worst := Unrated
	for _, tag := range []*regexp.Regexp{openingRating(), innerRating()} {
		match := tag.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		severity := severityOf(match[1] + match[2]) // one of the two is empty
		if severity.compare(worst) < 0 {
			worst = severity
			line = strings.Replace(line, match[0], "", 1)
		}
	}
	return worst, line
}

// cutFirstWord reads a severity field's value, such as "🔴 **High** (data loss)".
func cutFirstWord(value string) (Severity, string) {
	match := firstWord().FindStringSubmatch(value)
	if match == nil || severityOf(match[1]) == Unrated {
		return Unrated, value
	}
	severity, rest := severityOf(match[1]), value[len(match[0]):]
	// Of "Medium-High" or "high/critical", the worse counts.
	second := secondRating().FindStringSubmatch(rest)
	if second != nil {
		return slices.MinFunc([]Severity{severity, severityOf(second[1])}, Severity.compare), rest[len(second[0]):]
	}
	return severity, rest
}

// sectionSeverity returns the severity of a title such as "Minor issues:", or Unrated.
func sectionSeverity(line string) Severity {
	match := sectionTitle().FindStringSubmatch(line)
	if match == nil {
		return Unrated
	}
	return severityOf(match[1])
}

// looksLikeReview tells a review that was put in a code block from code.
func looksLikeReview(block string) bool {
	for line := range strings.Lines(block) {
		line = strings.TrimSpace(listMarker().ReplaceAllString(line, ""))
		label, _, _ := cutLabel(line)
		ratesRisk := slices.ContainsFunc(fieldsIn(line), (*node).isRiskRating)
		severity, _ := cutRating(line)
		isRated := severity != Unrated && certainRating().MatchString(line)
		if isRated || ratesRisk || roleOf(label) == severityField || saysNoFindings(line) {
			return true
		}
	}
	return false
}

// A fieldRole is what a labelled value says about a finding.
type fieldRole int

const (
	unknownField fieldRole = iota
	severityField
	placeField // a path, with or without its line
	lineField
	problemField // says what is wrong, and needs no label to be understood
	detailField  // says more, and keeps its label: "Fix: ..."
	idField
	rulingField
)

func roleOf(label string) fieldRole {
	switch letters(label) {
	case "severity", "sev", "priority", "level":
		return severityField
	case "location", "place", "where", "file", "path", "filepath", "filename", "fileline", "filelines", "pathline", "absolutefilepath":
		return placeField
	case "line", "lines", "lineno", "linenumber", "startline", "linestart", "linerange", "start":
		return lineField
	case "problem", "issue", "finding", "bug", "title", "description", "text", "message", "body", "comment", "detail", "details", "what":
		return problemField
	case "fix", "suggestedfix", "suggestion", "recommendation", "solution", "impact", "why", "reason", "explanation",
		"risk", "risklevel", "riskrating", "evidence", "scenario", "code", "category", "type", "confidence":
		return detailField
	case "", "id", "no", "findingid": // the first is a column headed "#"
		return idField
	case "verdict", "state", "status":
		return rulingField
	}
	return unknownField
}

var (
	labelled = lazyregexp.New(`^[^\pL\pN]*(\pL[\pL_ ()/]{0,24}?)[*_]*\s?:[*_]*(?:\s+|$)`)
	// The next field on the same line: "File: a.go, Line: 4".
	nextField = lazyregexp.New(`(?i)\s*[|,;—–]\s*([*_]*(?:severity|risk(?: level| rating)?|location|file|lines?|problem|issue)[*_]*:)`)
)

// cutLabel splits a line such as "**Severity**: High", if the label is a known one.
func cutLabel(line string) (label, value string, ok bool) {
	match := labelled().FindStringSubmatch(line)
	if match == nil || roleOf(match[1]) == unknownField {
		return "", line, false
	}
	return match[1], line[len(match[0]):], true
}

// fieldsIn returns the fields of a line that starts with a label, and else none.
func fieldsIn(line string) []*node {
	if _, _, ok := cutLabel(line); !ok {
		return nil
	}
	var fields []*node
	for part := range strings.SplitSeq(nextField().ReplaceAllString(line, "\n$1"), "\n") {
		label, value, _ := cutLabel(part)
		fields = append(fields, &node{kind: fieldNode, label: label, text: value})
	}
	return fields
}

var (
	cleanSentence = lazyregexp.New(`(?i)^(?:(?:i|we) (?:found|have|see) |there (?:are|were) )?` +
		`no (?:(?:new|further|other|actionable|significant) )?(?:findings|issues|problems|bugs)` +
		`(?: (?:were )?found| to report)?(?: in (?:this|the|these) (?:diff|changes?))?$|^lgtm$`)
	sentenceEnd  = lazyregexp.New(`[.!]+(?:[*_]*\s|[*_]*$)|\s[—–-]\s`)
	emptySection = lazyregexp.New(`(?i)^[^\pL\pN]*(?:none|nothing|n/a|(?:count: )?\d+(?:\W+\w+: \d+)*|no (?:\w+ )?(?:issues|findings|problems))(?: found| identified)?[^\pL\pN]*$`)
	onlyNumbered = lazyregexp.New(`(?i)^\W*(?:finding|issue|bug) #?\d+\W*$`)
	asideOpening = lazyregexp.New(`(?i)^[^\pL]*(?:what )?(?:i )?(?:(?:did |could |have )?not (?:read|check|review|verif)|checked\b|verified\b)|found fine|looks? (?:good|fine)[^\pL]*$|^[^\pL]*(?:strengths|positives)`)
)

// saysNoFindings reports whether a line has a sentence that says only that.
// "No issues in a.go, but b.go has a race" is not one.
func saysNoFindings(line string) bool {
	return slices.ContainsFunc(sentenceEnd().Split(line, -1), func(sentence string) bool {
		return cleanSentence().MatchString(strings.Trim(sentence, " *_\"`✅"))
	})
}

// isAside reports whether a line introduces what was found fine, or not read.
func isAside(line string) bool { return asideOpening().MatchString(line) }

// isGeneralTitle reports whether a title is that of the whole list, and says nothing itself.
func isGeneralTitle(line string) bool {
	general := []string{"findings", "newfindings", "issues", "problems", "comments", "review", "codereview", "reviewfindings", "results"}
	return slices.Contains(general, letters(line)) || onlyNumbered().MatchString(line)
}
