package window

import (
	"path/filepath"
	"slices"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/storage"

	"confer/app/look"
	"confer/server/access"
	"confer/server/testkit"
)

const pathEntry = "Type a path, or drop a folder on this window"

func TestFoldersByTyping(t *testing.T) {
	u := newUser(t, Folders)
	u.home.Write(map[string]string{"file": ""})
	for typed, refusal := range map[string]string{"code": "full path", "~/nowhere": "There is no folder at", "~/project/file": "not a folder"} {
		u.enter(pathEntry, typed)
		u.sees(refusal, "No folders yet")
	}
	for _, typed := range []string{` "` + u.home.Project + `" `, "~/project/", storage.NewFileURI(u.home.Project).String()} {
		u.enter(pathEntry, typed)
		if roots := u.saved().Roots; len(roots) != 1 || roots[0].Folder() != u.home.Project {
			t.Fatalf("after %q the roots are %+v", typed, roots)
		}
	}
	u.flip("Local only")
	u.flip("Agents may write")
	if root := u.saved().Roots[0]; !root.LocalOnly || !root.AgentsMayWrite {
		t.Errorf("the switches were not saved: %+v", root)
	}

	u.press("Remove this folder")
	u.sees("Remove project?")
	u.press("Remove")
	u.sees("No folders yet")
}

func TestFoldersByDropAndFromTheEnvironment(t *testing.T) {
	u := newUser(t, Overview)
	t.Setenv(access.RootsVariable, u.home.Temp)
	u.dropped(fyne.Position{}, []fyne.URI{storage.NewFileURI(u.home.Project)})
	u.sees("project|"+filepath.Join("~", "project"), "From the environment")
	if n := len(all[*look.Switch](u.screen())); n != 4 {
		t.Errorf("%d switches; a root from the environment should have none", n)
	}
}

func TestTheHomeFolderNeedsASecondYes(t *testing.T) {
	u := newUser(t, Folders)
	u.enter(pathEntry, "~")
	u.sees("Allow all of")
	u.key(fyne.KeyReturn)
	if roots := u.saved().Roots; len(roots) > 0 {
		t.Fatalf("a second Enter allowed %+v", roots)
	}
	u.enter(pathEntry, "~")
	u.press("Allow")
	if roots := u.saved().Roots; len(roots) != 1 {
		t.Errorf("the roots are %+v", roots)
	}
}

func TestEveryDroppedFolderThatFailsIsNamed(t *testing.T) {
	u := newUser(t, Folders)
	u.dropped(fyne.Position{}, []fyne.URI{storage.NewFileURI(filepath.Join(u.home.Dir, "first")), storage.NewFileURI(filepath.Join(u.home.Dir, "second"))})
	u.sees("first", "second")
}

func TestADroppedNameKeepsItsQuote(t *testing.T) {
	u := newUser(t, Folders)
	u.home.Write(map[string]string{"boys'/a": ""})
	u.dropped(fyne.Position{}, []fyne.URI{storage.NewFileURI(filepath.Join(u.home.Project, "boys'"))})
	u.sees("boys'|")
}

func TestRulesAndTheirPreview(t *testing.T) {
	home := testkit.NewHome(t)
	home.Write(map[string]string{"main.go": "", "data/people.csv": "", ".env": "", ".gitignore": "gen/\n", "gen/api.go": ""})
	home.Set("roots", []testkit.Args{{"path": "~/project"}})
	u := newUserIn(t, home, Folders)
	u.press("Files…")
	u.sees("2 files visible", ".env|It may hold credentials", "gen/|Git ignores it")

	u.enter("Hide", "*.csv")
	u.sees("1 file visible", "data/people.csv|A Hide rule matches it")
	u.enter("Show", "gen/**")
	u.seesNo("Git ignores it")
	all[*look.Choice[bool]](u.screen())[0].SetSelected("Visible")
	u.sees("gen/api.go", "main.go")

	u.enter("Hide", "../other/**")
	u.enter("Hide", "*.xlsx")
	u.sees("matches no")
	u.press("Remove this rule", "*.xlsx")
	root := u.saved().Roots[0]
	if !slices.Equal(root.Exclude, []string{"*.csv"}) || !slices.Equal(root.Include, []string{"gen/**"}) {
		t.Errorf("saved %+v", root)
	}
	u.press("Back to all folders")
	u.sees("1 Hide rule · 1 Show rule")
}

func openFiles(t *testing.T) *user {
	home := testkit.NewHome(t)
	home.Write(map[string]string{"main.go": "", ".env": ""})
	home.Set("roots", []testkit.Args{{"path": "~/project"}})
	u := newUserIn(t, home, Folders)
	u.press("Files…")
	return u
}

func TestAWarningLeavesTheTableInView(t *testing.T) {
	u := openFiles(t)
	u.enter("Hide", "tpyo/**")
	table := all[*look.Text](u.screen())
	heading := table[slices.IndexFunc(table, func(text *look.Text) bool { return text.String() == "Why" })]
	top := fyne.CurrentApp().Driver().AbsolutePositionForObject(heading).Y
	if top > u.fyne.Canvas().Size().Height-200 {
		t.Errorf("the table starts at %v, in a window of %v", top, u.fyne.Canvas().Size())
	}
	u.sees(`The Hide rule "tpyo/**" matches nothing`, ".env|It may hold credentials")
}

func TestAShowRuleThatShowsNothingSaysSo(t *testing.T) {
	u := openFiles(t)
	u.enter("Show", ".env")
	u.sees(`The Show rule ".env" shows nothing`, ".env|It may hold credentials")
	u.seesNo("include")
	u.seesNo("exclude")
	u.press("Back to all folders")
	u.seesNo("shows .env")
}
