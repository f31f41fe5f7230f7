package window

import (
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/zalando/go-keyring"

	"confer/app/look"
	"confer/server/provider"
	"confer/server/secret"
	"confer/server/testkit"
	"confer/server/testkit/standin"
)

func TestTheWheelScrollsOverAnEntry(t *testing.T) {
	u := newUser(t, Providers)
	entry, driver := all[*look.Entry](u.screen())[0], fyne.CurrentApp().Driver()
	before := driver.AbsolutePositionForObject(entry)
	test.Scroll(u.fyne.Canvas(), before.AddXY(20, 12), 0, -50)
	if after := driver.AbsolutePositionForObject(entry); after.Y >= before.Y {
		t.Errorf("the entry was at %v, and is at %v", before, after)
	}
}

func TestChain(t *testing.T) {
	u := newUser(t, Providers)
	u.press("Try earlier", "NVIDIA")
	u.press("Take out of the chain", "Cloudflare")
	u.press("Add to chain", "Codex")
	if chain, want := u.saved().Chain, []string{"nvidia", "ollama", "mimo", "codex"}; !slices.Equal(chain, want) {
		t.Errorf("chain %q, want %q", chain, want)
	}
	u.flip("MiMo")
	u.flip("Codex")
	if providers := u.saved().Providers; providers["mimo"].Off() || !providers["codex"].Off() {
		t.Errorf("the switches were not saved: %+v", providers)
	}
}

func TestModelFromTheInstalledList(t *testing.T) {
	u := newUser(t, Providers)
	u.state.Providers[0].Health = provider.Health{Name: "ollama", OK: true, Models: []string{"small:4b", "large:70b"}}
	u.Render(u.state)
	u.fyne.Canvas().Focus(near[*look.Entry](u, "Model")[0])
	for _, key := range []fyne.KeyName{fyne.KeyDown, fyne.KeyDown, fyne.KeyDown, fyne.KeyReturn} {
		u.key(key)
	}
	if model := u.saved().Providers["ollama"].Model; model != "large:70b" {
		t.Errorf("model %q", model)
	}
}

func TestEndpointWithItsKeyInTheKeyring(t *testing.T) {
	keyring.MockInit()
	u := newUser(t, Providers)
	u.press("Add an OpenAI-compatible server…")
	u.fill("Address", "http://"+testkit.FreeAddress(t)+"/v1")
	u.fill("Model", "coder")
	u.fill("Key", "first-key")
	u.enter("Name", "codex")
	u.sees("called codex already")
	u.enter("Name", "team")
	u.sees("OpenAI-compatible · coder", "A key is stored")
	if key, _ := secret.Key("team"); key != "first-key" || strings.Contains(u.read(u.home.SettingsFile()), key) || !slices.Contains(u.saved().Chain, "team") {
		t.Fatalf("key %q, settings:\n%s", key, u.read(u.home.SettingsFile()))
	}
	u.enter("Key", "second-key")
	u.sees("|Saved.|")
	if key, _ := secret.Key("team"); key != "second-key" {
		t.Errorf("key %q", key)
	}

	if err := u.control.RemoveEndpoint("team"); err != nil {
		t.Fatal(err)
	}
	if key, _ := secret.Key("team"); key != "" || strings.Contains(u.read(u.home.SettingsFile()), "team") {
		t.Errorf("key %q, settings:\n%s", key, u.read(u.home.SettingsFile()))
	}
}

func TestACloudServiceIsOnOnlyOnceItIsChosen(t *testing.T) {
	for name, script := range map[string]standin.Script{"signed in elsewhere": {}, "too old": {Version: "0.0.1"}} {
		t.Run(name, func(t *testing.T) {
			home := testkit.NewHome(t)
			standin.Install(t, home, "opencode", script)
			u := newUserIn(t, home, Providers)
			u.catchUpFully()
			if near[*look.Switch](u, "NVIDIA")[0].On || near[*look.Switch](u, "Cloudflare")[0].On {
				t.Error("a cloud service shows as on, though nobody has signed in to it")
			}
			u.flip("NVIDIA")
			if !near[*look.Switch](u, "NVIDIA")[0].On {
				t.Error("the user's own yes does not show")
			}
		})
	}
}

func TestTheModelThatAnswersIsNamed(t *testing.T) {
	home := testkit.NewHome(t)
	home.Set("providers.ollama.url", testkit.NewModel(t, says("")).URL)
	u := newUserIn(t, home, Providers)
	u.catchUpFully()
	u.sees("Ollama|"+testkit.ModelName+":latest|", "|Automatic: "+testkit.ModelName)
}

func TestFormsRefuseInTheirOwnWords(t *testing.T) {
	keyring.MockInit()
	u := newUser(t, Providers)
	u.enter("Address", "http://127.0.0.1:99999")
	u.sees("This has port 99999")

	u.press("Add an OpenAI-compatible server…")
	u.fill("Address", "http://127.0.0.1:99999/v1")
	u.enter("Name", "team")
	u.sees("The model is needed")
	u.seesNo(`"kind"`)
	u.enter("Model", "coder")
	u.sees("The address has port 99999")
	u.enter("Name", "my team")
	u.sees("The name must be")
	u.fill("Name", "team")
	u.enter("Address", "127.0.0.1:8080")
	u.sees("The address must start with http:// or https://")
	u.enter("Address", "http://127.0.0.1:9/v1")
	u.sees("No key is stored")
	u.enter("Key", "late-key")
	u.sees("A key is stored")

	u.enter("coder", "")
	u.sees("This is needed")
	u.seesNo(`"kind"`)
}
