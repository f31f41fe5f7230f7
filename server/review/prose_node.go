package review

import (
	"slices"
	"strings"
)

type nodeKind int

const (
	paragraphNode nodeKind = iota // the first line of a paragraph
	wrappedNode                   // a later line of a paragraph
	itemNode                      // the first line of a list item
	titleNode                     // a heading, or a line that is all bold
	codeNode                      // a block of code
	fieldNode                     // a labelled value, a table's cell or a member of a JSON object
	recordNode                    // the fields that describe one thing, as its children
)

// A node is one statement, with those that are set under it.
type node struct {
	kind nodeKind
	// label is a field's name, as it was written. A record of labelled lines has that of its first.
	label string
	text  string
	// level is a title's depth, from 1.
	level    int
	children []*node
}

// isComplete reports whether a record is a table's row or a JSON object, which
// takes nothing from the lines around it.
func (n *node) isComplete() bool { return n.label == "" }

// is reports whether n is a field with the given role.
func (n *node) is(role fieldRole) bool { return n.kind == fieldNode && roleOf(n.label) == role }

// field returns a record's first field with the given role, or nil.
func (n *node) field(role fieldRole) *node {
	for _, child := range n.children {
		if child.is(role) {
			return child
		}
	}
	return nil
}

// value is the text of a record's field, or "" when it has none.
func (n *node) value(role fieldRole) string {
	field := n.field(role)
	if field == nil {
		return ""
	}
	return field.text
}

// ratesOrPlaces reports whether n is a record that gives a severity or a place.
func (n *node) ratesOrPlaces() bool {
	ratesProblem := n.field(problemField) != nil && slices.ContainsFunc(n.children, (*node).isRiskRating)
	return n.kind == recordNode && (n.field(severityField) != nil || n.field(placeField) != nil || ratesProblem)
}

// ownText is a statement as it is quoted.
func (n *node) ownText() string {
	switch {
	case n.kind == codeNode:
		return "`" + n.text + "`"
	case n.kind == fieldNode && !n.is(problemField):
		return strings.Trim(n.label, "* ") + ": " + n.text
	}
	return n.text
}

// allText is a statement with all that is set under it.
func (n *node) allText() string {
	text := n.ownText()
	for _, child := range n.children {
		text = joinText(text, child.allText())
	}
	return text
}

// joinText adds a part to a finding's text, until that is longer than is ever shown.
func joinText(text, part string) string {
	if len(text) > maxTextBytes {
		return text
	}
	return strings.TrimSpace(text + " " + strings.TrimSpace(part))
}
