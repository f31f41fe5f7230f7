package review

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"confer/server/cite"
	"confer/server/workspace"
)

// A severity orders findings, the worst first.
type severity int

const (
	critical severity = iota
	high
	medium
	low
	unrated
)

func (s severity) String() string {
	return [...]string{"critical", "high", "medium", "low", "unrated"}[s]
}

// severityWords are what models write, whatever they were asked for.
var severityWords = [...][]string{
	critical: {"critical", "blocker", "blocking", "p0"},
	high:     {"high", "major", "severe", "important", "error", "p1"},
	medium:   {"medium", "moderate", "warning", "p2"},
	low:      {"low", "minor", "nit", "nitpick", "info", "suggestion", "p3"},
}

func severityOf(word string) severity {
	for s, words := range severityWords {
		if slices.Contains(words, strings.ToLower(word)) {
			return severity(s)
		}
	}
	return unrated
}

// A finding is one fault that one agent reported.
type finding struct {
	agent    string
	severity severity
	// place has no Path when the finding names none.
	place cite.Citation
	text  string
}

var grammar = sync.OnceValue(func() (g struct{ marker, tag, section, label, place, clean, aside *regexp.Regexp }) {
	word := "(" + strings.Join(slices.Concat(severityWords[:]...), "|") + ")(?: (?:severity|priority|risk))?"
	g.marker = regexp.MustCompile(`^(?:(?:[-*+•]|#{1,6}|\d{1,3}[.)])\s+|\|\s*)+`)
	// A tag is set off by brackets, bold or a table's bars, or leads its line.
	g.tag = regexp.MustCompile(`(?i)^[^\pL\pN]*(?:\d{1,3}\. )?` + word + `[*_]*(?:\s*[:|\])—–]|\s+-\s)|[\[(|]\s*\**` + word + `\**\s*[\])|]|\*\*` + word +
		`:?\*\*|severity[*:]+\s*\**` + word + `\b|^(?-i:(CRITICAL|HIGH|MEDIUM|LOW|P[0-3]))\b`)
	g.section = regexp.MustCompile(`(?i)^[^\pL\pN]*` + word + `(?: (?:issues?|findings?))?[^\pL]*$`)
	g.label = regexp.MustCompile(`(?i)^[*_]*(?:file|location|where|line|severity|issue|problem|impact|why|fix|suggested fix|recommendation)[*_]*:`)
	g.place = regexp.MustCompile("^\\S*?(?::L?|#L)\\d+(?::\\d+)?(?:[-–]L?\\d+)?`?")
	g.clean = regexp.MustCompile(`(?i)\bno (?:\w+ )?(?:findings|issues|problems|bugs)\b|\bLGTM\b`)
	g.aside = regexp.MustCompile(`(?i)\b(?:not (?:read|check|review|verif)\w*|what I checked|found fine)\b.*:[*_]*$|^[*_]*not (?:read|checked|reviewed)\b`)
	return g
})

