package reply

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"confer/server/lazyregexp"
	"confer/server/workspace"
)

// A form is one way of writing a tool call as text.
type form struct {
	// opening matches from the start of the call up to its arguments. Its first
	// group is the tool's name, unless that is among the arguments, as in JSON.
	opening func() *regexp.Regexp
	// arguments reads them from the start of text, and returns how many bytes they
	// took. It returns nil when they cannot be read.
	arguments func(text string) (object, int)
	looks     appearance
}

// An appearance says what else, in an answer, could look like a form.
type appearance int

const (
	// likeMarkup is written only for a call, so any tool's name will do.
	likeMarkup appearance = iota
	// likeData counts only with a name that means one of the tools.
	likeData
	// likeCode counts only with a tool's exact name, and never after mere prose.
	likeCode
)

const (
	// toolName may have a namespace, as in functions.read_file.
	toolName = `([\w.-]{1,80})`
	// tagPrefix is a namespace that some families put on their tags.
	tagPrefix = `(?:\w+:|｜DSML｜)?`
)

// forms are the ways in which model families write a call. When two start at the
// same place, the first one counts.
var forms = []form{
	// Qwen3-Coder, Nemotron, Llama 3.1: <function=read_file><parameter=path>a.go
	// MiniMax, DeepSeek 3.2: <invoke name="read_file"><parameter name="path">a.go
	{lazyregexp.New(`<` + tagPrefix + `(?:function|invoke)(?: ?= ?| name=)["']?` + toolName + `["']?>?`), tagsOrBraces(parameterTag), likeMarkup},
	// GLM: <tool_call>read_file<arg_key>path</arg_key><arg_value>a.go</arg_value>
	{lazyregexp.New(`<tool_call>\s?([a-z]+_[a-z_]+)`), tagsOrBraces(keyAndValueTags), likeMarkup},
	// Mistral: [TOOL_CALLS]read_file[ARGS]{"path": "a.go"}
	{lazyregexp.New(`\[TOOL_CALLS\]\s*` + toolName + `(?:\[CALL_ID\]\w+)?(?:\[ARGS\])?`), braces, likeMarkup},
	// gpt-oss: <|channel|>commentary to=functions.read_file <|constrain|>json<|message|>{"path": "a.go"}
	{lazyregexp.New(`(?:assistant ?)?(?:commentary |analysis )?\bto=((?:functions|repo_browser|browser|container)\.\w+)[^{\n]{0,80}`), braces, likeMarkup},
	// The same with no namespace.
	{lazyregexp.New(`\bcommentary to=` + toolName + `[^{\n]{0,80}`), braces, likeData},
	// DeepSeek: <｜tool▁call▁begin｜>read_file<｜tool▁sep｜>{"path": "a.go"}
	{lazyregexp.New(`<｜tool▁call▁begin｜>(?:function<｜tool▁sep｜>)?` + toolName + "(?:<｜tool▁sep｜>|\\s*```json)?"), braces, likeMarkup},
	// Kimi: <|tool_call_begin|>functions.read_file:0<|tool_call_argument_begin|>{"path": "a.go"}
	{lazyregexp.New(`<\|tool_call_begin\|>\s*` + toolName + `(?::\d+)?\s*<\|tool_call_argument_begin\|>`), braces, likeMarkup},
	// Gemma: <|tool_call>call:read_file{path:<|"|>a.go<|"|>}
	{lazyregexp.New(`(?:<\|tool_call>|<start_function_call>)\s*call:` + toolName), braces, likeMarkup},
	// The same, from a server that drops special tokens.
	{lazyregexp.New(`\bcall:` + toolName), braces, likeData},
	// LFM, Llama 3.2: [read_file(path="a.go")]
	{lazyregexp.New(`\[(\w+_\w+)\(`), parentheses, likeData},
	// OLMo, Gemma 3: read_file(path="a.go"), also inside print(default_api.…)
	{lazyregexp.New(`\b(?:print\()?(?:\w+\.)?(\w+_\w+)\(`), parentheses, likeCode},
	// Models trained on Cline: <read_file><path>a.go</path></read_file>
	{lazyregexp.New(`<(\w+_\w+)>`), tagsOrBraces(namedTag), likeCode},
	// Models trained on ReAct: Action: read_file, then Action Input: {"path": "a.go"}
	{lazyregexp.New(`Action: *` + toolName + `\s*Action Input:`), braces, likeData},
	// A name and then its arguments: read_file {"path": "a.go"}
	{lazyregexp.New(`\b(\w+_\w+)"?:?\s*\{`), members('}'), likeCode},
	// Qwen 2.5, Hermes, Granite, Cohere: {"name": "read_file", "arguments": {"path": "a.go"}}
	{lazyregexp.New(`\{\s*["']\w+["']\s*:`), braces, likeData},
	// Any family's opening tag, before something that none of the above could read.
	{lazyregexp.New(`(?:<\|?` + tagPrefix + `(?:tool_calls?|function_calls?|tool_call_start|python_tag|START_ACTION)\|?>|\[TOOL_CALLS\]|<｜tool▁calls▁begin｜>|<function=)`), nil, likeMarkup},
	// The end of a call whose start the server took away.
	{lazyregexp.New(`(?m)(?:^|\})</(?:tool_call|function)>`), nil, likeMarkup},
}

