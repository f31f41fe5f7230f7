package review

import (
	"fmt"
	"strings"
	"testing"

	"confer/server/cite"
)

func summarise(text string) string {
	var lines []string
	findings, _ := parseFindings("a", text, cite.Check(nil, text).All)
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s|%s:%d|%s", f.severity, f.place.Path, f.place.StartLine, f.text))
	}
	return strings.Join(lines, "\n")
}

var reviewForms = map[string]struct{ text, want string }{
	"as asked":            {"- [high] a.go:4: Off by one.\n- [low] b/c.py:10-12: Unused.\n\nI did not read d.go:1.", "high|a.go:4|Off by one.\nlow|b/c.py:10|Unused."},
	"bold and backticks":  {"1. **High** — `a.go:4` — Off by one.\r\n2. **[Minor]** `a.go:9`: Typo.", "high|a.go:4|Off by one.\nlow|a.go:9|Typo."},
	"priorities":          {"- [P1] Guard the nil map — a.go:4-6\n  It panics on the first call.", "high|a.go:4|Guard the nil map — a.go:4-6 It panics on the first call."},
	"bare":                {"HIGH: a.go:4 Off by one\nmedium - a.go:8 Race", "high|a.go:4|Off by one\nmedium|a.go:8|Race"},
	"no delimiter":        {"HIGH a.go:4 Off by one", "high|a.go:4|Off by one"},
	"place first":         {"- a.go:4 (critical): Data loss.", "critical|a.go:4|Data loss."},
	"unrated":             {"Two things:\n\n* a.go:4 is off by one\n* Style is fine", "unrated|a.go:4|is off by one"},
	"no place":            {"- [medium] There are no tests.", "medium|:0|There are no tests."},
	"table":               {"| Severity | Place | Issue |\n|---|---|---|\n| High | a.go:4 | Off by one |", "high|a.go:4|Off by one"},
	"sections":            {"## Critical\n- a.go:4: Data loss.\n\n## Medium\n- None.\n\n**Minor issues:**\n- a.go:9: Typo.\n\n## Summary\n- Fine otherwise.", "critical|a.go:4|Data loss.\nlow|a.go:9|Typo."},
	"titled, with fields": {"### 1. Nil map\n**Severity:** High\n**File:** a.go:4\n\nIt panics.\n\n### Notes\nFine.", "high|a.go:4|Nil map It panics."},
	"nested fields":       {"- [high] a.go:4: Leak.\n  - Fix: close it, as b.go:7 does.", "high|a.go:4|Leak. Fix: close it, as b.go:7 does."},
	"code under it":       {"- [low] a.go:4: Say more.\n```go\nerror: a.go:5 x\n```\n- [high] a.go:9: Race.", "low|a.go:4|Say more. `error: a.go:5 x`\nhigh|a.go:9|Race."},
	"all in a fence":      {"```markdown\n- [high] a.go:4: One.\n- [low] a.go:9: Two.\n```", "high|a.go:4|One.\nlow|a.go:9|Two."},
	"numbered in a fence": {"```\n1. [high] a.go:4: One.\n2. [critical] a.go:9: Two.\n```", "high|a.go:4|One.\ncritical|a.go:9|Two."},
	"a one-line fence":    {"* [low] a.go:4: One.\n\n```go x := 1```\n\n* [critical] a.go:9: Two.", "low|a.go:4|One.\ncritical|a.go:9|Two."},
	"bare in a section":   {"## High\nb.go:3: Injection.\n\n## Low\n- b.go:9: Naming.", "high|b.go:3|Injection.\nlow|b.go:9|Naming."},
	"what was fine":       {"- [low] a.go:4: One.\n\nWhat I checked and found fine:\n- b.go:7 and its callers", "low|a.go:4|One."},
	"prose":               {"The error handling in a.go:4 is fine, and the risk is low.", ""},
	"nothing":             {"No findings.\n\nI did not read a.go:40-90.", ""},
}

func TestParseFindings(t *testing.T) {
	for name, form := range reviewForms {
		if got := summarise(form.text); got != form.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, form.want)
		}
	}
}

func TestWhatIsNoFindingIsKept(t *testing.T) {
	for _, said := range []string{
		"b.go:20 has a race that loses data.", "- [bug] The lock is never released.", "2. The migration drops the users table.",
		"I did not read the tests.", "## Do not merge: the build is broken", "### Notes\nThe design is wrong.", "I did not read:\n- c.go:1 and the rest",
	} {
		for _, text := range []string{said + "\n\n- [low] b.go:3: Naming.", "- [low] b.go:3: Naming.\n\n" + said} {
			findings, rest := parseFindings("a", text, cite.Check(nil, text).All)
			if len(findings) != 1 || !strings.Contains(rest, said[len(said)-15:]) {
				t.Errorf("%q gave %+v and %q", text, findings, rest)
			}
		}
	}
}

func FuzzFindings(f *testing.F) {
	for _, form := range reviewForms {
		f.Add(form.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// A finding in the form that was asked for is found after any text.
		text += "\n\n- [high] last.go:7: The last one.\n"
		findings, _ := parseFindings("a", text, cite.Check(nil, text).All)
		if len(findings) == 0 || findings[len(findings)-1].text != "The last one." {
			t.Fatalf("the last finding is lost in %+v", findings)
		}
		if list := listFindings(findings); len(list) > maxFindingsBytes+8<<10 {
			t.Fatalf("the list has %d bytes", len(list))
		}
	})
}

func TestFindingsAreGroupedByPlace(t *testing.T) {
	at := func(agent string, s severity, path string, line int, problem cite.Problem) finding {
		return finding{agent, s, cite.Citation{Path: path, StartLine: line, EndLine: line, Problem: problem}, "text"}
	}
	got := listFindings([]finding{
		at("codex", high, "a.go", 40, ""), at("codex", low, "b.go", 10, ""), at("codex", low, "a.go", 900, cite.NoLine),
		at("claude", high, "b.go", 12, ""),
	})
	want := `
b.go:12, flagged by 2 agents
- [high] b.go:12, verified (claude): text
- [low] b.go:10, verified (codex): text

- [high] a.go:40, verified (codex): text

- [low] a.go:900, not verified: no such line (codex): text
`
	if got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
}
