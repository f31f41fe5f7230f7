package provider

import "testing"

func TestStripReasoning(t *testing.T) {
	for text, want := range map[string]string{
		"<think>hm</think>\nYes.":                           "Yes.",
		"hm, ## Analysis next\n</think>\n## Analysis\nYes.": "## Analysis\nYes.",
		"<think>hm\n## Analysis\nYes.":                      "## Analysis\nYes.",
		"<think>never ends":                                 "",
		"One. <THINKING>hm</THINKING>Two.":                  "One. Two.",
		"## Analysis\nYes.</think>":                         "## Analysis\nYes.",
		"It drops <think> tags. Done.":                      "It drops <think> tags. Done.",
		"It cuts at </think>, then ends.":                   "It cuts at </think>, then ends.",
		"<think> let me see </think> yes":                   "yes",
		"It is <think>hm</think>here.":                      "It is here.",
		"It drops `<think>` tags.":                          "It drops `<think>` tags.",
		"```\n</think>\n```":                                "```\n</think>\n```",
	} {
		if got := StripReasoning(text); got != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
	for _, mention := range []string{
		`It looks for "<think>" and drops the rest. That is the bug.`, `It is wrong. It splits on "</think>" and keeps the tail.`,
		"Ask for a block (<thinking>) first.", "It matches /<think>.*<\\/think>/ once.", "The tag: <think> Then it ends.",
		"The prompt has:\n\n    <reasoning>Explain here</reasoning>\n\nThat is all.",
	} {
		if got := StripReasoning(mention); got != mention {
			t.Errorf("%q gave %q", mention, got)
		}
	}
}
