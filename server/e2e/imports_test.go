package e2e

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// layers are the packages under server/. Each may import only those after it.
var layers = []string{
	"cmd/confer-mcp", "mcpserver", "doctor", "service",
	"activity", "analyze", "review", "opinion", "answer", "usage",
	"provider/chat", "provider/agent", "provider/suggest", "provider/pull", "provider/queue", "provider/reply", "provider", "toolserver",
	"rank", "cite", "git", "access", "workspace", "terms",
	"clientconfig", "opencode", "gitdir",
	"runs", "config", "secret", "proc", "safefile", "toolschema", "lazyregexp",
}

// layer places a package, given by its folder. The app is above the server, and
// the code that tests and measures them is above both.
func layer(dir string) (depth int, known bool) {
	name, inServer := strings.CutPrefix(dir, "server/")
	switch top, _, _ := strings.Cut(name, "/"); {
	case !inServer:
		return -1, true
	case top == "testkit" || top == "e2e" || top == "bench":
		return -2, true
	}
	depth = slices.Index(layers, name)
	return depth, depth >= 0
}

// The files are read directly, so that every system's and build tag's count.
func TestImportsPointDown(t *testing.T) {
	project, seen := os.DirFS("../.."), map[string]bool{}
	err := fs.WalkDir(project, ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.Contains([]string{".git", "dist", "testdata"}, entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go"):
			return nil
		}
		dir := path.Dir(file)
		seen[dir] = true
		from, known := layer(dir)
		if !known {
			t.Errorf("%s has no place among the layers", dir)
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), "../../"+file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			target, ours := strings.CutPrefix(imported, "confer/")
			if to, _ := layer(target); ours && to < from {
				t.Errorf("%s imports %s, which is above it", file, imported)
			}
			if strings.HasPrefix(dir, "server/") && (ours && !strings.HasPrefix(target, "server/") || strings.HasPrefix(imported, "fyne.io/") || imported == "C") {
				t.Errorf("%s imports %s, but the server must build and run without a desktop", file, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range layers {
		if !seen["server/"+name] {
			t.Errorf("the layer %s has no files", name)
		}
	}
}
