package window

import (
	"cmp"
	"errors"
	"path/filepath"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	fynedialog "fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/theme"

	"confer/app/control"
	"confer/app/look"
	"confer/server/access"
)

// A foldersTab shows the list of roots, or the files of one root in its place.
type foldersTab struct {
	w     *Window
	page  *page // the tab as the window sees it
	stage *fyne.Container
	list  *page
	files *page // nil while the list is shown
}

func newFolders(w *Window) *page {
	t := &foldersTab{w: w}
	t.list = t.newList()
	t.stage = container.NewStack(t.list.content)
	t.page = &page{
		content: t.stage,
		render:  func(state control.State) { cmp.Or(t.files, t.list).render(state) },
		enter: func() {
			if t.files != nil {
				t.files.enter()
			}
		},
		leave: t.showList,
	}
	return t.page
}

func (t *foldersTab) showList() {
	if t.files != nil {
		t.files.leave()
		t.files = nil
		t.page.list = nil
	}
	t.list.render(t.w.state)
	look.Fill(t.stage, t.list.content)
}

func (t *foldersTab) showFiles(root access.Root) {
	// The button that leads there or back goes away, and Tab would then start from the sidebar.
	t.files = newFilesPage(t.w, root, func() {
		t.showList()
		t.w.pageStart.TakeKeyboard()
	})
	t.page.list = t.files.list
	look.Fill(t.stage, t.files.content)
	t.w.pageStart.TakeKeyboard()
	t.w.refresh()
}

func (t *foldersTab) newList() *page {
	w := t.w
	roots := look.NewRows(func(root access.Root) string { return string(root.Source) + root.Path }, t.newRootRow)
	empty := look.Empty(theme.FolderOpenIcon(), "No folders yet",
		"Add the folder that holds your projects. Everything under it is allowed, except credentials and what git ignores.")
	legend := look.Note("Local only keeps a folder away from every provider that is not on your own machines. " +
		"Agents may write lets a second opinion edit files there, when the caller asks for that.").Wrapped()
	defaults, localOnly := w.settingSwitch("default_roots"), w.settingSwitch("local_only")
	defaultFolder := either(filepath.Separator == '/', "~/Develop", `C:\Develop`)

	return &page{
		content: scrolling(
			heading("Folders", "Models can read code only inside these folders."),
			look.Column(10, w.newFolderAdder(), look.Card(look.Column(0, roots.Container, empty)), legend),
			look.Section("Everywhere", look.Group(
				look.Setting("Allow the default folders", defaultFolder+", and the project that a client has open.", defaults),
				look.Setting("Local only everywhere",
					"Nothing, not even a bare prompt, goes to a provider that is not local. Answers still go to the agent that asked.", localOnly),
			)),
		),
		render: func(state control.State) {
			listed := state.ListedRoots()
			roots.Set(listed)
			look.ShowIf(len(listed) == 0, empty)
			look.ShowIf(len(listed) > 0, legend)
			defaults.Set(state.Settings.DefaultRoots)
			localOnly.Set(state.Settings.LocalOnly)
		},
	}
}

func (w *Window) newFolderAdder() fyne.CanvasObject {
	path, fault := look.NewEntry("Type a path, or drop a folder on this window"), look.Fault()
	add := func(given string) {
		w.addFolder(given, func(err error) {
			if fault.Report(err) {
				path.SetText("")
			}
			w.refresh()
		})
	}
	path.OnSubmitted = add
	path.OnChanged = func(string) { fault.Report(nil) }
	addTyped := look.NewButton("Add", func() { add(path.Text) })
	choose := look.NewButton("Choose…", func() { w.pickFolder("Allow", add) }).Primary()
	return look.Column(6, look.Row(8, look.Grow(path), addTyped, choose), fault)
}

