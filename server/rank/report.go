package rank

import (
	"slices"
	"strings"

	"confer/server/lazyregexp"
)

// A section is the part that a stretch of text plays in a report.
type section int

const (
	inTitle   section = iota // all of a short question, or the first sentence of a report
	inProse                  // the symptom, in the author's words
	inCode                   // code to reproduce it, and what that printed
	inMessage                // an error's own line
	inTrace                  // a stack frame, with the source that it quotes
	inBoilerplate
	sections
)

// A stretch is a part of the question, by offsets.
type stretch struct {
	from, to int
	section  section
}

var (
	// An issue form's headings, check boxes and folds, and a commit's trailers.
	formLine = lazyregexp.New(`^(#{1,6} .{0,60}|\*\*[^*]{1,80}\*\*:?|Description|_No response_)$|` +
		`^([-*] \[[ xX]\]|</?(details|summary)|[\w-]+-([bB]y|on|Id|Result|Submit|Queue): )`)
	// A report that was pasted without its title starts with one of these headings.
	openingHeading = lazyregexp.New(`(?i)^[#* ]+(describe the|(bug |issue |problem )?(description|summary|report)|what happened)`)
	// preamble is a line such as "Motivation:", "Fixes #12." or a link, which is no title.
	preamble = lazyregexp.New(`^\s*(\w+:|(\w+:? )?(\S*#\d+|https?://\S+)\.?)\s*$`)
	// codeName tells a heading that the author wrote from the form's own.
	codeName = lazyregexp.New("`|\\w\\(|[a-z]_[a-z]|\\b[a-z]+[A-Z][a-z]")
	// A line of "pip list" or "npm ls", or one such as "OS: macOS 11.6.1".
	versionLine = lazyregexp.New(`^[-*+ ]*[A-Za-z][\w./@ -]{0,30}(:|==|@|\s)[\w\s\[]{0,16}\d+\.\d+|^[\w.-]+: (None|not installed)$`)
	messageLine = lazyregexp.New(`(\w(Error|Exception|Warning)|^(?i:panic|error|fatal error|warning)(\[\w+\])?): `)
	promptLine  = lazyregexp.New(`^(>>> |\.\.\. |\$ |In \[\d*\]|Out\[\d*\])`)
	// A log's line starts with a time or a level.
	logLine = lazyregexp.New(`^\[?(\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d:\d\d|(DEBUG|INFO|WARN|WARNING|ERROR)\b|time=)`)
)

// isReport tells a bug report, a trace or a long brief from a plain question.
func isReport(text string) bool {
	const shortestReport, longestQuestion = 150, 450
	switch {
	case len(text) < shortestReport:
		return false
	case len(text) > longestQuestion, strings.Contains(text, "\n"):
		return true
	}
	hasSentences := strings.Contains(text, ". ")
	return hasSentences && !isAsking(text)
}

// readReport divides a report into its sections, line by line.
func readReport(text string) []stretch {
	var stretches []stretch
	var reader reportReader
	from := 0
	for line := range strings.Lines(text) {
		stretches = append(stretches, stretch{from, from + len(line), reader.read(line)})
		from += len(line)
	}
	return withTitle(text, stretches)
}

// A reportReader follows the blocks of a report that span several lines.
type reportReader struct {
	isFenced      bool // between ``` and ```
	isHTMLComment bool // an issue template's advice to the author
	isTrace       bool // below a frame
	hasText       bool
}

// read takes the next line, and returns its section.
func (r *reportReader) read(line string) section {
	body := strings.TrimSpace(line)
	isIndented := strings.HasPrefix(line, "  ") || strings.HasPrefix(line, "\t")
	switch {
	case body == "":
		return inBoilerplate
	case r.isHTMLComment || (strings.HasPrefix(body, "<!--") && !r.isFenced):
		r.isHTMLComment = !strings.Contains(body, "-->")
		return inBoilerplate
	case strings.HasPrefix(body, "```") && strings.Count(body, "```") == 1:
		r.isFenced = !r.isFenced
		r.isTrace = false
		return inBoilerplate
	}
	if openingHeading().MatchString(body) && len(strings.Fields(body)) <= 4 {
		return inBoilerplate
	}
	isFirst := !r.hasText
	r.hasText = true
	switch {
	case isFrame(body):
		r.isTrace = true
		return inTrace
	case r.isTrace && (isIndented || strings.HasPrefix(body, "-")):
		return inTrace
	}
	r.isTrace = false
	switch {
	case logLine().MatchString(body):
		return inCode
	case isFirst && !r.isFenced:
		return inProse
	case messageLine().MatchString(body):
		return inMessage
	case isVersionLine(body):
		return inBoilerplate
	case r.isFenced, isIndented, promptLine().MatchString(body):
		return inCode
	case formLine().MatchString(body) && !codeName().MatchString(body):
		return inBoilerplate
	}
	return inProse
}

// isVersionLine tells "numpy 1.21.0" from a sentence with a number in it.
func isVersionLine(line string) bool {
	const mostWords = 8
	words := strings.Fields(line)
	return len(words) <= mostWords && !slices.ContainsFunc(words, stopWords.Has) && versionLine().MatchString(line)
}

// withTitle marks the first sentence of prose as the title. A bare trace has
// none, and then its message serves.
func withTitle(text string, stretches []stretch) []stretch {
	if endsInItsQuestion(text, stretches) {
		last := stretches[len(stretches)-1]
		last.section = inTitle
		return overlay(stretches, last)
	}
	for _, wanted := range []section{inProse, inMessage} {
		for _, s := range stretches {
			if s.section == wanted && !preamble().MatchString(text[s.from:s.to]) {
				return overlay(stretches, stretch{s.from, s.from + titleLength(text[s.from:]), inTitle})
			}
		}
	}
	return stretches
}

// endsInItsQuestion tells a pasted log with a question after it from a report
// that closes with "Is this a bug?". A log's lines pass for prose, but nobody
// writes so many before coming to the point.
func endsInItsQuestion(text string, stretches []stretch) bool {
	const mostWrittenLines = 30
	written := 0
	for _, s := range stretches {
		if s.section == inProse {
			written++
		}
	}
	return written > mostWrittenLines && strings.HasSuffix(text, "?")
}

// titleLength is how much of the text is its first line or sentence. A commit's
// message is wrapped, so a line break before a small letter ends nothing.
func titleLength(text string) int {
	const shortestSentence, longestTitle = 40, 250
	for i := range len(text) - 1 {
		next := text[i+1]
		endsLine := text[i] == '\n' && (next < 'a' || next > 'z')
		endsSentence := i >= shortestSentence && strings.IndexByte(".?", text[i]) >= 0 && (next == ' ' || next == '\n')
		if endsLine || endsSentence || (i >= longestTitle && text[i] == ' ') {
			return i + 1
		}
	}
	return len(text)
}

// overlay puts top first, and cuts what it covers out of the other stretches.
// Top starts where one of them does.
func overlay(stretches []stretch, top stretch) []stretch {
	result := []stretch{top}
	for _, s := range stretches {
		if s.from >= top.from {
			s.from = max(s.from, top.to)
		}
		if s.from < s.to {
			result = append(result, s)
		}
	}
	return result
}

// isMostlyPasted reports whether the author's own words are only a sentence or two.
func isMostlyPasted(stretches []stretch) bool {
	const mostBytes = 250
	written := 0
	for _, s := range stretches {
		if s.section == inTitle || s.section == inProse {
			written += s.to - s.from
		}
	}
	return written <= mostBytes
}
