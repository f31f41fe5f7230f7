package reply

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"confer/server/lazyregexp"
	"confer/server/workspace"
)

// This file judges the words around a call. An answer about code that handles
// tool calls will quote their markup, and must still be taken as an answer.

var (
	// markup matches what families put around their calls, and titles, which say nothing.
	markup = lazyregexp.New(`<\|start\|>assistant|<\|channel\|>\w*|</?[^<>\s]{1,60}>|\[/?[A-Z_]+\]|` + "```\\w*" + `|(?m:^#+ .*$)`)

	heading  = lazyregexp.New(`(?m)^#+ \S`)
	citation = lazyregexp.New(`\w\.\w+(?::|#L|,? line )\d+`)
	// intent matches a sentence that, before a call, says that the model is making it.
	intent = lazyregexp.New(`(?i)\b(?:I(?: will|'ll|’ll| am going to|'m going to| need| should| must| have to| want to|'d like to)|let(?: me|'s|’s| us)|we need)\b` +
		`|^(?:now |first,? )?(?:read|check|look|search|list|open|call|fetch)ing\b|\bhere is the (?:function |tool )?call|^next step\b`)
	// example matches a sentence that introduces a quotation.
	example = lazyregexp.New(`(?i)\b(?:such as|like|for instance|e\.g|example|forms?|formats?|syntax|markup|shape|accepts|expects|parses|emits|sends|show)\b`)
	// announcement matches a sentence that promises work, and so cannot end an answer.
	announcement = lazyregexp.New(`(?i)^(?:\w+,? |to [^,]{1,60}, )?(?:I(?: will|'ll|’ll| am going to|'m going to| need to)|let(?: me|'s|’s| us))(?: \w+){0,2} ` +
		`(?:read|check|look|search|list|open|inspect|examine|explore|investigate|find|fetch|grep|review|analy[sz]e|see the|take a(?: \w+)? look|` +
		`call (?:the|\w+_\w+)|use (?:the )?\w+_\w+ tool|(?:start|begin) by \w+ing the)\b|^(?:read|check|open|search)ing [^.]{0,60}:$`)
	// caveat matches an answer's own word on what it could not check, which we ask it to give.
	caveat = lazyregexp.New(`(?i)\bI need to\b.*\b(?:to say more|which (?:is|are|I)\b)|^to be (?:certain|sure)\b.*\bI need to\b`)
	// purpose matches what a model says after a call, about that call.
	purpose = lazyregexp.New(`(?i)^(?:this|that) (?:will|should) (?:let|help|show|give|tell) (?:me|us)\b`)
	// offer tells "I'll check again if it changes" from an announcement.
	offer = lazyregexp.New(`(?i)\b(?:again|once|if you|if it changes)\b`)
	// midSentence matches the end of a sentence that is not over.
	midSentence = lazyregexp.New("[\\pL,] [`\"'(]?$")

	// callParts matches an element with its content, a tag, brackets with theirs, and a label.
	callParts = lazyregexp.New(`(?s)<\w+>[^<]*</\w+>|<[^<>]*>|\(.*\)|\{.*\}|(?m:^\w+:)`)
	name      = lazyregexp.New(`\w+`)

	sentenceBreak = lazyregexp.New(`[.!?]\s+|[。！？\n]`)
	// dangling matches an ending that no finished sentence has.
	dangling = lazyregexp.New(`(?:[:,(]|\s(?:the|and|or|but|then|which|because))$`)
)

// A block is calls that follow each other with only markup between them.
type block struct {
	spans []span
	// before and after reach to the next block on each side, or to the text's end.
	before, after string
	// inCode is set inside a fence or backticks.
	inCode bool
}

func blocksOf(text string, spans []span) []block {
	var blocks []block
	end := 0
	for _, s := range spans {
		between := text[end:s.start]
		end = s.end
		if len(blocks) > 0 {
			last := &blocks[len(blocks)-1]
			if prose(between) == "" {
				last.spans = append(last.spans, s)
				continue
			}
			last.after = between
		}
		blocks = append(blocks, block{spans: []span{s}, before: between, inCode: endsInCode(text[:s.start])})
	}
	if len(blocks) > 0 {
		blocks[len(blocks)-1].after = text[end:min(len(text), end+maxScannedBytes)]
	}
	return blocks
}

// meantAsCalls leaves out the spans that an answer only quotes.
func meantAsCalls(text string, spans []span) []span {
	var meant []span
	inAnswer := false
	for _, b := range blocksOf(text, spans) {
		inAnswer = inAnswer || isAnswerLike(b.before)
		if b.isMeant(inAnswer) {
			meant = append(meant, b.spans...)
		}
	}
	return meant
}

// finalCalls returns the calls with which thinking ends. Earlier ones are ideas
// that the model went on to weigh.
func finalCalls(thinking string, spans []span) []span {
	blocks := blocksOf(thinking, spans)
	if len(blocks) == 0 || prose(blocks[len(blocks)-1].after) != "" {
		return nil
	}
	return blocks[len(blocks)-1].spans
}

