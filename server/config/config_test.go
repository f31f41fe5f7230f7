package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"confer/server/testkit"
)

func useFile(t *testing.T, text string) {
	testkit.NewHome(t).Enter(t)
	overwrite(t, text)
}

func overwrite(t rapid.TB, text string) {
	testkit.Must(t, os.WriteFile(Path(), []byte(text), 0o600))
}

func fileText(t rapid.TB) string { return testkit.ReadFile(t, Path()) }

func TestProvidersMergeKeyByKey(t *testing.T) {
	useFile(t, `{"providers": {"mimo": {"enabled": true}, "ollama": {"model": "mine", "fallback_url": " 10.0.0.2 "}}}`)
	s, err := Load()
	testkit.Must(t, err)
	if mimo := s.Providers["mimo"]; mimo.Off() || mimo.Kind != OpenCode || !mimo.DefaultModel {
		t.Errorf("mimo = %+v", mimo)
	}
	want := Provider{Kind: Ollama, URL: "http://127.0.0.1:11434", FallbackURL: "http://10.0.0.2:11434", Model: "mine"}
	if got := s.Providers["ollama"]; got != want {
		t.Errorf("ollama = %+v", got)
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	const clean = "{\n  \"local_only\": true\n}\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		"\ufeff" + clean, utf16, strings.ReplaceAll(clean, "\n", "\r\n"), "// mine\r{\"local_only\": true}\r",
		"/* mine */ {\"local_only\": true,} // no line end",
	} {
		useFile(t, text)
		if s, err := Load(); err != nil || !s.LocalOnly {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestBadFilesNameTheCauseAndAreLeftAlone(t *testing.T) {
	for text, cause := range map[string]string{
		" \n":                       "empty",
		"{\n\"paused\": tru}":       "line 2",
		"{\n\n\"localonly\": true}": `line 3: unknown key "localonly"`,
		`{"Local_Only": true}`:      `unknown key "Local_Only"`,
		`{"roots": [{"path": "~/a", "local_onyl": true}]}`: `"roots.0.local_onyl"`,
		`{"local_only": true, "local_only": false}`:        "given twice",
		`{"local_only": "true"}`:                           "must be true or false",
		`{"local_only": null}`:                             "must be true or false",
		"{\"roots\": [{\"path\": \"~/caf\xe9\"}]}":         "UTF-8",
		`null`:                          "must be an object",
		`{"version": 2}`:                "update Confer",
		`{"roots": [{"path": "code"}]}`: "absolute",
		`{"roots": [{"path": "~", "exclude": ["[a"]}]}`: "Check its brackets",
		`{"chain": ["olama"]}`:                          "not a provider; the providers are claude, cloudflare, codex",
		`{"providers": {"x": {"model": "m"}}}`:          "kind",
		`{"commands": {"codex": "./codex"}}`:            "absolute",
		`{"providers": {"ollama": {"parallel": -1}}}`:   "from 1 to 1000",
		`{"providers": {"ollama": {"url": "h:99999"}}}`: "has port 99999",
		`{"http": {"port": 0}}`:                         "from 1 to 65535",
		strings.Repeat(`["]\"]" /*]*/,`, 300):           "nests",
		strings.Repeat("[", 500_000):                    "nests",
		strings.Repeat(" ", 2<<20) + "{}":               "larger",
	} {
		useFile(t, text)
		if _, err := Load(); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.50q: got %v, want %q", text, err, cause)
		}
		if Set("paused", true) == nil || fileText(t) != text {
			t.Errorf("%.50q was overwritten", text)
		}
	}
}

func TestStoreKeepsTheLastGoodSettings(t *testing.T) {
	useFile(t, `{"local_only": tru`)
	var store Store
	if s, err := store.Current(); s != nil || err == nil {
		t.Fatalf("a broken file gave %v, %v", s, err)
	}
	overwrite(t, `{"chain": ["ollama"]}`)
	good, err := store.Current()
	testkit.Must(t, err)
	if again, _ := store.Current(); again != good {
		t.Error("an unchanged file was read anew")
	}
	for _, spoil := range []func(){func() { overwrite(t, "") }, func() { testkit.Must(t, os.Remove(Path())) }} {
		spoil()
		if s, err := store.Current(); err == nil || s != good {
			t.Errorf("got %+v, %v", s, err)
		}
	}
}

func TestEditsKeepCommentsAndLayout(t *testing.T) {
	useFile(t, "// top\n{\n  // why\n  \"paused\": false, // beside\n  \"local_only\": true // last\n}\n")
	testkit.Must(t, SetText("paused", "true"))
	testkit.Must(t, SetText("providers.ollama.model", "7"))
	testkit.Must(t, SetText("chain", "ollama, codex"))
	testkit.Must(t, addRoot(Root{Path: "~/a&b"}))
	testkit.Must(t, addRoot(Root{Path: "~/c"}))
	testkit.Must(t, addRoot(Root{Path: "~/c/", LocalOnly: true}))
	testkit.Must(t, Unset("local_only"))
	const want = `// top
{
  // why
  "paused": true, // beside
  // last
  "providers": {
    "ollama": {
      "model": "7"
    }
  },
  "chain": ["ollama", "codex"],
  "roots": [
    {"path": "~/a&b"},
    {"path": "~/c", "local_only": true}
  ]
}
`
	if got := fileText(t); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestBadEditsChangeNothing(t *testing.T) {
	useFile(t, "{}")
	for key, value := range map[string]string{
		"pasued": "true", "paused": "yes", "http.port": "70000", "chain": "nobody", "roots.3.local_only": "true", "paused.x": "1",
	} {
		if SetText(key, value) == nil || fileText(t) != "{}" {
			t.Errorf("%s = %s was taken: %s", key, value, fileText(t))
		}
	}
}

func TestAnyEditsReadBackAndKeepEveryComment(t *testing.T) {
	useFile(t, "{}")
	rapid.Check(t, func(t *rapid.T) {
		overwrite(t, "{ // c1\r\n\"paused\" /* c2 */ : false /* c3 */, // c4\r\n\"roots\": [ // c5\r\n{\"path\": \"~/0\" /* c7 */}, // c6\r\n]}")
		want, err := Load()
		testkit.Must(t, err)
		for range rapid.IntRange(1, 4).Draw(t, "edits") {
			switch rapid.IntRange(0, 4).Draw(t, "edit") {
			case 0:
				want.Paused = true
				testkit.Must(t, Set("paused", true))
			case 1:
				want.Paused = false
				testkit.Must(t, Unset("paused"))
			case 2:
				root := Root{Path: "~/" + strconv.Itoa(len(want.Roots)) + rapid.StringMatching(`[a-z"*{},\t é]{0,6}x`).Draw(t, "path")}
				if len(want.entriesFor(root.Path)) == 0 {
					want.Roots = append(want.Roots, root)
				}
				testkit.Must(t, addRoot(root))
			case 3:
				if len(want.Roots) > 0 {
					testkit.Must(t, RemoveRoot(want.Roots[0].Path))
					want.Roots = want.Roots[1:]
				}
			case 4:
				want.Roots = []Root{}
				testkit.Must(t, Set("roots", want.Roots))
			}
		}
		if got, err := Load(); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%v in:\n%s", err, fileText(t))
		}
		for i := range 7 {
			if !strings.Contains(fileText(t), " c"+strconv.Itoa(i+1)) {
				t.Fatalf("comment %d is gone from:\n%s", i+1, fileText(t))
			}
		}
	})
}

func TestConcurrentEditsAllLand(t *testing.T) {
	useFile(t, "{}")
	var editing sync.WaitGroup
	for i := range 10 {
		editing.Go(func() {
			if err := addRoot(Root{Path: filepath.Join("~", strconv.Itoa(i))}); err != nil {
				t.Error(err)
			}
		})
	}
	editing.Wait()
	if s, err := Load(); err != nil || len(s.Roots) != 10 {
		t.Errorf("%v in:\n%s", err, fileText(t))
	}
}

func TestOllamaHost(t *testing.T) {
	for host, want := range map[string]string{
		"":                   "http://127.0.0.1:11434",
		"0.0.0.0":            "http://127.0.0.1:11434",
		":8080":              "http://127.0.0.1:8080",
		"studio.local":       "http://studio.local:11434",
		"http://studio":      "http://studio",
		"https://a.test/ai/": "https://a.test/ai",
		"::1":                "http://[::1]:11434",
		`"[::]:99"`:          "http://127.0.0.1:99",
	} {
		if got := ollamaURL(host); got != want {
			t.Errorf("%q gave %q", host, got)
		}
	}
}

// Whatever loads must still load, unchanged but for the edit, after an edit.
func FuzzEdit(f *testing.F) {
	f.Add(`{"paused": false, /* a */ "roots": [{"path": "~/x"},], "providers": {"ollama": {"url": "h"}}} // b`)
	f.Add("\ufeff{\r\n\t\"http\": {\"port\": 1}}")
	f.Fuzz(func(t *testing.T, text string) {
		value, want, err := parse([]byte(text))
		if err != nil {
			return
		}
		doc := document{value.Pack()}
		testkit.Must(t, doc.set("http.port", 99))
		testkit.Must(t, doc.remove("paused"))
		want.HTTP.Port, want.Paused = 99, false
		if _, got, err := parse(doc.text); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%v in %q", err, doc.text)
		}
	})
}

func TestAnEmptyKeyIsNotTheWholeFile(t *testing.T) {
	const text = `{"local_only": true}`
	useFile(t, text)
	if SetText("", "{}") == nil || Unset("") == nil || fileText(t) != text {
		t.Errorf("got %s", fileText(t))
	}
}

func TestAFolderListedTwiceIsRemovedWhole(t *testing.T) {
	useFile(t, `{"roots": [{"path": "~/a", "local_only": true}, {"path": "~/b"}, {"path": "~/a/"}]}`)
	testkit.Must(t, RemoveRoot("~/a"))
	testkit.Must(t, SetText("roots.0.exclude", "*.{sql,csv}, dumps"))
	settings, err := Load()
	testkit.Must(t, err)
	if want := []Root{{Path: "~/b", Exclude: []string{"*.{sql,csv}", "dumps"}}}; !reflect.DeepEqual(settings.Roots, want) {
		t.Errorf("got %+v", settings.Roots)
	}
}

func TestEditRootSavesOnceAndOnlyWhatIsAccepted(t *testing.T) {
	const text = `{"roots": [{"path": "~/a", /* why */ "exclude": ["dumps"]}]}`
	useFile(t, text)
	narrow := func(root *Root) {
		root.LocalOnly = true
		root.Exclude = append(root.Exclude, "*.csv")
	}
	refuse := func(before, after *Settings) error {
		return fmt.Errorf("from %v to %v", before.Roots[0].Exclude, after.Roots[0].Exclude)
	}
	if err := EditRoot("~/a/", narrow, refuse); fmt.Sprint(err) != "from [dumps] to [dumps *.csv]" || fileText(t) != text {
		t.Errorf("got %v, and %s", err, fileText(t))
	}
	testkit.Must(t, EditRoot("~/a/", narrow))
	if want := `{"roots": [{"path": "~/a", /* why */ "exclude": ["dumps", "*.csv"], "local_only": true}]}`; fileText(t) != want {
		t.Errorf("got %s", fileText(t))
	}
}

func addRoot(root Root) error {
	return EditRoot(root.Path, func(listed *Root) { listed.LocalOnly = listed.LocalOnly || root.LocalOnly })
}

func TestARefusedAddressNamesItsCause(t *testing.T) {
	for address, cause := range map[string]string{
		"":                  "is needed",
		"127.0.0.1:8080":    "must start with http://",
		"localhost:8080/v1": "must start with http://",
		"ftp://box":         "must start with http://",
		"http:///v1":        "has no host",
		"http://box:port":   "not a number",
		"http://my box":     "a space",
	} {
		err := checkURL("url", address)
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", address, err, cause)
		}
	}
}