var (
	parameterTag    = lazyregexp.New(`^\s*<` + tagPrefix + `param(?:eter)?(?: ?= ?| name=)["']?([\w.-]+)["']?[^<>\n]*>`)
	keyAndValueTags = lazyregexp.New(`^\s*<arg_key>\s*([\w.-]+)\s*</arg_key>\s*<arg_value>`)
	namedTag        = lazyregexp.New(`^\s*<(\w+)>`)
	// otherArgument matches an argument in a style that the form does not have.
	otherArgument = lazyregexp.New(`^\s*(?:<\w+>\s*[^<\s]|\w+ ?[:=])`)
	// valueEnd matches a tag that closes a value, as its first group, or one that
	// shows that the model left that tag out.
	valueEnd = lazyregexp.New(`(</` + tagPrefix + `(?:param|parameter|arg_value)>)|</?` + tagPrefix + `(?:parameter|function|invoke|tool_call|arg_key)\b`)
)

// A span is a stretch of text that has the form of a call.
type span struct {
	start, end int
	// calls is empty when the stretch cannot be read.
	calls []Call
	looks appearance
}

// findSpans returns all that has the form of a call, quoted or not, in order.
func findSpans(text string, tools []workspace.Tool) []span {
	const maxSpans = 64
	scanned := text[:min(len(text), maxScannedBytes)]
	// Every form has a bracket or a tool's name in it. Most answers have neither.
	namesTool := func(tool workspace.Tool) bool { return strings.Contains(scanned, tool.Name) }
	if !strings.ContainsAny(scanned, "<[{") && !slices.ContainsFunc(tools, namesTool) {
		return nil
	}
	type opening struct {
		form  form
		match []int
	}
	var openings []opening
	for _, f := range forms {
		for _, match := range f.opening().FindAllStringSubmatchIndex(scanned, 4*maxSpans) {
			openings = append(openings, opening{f, match})
		}
	}
	slices.SortStableFunc(openings, func(a, b opening) int { return a.match[0] - b.match[0] })

	var spans []span
	var last span
	for _, o := range openings {
		// A stretch that could not be read may yet hold a call in another form.
		isInsideLast := o.match[0] < last.end
		if (isInsideLast && len(last.calls) > 0) || len(spans) == maxSpans {
			continue
		}
		found, ok := o.form.read(scanned, o.match, tools)
		if !ok || (isInsideLast && len(found.calls) == 0) {
			continue
		}
		if isInsideLast {
			spans[len(spans)-1].end = found.start
		}
		spans = append(spans, found)
		last = found
	}
	return spans
}

// read makes a span of a match of the form's opening, unless it is something else.
func (f form) read(text string, match []int, tools []workspace.Tool) (span, bool) {
	found := span{start: match[0], end: match[1], looks: f.looks}
	hasName := len(match) > 2
	switch {
	case f.arguments == nil:
		found.end += unreadLength(text[found.start:found.end], text[found.end:])
		return found, true
	case !hasName:
		return readJSON(text, found.start, tools)
	}
	name := text[match[2]:match[3]]
	tool, isKnown := Find(tools, name)
	if (f.looks == likeData && !isKnown) || (f.looks == likeCode && tool.Name != name) {
		return span{}, false
	}
	arguments, size := f.arguments(text[found.end:])
	if arguments == nil {
		broken := text[found.end:][:brokenLength(text[found.end:])]
		found.end += len(broken)
		// Code such as read_file(path) is whole, and names a variable.
		isSourceCode := f.looks == likeCode && strings.Contains(broken, ")")
		return found, !isSourceCode
	}
	found.end += size
	found.calls = []Call{{Name: name, Arguments: encode(arguments)}}
	return found, true
}

// unreadLength is how much of what follows a lone tag belongs to it. Words on
// the tag's own line are a sentence about the tag.
func unreadLength(tag, text string) int {
	inSentence := strings.HasPrefix(text, " ") && !strings.HasPrefix(text, " {")
	if inSentence || strings.Contains(tag, "</") {
		return 0
	}
	return brokenLength(text)
}

// brokenLength guesses where a call that cannot be read ends: with its paragraph,
// or with the code that it is quoted in.
func brokenLength(text string) int {
	text, _, _ = strings.Cut(text, "\n\n")
	text, _, _ = strings.Cut(text, "`")
	return len(text)
}

// The keys under which families put the parts of a call in JSON.
var (
	nameKeys     = []string{"name", "tool", "tool_name", "function", "function_name", "action", "recipient_name"}
	argumentKeys = []string{"arguments", "parameters", "args", "params", "input", "tool_input", "action_input"}
	wrapperKeys  = []string{"tool_calls", "tool_call", "function_call", "function"}

	namesATool = lazyregexp.New(`^\{[^{}]{0,200}?["'](?:` + strings.Join(nameKeys, "|") + `)["']\s*:\s*["']` + toolName)
)