// isMeant reports whether the model wants the block run. InAnswer is set when
// the text before it reads as an answer.
//
// A model writes its own call bare and stops there. An answer puts a call in code,
// introduces it, or goes on to explain it.
func (b block) isMeant(inAnswer bool) bool {
	lead := lastSentence(prose(b.before))
	isIntroduced := strings.HasSuffix(lead, ":")
	isExample := isIntroduced && example().MatchString(lead)
	// "Let me show its format:" says "let me", but within an answer it starts a quotation.
	// So does "Let's change it to `read_file(...)`", since no model makes a call in a sentence's backticks.
	isAnswersExample := inAnswer && (isExample || endsInBackticks(b.before))
	isAnnounced := intent().MatchString(lead) && !isAnswersExample

	isLast := prose(b.after) == ""
	restOfLine, _, _ := strings.Cut(b.after, "\n")
	firstLetter, _ := utf8.DecodeRuneInString(prose(restOfLine))
	isSubject := unicode.IsLower(firstLetter) // as in "<tool_call> starts a call"
	statesPurpose := purpose().MatchString(prose(b.after))
	isExplained := isSubject || (isAnswerLike(b.after) && !statesPurpose)

	isCodeLike := !slices.ContainsFunc(b.spans, func(s span) bool { return s.looks != likeCode })
	isReadable := slices.ContainsFunc(b.spans, func(s span) bool { return len(s.calls) > 0 })
	isBare := !b.inCode && !isCodeLike

	switch {
	case isCodeLike:
		return (lead == "" && isLast) || (isAnnounced && !isExplained)
	case lead == "" || isAnnounced:
		// A model may go on to make up the result, and an answer from it.
		return !isExplained || (isBare && !isSubject)
	case inAnswer:
		isInTable := strings.HasSuffix(strings.TrimRight(b.before, " "), "|")
		isPartOfAnswer := isIntroduced || isInTable || midSentence().MatchString(b.before)
		return isBare && isLast && !isPartOfAnswer
	case isBare && isLast && isReadable:
		return true
	case isExample || midSentence().MatchString(b.before):
		return false
	default:
		return isLast || (isBare && !isExplained)
	}
}

// prose returns the words in text, without markup, or "" if there are none.
func prose(text string) string {
	text = markup().ReplaceAllString(text, "")
	if !strings.ContainsFunc(text, unicode.IsLetter) {
		return ""
	}
	return strings.Trim(text, "[]{},;`\"* \t\r\n")
}

func lastSentence(text string) string {
	sentences := sentenceBreak().Split(text, -1)
	for _, sentence := range slices.Backward(sentences) {
		if strings.ContainsFunc(sentence, unicode.IsLetter) {
			return strings.TrimSpace(sentence)
		}
	}
	return ""
}

// isAnswerLike reports whether text says more than a remark on a call would.
func isAnswerLike(text string) bool {
	const remarkWords = 40
	words := prose(text)
	if words == "" {
		return false
	}
	return heading().MatchString(text) || citation().MatchString(words) || len(strings.Fields(words)) > remarkWords
}

// endsInCode reports whether what follows text is quoted: in a fence, in backticks,
// or as a block quotation.
func endsInCode(text string) bool {
	inFence := strings.Count(text, "```")%2 == 1 || strings.Count(text, "~~~")%2 == 1
	startsQuotation := strings.HasSuffix(text, "\n\n    ") || strings.HasSuffix(text, "\n> ")
	return inFence || startsQuotation || endsInBackticks(text)
}

func endsInBackticks(text string) bool {
	line := text[strings.LastIndexByte(text, '\n')+1:]
	return strings.Count(strings.ReplaceAll(line, "```", ""), "`")%2 == 1
}

// isUnreadCall recognises a call in a form that the table lacks: a short reply that
// names a tool, and has no words outside its tags, brackets and labels.
func isUnreadCall(text string, tools []workspace.Tool) bool {
	const maxBytes = 600
	// A call in plain JSON is always in the table, so other JSON is an answer.
	if len(text) > maxBytes || !strings.ContainsAny(text, "<({") || json.Valid([]byte(text)) {
		return false
	}
	outside := strings.Fields(callParts().ReplaceAllString(text, " "))
	if len(outside) > 1 || citation().MatchString(text) {
		return false
	}
	return slices.ContainsFunc(name().FindAllString(text, -1), func(word string) bool {
		tool, isKnown := Find(tools, word)
		return isKnown && (tool.Name == word || strings.HasPrefix(text, word+"("))
	})
}

// isFragment recognises a short reply that ends by announcing work, or breaks off
// in its first sentence. A long one has too much in it to be thrown away.
func isFragment(text string) bool {
	const maxBytes = 1000
	if len(text) > maxBytes {
		return false
	}
	breaksOff := dangling().MatchString(text) && !sentenceBreak().MatchString(prose(text))
	return breaksOff || AnnouncesWork(text)
}

// AnnouncesWork reports whether text ends by saying what the model will look at next.
func AnnouncesWork(text string) bool {
	const sentenceBytes = 400
	last := lastSentence(prose(text[max(0, len(text)-sentenceBytes):]))
	return announcement().MatchString(last) && !offer().MatchString(last) && !caveat().MatchString(last)
}

// saysNothing is true of "..." and of an empty code block.
func saysNothing(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsSpace(r) && !unicode.IsPunct(r) && r != '`' })
}
