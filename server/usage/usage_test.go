package usage

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"confer/server/testkit"
)

// newHome makes an empty home folder the current user's.
func newHome(t *testing.T) *testkit.Home {
	h := testkit.NewHome(t)
	h.Enter(t)
	return h
}

func scan(t *testing.T, filter Filter) Report {
	t.Helper()
	report, err := Scan(t.Context(), filter)
	testkit.Must(t, err)
	return report
}

// summary shortens a report to "server calls errors; ...; file: problem".
func summary(report Report) string {
	var rows []string
	for _, s := range report.Servers {
		rows = append(rows, fmt.Sprint(s.Name, " ", s.Calls, " ", s.Errors))
	}
	for _, p := range report.Problems {
		rows = append(rows, filepath.Base(p.Path)+": "+p.Reason)
	}
	return strings.Join(rows, "; ")
}

func expect(t *testing.T, filter Filter, want string) {
	t.Helper()
	if got := summary(scan(t, filter)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSampleTranscripts(t *testing.T) {
	resaved := map[string]func(string) string{
		"as written":       func(text string) string { return text },
		"BOM and CRLF":     func(text string) string { return byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n") },
		"blank lines":      func(text string) string { return strings.ReplaceAll(text, "\n", "\n \n") },
		"no final newline": strings.TrimSpace,
		"other times":      strings.NewReplacer("-02T12", "-02 12", `Z"`, `+0000"`).Replace,
		"spaces":           strings.NewReplacer(`":"`, `": "`, `":true`, `": true`, `","`, `", "`).Replace,
	}
	for _, sample := range []string{"clis", "refused"} {
		var want []Server
		testkit.Must(t, json.Unmarshal([]byte(testkit.ReadFile(t, "testdata/"+sample+"-expected.json")), &want))
		for name, resave := range resaved {
			t.Run(sample+"/"+name, func(t *testing.T) {
				h := newHome(t)
				testkit.Must(t, os.CopyFS(h.Dir, os.DirFS("testdata/"+sample+"-home")))
				for _, path := range transcriptsIn(t, h.Dir) {
					testkit.Must(t, os.WriteFile(path, []byte(resave(testkit.ReadFile(t, path))), 0o600))
				}
				got := scan(t, Filter{})
				same := slices.EqualFunc(got.Servers, want, func(a, b Server) bool {
					return a.Client == b.Client && a.Name == b.Name && a.Calls == b.Calls && a.Errors == b.Errors &&
						a.LastCall.Sub(*b.LastCall).Abs() <= 50*time.Millisecond
				})
				if !same || len(got.Problems) > 0 {
					t.Errorf("got %+v\nwant %+v", got, want)
				}
			})
		}
	}
}

func transcriptsIn(t testkit.Fataler, dir string) (paths []string) {
	testkit.Must(t, filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
		if strings.HasSuffix(path, ".jsonl") {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func quoted(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

func claudeUse(id, name, dir, at string) string {
	return fmt.Sprintf(`{"message":{"content":[{"type":"tool_use","id":%q,"name":%q,"input":{}}]},"type":"assistant","timestamp":%q,"cwd":%s}`+"\n",
		id, name, at, quoted(dir))
}

func claudeError(id, text string) string {
	return fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"tool_result","content":%s,"is_error":true,"tool_use_id":%q}]}}`+"\n", quoted(text), id)
}

func codexLine(payload string) string {
	return `{"timestamp":"2026-03-01T10:00:00Z","type":"event_msg","payload":` + payload + "}\n"
}

func geminiLine(id, status, failure string) string {
	return fmt.Sprintf(`{"type":"gemini","toolCalls":[{"id":%q,"status":%q,"displayName":"read (db (old) MCP Server)",`+
		`"result":[{"functionResponse":{"response":{"error":%q}}}]}]}`+"\n", id, status, failure)
}

func TestWhatCounts(t *testing.T) {
	const (
		claude, claudeFork = ".claude/projects/p/a.jsonl", ".claude/projects/p/b.jsonl"
		codex, codexFork   = ".codex/sessions/rollout-a.jsonl", ".codex/archived_sessions/rollout-b.jsonl"
		gemini             = ".gemini/tmp/p/chats/session-a.jsonl"
	)
	use := claudeUse("1", "mcp__db__read", "", "2026-03-01T10:00:00Z")
	huge := strings.Repeat(`a "quoted" C:\path\`, bufferSize/16)
	begin := codexLine(`{"type":"function_call","namespace":"mcp__db","name":"read","call_id":"1"}`)
	output := func(text string) string {
		return codexLine(`{"type":"function_call_output","call_id":"1","output":"` + text + `"}`)
	}
	item := func(turn, rest string) string {
		return codexLine(`{"type":"item_completed","turn_id":"` + turn + `","item":{"type":"McpToolCall","id":"1","server":"db","tool":"read",` + rest + `}}`)
	}
	oldEnd := func(id, result string) string {
		return codexLine(`{"type":"mcp_tool_call_end","call_id":"` + id + `","invocation":{"server":"db","tool":"read"},"result":` + result + `}`)
	}
	good := item("t", `"status":"completed","result":{"content":[]}`)
	encoder, err := zstd.NewWriter(nil)
	testkit.Must(t, err)

	type files = map[string]string
	for name, test := range map[string]struct {
		files files
		want  string
	}{
		"a running call":           {files{claude: use}, "db 1 0"},
		"a fork made while it ran": {files{claude: use, claudeFork: use + claudeError("1", "no")}, "db 1 1"},
		"declined after a fork":    {files{claude: use + claudeError("1", "The user doesn't want to proceed"), claudeFork: use}, ""},
		"interrupted":              {files{claude: use + claudeError("1", "[Request interrupted by user for tool use]")}, "db 1 0"},
		"interrupted with Esc": {files{claude: use + strings.Replace(claudeError("1", "The user doesn't want to proceed"), "{",
			`{"toolDenialKind":"user-rejected","toolCallEnded":"stopped_during_run",`, 1)}, "db 1 0"},
		"a huge result":             {files{claude: use + claudeError("1", huge)}, "db 1 1"},
		"a huge input":              {files{claude: strings.Replace(use, "{}", quoted(huge), 1)}, "db 1 0"},
		"a call inside a result":    {files{claude: claudeError("2", use)}, ""},
		"a call in another record":  {files{claude: use + strings.NewReplacer("assistant", "api-request-blob", `"1"`, `"2"`).Replace(use)}, "db 1 0"},
		"Confer's own":              {files{claude: strings.Replace(use, "db", ownServer, 1)}, ""},
		"a name that holds __":      {files{claude: strings.Replace(use, "db", "a_b__c", 1), ".claude.json": `{"mcpServers":{"a.b__c":{},"a.b":{}}}`}, "a.b__c 1 0; a.b 0 0"},
		"a half-written line":       {files{claude: use + strings.TrimSuffix(claudeError("1", "no"), "}\n")}, "db 1 0"},
		"corrupt lines":             {files{claude: use + use[:80] + "\n\x00\x00\n" + claudeError("1", "no")}, "db 1 1; a.jsonl: 2 lines are not JSON records, first line 2"},
		"CR for newlines":           {files{claude: strings.ReplaceAll(use+use, "\n", "\r")}, "a.jsonl: line 1 is not a JSON record"},
		"an unknown format":         {files{claude: `{"v":9}` + "\n"}, "a.jsonl: not in a format that Confer knows"},
		"an empty file":             {files{claude: ""}, ""},
		"Codex, running":            {files{codex: begin}, "db 1 0"},
		"Codex, no such tool":       {files{codex: begin + output("unsupported call: x")}, ""},
		"Codex, no end event":       {files{codex: begin + output("fine")}, "db 1 0"},
		"Codex, its own tool":       {files{codex: strings.NewReplacer("db", "codex", "read", "list_mcp_resources").Replace(good)}, ""},
		"Codex, a timeout":          {files{codex: begin + item("t", `"status":"failed","error":{"message":"tool call error: timed out"}`)}, "db 1 1"},
		"Codex, denied by a review": {files{codex: begin + item("t", `"status":"failed","error":{"message":"too risky"},"duration":{"secs":0,"nanos":0}`)}, ""},
		"Codex, a repeated id":      {files{codex: begin + good + begin + good, codexFork: begin + good}, "db 2 0"},
		"Codex, an id in two turns": {files{codex: good, codexFork: good + strings.Replace(good, `"t"`, `"u"`, 1)}, "db 2 0"},
		"Codex, both end events":    {files{codex: begin + oldEnd("1", `{"Ok":{}}`) + good}, "db 1 0"},
		"Codex, older events": {files{codex: oldEnd("1", `{"Ok":{"content":[]}}`) + oldEnd("2", `{"Ok":{"isError":true}}`) +
			oldEnd("3", `{"Err":"broke"}`) + oldEnd("4", `{"Err":"user rejected MCP tool call"}`)}, "db 3 2"},
		"Codex, compressed":    {files{codex + ".zst": string(encoder.EncodeAll([]byte(good), nil))}, "db 1 0"},
		"Codex, a bad archive": {files{codex + ".zst": good}, "rollout-a.jsonl.zst: invalid input: magic number mismatch"},
		"Gemini, cancelled": {files{gemini: geminiLine("1", "scheduled", "") + geminiLine("1", "cancelled", "[Operation Cancelled] Reason: User denied execution.") +
			geminiLine("2", "cancelled", "[Operation Cancelled] User cancelled tool execution.")}, "db (old) 1 0"},
		"Gemini, one document": {files{strings.TrimSuffix(gemini, "l"): "{\n\"sessionId\": \"s\",\n\"messages\": [\n" + geminiLine("1", "error", "MCP tool 'read' reported") + "]\n}\n"}, "db (old) 1 1"},
		"Gemini, a subagent":   {files{".gemini/tmp/p/chats/parent/child.jsonl": geminiLine("1", "success", ""), ".gemini/tmp/p/logs.json": "[]"}, "db (old) 1 0"},
	} {
		t.Run(name, func(t *testing.T) {
			testkit.WriteFiles(t, newHome(t).Dir, test.files)
			expect(t, Filter{}, test.want)
		})
	}
}

func TestFiltersAndDays(t *testing.T) {
	h := newHome(t)
	other := h.Project + "-2"
	midnight := time.Date(2026, 3, 2, 0, 0, 0, 0, time.Local)
	at := func(offset time.Duration) string { return midnight.Add(offset).UTC().Format(time.RFC3339Nano) }
	testkit.WriteFiles(t, h.Dir, map[string]string{
		".claude/projects/a/a.jsonl": claudeUse("1", "mcp__db__read", h.Project, at(-time.Millisecond)) + claudeError("1", "no") +
			claudeUse("2", "mcp__db__read", filepath.Join(h.Project, "sub"), at(0)),
		".claude/projects/b/b.jsonl": claudeUse("3", "mcp__db__write", other, at(time.Hour)),
	})
	h.Write(map[string]string{".mcp.json": `{"mcpServers": {"idle": {}}}`})

	expect(t, Filter{}, "db 3 1; idle 0 0")
	expect(t, Filter{Project: h.Project}, "db 2 1; idle 0 0")
	expect(t, Filter{Project: other}, "db 1 0")
	expect(t, Filter{Since: midnight}, "db 2 0; idle 0 0")
	expect(t, Filter{Until: midnight}, "db 1 1; idle 0 0")
	expect(t, Filter{Client: "codex"}, "")
	report := scan(t, Filter{})
	want := []Day{{"2026-03-01", 1, 1}, {"2026-03-02", 2, 0}}
	if !slices.Equal(report.Days, want) || !slices.Equal(report.Servers[0].Days, want) {
		t.Errorf("days are %v and %v, want %v", report.Days, report.Servers[0].Days, want)
	}
}

func TestParseTime(t *testing.T) {
	now := time.Date(2026, 3, 10, 15, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"7d": "03-03 15:00", " 7 Days ": "03-03 15:00", "1.5d": "03-09 03:00", "1w": "03-03 15:00", "1h30m": "03-10 13:30",
		"Today": "03-10 00:00", "yesterday": "03-09 00:00", "2026-02-01": "02-01 00:00",
		"2026-02-01 08:30": "02-01 08:30", "2026-02-01T08:30:00Z": "02-01 09:30",
		"7": "", "-1h": "", "d": "", "01/02/2026": "", "2026-02-30": "",
	} {
		start, _, err := ParseTime(text, now)
		if got := start.In(now.Location()).Format("01-02 15:04"); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("%q: %s, %v; want %q", text, got, err, want)
		}
	}
}
