package review

// This file finds the names whose other uses a change may have left behind. It
// has no parser: a definition is known by how its line looks, in any language.

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"confer/server/git"
	"confer/server/terms"
)

// A nameKind says what a change did to a name. A later kind matters more.
type nameKind int

const (
	// A nearbyName is on a line that was rewritten. Several of them on a line
	// elsewhere suggest a copy that needs the same edit.
	nearbyName nameKind = iota
	// A droppedName was used, and its file's new lines no longer use it.
	droppedName
	// A declaredName follows a word such as const or struct on a rewritten line, or
	// is a type whose members changed. It may be local, or only used there.
	declaredName
	// A changedName has a definition whose first line or signature was rewritten.
	changedName
	// A removedName had a definition, and its file has none now.
	removedName
)

// A name is an identifier that a change touched.
type name struct {
	text string
	kind nameKind
	// path is the file where that happened.
	path string
	// isMember is set for a field or an enumeration's value, whose other
	// definitions cannot be told from uses.
	isMember bool
}

// names holds the strongest kind of each identifier.
type names map[string]name

func (all names) add(n name) {
	const shortest = 3
	known, seen := all[n.text]
	if len(n.text) >= shortest && !keywords.Has(n.text) && (!seen || n.kind > known.kind) {
		all[n.text] = n
	}
}

var (
	declaringWords = terms.SetOf("const let var val struct enum union class interface type def fn func function")
	keywords       = terms.SetOf(`const let var val struct enum union class interface type def func function pub public private protected
		static final readonly export import from return self this new void int char bool true false null nil none None True False
		for while else elif case switch break continue async await try catch finally throw throws raise and not the mut use impl`)
)

// changedNames returns the names that the files' changes touch, those that
// matter most first. It returns none unless some definition changed, since the
// search for uses reads the whole folder.
func changedNames(files []*git.File) []name {
	all := names{}
	code := slices.DeleteFunc(slices.Clone(files), func(file *git.File) bool {
		role := terms.RoleOf(file.Path, nil)
		return file.Generated || role == terms.Prose || role == terms.Data || role == terms.Generated
	})
	for _, file := range code {
		all.addDefinitions(file)
	}
	if len(all) == 0 {
		return nil
	}
	for _, file := range code {
		all.addUses(file)
	}
	// Of two names of one kind, the longer is less likely to be there by chance.
	return slices.SortedFunc(maps.Values(all), func(a, b name) int {
		return cmp.Or(cmp.Compare(b.kind, a.kind), cmp.Compare(len(b.text), len(a.text)), cmp.Compare(a.text, b.text))
	})
}

// addDefinitions adds the names whose definitions a file's change removes or alters.
func (all names) addDefinitions(file *git.File) {
	if file.Status == git.Added {
		return
	}
	oldPath := cmp.Or(file.From, file.Path)
	if file.Status == git.Deleted || path.Base(oldPath) != path.Base(file.Path) {
		_, module := terms.SplitPath(oldPath) // as imports name it
		all.add(name{text: module, kind: changedName, path: oldPath})
	}

	before, after := sourceOf(oldPath, file.Before.String()), sourceOf(file.Path, file.After.String())
	stillDefined := map[string]bool{}
	for _, line := range changedLines(file, git.Inserted) {
		if !isCode(line.Text) {
			continue
		}
		defined := after.definitionAt(line.New)
		// A type that gains a member leaves behind the switches over it, and its other
		// implementations. One whose own first line is inserted is new, or is seen below.
		if !stillDefined[defined.owner] {
			all.addOwner(defined, oldPath)
		}
		stillDefined[defined.name] = true
	}
	for _, line := range changedLines(file, git.Dropped) {
		// Comments count here, since examples and type annotations are written in them.
		for _, declared := range declaredIn(line.Text) {
			all.add(name{text: declared, kind: declaredName, path: oldPath})
		}
		if !isCode(line.Text) {
			continue
		}
		defined := before.definitionAt(line.Old)
		kind := removedName
		if stillDefined[defined.name] {
			kind = changedName
		}
		all.add(name{text: defined.name, kind: kind, path: oldPath, isMember: defined.isMember})
		all.addOwner(defined, oldPath)
	}
}

// addOwner adds the function or the type that a changed line is a part of, if any.
func (all names) addOwner(defined definition, path string) {
	kind := changedName
	if defined.isMember {
		kind = declaredName
	}
	all.add(name{text: defined.owner, kind: kind, path: path})
}

// addUses adds the other names on the lines that a file's change drops.
func (all names) addUses(file *git.File) {
	if file.Status == git.Deleted {
		return
	}
	stillUsed := map[string]bool{}
	for _, line := range changedLines(file, git.Inserted) {
		for _, word := range identifiers(line.Text) {
			stillUsed[word] = true
		}
	}
	for _, line := range changedLines(file, git.Dropped) {
		for _, word := range identifiers(line.Text) {
			kind := droppedName
			if stillUsed[word] || isComment(line.Text) {
				kind = nearbyName
			}
			// A short, plain word such as "name" is everywhere. It shows nothing, and slows the search.
			const longWord = 8
			if len(word) >= longWord || isCompound(word) {
				all.add(name{text: word, kind: kind, path: file.Path})
			}
		}
	}
}

