package review

// This file picks, from the uses of changed names, those that the result names
// with no model's word for them: the uses of a name that no longer exists. They
// are read as facts, so a name that could mean something else is left to the reviewers.

import (
	"path"
	"slices"
	"strings"

	"confer/server/lazyregexp"
	"confer/server/terms"
)

// staleUses returns the candidates that use a name which nothing defines any more.
func staleUses(candidates []candidate) []Use {
	// A name may live on in a form that the count does not take for a definition.
	livesOn := map[string]bool{}
	for _, c := range candidates {
		// The file's author saw the name go, and still wrote it: it is now imported, or made in another way.
		isRewritten := c.Path == c.name.path && c.isInserted && !isComment(c.Code)
		if isRewritten || (c.defines && sameLanguage(c.Path, c.name.path)) {
			livesOn[c.name.text] = true
		}
	}

	var stale []candidate
	for _, c := range candidates {
		isGone := c.isGone && !livesOn[c.name.text]
		// In a comment or a message, a plain word is most often only a word.
		isName := isCompound(c.name.text) || isInCode(c.Code, c.name.text)
		if isGone && isName && mayBeStaleIn(c.Path, c.role, c.name) {
			stale = append(stale, c)
		}
	}
	slices.SortFunc(stale, sourceFirst)
	var uses []Use
	for _, c := range stale {
		uses = append(uses, Use{Name: c.name.text, Place: c.Place})
	}
	return uses
}

// mayBeStaleIn reports whether a gone name is likely to mean the same thing in a file.
// A compound such as maxRetries does so anywhere, and a plain word only in code of
// its own language. A plain member, such as a field called name, never does.
func mayBeStaleIn(file string, role terms.Role, n name) bool {
	switch {
	case role == terms.Generated || isHistory(file):
		return false
	case isCompound(n.text):
		return true
	}
	return !n.isMember && sameLanguage(file, n.path)
}

// isCompound reports whether an identifier is made of several words.
func isCompound(identifier string) bool {
	parts := 0
	for range terms.Parts([]byte(identifier)) {
		parts++
	}
	return parts > 1
}

var stringOrComment = lazyregexp.New(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\s(?://|# ).*`)

// isInCode reports whether a line has a word outside its strings and comments.
func isInCode(line, word string) bool {
	return !isComment(line) && slices.Contains(identifiers(stringOrComment().ReplaceAllString(line, " ")), word)
}

// isHistory reports whether a file tells of the past, where old names belong.
func isHistory(file string) bool {
	if terms.RoleOf(file, nil) != terms.Prose {
		return false
	}
	name := strings.ToLower(strings.TrimSuffix(file, path.Ext(file)))
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return slices.Contains([]string{"changelog", "changes", "history", "news", "releases"}, part)
	})
}