// readJSON makes a span of the object at start, if that is a call.
func readJSON(text string, start int, tools []workspace.Tool) (span, bool) {
	found := span{start: start, looks: likeData}
	fields, size := braces(text[start:])
	if fields == nil {
		found.end = start + brokenLength(text[start:])
		name := namesATool().FindStringSubmatch(text[start:found.end])
		if name == nil {
			return span{}, false
		}
		_, isKnown := Find(tools, name[1])
		return found, isKnown
	}
	found.end = start + size
	found.calls = callsIn(fields, tools)
	if len(found.calls) == 0 {
		// gpt-oss can lose a call's header, which leaves only its arguments.
		return found, size == len(text) && areArguments(fields, tools)
	}
	if _, isKnown := Find(tools, found.calls[0].Name); !isKnown {
		found.looks = likeCode
	}
	return found, true
}

// callsIn returns the call that an object is, or those that it wraps.
func callsIn(fields object, tools []workspace.Tool) []Call {
	var calls []Call
	for _, key := range wrapperKeys {
		for _, inner := range objectsIn(fields[key]) {
			calls = append(calls, callsIn(inner, tools)...)
		}
	}
	nameKey := slices.IndexFunc(nameKeys, func(key string) bool { return textOf(fields[key]) != "" })
	// An answer may show a tool's definition, which has a name and parameters too.
	isDescribed := fields["description"] != nil && fields["arguments"] == nil
	isDefinition := isDescribed || strings.Contains(string(fields["parameters"]), `"properties":`)
	if len(calls) > 0 || nameKey < 0 || isDefinition {
		return calls
	}

	name := textOf(fields[nameKeys[nameKey]])
	tool, isKnown := Find(tools, name)
	for _, key := range argumentKeys {
		arguments, ok := parseObject(fields[key])
		if ok && fields[key] != nil && (isKnown || key == "arguments") {
			return []Call{{Name: name, Arguments: encode(arguments)}}
		}
	}
	if tool.Name != name {
		return nil
	}
	delete(fields, nameKeys[nameKey]) // the arguments stand beside the name
	return []Call{{Name: name, Arguments: encode(fields)}}
}

// objectsIn returns an object, or the objects in a list.
func objectsIn(value json.RawMessage) []object {
	var list []object
	if json.Unmarshal(value, &list) == nil {
		return list
	}
	var single object
	if json.Unmarshal(value, &single) == nil {
		return []object{single}
	}
	return nil
}

// areArguments reports whether a small object fits the schema of a tool. A larger
// one is more likely an answer, such as a finding written as JSON.
func areArguments(fields object, tools []workspace.Tool) bool {
	const maxFields = 3
	return len(fields) <= maxFields && slices.ContainsFunc(tools, func(tool workspace.Tool) bool {
		schema := schemaOf(tool)
		for key := range fields {
			if !schema.has(key) {
				return false
			}
		}
		return true
	})
}

// tagsOrBraces returns a reader of arguments that each start with the given tag.
// Most families with such tags can also put JSON in their place.
func tagsOrBraces(tag func() *regexp.Regexp) func(string) (object, int) {
	const maxArguments = 32
	return func(text string) (object, int) {
		switch {
		case strings.HasPrefix(strings.TrimSpace(text), "{"):
			return braces(text)
		case strings.HasPrefix(text, "("):
			arguments, size := parentheses(text[1:])
			return arguments, size + 1
		}
		arguments := object{}
		size := 0
		for range maxArguments {
			match := tag().FindStringSubmatch(text[size:])
			if match == nil {
				break
			}
			size += len(match[0])
			value, valueSize := taggedValue(text[size:], match[1])
			arguments[match[1]] = encode(strings.TrimSpace(value))
			size += valueSize
		}
		if size == 0 && otherArgument().MatchString(text) {
			return nil, 0 // running the call without it would ignore it silently
		}
		return arguments, size
	}
}

// taggedValue reads a value and its closing tag. A value that is never closed
// ends with its line or the backticks around it, so that words after the call do
// not become part of it.
func taggedValue(text, key string) (value string, size int) {
	const maxBytes = 8 << 10
	text = text[:min(len(text), maxBytes)]
	ownTag := "</" + key + ">"
	value, _, closed := strings.Cut(text, ownTag)
	if closed && !valueEnd().MatchString(value) {
		return value, len(value) + len(ownTag)
	}
	end := valueEnd().FindStringSubmatchIndex(text)
	if end != nil && end[2] >= 0 {
		return text[:end[0]], end[1]
	}
	if end != nil {
		text = text[:end[0]]
	}
	blank := len(text) - len(strings.TrimLeft(text, " \r\n"))
	line, _, _ := strings.Cut(text[blank:], "\n")
	line, _, _ = strings.Cut(line, "`")
	return line, blank + len(line)
}
