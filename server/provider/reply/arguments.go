package reply

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"confer/server/lazyregexp"
	"confer/server/workspace"
)

// Forgiving returns a tool that also takes its arguments under near-miss names
// and types, going by its schema. An argument that it cannot place is named at the
// top of the result. A tool that writes is then not run at all.
func Forgiving(tool workspace.Tool) workspace.Tool {
	strict := tool.Call
	tool.Call = func(ctx context.Context, raw json.RawMessage) (workspace.Excerpt, error) {
		schema := schemaOf(tool)
		given, ok := parseObject(raw)
		// Mended JSON may have been cut short, which must not reach a file.
		if !ok || (!tool.ReadOnly && !IsWellFormed(raw)) {
			return workspace.Excerpt{}, fmt.Errorf("the arguments of %s must be one JSON object, with %s", tool.Name, schema)
		}
		arguments, unknown := schema.place(given)
		if len(unknown) == 0 {
			return strict(ctx, encode(arguments))
		}

		problem := fmt.Sprintf("%s has no use for %.200s; its arguments are %s", tool.Name, strings.Join(unknown, ", "), schema)
		if !tool.ReadOnly || schema.lacksRequired(arguments) {
			return workspace.Excerpt{}, fmt.Errorf("nothing was done: %s", problem)
		}
		output, err := strict(ctx, encode(arguments))
		if err != nil {
			return workspace.Excerpt{}, fmt.Errorf("%w (also, %s)", err, problem)
		}
		noted := workspace.Note("[Ignored: " + problem + ".]\n")
		noted.Append(output)
		return noted, nil
	}
	return tool
}

// Canonical returns a call's arguments as the tool will get them, in valid JSON
// with sorted keys, so that two spellings of one call compare equal. What cannot
// be placed is kept. It fails when the arguments cannot be read.
func Canonical(tool workspace.Tool, raw json.RawMessage) (json.RawMessage, bool) {
	given, ok := parseObject(raw)
	if !ok {
		return nil, false
	}
	arguments, unknown := schemaOf(tool).place(given)
	for _, name := range unknown {
		if arguments[name] == nil {
			arguments[name] = given[name]
		}
	}
	return encode(arguments), true
}

// A schema is what is needed here of a tool's JSON Schema.
type schema struct {
	// names are in the order in which the model was shown them.
	names    []string
	types    map[string]string
	required []string
	readOnly bool
}

func schemaOf(tool workspace.Tool) schema {
	s := schema{types: map[string]string{}, readOnly: tool.ReadOnly}
	for name, property := range gjson.GetBytes(tool.Schema, "properties").ForEach {
		s.names = append(s.names, name.Str)
		// An optional argument's type may be a list, such as ["null", "integer"].
		for _, kind := range property.Get("type").Array() {
			if kind.Str != "null" {
				s.types[name.Str] = kind.Str
			}
		}
	}
	for _, name := range gjson.GetBytes(tool.Schema, "required").Array() {
		s.required = append(s.required, name.Str)
	}
	return s
}

func (s schema) String() string { return strings.Join(s.names, ", ") }

func (s schema) has(name string) bool { return slices.Contains(s.names, name) }

func (s schema) lacksRequired(arguments object) bool {
	return slices.ContainsFunc(s.required, func(name string) bool { return arguments[name] == nil })
}

// place gives each argument the name and type that the schema has for it, and
// lists those for which it has none.
func (s schema) place(given object) (placed object, unknown []string) {
	given = s.unwrap(given)
	placed = object{}
	var misnamed []string
	// Exact names go first, so that a near miss never takes the place of one.
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch {
		case string(given[name]) == "null": // how models leave an argument out
		case s.has(name):
			placed[name] = s.convert(name, given[name])
		default:
			misnamed = append(misnamed, name)
		}
	}
	for _, name := range misnamed {
		meant := s.meant(name, placed)
		if meant == "" {
			unknown = append(unknown, name)
			continue
		}
		placed[meant] = s.convert(meant, given[name])
	}
	unknown = slices.DeleteFunc(unknown, func(name string) bool { return s.placeRange(name, given[name], placed) })

	// Cline gives the expression itself as "regex".
	if s.types["regex"] == "boolean" && placed["pattern"] == nil && textOf(placed["regex"]) != "" {
		placed["pattern"] = placed["regex"]
		placed["regex"] = encode(true)
	}
	// Models write / for the top of the folder. No tool reaches the disk's own top.
	if textOf(placed["path"]) == "/" {
		placed["path"] = encode(".")
	}
	return placed, unknown
}

