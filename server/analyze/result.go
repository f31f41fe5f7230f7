package analyze

import (
	"fmt"
	"strings"

	"confer/server/cite"
	"confer/server/provider"
)

// A Result holds an answer, or else the passages.
type Result struct {
	// Attempts are the providers that gave no answer.
	Attempts []Attempt
	Answer   *Answer
	Passages string
	// Warning says why the user's latest settings did not apply.
	Warning string
}

// An Attempt says why a provider gave no answer.
type Attempt struct {
	Provider string
	Status   provider.Status
}

// An Answer is an analysis that passed the checks.
type Answer struct {
	Provider string
	// Model is set when another model served than the one in the settings.
	Model string
	Text  string
	// Note says what was left out of Text.
	Note      string
	Citations cite.Report
}

// String is the text that the caller reads.
func (r Result) String() string {
	var attempts []string
	for _, attempt := range r.Attempts {
		attempts = append(attempts, fmt.Sprintf("%s=%s", attempt.Provider, attempt.Status))
	}
	var text strings.Builder
	field := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&text, "%s: %s\n", name, value)
		}
	}
	if r.Answer == nil {
		if len(attempts) == 0 {
			attempts = []string{"none; the chain is empty"}
		}
		field("status", "all-providers-failed")
		field("attempts", strings.Join(attempts, ", "))
		text.WriteString("No model answered. You may now answer directly with your own model, starting from the passages below. " +
			"`confer-mcp doctor` says how to fix each provider.\n")
		field("warning", r.Warning)
		return text.String() + "\n" + r.Passages
	}
	field("provider", r.Answer.Provider)
	field("attempts", strings.Join(attempts, ", "))
	field("citations", r.Answer.Citations.String())
	field("model", r.Answer.Model)
	field("note", r.Answer.Note)
	field("warning", r.Warning)
	return text.String() + "\n" + r.Answer.Text
}
