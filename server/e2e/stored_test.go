package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"confer/server/testkit"
)

// These are in the form that 0.1.0 stores, and must never be changed.
const (
	storedRecord = `{"version":1,"id":%q,"tool":"get_second_opinion","state":"done","started":"2027-01-02T15:58:24.385146089Z",` +
		`"ended":"2027-01-02T15:58:24.39784068Z","folder":"/code/shop","client":"codex","provider":"ollama",` +
		`"attempts":[{"provider":"ollama","status":"ok","ms":8}],"tokens":{"input":211,"output":4},"answer":"/answers/a.md"}`
	storedThread = `{"local_only":true,"views":[{"dir":"/code/shop","hidden":["/code/shop/own"]}],` +
		`"turns":[{"agent":"ollama","prompt":"The old prompt","answer":"The old answer"}],"shortened":false}`
	storedResult = `{"text":"The old result","failed":false}`
)

func TestWhatTheFirstReleaseStoredOpensWhole(t *testing.T) {
	a := newAdvisers(t, saying("Yes."))
	id := fmt.Sprintf("second-opinion-ollama-%d-1d318736", time.Now().UnixMilli())
	record := fmt.Sprintf(storedRecord, id)
	testkit.WriteFiles(t, a.Confer, map[string]string{
		"runs/" + id + ".json": record, "threads/" + id + "/thread.json": storedThread, "threads/" + id + "/result.json": storedResult,
	})

	listed := gjson.Get(a.Run("runs", "--json").Stdout, "runs.0|@ugly")
	for key, want := range gjson.Parse(record).ForEach {
		if got := listed.Get(key.Str); got.Raw != want.Raw {
			t.Errorf("%s is %s, want %s", key.Str, got.Raw, want.Raw)
		}
	}
	expectText(t, a.Connect().Call("get_result", testkit.Args{"run": id}).Text, "The old result")
	isRefusal(t, a.opinion("cloud", testkit.Args{"follow_up": id}), "cloud failed", "not-local")
	a.opinion("", testkit.Args{"follow_up": id})
	expectText(t, lastRequest(t, a.local).Text("user"), "The old prompt", "The old answer")
}