// unwrap takes arguments out of a second "arguments" key around them, or out of
// the first position, as in read_file({"path": "a.go"}).
func (s schema) unwrap(given object) object {
	for _, key := range slices.Concat(argumentKeys, []string{"0"}) {
		if len(given) != 1 || given[key] == nil || s.has(key) {
			continue
		}
		if inner, ok := parseObject(given[key]); ok {
			return inner
		}
	}
	return given
}

// meant returns the argument, not yet placed, that a name stands for, or "".
func (s schema) meant(name string, placed object) string {
	free := slices.DeleteFunc(slices.Clone(s.names), func(name string) bool { return placed[name] != nil })
	if position, err := strconv.Atoi(name); err == nil {
		if position >= 0 && position < len(s.names) && slices.Contains(free, s.names[position]) {
			return s.names[position]
		}
		return ""
	}
	meant := cmp.Or(sameName(name, free), synonym(name, free, argumentSynonyms))
	if meant == "" && s.readOnly {
		return misspelt(name, free)
	}
	return meant
}

// Other agents give a range of lines by its length, or by both ends in one argument.
var (
	lengthNames = []string{"limit", "count", "length", "num_lines", "max_lines", "line_count"}
	rangeNames  = []string{"range", "lines", "view_range", "line_range"}
	integer     = lazyregexp.New(`\d{1,9}`)
)

// placeRange turns such an argument into start_line and end_line, and reports
// whether it did. Where the path is optional, a limit counts something else.
func (s schema) placeRange(name string, value json.RawMessage, placed object) bool {
	readsLines := s.has("start_line") && s.has("end_line") && slices.Contains(s.required, "path")
	if !readsLines || placed["end_line"] != nil {
		return false
	}
	var numbers []int
	for _, digits := range integer().FindAllString(string(value), 3) {
		number, _ := strconv.Atoi(digits)
		numbers = append(numbers, number)
	}
	toTheEnd := strings.HasSuffix(strings.TrimRight(string(value), "] "), "-1") && !strings.HasPrefix(string(value), `"`)

	switch {
	case sameName(name, lengthNames) != "" && len(numbers) == 1:
		first, _ := strconv.Atoi(string(placed["start_line"]))
		if !toTheEnd && numbers[0] > 0 {
			placed["end_line"] = encode(max(first, 1) + numbers[0] - 1)
		}
	case sameName(name, rangeNames) != "" && len(numbers) == 2 && placed["start_line"] == nil:
		placed["start_line"] = encode(numbers[0])
		if !toTheEnd {
			placed["end_line"] = encode(numbers[1])
		}
	default:
		return false
	}
	return true
}

// convert gives a value the type that the schema wants, where nothing is lost by
// it. Any other value is left for the tool to refuse.
func (s schema) convert(name string, value json.RawMessage) json.RawMessage {
	given := gjson.ParseBytes(value)
	wanted := s.types[name]
	switch {
	case wanted == "string" && given.Type == gjson.Number:
		return encode(given.Raw)
	case wanted == "string" && given.IsArray() && len(given.Array()) == 1:
		return json.RawMessage(given.Array()[0].Raw)
	case wanted == "string" || given.Type != gjson.String:
		return value
	}
	// Markup has only strings, and small models put numbers in quotes.
	inner := scanner{rest: given.Str}
	parsed := inner.value()
	if wanted == "" || parsed == nil || strings.TrimSpace(inner.rest) != "" {
		return value
	}
	return parsed
}
