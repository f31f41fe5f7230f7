// Package reply works out what a model meant, whatever form it wrote it in.
//
// Real models write tool calls as text, leak their thinking, and get the names of
// tools and arguments nearly right. Each such habit is a row in a table here:
// forms.go for calls, thinking.go for thinking, and names.go for names.
//
// The package is forgiving about form only. It never makes a tool available that
// was not offered, and it decides nothing about access: the tools themselves do.
// Telling a call from an answer that quotes one is a judgement on the words
// around it, which knows English phrases and otherwise goes by layout.
package reply

import (
	"encoding/json"
	"errors"
	"strings"

	"confer/server/provider"
	"confer/server/workspace"
)

// maxScannedBytes bounds the search for markers and calls, which keeps a reply of
// megabytes quick to read. No model thinks or talks for longer before one.
const maxScannedBytes = 128 << 10

// A Message is the text that a model sent.
type Message struct {
	Content string
	// Thinking is what the server had already set apart from Content.
	Thinking string
	// Cut is set when the model ran out of output tokens.
	Cut bool
	// AlwaysThinks is set for a model that is known to think before each answer.
	AlwaysThinks bool
}

// A Kind says what a message amounts to.
type Kind int

// The kinds.
const (
	// Empty has nothing in it but, at most, thinking.
	Empty Kind = iota
	// Answer is text for the caller.
	Answer
	// Calls is one or more tool calls, written as text.
	Calls
	// BrokenCall is an attempt at a tool call that cannot be read.
	BrokenCall
	// Fragment stops before it says anything, as "Let me read the file:" does.
	Fragment
	// CutThinking ran out of output tokens while the model was still thinking.
	CutThinking
)

// A Reply is what a message means.
type Reply struct {
	Kind Kind
	// Text is the content without its thinking.
	Text  string
	Calls []Call
	// Thought is set when the message had any thinking in it.
	Thought bool
}

// A Call is a tool call as the model wrote it. Find says which tool it means.
type Call struct {
	Name string
	// Arguments is a JSON object.
	Arguments json.RawMessage
}

// Read says what a message means, given the tools that the model may call.
func Read(m Message, tools []workspace.Tool) Reply {
	text, leaked := splitThinking(m.Content, m.Cut)
	thinking := strings.TrimSpace(m.Thinking + "\n" + leaked)
	got := Reply{Text: trimFraming(text), Thought: thinking != ""}

	spans := meantAsCalls(got.Text, findSpans(got.Text, tools))
	if got.Text == "" && !m.Cut {
		// Qwen often makes its call before it has closed its thinking.
		spans = finalCalls(thinking, findSpans(thinking, tools))
	}
	for i, span := range spans {
		mayBeCutShort := m.Cut && i == len(spans)-1
		if !mayBeCutShort {
			got.Calls = append(got.Calls, span.calls...)
		}
	}

	switch {
	case len(got.Calls) > 0:
		got.Kind = Calls
	case len(spans) > 0, isUnreadCall(got.Text, tools):
		got.Kind = BrokenCall
	case m.Cut && isStillThinking(got, m.AlwaysThinks):
		got.Kind = CutThinking
	case saysNothing(got.Text), isUnmarkedThinking(got.Text):
		got.Kind = Empty
	case isFragment(got.Text):
		got.Kind = Fragment
	default:
		got.Kind = Answer
	}
	return got
}

// ErrEmpty is the cause of the failure of a reply that says nothing.
var ErrEmpty = errors.New("the reply has no text")

// Failure says why the reply is no answer, and is nil if it is one.
func (r Reply) Failure() error {
	failure := &provider.Failure{Status: provider.InvalidAnswer, Fix: "Ask again, or use a stronger model"}
	switch r.Kind {
	case Answer:
		return nil
	case Empty:
		failure.Reason = "the answer is empty"
		failure.Cause = ErrEmpty
	case Calls:
		failure.Reason = "the model wrote a tool call in place of an answer"
	case BrokenCall:
		failure.Reason = "the model's tool calls are malformed"
	case Fragment:
		failure.Reason = "the answer is a fragment"
	case CutThinking:
		failure.Reason = "the model used all its output tokens on thinking"
		failure.Fix = "Lower the provider's effort, raise its context_tokens, or use a model that can answer without thinking"
	}
	return failure
}
