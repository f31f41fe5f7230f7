package access_test

import (
	"strings"
	"testing"

	"confer/server/access"
	"confer/server/config"
	"confer/server/testkit"
)

func TestAnIncludeThatShowsNothingIsAFault(t *testing.T) {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{
		"main.go": "", ".env": "", ".ssh/config": "", "private/plan.txt": "", "dist/app.js": "", "node_modules/a/README.md": "",
	})
	for glob, problem := range map[string]string{
		".env":       "shows nothing",
		".ssh/**":    "shows nothing",
		"private/**": "shows nothing",
		"*.md":       "shows nothing",
		"tpyo/**":    "matches nothing",
		"dist/**":    "",
		"main.go":    "",
		"!*.map":     "",
	} {
		faults := access.RootFaults(t.Context(), config.Root{Path: dir, Exclude: []string{"private"}, Include: []string{glob}})
		switch {
		case problem == "" && len(faults) == 0:
		case problem == "" || len(faults) != 1:
			t.Errorf("%s has the faults %+v", glob, faults)
		case faults[0].Key != access.IncludeKey || !strings.HasPrefix(faults[0].Problem, problem):
			t.Errorf("%s: got %+v, want %q", glob, faults[0], problem)
		}
	}
}
