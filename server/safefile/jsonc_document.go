package safefile

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"confer/server/lazyregexp"

	"github.com/tailscale/hujson"
)

var errNotObject = errors.New("it does not hold a JSON object")

// A document is a JSONC text with its syntax tree. Edits are made to the text, at
// the tree's offsets, so that they cannot disturb any other byte.
type document struct {
	text []byte
	root hujson.Value
}

// parseDocument adds an empty object to a text that has only space and comments.
func parseDocument(text []byte) (document, error) {
	root, err := ParseJSONC(parsable(text))
	if err != nil {
		filled := slices.Concat(WithLineEnd(text), []byte("{}"+LineEnd(text)))
		root, fillErr := ParseJSONC(parsable(filled))
		if fillErr != nil || root.StartOffset < len(text) {
			return document{}, err
		}
		return document{filled, root}, nil
	}
	if root.Value.Kind() != '{' {
		return document{}, errNotObject
	}
	return document{text, root}, nil
}

// An item is a member of an object or an element of an array.
type item struct {
	// first is where the item starts: a member's name, or the element itself.
	first hujson.Value
	value hujson.Value
}

// commaOffset is where the comma after the item is, if it has one.
func (it item) commaOffset() int { return it.value.EndOffset + len(it.value.AfterExtra) }

func itemsOf(container hujson.Value) []item {
	var items []item
	switch c := container.Value.(type) {
	case *hujson.Object:
		for _, member := range c.Members {
			items = append(items, item{member.Name, member.Value})
		}
	case *hujson.Array:
		for _, element := range c.Elements {
			items = append(items, item{element, element})
		}
	}
	return items
}

// indexOf returns the index of the item that a key names, or -1.
func indexOf(container hujson.Value, key string) int {
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i, member := range slices.Backward(c.Members) {
			if member.Name.Value.(hujson.Literal).String() == key {
				return i
			}
		}
	case *hujson.Array:
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(c.Elements) {
			return i
		}
	}
	return -1
}

// descend follows a path as far as it exists, and returns the keys that remain.
func (d document) descend(path []string) (found hujson.Value, missing []string) {
	found = d.root
	for depth, key := range path {
		i := indexOf(found, key)
		if i < 0 {
			return found, path[depth:]
		}
		found = itemsOf(found)[i].value
	}
	return found, nil
}

// isOneLine reports whether the text was written without line breaks, which an
// empty object does not show.
func (d document) isOneLine() bool {
	return len(itemsOf(d.root)) > 0 && !hasLineBreak(d.text[d.root.StartOffset:d.root.EndOffset])
}

// indentUnit is one level of the text's indentation.
func (d document) indentUnit() string {
	const usual = "  "
	members := itemsOf(d.root)
	if len(members) == 0 {
		return usual
	}
	return cmp.Or(marginAt(d.text, members[0].first.StartOffset), usual)
}

// A place is where a new item goes in the text, and what goes around it.
type place struct {
	offset        int
	before, after string
	// ownLine is set if the item starts a new line, which has this margin.
	ownLine bool
	margin  string
	// commaOffset is where the item before it needs a comma, or zero.
	commaOffset int
}

// onlyPlace is the place in an empty object or array.
func (d document) onlyPlace(container hujson.Value) place {
	if d.isOneLine() {
		return place{offset: container.StartOffset + 1}
	}
	outer := marginAt(d.text, container.StartOffset)
	where := place{offset: d.contentEnd(container), ownLine: true, margin: outer + d.indentUnit()}
	if !hasLineBreak(d.text[where.offset:container.EndOffset]) {
		where.after = LineEnd(d.text) + outer
	}
	return where
}

// firstPlace is the place before the first item.
func (d document) firstPlace(container hujson.Value) place {
	first := itemsOf(container)[0].first
	where := place{offset: container.StartOffset + 1, after: ","}
	if !hasLineBreak(first.BeforeExtra) {
		return where
	}
	where.ownLine = true
	where.margin = marginAt(d.text, first.StartOffset)
	// A comment beside the bracket stays there.
	restOfLine, _, _ := bytes.Cut(d.text[where.offset:], []byte("\n"))
	restOfLine = bytes.TrimSuffix(restOfLine, []byte("\r"))
	content := bytes.TrimLeft(restOfLine, " \t")
	if len(content) == 0 || bytes.HasPrefix(content, []byte("//")) {
		where.offset += len(restOfLine)
	}
	return where
}

// lastPlace is the place after the last item and the comments that follow it.
func (d document) lastPlace(container hujson.Value) place {
	items := itemsOf(container)
	last := items[len(items)-1]
	if !hasLineBreak(last.first.BeforeExtra) {
		return place{offset: last.value.EndOffset, before: ", "}
	}
	where := place{offset: d.contentEnd(container), ownLine: true, margin: marginAt(d.text, last.first.StartOffset)}
	if d.text[last.commaOffset()] == ',' {
		where.after = "," // the text is written with trailing commas
	} else {
		where.commaOffset = last.value.EndOffset
	}
	return where
}

// contentEnd is the offset of the space before a container's closing bracket.
func (d document) contentEnd(container hujson.Value) int {
	return len(bytes.TrimRight(d.text[:container.EndOffset-1], " \t\r\n"))
}

// without returns the text without a container's ith item and one comma.
func (d document) without(container hujson.Value, i int) []byte {
	items := itemsOf(container)
	start, end := items[i].first.StartOffset, items[i].value.EndOffset
	inside, closing := container.StartOffset+1, container.EndOffset-1
	if len(items) == 1 && d.commentsIn(inside, closing) == "" {
		return splice(d.text, inside, closing, "")
	}
	// The cuts are made from the back, so that the earlier offsets hold.
	text := d.text
	ownComma := items[i].commaOffset()
	hasOwnComma := text[ownComma] == ','
	if hasOwnComma {
		text = splice(text, ownComma, ownComma+1, "")
	}
	if comments := d.commentsIn(start, end); comments != "" {
		text = splice(text, start, end, comments)
	} else {
		text = cut(text, start, end)
	}
	if !hasOwnComma && i > 0 {
		previousComma := items[i-1].commaOffset()
		text = splice(text, previousComma, previousComma+1, "")
	}
	return text
}

// stringOrComment matches strings too, so that a "//" in one is passed over.
var stringOrComment = lazyregexp.New(`"(?:[^"\\]|\\.)*"|//[^\n]*|/\*(?s:.*?)\*/`)

// commentsIn returns the comments of a part of the text that is going away, as
// text that can stand in its place.
func (d document) commentsIn(start, end int) string {
	var comments strings.Builder
	for _, match := range stringOrComment().FindAllString(string(d.text[start:end]), -1) {
		switch {
		case strings.HasPrefix(match, "//"):
			comments.WriteString(strings.TrimSuffix(match, "\r") + LineEnd(d.text) + marginAt(d.text, start))
		case strings.HasPrefix(match, "/*"):
			comments.WriteString(match + " ")
		}
	}
	return comments.String()
}
