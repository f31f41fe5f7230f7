package review

import (
	"strings"
	"testing"
)

func reportAt(agent string, line int, text string) Report {
	code := map[int]string{222: "rows, err := db.Query(query)", 223: "for rows.Next() {", 227: "return total, nil"}[line]
	return Report{Agent: agent, Severity: High, Place: Place{Path: "a.go", Line: line, Code: code}, Text: text}
}

func TestFindingsAgreeByFault(t *testing.T) {
	const leak = "The rows are never closed, so each call leaks a connection."
	for _, c := range []struct {
		lineA, lineB int
		a, b         string
		agree        bool
	}{
		{222, 227, leak, "Connection leak: the early return does not close rows.", true},
		{222, 222, "The error from Query is ignored.", "err is discarded, so a failure goes unseen.", true},
		{222, 240, "The total ignores the quantity.", "Quantity is dropped from the total, so a cart of two is charged for one.", true},
		{222, 240, "The total ignores the quantity.", "Quantity is dropped from the total.", false},
		{222, 227, "`load` ignores the error from `db.Query`, so a broken table yields an empty list.",
			"The Query error is dropped, and callers silently get no rows with a nil error.", true},
		{222, 223, "The rows are never closed.", "rows.Err is not checked after the loop.", false},
		{222, 224, "Race on the counter.", "The counter overflows.", false},
		{222, 224, leak, "The user's name is concatenated into the SQL, which allows injection.", false},
		{222, 222, "SQL injection through the query.", "The error of db.Query is ignored.", false},
		{222, 223, "The loop is off by one and skips the last item.", "The discount is applied twice to each order.", false},
		{22, 222, "The error is ignored.", "The error is ignored.", false},
	} {
		got := agreement(reportAt("codex", c.lineA, c.a), reportAt("claude", c.lineB, c.b))
		if (got > 0) != c.agree {
			t.Errorf("%q at %d and %q at %d have the agreement %.2f", c.a, c.lineA, c.b, c.lineB, got)
		}
	}
}

func TestAnAgentsOwnFindingsStayApart(t *testing.T) {
	const ignored = "The error is ignored."
	codex := turn{reading: reading{reports: []Report{reportAt("codex", 10, ignored), reportAt("codex", 14, ignored)}}}
	claude := turn{reading: reading{reports: []Report{reportAt("claude", 14, ignored), reportAt("claude", 15, ignored)}}}
	findings := settle(nil, []turn{codex, claude}, true, "run", nil)
	if len(findings) != 3 {
		t.Fatalf("got %+v", findings)
	}
	if shared := findings[0]; shared.Line != 14 || len(shared.Reports) != 2 || shared.Reports[1].Line != 14 {
		t.Errorf("the reports of one line were not joined: %+v", shared)
	}
}

func TestOneKindOfFaultOnTwoLinesIsTwoFindings(t *testing.T) {
	for _, c := range []struct{ codeA, a, codeB, b string }{
		{"file.Close()", "The error is ignored.", "n, err = w.Write(data)", "The error is ignored."},
		{"file.Close()", "The error from Close is ignored.", "w.Flush()", "The error from Flush is ignored."},
		{"file.Close()", "Unchecked error.", "_, err = w.Write(data)", "The err is dropped, so a full disk goes unseen."},
		{"a, _ := parse(x)", "The error of parse is ignored.", "b, _ := parse(y)", "Bad input is lost: parse's error is discarded."},
		{"name := user.Name", "user may be nil here, which panics.", "sum := order.Total", "order may be nil here, which panics."},
		{"result := load(a)", "The result is not validated.", "other := load(b)", "The result is never validated."},
		{"return load(a)", "The return value is not validated.", "save(b)", "Nothing validates its return value, which may be stale."},
	} {
		first := Report{Agent: "codex", Severity: High, Place: Place{Path: "a.go", Line: 10, Code: c.codeA}, Text: c.a}
		second := Report{Agent: "claude", Severity: High, Place: Place{Path: "a.go", Line: 11, Code: c.codeB}, Text: c.b}
		turns := []turn{{reading: reading{reports: []Report{first}}}, {reading: reading{reports: []Report{second}}}}
		if findings := settle(nil, turns, true, "run", nil); len(findings) != 2 {
			t.Errorf("%q and %q became one finding", c.a, c.b)
		}

		dismissed := newFinding(first, "earlier")
		dismissed.ID, dismissed.State = "f1", Dismissed
		if findings := settle([]Finding{dismissed}, turns[1:], true, "run", nil); len(findings) != 2 {
			t.Errorf("dismissing %q hid %q", c.a, c.b)
		}
	}
}

func TestADismissedFindingHidesNoWorseFault(t *testing.T) {
	naming := reportAt("codex", 222, "The user variable has a vague name.")
	naming.Severity = Low
	dismissed := newFinding(naming, "earlier")
	dismissed.ID, dismissed.State = "f1", Dismissed
	injection := turn{reading: reading{reports: []Report{reportAt("codex", 222, "User input allows SQL injection.")}}}
	findings := settle([]Finding{dismissed}, []turn{injection}, true, "run", nil)
	if len(findings) != 2 || findings[0].ID != "f2" || findings[0].State != New {
		t.Errorf("got %+v", findings)
	}
}

func TestTheReportTool(t *testing.T) {
	notes := newNotebook(somePlaces(t), question{}, func(Place) bool { return true })
	for _, c := range []struct {
		in   reportInput
		want string
	}{
		{reportInput{"high", "a.go", 900, "It leaks a file.", ""}, "no such line. The file has 40 lines."},
		{reportInput{"high", "a.go", 9, "It leaks a file.", "step12()"}, "It is on line 12."},
		{reportInput{"High", "./a.go", 12, "It leaks a file.", "step12()"}, "a.go:12: step12()"},
		{reportInput{"bad", "total.go", 3, "It rounds down.", ""}, "must be critical, high"},
		{reportInput{"minor", "total.go", 3, "It rounds down.", ""}, "cart/total.go:3: step3()"},
		{reportInput{"low", "gone.go", 1, "Nobody corrects this one.", ""}, "no such file"},
		{reportInput{"low", "a.go", 1, " ", ""}, "Not recorded"},
	} {
		got, err := notes.report(t.Context(), c.in)
		if err != nil || !strings.Contains(got.String(), c.want) {
			t.Errorf("%+v gave %q, %v", c.in, got, err)
		}
	}
	got := summarise(notes.read("In sum:\n- [high] a.go:12: A descriptor stays open.\n- [critical] b.go:1: Only said here.").reports)
	want := "critical|b.go:1|Only said here.\nhigh|a.go:12|It leaks a file.\nlow|cart/total.go:3|It rounds down.\nlow|gone.go:1|Nobody corrects this one."
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