// parseFindings splits a review into findings, in the form that was asked for
// or those that models drift into. Citations are all those in the text. The rest
// is whatever else the review says, which may matter as much.
func parseFindings(agent, text string, citations []cite.Citation) (findings []finding, rest string) {
	g := grammar()
	var other []string
	var open bool      // lines may still belong to the last finding
	var titled bool    // it began with a heading, so its paragraphs do too
	var afterGap bool  // the line before was blank
	var aside bool     // what is listed now was found fine, or not read
	section := unrated // from a heading such as "## High"
	inFence, inCode, end := false, false, 0
	for line := range strings.Lines(text) {
		start := end
		end += len(line)
		var place cite.Citation
		for ; len(citations) > 0 && citations[0].Offset < end; citations = citations[1:] {
			if place.Path == "" && citations[0].Offset >= start {
				place = citations[0]
			}
		}
		body := strings.TrimSpace(line)
		if strings.HasPrefix(body, "```") && strings.Count(body, "```") == 1 {
			inFence = !inFence
			inCode = inFence && open // any other fence wraps the list
			continue
		}
		if afterGap = afterGap || body == ""; body == "" {
			continue
		}
		if inCode && open && !strings.HasPrefix(body, "- [") {
			findings[len(findings)-1].add("`" + body + "`")
			afterGap = false
			continue
		}
		marker := g.marker.FindString(body)
		body = body[len(marker):]
		heading, indented := strings.Contains(marker, "#"), line[0] == ' ' || line[0] == '\t'
		rated, tag := ratingIn(body)
		listed := marker != "" || place.Path != "" && place.Offset-start <= len("**`") && section != unrated
		detail := open && g.label.MatchString(body) && !heading

		switch m := g.section.FindStringSubmatch(workspace.Clip(body, 100)); {
		case m != nil:
			section, open, aside = severityOf(m[1]), false, false
		case rated == unrated && !indented && (marker == "" || heading) && g.aside.MatchString(workspace.Clip(body, 200)):
			section, open, aside, other = unrated, false, true, append(other, body)
		case !detail && (rated != unrated && (place.Path != "" || tag[0] == 0 || heading) ||
			!aside && !indented && listed && (heading || !open || !titled) && (place.Path != "" || section != unrated && !heading)):
			if rated == unrated {
				rated = section
			}
			findings = append(findings, finding{agent, rated, place, statement(body, tag, place)})
			open, titled = true, heading || marker == "" && strings.HasPrefix(body, "**")
		case heading:
			// What it titles may get its place and severity from the lines below.
			findings = append(findings, finding{agent, section, cite.Citation{}, statement(body, tag, place)})
			open, titled = marker != "# " && marker != "## ", true
			if !open {
				findings, section = findings[:len(findings)-1], unrated
				if strings.Count(body, " ") > 1 { // more than a title such as "Code review"
					other = append(other, body)
				}
			}
		case open && (detail || indented || titled || !afterGap && marker == ""):
			last := &findings[len(findings)-1]
			if last.place.Path == "" {
				last.place = place
			}
			if detail && rated != unrated {
				last.severity = rated
			} else if !detail || statement(g.label.ReplaceAllString(body, ""), [2]int{}, place) != "" {
				last.add(body)
			}
		default:
			open, other = false, append(other, body)
		}
		afterGap = false
	}
	findings = slices.DeleteFunc(findings, func(f finding) bool {
		empty := f.text == "" || strings.EqualFold(strings.Trim(f.text, ".*_"), "none")
		if f.place.Path == "" && f.severity == unrated && !empty {
			other = append(other, f.text)
		}
		return f.place.Path == "" && (f.severity == unrated || empty)
	})
	other = slices.DeleteFunc(other, func(line string) bool { return !strings.ContainsFunc(line, unicode.IsLetter) })
	return findings, strings.Join(other, " ")
}

// add continues a finding, until it has more than will be shown.
func (f *finding) add(line string) {
	if len(f.text) <= maxFindingBytes {
		f.text += " " + line
	}
}

// ratingIn finds the severity near the start of a line, and where its tag is.
func ratingIn(line string) (severity, [2]int) {
	at := grammar().tag.FindStringSubmatchIndex(line[:min(len(line), 300)])
	for i := 2; i < len(at); i += 2 {
		if at[i] >= 0 {
			return severityOf(line[at[i]:at[i+1]]), [2]int{at[0], at[1]}
		}
	}
	return unrated, [2]int{}
}

// statement is a finding's first line without its severity and a leading place.
func statement(line string, tag [2]int, place cite.Citation) string {
	const separators = " \t*:|—–-"
	text := strings.TrimLeft(strings.TrimRight(line[:tag[0]], " ")+line[tag[1]:], separators)
	if lead := grammar().place.FindString(text); lead != "" && place.Path != "" {
		text = text[len(lead):]
	} else if rest, ok := strings.CutPrefix(strings.TrimPrefix(text, "`"), place.String()); ok {
		text = strings.TrimPrefix(rest, "`") // a path with a space
	}
	return strings.TrimRight(strings.TrimLeft(text, separators), " |*")
}
