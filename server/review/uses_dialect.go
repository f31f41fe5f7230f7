package review

// This file holds the lines that mean one thing in most languages and another in a
// few, so that only the file's type can tell a definition from a use.

import (
	"path"
	"strings"

	"confer/server/lazyregexp"
	"confer/server/terms"
)

// blockLanguages pass a block after a call's arguments, as in Kotlin's
// "retry(3) { send() }". Elsewhere, that line defines a method or a constructor.
var blockLanguages = terms.SetOf(".kt .kts .swift .scala .groovy .gradle .rb")

var (
	nameWithBlock = lazyregexp.New(`^\s*(\w+)\s*(?:<.*>)?\s*(?:\(.*\))?\s*\{`)
	// C# writes attributes before a member: [Range(1, 9)].
	leadingAttributes = lazyregexp.New(`^(?:\s*\[(?:[^\]"]|"[^"]*")*\])+`)
)

func takesBlocks(file string) bool { return blockLanguages.Has(path.Ext(file)) }

// isCallWithBlock reports whether a line of a file is such a call. A name in
// capitals is an enumeration's value with a body of its own.
func isCallWithBlock(file, line string) bool {
	if !takesBlocks(file) {
		return false
	}
	match := nameWithBlock().FindStringSubmatch(line)
	return match != nil && match[1] != strings.ToUpper(match[1])
}

// memberOfType is memberIn for a line of a file. In C# the name always comes last:
// a property has no mark after it but its braces, which may be on the next line.
func memberOfType(file, line string) string {
	if path.Ext(file) != ".cs" {
		return memberIn(line)
	}
	head, _, _ := strings.Cut(leadingAttributes().ReplaceAllString(line, ""), "{")
	head, _, _ = strings.Cut(head, "//")
	return memberIn(head + ";")
}
