package analyze

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"confer/server/access"
	"confer/server/answer"
	"confer/server/provider"
	"confer/server/workspace"
)

// A slow provider fails after a while, or when its time is up.
type slow struct {
	provider.Provider
	failsAfter time.Duration
	notReady   error
	remote     bool
}

func (s slow) Name() string               { return "slow" }
func (s slow) Ready() error               { return s.notReady }
func (s slow) Local(context.Context) bool { return !s.remote }

func (s slow) Ask(ctx context.Context, _ provider.Request) (provider.Answer, error) {
	select {
	case <-ctx.Done():
		return provider.Answer{}, ctx.Err()
	case <-time.After(s.failsAfter):
		return provider.Answer{}, provider.Fail(provider.Unreachable, "down")
	}
}

func TestTheBudgetIsShared(t *testing.T) {
	ollama := Link{Provider: slow{failsAfter: time.Hour}, Favoured: true}
	down := Link{Provider: slow{failsAfter: 2 * time.Second}, Favoured: true}
	cloud := Link{Provider: slow{failsAfter: time.Hour, remote: true}}
	off := Link{Provider: slow{notReady: provider.Fail(provider.Off, "off")}}
	dir, _ := workspace.Resolve(t.TempDir())
	w, err := workspace.Open(workspace.Rules{Dir: dir, Root: dir})
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		seconds   int
		chain     []Link
		localOnly bool
		want      []float64
	}{
		"half of a small budget":     {90, []Link{ollama, cloud, off, cloud}, false, []float64{45, 22, 0, 22}},
		"half at 180 s":              {180, []Link{ollama, cloud}, false, []float64{90, 89}},
		"two thirds of a large one":  {270, []Link{ollama, cloud}, false, []float64{180, 89}},
		"unused time is passed on":   {90, []Link{down, cloud}, false, []float64{2, 87}},
		"none is kept for the off":   {90, []Link{ollama, off, off}, false, []float64{89, 0, 0}},
		"none is kept for the cloud": {90, []Link{ollama, cloud}, true, []float64{89, 0}},
	} {
		synctest.Test(t, func(t *testing.T) {
			var got []float64
			result, err := Run(t.Context(), Job{
				Folder: access.FolderOf(w, c.localOnly),
				Prompt: "why", MaxWords: 9, Budget: time.Duration(c.seconds) * time.Second, Chain: c.chain,
				Watcher: answer.Watcher{
					Began:    func(string) {},
					Progress: func(string) {},
					Tried:    func(_ string, took time.Duration, _ provider.Tokens, _ error) { got = append(got, took.Seconds()) },
				},
			})
			if err != nil || result.Answer != nil || !slices.Equal(got, c.want) {
				t.Errorf("%s: got %v, %v", name, got, err)
			}
		})
	}
}