func (t *foldersTab) newRootRow(root access.Root) (fyne.CanvasObject, func(access.Root)) {
	w := t.w
	note := look.Note("")
	localOnly := look.NewSwitch(func(on bool) { w.finish(w.control.SetLocalOnly(root.Path, on)) })
	mayWrite := look.NewSwitch(func(on bool) { w.finish(w.control.SetMayWrite(root.Path, on)) })
	files := look.NewButton("Files…", func() { t.showFiles(root) })
	row := look.Row(14, look.Grow(look.Column(3, look.Strong(filepath.Base(root.Folder())), note)))
	if root.Source == access.FromSettings {
		row.Add(look.Row(7, localOnly, look.Note("Local only").Whole()))
		row.Add(look.Row(7, mayWrite, look.Note("Agents may write").Whole()))
		row.Add(look.Row(6, files, look.IconButton(theme.DeleteIcon(), "Remove this folder", func() { w.removeFolder(root) })))
	} else {
		row.Add(look.NewBadge(either(root.Source == access.FromDefaults, "Default folder", "From the environment"), look.Muted).Container)
		row.Add(files)
	}
	return row, func(now access.Root) {
		root = now
		localOnly.Set(root.LocalOnly)
		mayWrite.Set(root.AgentsMayWrite)
		look.EnableIf(root.Resolved != "", files)
		note.SetToned(describeRoot(root), either(root.Resolved == "", look.Warn, look.Muted))
	}
}

// describeRoot only counts the rules, since it takes a walk of the folder to know what they do.
func describeRoot(root access.Root) string {
	facts := []string{either(root.Resolved == "", "Not found", ""), control.ShortPath(root.Path)}
	if root.Source == access.FromEnvironment {
		facts = append(facts, "set by "+access.RootsVariable)
	}
	if len(root.Exclude) > 0 {
		facts = append(facts, count(len(root.Exclude), control.Exclude.String()+" rule"))
	}
	if len(root.Include) > 0 {
		facts = append(facts, count(len(root.Include), control.Include.String()+" rule"))
	}
	return control.JoinFacts(facts...)
}

// addFolder asks first for the home folder, where the picker opens, or one above it.
// On a no, then is not called.
func (w *Window) addFolder(given string, then func(error)) {
	folder, err := control.FindFolder(given)
	add := func() { then(w.control.AddFolder(folder)) }
	switch {
	case err != nil:
		then(err)
	case control.IsTooWide(folder):
		w.confirm("Allow all of "+folder+"?",
			"Models could then read your documents and downloads too. It is safer to allow only the folder that holds your projects.", "Allow", add)
	default:
		add()
	}
}

func (w *Window) removeFolder(root access.Root) {
	remove := func() { w.finish(w.control.RemoveFolder(root.Path)) }
	if !control.Protects(root.Root) {
		remove()
		return
	}
	w.confirm("Remove "+filepath.Base(root.Folder())+"?",
		"Its Local only switch and its file rules go with it. If the folder is still allowed in another way, any provider may then read it.",
		"Remove", remove)
}

// pickFolder calls picked unless the user cancels. verb is the label of the button.
func (w *Window) pickFolder(verb string, picked func(folder string)) {
	below := len(w.dialogs)
	picker := fynedialog.NewFolderOpen(func(folder fyne.ListableURI, err error) {
		w.dialogs = w.dialogs[:min(len(w.dialogs), below)] // it has closed itself
		switch {
		case err != nil:
			w.Alert(err)
		case folder != nil:
			picked(folder.Path())
		}
	}, w.fyne)
	picker.SetConfirmText(verb)
	picker.SetView(fynedialog.ListView)
	w.dialogs = append(w.dialogs, picker.Hide)
	picker.Show()
	picker.Resize(fyne.NewSize(720, 480))
}

func (w *Window) dropped(_ fyne.Position, items []fyne.URI) {
	w.dropPage(Folders) // which may be showing one folder's files
	w.open(Folders)
	var faults error
	for _, item := range items {
		if _, err := control.FindFolder(item.Path()); err != nil {
			faults = errors.Join(faults, err)
		} else {
			w.addFolder(item.Path(), w.finish)
		}
	}
	w.finish(faults)
}
