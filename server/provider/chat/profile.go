package chat

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"confer/server/config"
	"confer/server/lazyregexp"
	"confer/server/safefile"
)

// A profile is what earlier conversations have shown of a model on an endpoint.
type profile struct {
	speed
	Habit habit `json:"habit,omitempty"`
}

// A habit says whether a model thinks when it is not asked to. It is empty until
// the model has answered once.
type habit string

const (
	thinksFirst     habit = "thinks"
	answersDirectly habit = "direct"
)

// knownThinkers matches models that think despite "think": false. Others show it
// in their first answer, which gets room in case they do.
var knownThinkers = lazyregexp.New(`(?i)gpt-oss|thinking|qwq|deepseek-r1|qwen3:(?:4b|30b|235b)`)

func isKnownToThink(model string) bool {
	return knownThinkers().MatchString(model) && !strings.Contains(model, "instruct")
}

// A speed is in tokens a second.
type speed struct {
	Prompt float64 `json:"prompt"`
	Output float64 `json:"output"`
}

// laptopSpeed is assumed of a model until it has shown its own.
var laptopSpeed = speed{Prompt: 200, Output: 20}

func rate(tokens int, took time.Duration) float64 {
	if took <= 0 {
		return 0
	}
	return float64(tokens) / took.Seconds()
}

// learn returns the speed to plan with after a turn that wrote so many tokens.
//
// A slowdown is believed at once. A prompt that was mostly in the server's cache
// looks many times faster than it is, so a gain in reading is believed only in
// steps, or as far as the speed of writing bears it out.
func (s speed) learn(shown speed, outputTokens int) speed {
	const enoughToTime = 16
	learned := speed{Prompt: min(shown.Prompt, 2*s.Prompt), Output: min(shown.Output, 2*s.Output)}
	if outputTokens >= enoughToTime {
		usualRatio := laptopSpeed.Prompt / laptopSpeed.Output
		learned.Output = shown.Output
		learned.Prompt = max(learned.Prompt, min(shown.Prompt, usualRatio*shown.Output))
	}
	return learned.atLeast(speed{Prompt: 1, Output: 1})
}

func (s speed) atLeast(other speed) speed {
	return speed{Prompt: max(s.Prompt, other.Prompt), Output: max(s.Output, other.Output)}
}

// Profiles are on disk because most clients start a new server for each session.
func profilesFile() string { return filepath.Join(config.Home(), "speeds.json") }

func readProfiles() map[string]profile {
	var profiles map[string]profile
	data, _ := os.ReadFile(profilesFile())
	if json.Unmarshal(data, &profiles) != nil || profiles == nil {
		return map[string]profile{}
	}
	return profiles
}

// recallProfile reports whether the model has been seen before.
func recallProfile(key string) (profile, bool) {
	stored := readProfiles()[key]
	if stored.Prompt > 0 && stored.Output > 0 {
		return stored, true
	}
	return profile{speed: laptopSpeed}, false
}

// rememberProfile skips small changes. Losing a write costs only a better guess.
func rememberProfile(key string, p profile) {
	near := func(a, b float64) bool { return a < 1.1*b && b < 1.1*a }
	profiles := readProfiles()
	old := profiles[key]
	if near(old.Prompt, p.Prompt) && near(old.Output, p.Output) && old.Habit == p.Habit {
		return
	}
	profiles[key] = p
	if data, err := json.Marshal(profiles); err == nil {
		_ = safefile.WriteFile(profilesFile(), data)
	}
}
