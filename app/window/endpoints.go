package window

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"confer/app/control"
	"confer/app/look"
	"confer/server/config"
)

const localMeaning = "It runs on your own machines, so it may read Local only folders."

func labelled(label string, control fyne.CanvasObject) fyne.CanvasObject {
	return look.TopRow(12, look.Sized(120, 30, look.Row(0, look.Grow(look.Body(label)))), look.Grow(control))
}

func explained(control fyne.CanvasObject, meaning string) fyne.CanvasObject {
	return look.Sized(0, 30, look.Row(10, control, look.Grow(look.Note(meaning))))
}

func (w *Window) textField(key, placeholder string) *look.Field {
	return look.NewField(placeholder, func(text string) error { return w.control.SetText(key, text) })
}

func (w *Window) newEndpointRow(first control.Provider) (fyne.CanvasObject, func(control.Provider)) {
	key := "providers." + first.Name
	address := w.textField(key+".url", "")
	second := w.textField(key+".fallback_url", "Optional: another address of the same host, such as its IP address")
	model := w.textField(key+".model", "")
	model.Entry.WithOptions()
	local := w.settingSwitch(key + ".local")
	apiKey := w.newKeyField(first.Name)
	detail := look.Note("")

	title := look.Row(12, look.Strong(first.Title()).Whole(), look.Grow(detail))
	if !first.IsBuiltIn() {
		title.Add(look.IconButton(theme.DeleteIcon(), "Remove this server", func() { w.removeEndpoint(first.Name) }))
	}
	form := look.Column(8, title, labelled("Address", address.Container))
	if first.Kind == config.Ollama {
		form.Add(labelled("Second address", second.Container))
	}
	form.Add(labelled("Model", model.Container))
	if first.Kind == config.OpenAI {
		form.Add(labelled("Key", apiKey.content))
		form.Add(labelled("Local", explained(local, localMeaning)))
	}

	return look.Pad(4, 0, form), func(p control.Provider) {
		detail.SetToned(look.Sentence(p.Health.Detail), either(healthTone(p) == look.Warn, look.Warn, look.Muted))
		address.Set(p.URL)
		second.Set(p.FallbackURL)
		// A model that nobody chose is no value: another may be answering in its place.
		model.Set(either(p.DefaultModel, "", p.Model))
		placeholder := either(p.DefaultModel, "Automatic: "+p.ModelText(), "")
		if model.Entry.PlaceHolder != placeholder {
			model.Entry.SetPlaceHolder(placeholder)
		}
		model.Entry.SetOptions(p.Health.Models)
		local.Set(p.Local)
		if p.Kind == config.OpenAI {
			apiKey.render(p.KeyEnv)
		}
	}
}

func (w *Window) removeEndpoint(name string) {
	w.confirm("Remove "+name+"?", "Its settings and its key are deleted.", "Remove", func() {
		w.inBackground(func() error { return w.control.RemoveEndpoint(name) }, w.finish)
	})
}

func newKeyEntry(placeholder string) *look.Entry {
	entry := look.NewEntry(placeholder)
	entry.Password = true
	return entry
}

// A keyField takes a key for the keyring. It says whether one is stored, and never shows it.
type keyField struct {
	w               *Window
	name            string
	content         fyne.CanvasObject
	entry           *look.Entry
	stored, outcome *look.Text
	// lookup is the last one that was started, and is nil before the first.
	lookup  *keyLookup
	lookups loader
}

// A keyLookup is all that the window knows to change what is said of a key.
type keyLookup struct {
	variable string
	keySaves int
}

func (w *Window) newKeyField(name string) *keyField {
	f := &keyField{
		w: w, name: name,
		entry:   newKeyEntry("A new key, for the system's keyring"),
		stored:  look.Note("Looking in the keyring…"),
		outcome: look.Fault(),
	}
	f.entry.OnSubmitted = func(string) { f.save() }
	f.content = look.Column(4, look.Row(8, look.Grow(f.entry), look.NewButton("Save", f.save)), f.stored, f.outcome)
	return f
}

func (f *keyField) save() {
	key := strings.TrimSpace(f.entry.Text)
	if key == "" {
		return
	}
	f.w.inBackground(func() error { return f.w.control.SetKey(f.name, key) }, func(err error) {
		if f.outcome.Report(err) {
			f.entry.SetText("")
			f.outcome.SetToned("Saved.", look.Good) // A key that replaces another changes nothing else in view.
			f.outcome.Show()
			f.w.keySaves++
			f.w.refresh()
		}
	})
}

// render asks the keyring only after a change, since a locked one prompts each time.
func (f *keyField) render(variable string) {
	lookup := &keyLookup{variable: variable, keySaves: f.w.keySaves}
	if f.lookup != nil && *f.lookup == *lookup {
		return
	}
	f.lookup = lookup
	var description string
	f.lookups.load(f.w, func(context.Context) error {
		description = f.w.control.DescribeKey(f.name)
		return nil
	}, func(error) {
		f.stored.Set(look.Sentence(description))
	})
}

func (w *Window) addEndpoint() {
	name := look.NewEntry("team")
	address := look.NewEntry("http://127.0.0.1:8080/v1")
	model := look.NewEntry("As the server names it")
	key := newKeyEntry("Optional; kept in the system's keyring")
	local := formSwitch(false)
	inChain := formSwitch(true)
	fault := look.Fault()
	add := func() {
		typed := func(entry *look.Entry) string { return strings.TrimSpace(entry.Text) }
		endpoint := control.Endpoint{Name: typed(name), URL: typed(address), Model: typed(model), Key: typed(key), Local: local.On, InChain: inChain.On}
		w.inBackground(func() error { return w.control.AddEndpoint(endpoint) }, func(err error) {
			if fault.Report(err) {
				w.closeDialog()
				w.keySaves++ // The server's row may have appeared before its key was stored.
			}
			w.refresh()
		})
	}
	for _, entry := range []*look.Entry{name, address, model, key} {
		entry.OnSubmitted = func(string) { add() }
	}
	form := look.Column(8,
		look.Note("Such as vLLM, llama.cpp, LM Studio or LiteLLM.").Wrapped(),
		labelled("Name", name), labelled("Address", address), labelled("Model", model), labelled("Key", key),
		labelled("Local", explained(local, localMeaning)),
		labelled("In the chain", explained(inChain, "Analyses try it after the other providers.")),
		fault,
	)
	w.showDialog(dialog{
		width: 600, title: "Add an OpenAI-compatible server", body: form,
		buttons: []*look.Button{w.closeButton("Cancel"), look.NewButton("Add", add).Primary()}, focus: name,
	})
}
