package reply

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"confer/server/lazyregexp"
)

// thinkingMarkers are the expressions that each family puts around its thinking.
var thinkingMarkers = []struct{ opening, closing string }{
	// Qwen, DeepSeek, GLM and most others; Seed adds a prefix.
	{`<(?:\w+:)?(?:think|thinking|thought|reasoning)>`, `</(?:\w+:)?(?:think|thinking|thought|reasoning)>`},
	// Gemma 4.
	{`<\|channel>(?:thought)?`, `<channel\|>`},
	// Mistral.
	{`\[THINK\]`, `\[/THINK\]`},
	// Cohere.
	{`<\|START_THINKING\|>`, `<\|END_THINKING\|>`},
	// OpenThinker.
	{`<\|begin_of_thought\|>`, `<\|end_of_thought\|>`},
	// Kimi.
	{`◁think▷`, `◁/think▷`},
	// gpt-oss, in its Harmony channels. A server that drops special tokens leaves
	// only the two words that start the final channel.
	{`<\|channel\|>analysis<\|message\|>`, `<\|channel\|>final<\|message\|>|assistantfinal`},
}

// markerOrCode matches an opening marker as its first group and a closing one as
// its second. It also matches code, in which a marker is only being quoted.
var markerOrCode = sync.OnceValue(func() *regexp.Regexp {
	var openings, closings []string
	for _, marker := range thinkingMarkers {
		openings = append(openings, marker.opening)
		closings = append(closings, marker.closing)
	}
	const code = "```(?s:.*?)```|~~~(?s:.*?)~~~|`[^`\n]*`"
	return regexp.MustCompile("(?i)(" + strings.Join(openings, "|") + ")|(" + strings.Join(closings, "|") + ")|" + code)
})

// splitThinking separates an answer from the thinking that leaked into it.
//
// A closing marker alone ends thinking that began at the start, since many chat
// templates put the opening one in the prompt. An opening marker alone, at the
// start of a line, begins thinking that lasts until the next heading or the end.
func splitThinking(content string, cut bool) (answer, thinking string) {
	var said, thought strings.Builder
	beganWithAnswer := strings.HasPrefix(strings.TrimSpace(content), "## ")
	from := 0      // the start of what is yet to be sorted
	openedAt := -1 // the start of an opening marker that is not closed yet
	scanned := content[:min(len(content), maxScannedBytes)]
	for _, match := range markerOrCode().FindAllStringSubmatchIndex(scanned, -1) {
		start, end := match[0], match[1]
		opens, closes := match[2] >= 0, match[4] >= 0
		isOpen := openedAt >= 0
		if !opens && !closes {
			continue
		}
		if !isOpen && isMention(content[:start], content[end:]) {
			continue
		}
		// Thinking can open with a heading too, and then only a marker on its own line shows it.
		standsAlone := startsLine(content[:start]) && strings.HasPrefix(strings.TrimSpace(content[end:]), "## ")
		closesTheStart := closes && from == 0 && (!beganWithAnswer || standsAlone)
		if isOpen || closesTheStart {
			thought.WriteString(content[from:start])
		} else {
			said.WriteString(content[from:start])
		}
		if closes {
			openedAt = -1
		} else if !isOpen {
			openedAt = start
		}
		from = end
	}

	rest := content[from:]
	heading := strings.Index(rest, "\n## ")
	switch {
	case openedAt < 0:
		said.WriteString(rest)
	case !startsLine(content[:openedAt]):
		said.WriteString(content[openedAt:])
	case heading >= 0 && !cut: // in a reply that was cut, it heads a draft
		thought.WriteString(rest[:heading])
		said.WriteString(rest[heading:])
	default:
		thought.WriteString(rest)
	}
	return strings.TrimSpace(said.String()), thought.String()
}

// startsLine reports whether what follows before is the first thing on its line.
func startsLine(before string) bool {
	before = strings.TrimSuffix(before, "<|start|>assistant")
	before = strings.TrimRight(before, " ")
	return before == "" || strings.HasSuffix(before, "\n")
}

// isMention reports whether a marker is being talked about, as in an answer on code
// that handles such markers: it is in quotes or indented code, or is a word in a sentence.
func isMention(before, after string) bool {
	const lineBytes = 200
	line := before[max(0, len(before)-lineBytes):]
	line = line[strings.LastIndexByte(line, '\n')+1:]
	isIndented := strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")
	if isIndented && len(line) < len(before) && !listItem().MatchString(line) {
		return true
	}
	if strings.HasSuffix(line, ">...") || strings.HasSuffix(line, ">…") { // the end of "<think>...</think>"
		return true
	}
	before, spaceBefore := strings.CutSuffix(before, " ")
	after, spaceAfter := strings.CutPrefix(after, " ")
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)

	isQuoted := strings.ContainsRune(`"'“‘([/*`, previous) && strings.ContainsRune(`"'”’)]/(.\*`, next)
	followsWord := spaceBefore && (unicode.IsLetter(previous) || previous == ',' || previous == ':')
	wordFollows := spaceAfter && (unicode.IsLower(next) || next == '(')
	sentenceGoesOn := next == ',' || next == '.' || wordFollows
	return isQuoted || (followsWord && sentenceGoesOn)
}

// framingTokens start or end a message. A server with the wrong chat template
// leaves them in the text.
var framingTokens = []string{
	"<|start|>assistant", "<|end|>", "<|return|>", "<|im_end|>", "<|eot_id|>", "<|endoftext|>", "<end_of_turn>", "<turn|>",
	"<|START_RESPONSE|>", "<|END_RESPONSE|>", "<|START_TEXT|>", "<|END_TEXT|>", "<|END_OF_TURN_TOKEN|>",
	"<|begin_of_solution|>", "<|end_of_solution|>", "<｜end▁of▁sentence｜>",
}

func trimFraming(text string) string {
	for {
		before := len(text)
		for _, token := range framingTokens {
			text = strings.TrimPrefix(text, token)
			text = strings.TrimSuffix(text, token)
			text = strings.TrimSpace(text)
		}
		if len(text) == before {
			return text
		}
	}
}

var (
	// musing matches the words with which reasoning models start to think.
	musing = lazyregexp.New(`(?i)^(?:okay|ok|alright|hmm+|wait|we need to|we are (?:given|asked)|the user|first, |let me think|let's (?:see|think)|thinking process)\b`)
	// restatesTheRequest matches a start that only thinking has.
	restatesTheRequest = lazyregexp.New(`(?i)^(?:okay|ok|alright|hmm+)\b(?:[^\n]{0,60}\bthe user (?:is asking|asks|asked|wants)|,? so I need to)|` +
		`^we need to (?:answer|respond)\b`)
	// listItem matches a nested item, of which Gemma's thinking is full. It is no indented code.
	listItem = lazyregexp.New(`^\s+(?:[*-]|\d+\.)\s`)
)

// isStillThinking judges a reply that was cut. Qwen3 thinks with no opening
// marker, so until the closing one comes, its thinking looks like plain text.
func isStillThinking(got Reply, alwaysThinks bool) bool {
	if got.Text == "" {
		return true
	}
	if got.Thought || strings.HasPrefix(got.Text, "#") {
		return false
	}
	return alwaysThinks || musing().MatchString(got.Text)
}

// isUnmarkedThinking recognises thinking that ended with no marker and no answer.
func isUnmarkedThinking(text string) bool {
	return restatesTheRequest().MatchString(text) && !heading().MatchString(text)
}
