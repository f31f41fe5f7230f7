package review

import (
	"fmt"
	"strings"
	"testing"

	"confer/server/git"
)

// usesAfter changes one file of a folder, and returns what that leaves behind.
func usesAfter(t *testing.T, path, before, after string, others map[string]string) uses {
	t.Helper()
	others[path] = after
	found, err := findUses(t.Context(), folderWith(t, others), []*git.File{edited(path, before, after)})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestWhatAChangeLeavesBehind(t *testing.T) {
	for name, c := range map[string]struct {
		ext, before, after, use string
		// gone is set when the result itself must name the use.
		gone bool
	}{
		"a renamed function": {"go", "func Total() int {\n\treturn 1\n}\n", "func Sum() int {\n\treturn 1\n}\n", "\treturn cart.Total()", true},
		"a new parameter":    {"rb", "def charge(card)\nend\n", "def charge(card, cents)\nend\n", "charge(card)", false},
		"a long signature":   {"py", "def charge(\n    card,\n):\n    pass\n", "def charge(\n    card,\n    cents,\n):\n    pass\n", "charge(card)", false},
		"a removed method":   {"java", "class A {\n  public int itemCount() {\n    return 1;\n  }\n}\n", "class A {\n}\n", "int n = a.itemCount();", true},
		"a renamed field":    {"rs", "pub struct A {\n    pub max_size: usize,\n}\n", "pub struct A {\n    pub limit: usize,\n}\n", "    let n = a.max_size;", true},
		"a plain field":      {"go", "type A struct {\n\tName string\n}\n", "type A struct {\n\tTitle string\n}\n", "\tprint(b.Name)", false},
		"a new variant":      {"ts", "export enum Shape {\n  Circle,\n}\n", "export enum Shape {\n  Circle,\n  Square,\n}\n", "    case Shape.Circle:", false},
		"a constant's value": {"js", "export const TIMEOUT = 5\n", "export const TIMEOUT = 5000\n", "wait(TIMEOUT * 1000)", false},
		"a prototype":        {"h", "int open_file(char *path);\n", "int open_file(char *path, int mode);\n", "  fd = open_file(name);", false},
		"now imported":       {"py", "def slug(text):\n    pass\n", "from text import slug\n", "print(slug(title))", false},
	} {
		found := usesAfter(t, "lib."+c.ext, c.before, c.after, map[string]string{"app/main." + c.ext: "\n" + c.use + "\n"})
		want := fmt.Sprintf("app/main.%s:2: %s\n", c.ext, strings.TrimSpace(c.use))
		if got := found.excerpt(maxUseBytes).String(); !strings.Contains(got, want) {
			t.Errorf("%s: reviewers get %q", name, got)
		}
		if (len(found.stale) == 1) != c.gone {
			t.Errorf("%s: the result names %+v", name, found.stale)
		}
	}
}

func TestCallsWithATrailingBlockAreLeftBehind(t *testing.T) {
	const before, after = "fun withRetry(times: Int = 1, block: () -> Unit) {\n}\n", "fun retrying(times: Int = 1, block: () -> Unit) {\n}\n"
	for _, use := range []string{
		"fun main() {\n    withRetry(3) {\n        send()\n    }\n}\n",
		"fun main() {\n    withRetry(times) { send() }\n}\n",
		"class SendTest : FunSpec({\n    withRetry {\n        send()\n    }\n})\n",
	} {
		found := usesAfter(t, "Retry.kt", before, after, map[string]string{"Main.kt": use})
		if len(found.stale) != 1 || found.stale[0].Location() != "Main.kt:2" {
			t.Errorf("of %q, the result names %+v", use, found.stale)
		}
		found = usesAfter(t, "Retry.kt", before, after, map[string]string{"Main.kt": use, "Other.kt": before})
		if len(found.stale) > 0 {
			t.Errorf("with another definition, the result names %+v", found.stale)
		}
		found = usesAfter(t, "Main.kt", use, "\n", map[string]string{"Other.kt": "val sent = withRetry(2) { send() }\n"})
		if len(found.stale) > 0 {
			t.Errorf("a call was removed, and the result names %+v", found.stale)
		}
	}
}

func TestUsesOfAPropertyAreLeftBehind(t *testing.T) {
	class := func(member string) string { return "public class Cart\n{\n    " + member + "\n}\n" }
	const use = "var cart = new Cart\n{\n    ItemCount = 3,\n};\nPrint(cart.ItemCount);\n"
	for _, property := range []string{
		"public int ItemCount { get; set; }",
		"public Dictionary<string, int> ItemCount { get; private init; } = new();",
		"public int ItemCount\n    {\n        get { return count; }\n    }",
		"public int ItemCount => items.Count;",
		"[JsonIgnore]\n    [Range(1, 9)] public int ItemCount { get; }",
	} {
		found := usesAfter(t, "Cart.cs", class(property), class(""), map[string]string{"Main.cs": use + "// See JsonIgnore.\n"})
		if len(found.stale) != 2 {
			t.Errorf("of %q, the result names %+v", property, found.stale)
		}
		found = usesAfter(t, "Cart.cs", class("public int ItemCount;"), class(""), map[string]string{"Main.cs": use, "Base.cs": class(property)})
		if len(found.stale) > 0 {
			t.Errorf("%q still defines it, and the result names %+v", property, found.stale)
		}
	}
}

func TestANameThatIsStillDefinedIsNotGone(t *testing.T) {
	found := usesAfter(t, "a.go", "func cartTotal() {}\n", "\n", map[string]string{"b.go": "func cartTotal() {}\n", "c.go": "var n = cartTotal()\n"})
	if len(found.stale) > 0 {
		t.Errorf("got %+v", found.stale)
	}
}

func TestAChangedBodyNeedsNoSearch(t *testing.T) {
	file := edited("a.go", "func Total() int {\n\treturn count * price\n}\n", "func Total() int {\n\treturn price\n}\n")
	if names := changedNames([]*git.File{file}); len(names) > 0 {
		t.Errorf("got %+v", names)
	}
}

func TestUsesAreFewAndSourceComesFirst(t *testing.T) {
	others := map[string]string{"z/ship.go": "\tpay(cartTotal())\n", "CHANGELOG.md": "Added cartTotal.\n", "guide.md": "Call cartTotal.\n"}
	for i := range 60 {
		others[fmt.Sprintf("a%d_test.go", i)] = strings.Repeat("\tcheck(cartTotal())\n", 5)
	}
	found := usesAfter(t, "cart.go", "func cartTotal() {}\n", "func cartSum() {}\n", others)
	list := found.excerpt(1 << 20).String()
	if lines := strings.Split(list, "\n"); len(list) > maxUseBytes+100 || !strings.HasPrefix(lines[2], "z/ship.go:1:") || !strings.Contains(list, "search_text for more") {
		t.Errorf("reviewers get %d bytes:\n%s", len(list), list)
	}
	if len(found.stale) != 302 || found.stale[0].Path != "z/ship.go" {
		t.Errorf("the result names %d uses, from %+v", len(found.stale), found.stale[0])
	}
}
