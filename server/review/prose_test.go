package review

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"confer/server/workspace"
)

// folderWith returns a workspace that has the given files.
func folderWith(t testing.TB, files map[string]string) *workspace.Workspace {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	w, err := workspace.Open(workspace.Rules{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// somePlaces has a few files of 40 lines.
func somePlaces(t testing.TB) *places {
	var text strings.Builder
	for line := range 40 {
		fmt.Fprintf(&text, "step%d()\n", line+1)
	}
	files := map[string]string{}
	for _, name := range []string{"a.go", "b.go", "b/c.py", "cart/total.go", "ship.sh", "my docs/read me.txt", "bin/deploy"} {
		files[name] = text.String()
	}
	return newPlaces(folderWith(t, files), nil)
}

func summarise(reports []Report) string {
	var lines []string
	for _, r := range reports {
		lines = append(lines, fmt.Sprintf("%s|%s|%s", r.Severity, r.Location(), r.Text))
	}
	return strings.Join(lines, "\n")
}

const twoFindings = "high|cart/total.go:5|Ignores the quantity.\nlow|ship.sh:2|Not quoted."

var reviewForms = map[string]struct{ text, want string }{
	"as asked":           {"- [high] a.go:4: Off by one.\n- [low] b/c.py:10-12: Unused.\n\nI did not read b.go:1.", "high|a.go:4|Off by one.\nlow|b/c.py:10|Unused."},
	"with no markers":    {"[high] a.go:4: One.\n[low] a.go:9: Two.\nI did not read b.go.", "high|a.go:4|One.\nlow|a.go:9|Two."},
	"bold and backticks": {"1. **High** — `a.go:4` — Off by one.\r\n2. **[Minor]** `a.go:9`: Typo.", "high|a.go:4|Off by one.\nlow|a.go:9|Typo."},
	"priorities":         {"- [P1] Guard the nil map — a.go:4-6\n  It panics on the first call.", "high|a.go:4|Guard the nil map — a.go:4-6 It panics on the first call."},
	"bare":               {"HIGH: a.go:4 Off by one\nmedium - a.go:8 Race", "high|a.go:4|Off by one\nmedium|a.go:8|Race"},
	"no delimiter":       {"HIGH a.go:4 Off by one", "high|a.go:4|Off by one"},
	"place first":        {"- a.go:4 (critical): Data loss.\n- `a.go:9` — Low — Typo.", "critical|a.go:4|Data loss.\nlow|a.go:9|Typo."},
	"rated last":         {"- a.go:4: Data loss. (Severity: critical)", "critical|a.go:4|Data loss."},
	"emoji":              {"🔴 **Critical**: a.go:4 - Data loss.\n\n🟡 **Medium**: a.go:9 - Race.", "critical|a.go:4|Data loss.\nmedium|a.go:9|Race."},
	"a link":             {"- [high] [a.go:4](a.go#L4): Leak.", "high|a.go:4|Leak."},
	"unrated":            {"Two things:\n\n* a.go:4 is off by one\n* Style is fine", "unrated|a.go:4|is off by one"},
	"not a rating":       {"- a.go:4: items[low] is read when the risk is high", "unrated|a.go:4|items[low] is read when the risk is high"},
	"code marks":         {"- [low] a.go:4: -1 goes to f(**kwargs) and *ptr\n- **[High] Leak** at a.go:9", "low|a.go:4|-1 goes to f(**kwargs) and *ptr\nhigh|a.go:9|Leak at a.go:9"},
	"no place":           {"- [medium] There are no tests.", "medium||There are no tests."},
	"odd paths":          {"- [low] `my docs/read me.txt:3`: One.\n- [low] bin/deploy:4: Two.", "low|my docs/read me.txt:3|One.\nlow|bin/deploy:4|Two."},

	"fields in one list": {"- **Severity**: High\n- **Location**: cart/total.go:5\n- **Problem**: Ignores the quantity.\n\n" +
		"- **Severity**: Low\n- **Location**: ship.sh:2\n- **Problem**: Not quoted.", twoFindings},
	"fields, problem first": {"Problem: Ignores the quantity.\nFile: cart/total.go\nLine: 5\nSeverity: high\n" +
		"Problem: Not quoted.\nFile: ship.sh\nLine: 2\nSeverity: low", twoFindings},
	"fields under numbers": {"1. **File:** `cart/total.go:5`\n   - **Severity:** High\n   - **Issue:** Ignores the quantity.\n" +
		"2. **File:** `ship.sh:2`\n   - **Severity:** Low\n   - **Issue:** Not quoted.", twoFindings},
	"fields between rules": {"Severity: High\nLocation: cart/total.go:5\nProblem: Ignores the quantity.\n---\n" +
		"Severity: Low\nLocation: ship.sh:2\nProblem: Not quoted.\n---", twoFindings},
	"fields on one line": {"- Severity: High | File: cart/total.go, Line: 5 | Problem: Ignores the quantity.\n" +
		"- Severity: Low | File: ship.sh, Line: 2 | Problem: Not quoted.", twoFindings},
	"fields under titles": {"## Findings\n\n**Finding 1**\n- Severity: High\n- Location: cart/total.go:5\n- Problem: Ignores the quantity.\n\n" +
		"**Finding 2**\n- Severity: Low\n- Location: ship.sh:2\n- Problem: Not quoted.\n\nI did not read a.go.", twoFindings},
	"fields, then a paragraph": {"**Severity:** High\n**Location:** cart/total.go:5\n\nIgnores the quantity.\n\n" +
		"**Severity:** Low\n**Location:** ship.sh:2\n\nNot quoted.", twoFindings},
	"unknown labels": {"- **Severity**: High\n- **Root cause**: the lock.\n- **Location**: a.go:4\n- **Problem**: One.\n  - More.\n- **Fix**: Hold it.\n" +
		"- **Severity**: Low-Medium\n- **Owner**: nobody.\n- **Location**: a.go:9",
		"high|a.go:4|**Root cause**: the lock. One. More. Fix: Hold it.\nmedium|a.go:9|**Owner**: nobody."},
	"values under labels": {"**Severity:** High\n\n**Location:** a.go:4\n\n**Problem:**\nIt leaks.\n\n**Fix:**\n\nClose it.", "high|a.go:4|It leaks. Fix: Close it."},
	"confidence":          {"- Location: a.go:4\n- Confidence: low\n- Severity: critical\n- Problem: Loss.", "critical|a.go:4|Confidence: low Loss."},
	"titled, with fields": {"### 1. Nil map\n**Severity:** High\n**File:** a.go:4\n\nIt panics.\n\n### Notes\nFine.", "high|a.go:4|Nil map. It panics."},
	"rated titles":        {"### [High] Nil map\nIn a.go:4 it panics.\n### [Low] Typo (b.go:2)", "high|a.go:4|Nil map. In a.go:4 it panics.\nlow|b.go:2|Typo (b.go:2)"},
	"nested fields":       {"- [high] a.go:4: Leak.\n  - Fix: close it, as b.go:7 does.", "high|a.go:4|Leak. Fix: close it, as b.go:7 does."},
	"a later fix":         {"- [high] a.go:4: Leak.\n\nSuggestion: close it, as b.go:7 does.", "high|a.go:4|Leak. Suggestion: close it, as b.go:7 does."},

	"table": {"| Severity | Place | Issue |\n|---|---|---|\n| High | a.go:4 | Off by one |", "high|a.go:4|Off by one"},
	"table with columns": {"| # | Severity | File | Line | Problem |\n|-|-|-|-|-|\n| 1 | **High** | `cart/total.go` | 5 | Ignores the quantity. |\n" +
		"| 2 | Low | ship.sh | 2-3 | Not quoted. |", twoFindings},
	"table after notes": {"## Notes\n- b.go:7 is fine\n\nFile | Lines | Priority | Why\n-|-|-|-\na.go | L4-L6 | 🟠 Major | `a || b` is wrong\n\n**Verdict:** no", "high|a.go:4|Why: `a || b` is wrong"},
	"table of risks": {"| Risk | File | Line | Problem |\n|-|-|-|-|\n| 🔴 **High** | cart/total.go | 5 | Ignores the quantity. |\n" +
		"| Low risk | ship.sh | 2 | Not quoted. |", twoFindings},
	"risk as a label": {"Risk: High\nLocation: cart/total.go:5\nProblem: Ignores the quantity.\n\n" +
		"File: ship.sh:2 | Risk level: Low | Problem: Not quoted.", "high|cart/total.go:5|Ignores the quantity.\nlow|ship.sh:2|Not quoted."},
	"risk in a fence":      {"```\nRisk: High\nLocation: a.go:4\nProblem: Leak.\n```", "high|a.go:4|Leak."},
	"risk under a title":   {"### Nil map\n**Risk:** High (data loss)\n\nIt panics in a.go:4.", "high|a.go:4|Nil map. It panics in a.go:4. (data loss)"},
	"risk on the line":     {"- a.go:4: Data loss. (Risk: critical)\n- a.go:9: Slow. Risk: high load", "critical|a.go:4|Data loss.\nunrated|a.go:9|Slow. Risk: high load"},
	"risk with no place":   {"Risk: High\nProblem: One.\n\nRisk: Low\nProblem: Two.", "high||One.\nlow||Two."},
	"risk in json":         {`[{"risk": "high", "file": "a.go", "line": 4, "message": "Leak."}]`, "high|a.go:4|Leak."},
	"risk in words":        {"- Location: a.go:4\n- Risk: Low memory kills it.", "unrated|a.go:4|Risk: Low memory kills it."},
	"risk beside severity": {"- Risk: Low\n- Severity: High\n- Location: a.go:4\n- Problem: Leak.", "high|a.go:4|Leak. Risk: Low"},
	"risk of the change":   {"No findings.\n\n### Summary\nRisk: Low - a small change", ""},
	"table of counts":      {"| Severity | Count |\n|-|-|\n| High | 2 |", ""},
	"json": {`{"summary": "Two.", "findings": [{"severity": "high", "file": "cart/total.go", "line": 5, "message": "Ignores the quantity."},
		{"severity": "low", "location": {"path": "ship.sh", "line": "2"}, "description": "Not quoted."}]}`, twoFindings},
	"json in a fence": {"Here:\n```json\n[{\"title\": \"[P1] Leak.\", \"priority\": 1, \"location\": \"a.go:4\"}]\n```", "high|a.go:4|Leak."},
	"json lines":      {"{\"severity\": \"high\", \"path\": \"a.go\", \"line\": 4, \"text\": \"One.\"}\n{\"severity\": \"low\", \"path\": \"a.go\", \"line\": 9, \"text\": \"Two.\"}", "high|a.go:4|One.\nlow|a.go:9|Two."},

	"sections":           {"## Critical\n- a.go:4: Data loss.\n\n## Medium\n- None.\n\n**Minor issues:**\n- a.go:9: Typo.\n\n**Summary**\n- Fine otherwise.", "critical|a.go:4|Data loss.\nlow|a.go:9|Typo."},
	"bare in a section":  {"## High\nb.go:3: Injection.\n\n## Low\n- b.go:9: Naming.", "high|b.go:3|Injection.\nlow|b.go:9|Naming."},
	"prose in a section": {"## Critical\nThe table is dropped.\n\nThanks.", "critical||The table is dropped."},
	"by file":            {"### `a.go`\n- Line 4 [high]: Leak.\n- **Low** - Line 9: Typo.", "high|a.go:4|Leak.\nlow|a.go:9|Typo."},

	"code under it":       {"- [low] a.go:4: Say more.\n```go\nerror: a.go:5 x\n```\n- [high] a.go:9: Race.", "low|a.go:4|Say more. `error: a.go:5 x`\nhigh|a.go:9|Race."},
	"all in a fence":      {"```markdown\n- [high] a.go:4: One.\n- [low] a.go:9: Two.\n```", "high|a.go:4|One.\nlow|a.go:9|Two."},
	"numbered in a fence": {"```\n1. [high] a.go:4: One.\n2. [critical] a.go:9: Two.\n```", "high|a.go:4|One.\ncritical|a.go:9|Two."},
	"a one-line fence":    {"* [low] a.go:4: One.\n\n```go x := 1```\n\n* [critical] a.go:9: Two.", "low|a.go:4|One.\ncritical|a.go:9|Two."},
	"an unclosed fence":   {"- [low] a.go:4: One.\n```go\nx := 1\n- [critical] a.go:9: Two.", "low|a.go:4|One. `x := 1`\ncritical|a.go:9|Two."},

	"what was fine":  {"- [low] a.go:4: One.\n\nWhat I checked and found fine:\n- b.go:7 and its callers", "low|a.go:4|One."},
	"prose":          {"The error handling in a.go:4 is fine, and the risk is low.", ""},
	"counts":         {"Critical: 0, High: 0\n\nMinor: I did not read the tests.", ""},
	"an error":       {"Error: the quota is used up", ""},
	"nothing":        {"No findings.\n\nI did not read a.go:30-40.", ""},
	"nothing, a log": {"No findings. I looked at:\n- a.go:4\n- b.go:7", ""},
}

func TestReviewForms(t *testing.T) {
	places := somePlaces(t)
	for name, form := range reviewForms {
		got := summarise(readProse(form.text, places, question{}).reports)
		if got != form.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, form.want)
		}
	}
}

func TestWhatIsNoFindingIsQuoted(t *testing.T) {
	places := somePlaces(t)
	for _, said := range []string{
		"b.go:20 has a race that loses data.", "- [bug] The lock is never released.", "2. The migration drops the users table.",
		"I did not read the tests.", "## Do not merge: the build is broken", "### Notes\nThe design is wrong.", "I did not read:\n- b.go:1 and the rest",
	} {
		for _, text := range []string{said + "\n\n- [low] b.go:3: Naming.", "- [low] b.go:3: Naming.\n\n" + said} {
			got := readProse(text, places, question{})
			if len(got.reports) != 1 || !strings.Contains(strings.Join(got.rest, " "), said[len(said)-15:]) {
				t.Errorf("%q gave %+v and %q", text, got.reports, got.rest)
			}
		}
	}
}

func TestOnlyAPlainStatementIsClean(t *testing.T) {
	places := somePlaces(t)
	for text, want := range map[string]bool{
		"No findings.": true, "**No findings**": true, "## Findings\n\nNo issues found.": true, "LGTM": true, "I read both files. No new findings.": true,
		"```\nNo findings.\n```": true, `{"findings": []}`: true, "[]": true, "I found no problems in this change.": true,
		"It seems fine to me, mostly.": false, "I cannot help with that.": false, "No issues in a.go, but b.go has a race.": false,
		"## Critical\nNo issues.\n\n## High\nThe design is wrong.": false, `I cannot say "No findings" without reading it.`: false, "{}": false,
	} {
		if got := readProse(text, places, question{}); got.clean != want {
			t.Errorf("%q: clean is %t", text, got.clean)
		}
	}
}

func TestVerdictsInProse(t *testing.T) {
	places := somePlaces(t)
	followUp := question{ids: []string{"f1", "f2"}, choices: fixedOrOpen}
	crossCheck := question{ids: []string{"f2"}, choices: confirmOrDispute}
	for _, c := range []struct {
		question question
		text     string
		f1, f2   Ruling
	}{
		{followUp, "f1: fixed\nf2: open", IsFixed, IsOpen},
		{followUp, "- **f1** (a.go:4): Fixed. It is closed now.\n- F2 is not fixed", IsFixed, IsOpen},
		{followUp, "f1 and f2 have been resolved.", IsFixed, IsFixed},
		{followUp, "f1 is fixed. f2 is still open.", IsFixed, IsOpen},
		{followUp, "Fixed: f1\nStill open: f2", IsFixed, IsOpen},
		{followUp, "| ID | Status |\n|-|-|\n| f1 | fixed |\n| f2 | partially fixed |", IsFixed, IsOpen},
		{followUp, `[{"id": "f2", "state": "fixed"}]`, "", IsFixed},
		{followUp, "f1 should be fixed by a lock.\nf2: fixed? I cannot tell.\nf9: fixed\nFixed.", "", ""},
		{crossCheck, "- f2: dispute. The caller holds the lock.", "", Disputes},
		{crossCheck, "I confirm f2: it leaks.", "", Confirms},
		{crossCheck, "Disputed: the caller holds the lock.", "", Disputes},
		{crossCheck, "f2 is not valid.", "", Disputes},
		{crossCheck, "Real code would have a lock here.", "", ""},
	} {
		got := readProse(c.text, places, c.question).verdicts
		if got["f1"].Ruling != c.f1 || got["f2"].Ruling != c.f2 {
			t.Errorf("%q gave %+v", c.text, got)
		}
	}
}

func FuzzProse(f *testing.F) {
	for _, form := range reviewForms {
		f.Add(form.text)
	}
	f.Add(strings.Repeat("- ", 3000) + strings.Repeat("[", 3000))
	places := somePlaces(f)
	f.Fuzz(func(t *testing.T, text string) {
		// A finding in the form that was asked for is found after any text.
		text += "\n\n- [high] a.go:7: The last one.\n"
		got := readProse(text, places, question{ids: []string{"f1"}, choices: fixedOrOpen})
		if len(text) < maxProseBytes && !strings.Contains(summarise(got.reports), "high|a.go:7|The last one.") {
			t.Fatalf("the last finding is lost in %+v", got)
		}
	})
}
