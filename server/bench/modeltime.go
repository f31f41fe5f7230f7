package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"confer/server/access"
	"confer/server/analyze"
	"confer/server/answer"
	"confer/server/config"
	"confer/server/provider"
	"confer/server/provider/chat"
	"confer/server/rank"
	"confer/server/testkit"
	"confer/server/workspace"
)

func init() {
	sections = append(sections, section{name: "model_time", title: "Model time (a simulation)", run: modelTime})
}

// The simulated model's speed, in tokens a second.
const promptSpeed, outputSpeed = 200, 20

func modelTime(b *bench) {
	fmt.Printf("\nNo model runs here. The real loop and tools serve a scripted one, which is charged for each token once, at %d prompt\n"+
		"and %d output tokens a second. Figures are means, up to the first passage or `read_file` of a labelled file, or to the loop's end.\n",
		promptSpeed, outputSpeed)
	var questions []question
	for _, set := range b.questionSets() {
		questions = append(questions, set.questions...)
	}
	n := float64(len(questions))
	table("Scripted model", "First request", "Saw the file", "Turns", "Prompt tokens", "Time", "Ratio (target: 0.5×)")
	for _, lucky := range []bool{false, true} {
		name := "Follows keywords"
		if lucky {
			name = "Always guesses right"
		}
		var unaided time.Duration
		for _, s := range []setting{{name: "No passages", noPassages: true}, {name: "Passages"}} {
			var all trip
			var seen float64
			for _, q := range questions {
				t := b.simulate(q, s, newExplorer(q, lucky).next)
				all.turns += t.turns
				all.prompt += t.prompt
				all.output += t.output
				seen += one(t.seen)
			}
			took := time.Duration((float64(all.prompt)/promptSpeed + float64(all.output)/outputSpeed) / n * float64(time.Second))
			if s.noPassages {
				unaided = took
			}
			turns := fmt.Sprintf("%.1f", float64(all.turns)/n)
			promptTokens := fmt.Sprintf("%.0f", float64(all.prompt)/n)
			row(name, s.name, percent(seen/n), turns, promptTokens, elapsed(took), ratio(took, unaided))
		}
	}
}

// A setting is how a simulated call begins.
type setting struct {
	name         string
	noPassages   bool
	firstRequest int // its whole size in tokens, or 0 to let the loop choose
}

// A trip is what it took to reach a labelled file.
type trip struct {
	seen                  bool
	turns, prompt, output int
}

// simulate runs one analysis. The model calls what next says until it has seen
// a labelled file; with no next, it gets one turn.
func (b *bench) simulate(q question, s setting, next func(shown string) []testkit.ToolCall) (t trip) {
	b.scoped(func() {
		// With no speed on record, the loop assumes the very one simulated.
		b.must(os.Setenv("CONFER_HOME", testkit.TempDir(b)))
		w, err := workspace.Open(workspace.Rules{Dir: q.dir})
		b.must(err)
		read, opened := 0, false
		model := testkit.NewModel(b, func(r testkit.Request) testkit.Reply {
			t.turns++
			if t.turns == 1 {
				t.prompt = rank.Tokens(gjson.GetBytes(r.Body, "tools").Raw)
			}
			var fresh strings.Builder
			for _, m := range r.Messages[read:] {
				if m.Role != "assistant" {
					fresh.WriteString("\n" + m.Text)
				}
			}
			shown := fresh.String()
			read = len(r.Messages)
			t.prompt += rank.Tokens(shown)
			isShown := func(file string) bool { return strings.Contains(shown, "\n"+file+":") }
			inPassages := t.turns == 1 && slices.ContainsFunc(q.Relevant, isShown)
			t.seen = opened || inPassages
			var calls []testkit.ToolCall
			if !t.seen && next != nil {
				calls = next(shown)
			}
			if len(calls) == 0 {
				return testkit.Say("## Analysis\n\nThe simulation ends at this turn.")
			}
			for _, call := range calls {
				if call.Name == "read_file" && q.labelled(fmt.Sprint(call.Args["path"])) {
					opened = true
				}
			}
			written, _ := json.Marshal(calls)
			t.output += rank.Tokens(string(written))
			return testkit.Reply{Calls: calls}
		})
		// The budget is Ollama's half of the default one.
		ollama := chat.New("ollama", config.Provider{Kind: config.Ollama, URL: model.URL, Model: testkit.ModelName})
		_, err = analyze.Run(context.Background(), analyze.Job{
			Folder: access.FolderOf(w, false), Prompt: q.Query, MaxWords: 300, Budget: 90 * time.Second,
			Chain:   []analyze.Link{{Provider: opening{ollama, s}}},
			Watcher: answer.Watcher{Progress: func(string) {}, Began: func(string) {}, Tried: func(string, time.Duration, provider.Tokens, error) {}},
		})
		b.must(err)
		isTooLarge := s.firstRequest > 0 && t.prompt > s.firstRequest
		if t.turns == 0 || isTooLarge {
			b.Fatalf("%q: %d turns, %d prompt tokens", q.Query, t.turns, t.prompt)
		}
	})
	return t
}

// opening is a provider whose first request is changed as a setting says.
type opening struct {
	provider.Provider
	setting setting
}

func (o opening) Ask(ctx context.Context, req provider.Request) (provider.Answer, error) {
	passages := req.Passages
	switch {
	case o.setting.noPassages:
		req.Passages = nil
	case o.setting.firstRequest > 0:
		tokens := o.setting.firstRequest - rank.Tokens(req.Instructions+req.Prompt)
		for _, tool := range req.Tools {
			const spec = `{"type":"function","function":{"name":"%s","description":"%s","parameters":%s}},` + "\n\n"
			tokens -= rank.Tokens(fmt.Sprintf(spec, tool.Name, tool.Description, tool.Schema))
		}
		req.Passages = func(int) workspace.Excerpt { return passages(tokens) }
	}
	return o.Provider.Ask(ctx, req)
}

// scoped runs the clean-ups that f registers as soon as it returns.
func (b *bench) scoped(f func()) {
	before := len(b.cleanups)
	f()
	for _, cleanup := range slices.Backward(b.cleanups[before:]) {
		cleanup()
	}
	b.cleanups = b.cleanups[:before]
}
