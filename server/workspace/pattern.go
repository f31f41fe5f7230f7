package workspace

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// A pattern is a line of a .gitignore or a glob from the settings. Both follow
// git: with no slash it matches a name at any depth, else a path from its base.
type pattern struct {
	base     string // the folder it was written for: absolute, in and ending with forward slashes
	under    string // what stands in for base, as Glob.Under does
	glob     string
	anchored bool
	dirOnly  bool
	negated  bool
	anyCase  bool
	// head and tail are the literal ends of glob, which rule most names out.
	head, tail string
}

func newPattern(base, glob string, anyCase bool) pattern {
	p := pattern{base: base, anyCase: anyCase}
	if anyCase {
		p.base, glob = strings.ToLower(base), strings.ToLower(glob)
	}
	glob, p.dirOnly = strings.CutSuffix(glob, "/")
	p.anchored = strings.Contains(glob, "/")
	p.glob = strings.TrimPrefix(glob, "/")

	const special = `*?[]{}\/`
	p.head = p.glob[:strings.IndexAny(p.glob+"*", special)]
	p.tail = p.glob[strings.LastIndexAny(p.glob, special)+1:]
	return p
}

// subject returns the part of an entry's path that p is matched against.
func (p *pattern) subject(e *entry) (string, bool) {
	path := e.path
	if p.anyCase {
		path = e.lowerPath
	}
	rel, ok := strings.CutPrefix(path, p.base)
	if !p.anchored {
		return rel[strings.LastIndexByte(rel, '/')+1:], ok
	}
	return p.under + rel, ok
}

func (p *pattern) matches(e *entry) bool {
	subject, ok := p.subject(e)
	return ok && (e.isDir || !p.dirOnly) && strings.HasSuffix(subject, p.tail) && strings.HasPrefix(subject, p.head) &&
		doublestar.MatchUnvalidated(p.glob, subject)
}

// leadsThrough reports whether p spells out a folder on the way to what it
// matches, as vendor/ours/** does with vendor. A ** spells nothing out, or
// **/.github/** would open every package in node_modules.
func (p *pattern) leadsThrough(e *entry) bool {
	subject, ok := p.subject(e)
	if !ok || !strings.HasPrefix(subject, p.head) {
		return false
	}
	for i := range len(p.glob) {
		if lead := p.glob[:i]; p.glob[i] == '/' && !strings.HasSuffix(lead, "**") {
			if matched, _ := doublestar.Match(lead, subject); matched {
				return true
			}
		}
	}
	return false
}

type patterns []pattern

// match gives the verdict of the last pattern that matches.
func (ps patterns) match(e *entry) bool {
	for i := range slices.Backward(ps) {
		if ps[i].matches(e) {
			return !ps[i].negated
		}
	}
	return false
}

// matchInAnyRoot judges each root's patterns by themselves, so that a ! in one
// root does not undo another's.
func (ps patterns) matchInAnyRoot(e *entry) bool {
	for start, end := 0, 1; end <= len(ps); end++ {
		if end < len(ps) && ps[end].base == ps[start].base {
			continue
		}
		if ps[start:end].match(e) {
			return true
		}
		start = end
	}
	return false
}

// gitSyntax turns git's globs into doublestar's, which have braces and lack
// named classes. Escapes are listed so that they pass as they are.
var gitSyntax = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
		"[:digit:]", "0-9", "[:xdigit:]", "0-9a-fA-F", "[:lower:]", "a-z", "[:upper:]", "A-Z",
		"[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9", "[:space:]", " \t", "[:blank:]", " \t")
})

// withIgnoreFile returns ps and then the lines of a .gitignore in folder base.
func (ps patterns) withIgnoreFile(base, text string) patterns {
	ps = slices.Clip(ps)
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \r\n")
		if strings.HasSuffix(line, `\`) {
			line += " "
		}
		if line == "" || line[0] == '#' {
			continue
		}
		line, negated := strings.CutPrefix(line, "!")
		line = gitSyntax().Replace(line)
		if strings.HasSuffix(strings.TrimSuffix(line, "/"), "/**") {
			end := len(strings.TrimSuffix(line, "/"))
			line = line[:end] + "/*" + line[end:] // git's dir/** does not match dir itself
		}
		if p := newPattern(base, line, foldsCase); doublestar.ValidatePattern(p.glob) {
			p.negated = negated
			ps = append(ps, p)
		}
	}
	return ps
}

// CheckGlobCost bounds the time to match a glob, which doubles with each pair of braces.
func CheckGlobCost(glob string) error {
	const maxBraces = 6
	if strings.Count(glob, "{") > maxBraces {
		return fmt.Errorf("the glob %q has more than %d pairs of braces", Clip(glob, 200), maxBraces)
	}
	return nil
}

// compileGlobs reads globs as people type them: in any letter case, with ./ or
// the folder's own path in front, or with Windows's slashes.
func compileGlobs(globs []Glob) (patterns, error) {
	var ps patterns
	for _, g := range globs {
		base := folderPrefix(g.Base)
		glob := strings.ReplaceAll(strings.TrimSpace(g.Pattern), `\`, "/")
		for _, prefix := range [...]string{"./", base} {
			if len(glob) > len(prefix) && strings.EqualFold(glob[:len(prefix)], prefix) {
				glob = glob[len(prefix)-1:]
			}
		}
		glob, negated := strings.CutPrefix(glob, "!")
		if strings.HasPrefix(glob, "~/") || strings.HasPrefix(glob, "../") {
			return nil, fmt.Errorf("the glob %q must start from the folder, as in docs/**", g.Pattern)
		}
		if err := CheckGlobCost(glob); err != nil {
			return nil, err
		}
		glob = strings.NewReplacer("/./", "/", "//", "/").Replace(glob)
		if !doublestar.ValidatePattern(glob) {
			return nil, fmt.Errorf("%q is not a valid glob", g.Pattern)
		}
		p := newPattern(base, glob, true)
		for _, name := range split(strings.ToLower(g.Under)) {
			if p.matches(newEntry(p.base+name, true)) {
				p = newPattern(base, "**", true) // it covers the whole repository
				break
			}
			p.under += name + "/"
		}
		p.negated = negated
		ps = append(ps, p)
		if strings.Contains(p.glob, "[") { // as in app/[id], which may be a folder's own name
			p.glob = strings.NewReplacer("[", `\[`, "]", `\]`).Replace(p.glob)
			ps = append(ps, p)
		}
	}
	return ps, nil
}

// literalPattern matches one path below base.
func literalPattern(base, rel string) pattern {
	var glob strings.Builder
	for _, r := range "/" + rel {
		if strings.ContainsRune(`*?[]{}\`, r) {
			glob.WriteByte('\\')
		}
		glob.WriteRune(r)
	}
	return newPattern(base, glob.String(), foldsCase)
}

// folderPrefix returns how the paths of a folder's entries start.
func folderPrefix(dir string) string {
	return strings.TrimSuffix(filepath.ToSlash(dir), "/") + "/"
}