// A source is one side of a changed file. Its lines are split when they are first needed.
type source struct {
	path  string
	text  string
	lines []string
}

func sourceOf(path, text string) *source { return &source{path: path, text: text} }

// line returns the line with a number, or "" past either end.
func (s *source) line(number int) string {
	if s.lines == nil {
		s.lines = strings.Split(s.text, "\n")
	}
	if number < 1 || number > len(s.lines) {
		return ""
	}
	return s.lines[number-1]
}

// A definition is what one line has to do with defining a name.
type definition struct {
	// name is what the line defines, if anything.
	name     string
	isMember bool
	// owner is the type of a member, or the function whose signature goes on in this line.
	owner string
}

func (s *source) definitionAt(number int) definition {
	line := s.line(number)
	if !isCode(line) || isCallWithBlock(s.path, line) {
		return definition{}
	}
	defined, kind := definedBy(line, s.line(number+1))
	if kind != terms.NoDefinition && kind != terms.Block {
		return definition{name: defined}
	}
	above := s.parentOf(number)
	parent := strings.TrimSpace(s.line(above))
	owner, ownerKind := definedBy(s.line(above), s.line(above+1))
	switch {
	case above == 0:
		return definition{name: prototypeIn(line)}
	case parent == "const (" || parent == "var (":
		return definition{name: memberIn(line), isMember: true}
	case ownerKind == terms.Class:
		return definition{name: memberOfType(s.path, line), isMember: true, owner: owner}
	case ownerKind == terms.Function && s.isInSignature(above, number):
		return definition{owner: owner}
	}
	return definition{}
}

// definedBy returns the name that a line defines, given the line after it.
func definedBy(line, next string) (string, terms.DefinitionKind) {
	d := terms.Defines([]byte(line), []byte(next))
	if d.Kind == terms.NoDefinition {
		return "", d.Kind
	}
	return line[d.Start:d.End], d.Kind
}

// parentOf returns the nearest line above that is indented less, or 0.
func (s *source) parentOf(number int) int {
	// This is the length of a long type, and keeps a rewritten table from costing the square of its own.
	const maxLinesUp = 300
	indent := indentOf(s.line(number))
	for above := number - 1; indent > 0 && above >= max(1, number-maxLinesUp); above-- {
		line := s.line(above)
		trimmed := strings.TrimSpace(line)
		// A brace or "public:" on a line of its own belongs to the line above it.
		isMark := trimmed == "{" || slices.Contains([]string{"public:", "protected:", "private:"}, trimmed)
		if trimmed != "" && !isMark && !isComment(line) && indentOf(line) < indent {
			return above
		}
	}
	return 0
}

// isInSignature reports whether the bracket that opens on the first line is still open at the given one.
func (s *source) isInSignature(first, number int) bool {
	depth := 0
	for i := first; i < number; i++ {
		depth += strings.Count(s.line(i), "(") - strings.Count(s.line(i), ")")
		if depth <= 0 {
			return false
		}
	}
	return true
}

// prototypeIn returns the function that a line at the margin declares, as in a C
// header's "int open(char *path);".
func prototypeIn(line string) string {
	head, _, hasParameters := strings.Cut(line, "(")
	words := identifiers(head)
	if indentOf(line) > 0 || !hasParameters || len(words) < 2 || strings.ContainsAny(head, `#=."'`) {
		return ""
	}
	return words[len(words)-1]
}

// memberIn returns the field or value that a line of a type declares. The name
// stands last before a mark, as in "final int size = 0;" and "size: usize", or else
// first, as in Go's "Size int".
func memberIn(line string) string {
	line, _, _ = strings.Cut(line, "`")
	line, _, _ = strings.Cut(line, "//")
	mark := strings.IndexAny(line, ":=;(")
	if mark < 0 {
		mark = len(line)
	}
	words := identifiers(line[:mark])
	switch {
	case len(words) == 0 || strings.ContainsAny(strings.TrimSpace(line)[:1], `@#"'`):
		return ""
	case mark == len(line):
		return words[0]
	}
	return words[len(words)-1]
}

// declaredIn returns the names that follow a declaring word in a line.
func declaredIn(line string) []string {
	var declared []string
	words := identifiers(line)
	for i := 1; i < len(words); i++ {
		if declaringWords.Has(words[i-1]) && strings.Contains(line, words[i-1]+" "+words[i]) {
			declared = append(declared, words[i])
		}
	}
	return declared
}

func identifiers(line string) []string {
	var words []string
	for start, end := range terms.Names([]byte(line)) {
		words = append(words, line[start:end])
	}
	return words
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func isCode(line string) bool { return strings.TrimSpace(line) != "" && !isComment(line) }

// isComment judges a line alone, so it misses the middle of a doc string.
func isComment(line string) bool {
	trimmed := strings.TrimSpace(line)
	for _, opening := range []string{"//", "/*", "* ", "# ", "-- ", `"""`} {
		if strings.HasPrefix(trimmed, opening) {
			return true
		}
	}
	return false
}
