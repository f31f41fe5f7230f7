package reply

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"confer/server/lazyregexp"
)

// This file reads arguments in the dialects that models mix: JSON, Python's
// literals and keyword arguments, and Gemma's bare keys. No JSON library takes
// them all, nor says where a value ends in the middle of other text.

// An object is a JSON object whose keys are not known in advance.
type object map[string]json.RawMessage

// encode is for strings, numbers, and values that are valid JSON already.
func encode(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

// textOf returns a JSON string's text, and "" for any other value.
func textOf(value json.RawMessage) string {
	var text string
	_ = json.Unmarshal(value, &text)
	return text
}

// unquote takes arguments out of the string in which OpenAI's format carries them.
// Some servers put that string in another.
func unquote(raw json.RawMessage) json.RawMessage {
	for bytes.HasPrefix(raw, []byte(`"`)) && json.Valid(raw) {
		raw = json.RawMessage(textOf(raw))
	}
	return raw
}

// IsWellFormed reports whether a call's arguments are valid JSON as they stand.
func IsWellFormed(arguments json.RawMessage) bool { return json.Valid(unquote(arguments)) }

// parseObject reads a call's arguments, which may be missing or slightly malformed.
func parseObject(raw json.RawMessage) (object, bool) {
	raw = unquote(raw)
	text := strings.TrimSpace(string(raw))
	if text == "" || text == "null" {
		return object{}, true
	}
	var fields object
	if json.Unmarshal(raw, &fields) == nil {
		return fields, true
	}
	fields, size := braces(text)
	// What follows could be a second call's arguments, which must not be lost.
	return fields, fields != nil && strings.Trim(text[size:], "} \r\n") == ""
}

// braces reads an object, from its opening brace on.
func braces(text string) (object, int) {
	s := scanner{rest: text}
	if !s.take("{") {
		return nil, 0
	}
	fields := s.members('}')
	return fields, len(text) - len(s.rest)
}

// parentheses reads a function's arguments, after the opening parenthesis.
var parentheses = members(')')

// members returns a reader of what follows an opening bracket.
func members(closing byte) func(string) (object, int) {
	return func(text string) (object, int) {
		s := scanner{rest: text}
		fields := s.members(closing)
		return fields, len(text) - len(s.rest)
	}
}

// A scanner consumes text from the front. Its methods return nil for what they
// cannot read.
type scanner struct {
	rest  string
	depth int
}

// take consumes a prefix and the space before it, if it is there.
func (s *scanner) take(prefix string) bool {
	rest, found := strings.CutPrefix(strings.TrimLeft(s.rest, " \t\r\n"), prefix)
	if found {
		s.rest = rest
	}
	return found
}

// atEnd reports whether the text, or the markup around the call, ends here.
// Small models often leave out the last closing brace.
func (s *scanner) atEnd() bool {
	rest := strings.TrimSpace(s.rest)
	return rest == "" || strings.HasPrefix(rest, "</") || strings.HasPrefix(rest, "```")
}

// members reads keys and values up to the closing bracket. A value with no key,
// as in read_file("a.go"), gets its position as its key.
func (s *scanner) members(closing byte) object {
	fields := object{}
	for !s.take(string(closing)) {
		key, hasKey := s.key()
		if !hasKey {
			if closing != ')' || variable().MatchString(s.rest) {
				return nil
			}
			key = strconv.Itoa(len(fields))
		}
		value := s.value()
		if value == nil {
			return nil
		}
		fields[key] = value
		if s.atEnd() {
			break
		}
		s.take(",")
	}
	return fields
}

var (
	keyAndSeparator = lazyregexp.New(`^\s*(?:"([^"\n]*)"|'([^'\n]*)'|([\w-]+))\s*[:=]`)
	variable        = lazyregexp.New(`^\s*[A-Za-z_]\w*\s*[,)]`)
)

func (s *scanner) key() (string, bool) {
	match := keyAndSeparator().FindStringSubmatch(s.rest)
	if match == nil {
		return "", false
	}
	s.rest = s.rest[len(match[0]):]
	return match[1] + match[2] + match[3], true
}

func (s *scanner) value() json.RawMessage {
	const maxDepth = 12
	s.depth++
	defer func() { s.depth-- }()
	switch {
	case s.depth > maxDepth:
		return nil
	case s.take("{"):
		if fields := s.members('}'); fields != nil {
			return encode(fields)
		}
		return nil
	case s.take("["):
		return s.list()
	case s.take(`<|"|>`): // Gemma 4
		return s.verbatim(`<|"|>`)
	case s.take("<escape>"): // FunctionGemma
		return s.verbatim("<escape>")
	case s.take(`r"`):
		return s.verbatim(`"`)
	case s.take(`"`):
		return s.quoted('"')
	case s.take("'"):
		return s.quoted('\'')
	default:
		return s.word()
	}
}

func (s *scanner) list() json.RawMessage {
	items := []json.RawMessage{}
	for !s.take("]") {
		item := s.value()
		if item == nil {
			return nil
		}
		items = append(items, item)
		s.take(",")
	}
	return encode(items)
}

// verbatim reads a string that has no escapes.
func (s *scanner) verbatim(closing string) json.RawMessage {
	text, rest, closed := strings.Cut(s.rest, closing)
	if !closed {
		return nil
	}
	s.rest = rest
	return encode(text)
}

// quoted reads a string up to its closing quote. A backslash that starts no JSON
// escape is kept, since it is nearly always part of a regular expression.
func (s *scanner) quoted(quote byte) json.RawMessage {
	text := []byte{'"'}
	for i := 0; i < len(s.rest); i++ {
		char := s.rest[i]
		next := s.rest[i+1 : min(i+2, len(s.rest))]
		switch {
		case char == quote:
			s.rest = s.rest[i+1:]
			text = append(text, '"')
			if !json.Valid(text) {
				return nil
			}
			return text
		case char == '\\' && next == "'":
			text = append(text, '\'')
			i++
		case char == '\\' && strings.ContainsAny(next, `"\/bfnrtu`):
			text = append(text, char, next[0])
			i++
		case char == '\\', char == '"', char < ' ':
			escaped := encode(string(rune(char)))
			text = append(text, escaped[1:len(escaped)-1]...)
		default:
			text = append(text, char)
		}
	}
	return nil
}

var (
	bareWord = lazyregexp.New(`^\s*([\w./*+-]+)`)
	// constants are spelt as in JSON or as in Python.
	constants = map[string]string{"true": "true", "True": "true", "false": "false", "False": "false", "null": "null", "None": "null"}
)

// word reads a number, a constant, or a path that lacks its quotes.
func (s *scanner) word() json.RawMessage {
	match := bareWord().FindStringSubmatch(s.rest)
	if match == nil {
		return nil
	}
	s.rest = s.rest[len(match[0]):]
	word := match[1]
	switch {
	case constants[word] != "":
		return json.RawMessage(constants[word])
	case json.Valid([]byte(word)):
		return json.RawMessage(word)
	default:
		return encode(word)
	}
}
