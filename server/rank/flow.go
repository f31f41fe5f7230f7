package rank

import (
	"cmp"
	"context"
	"math"
	"slices"

	"confer/server/lazyregexp"
	"confer/server/terms"
)

// A flow is found as a tree of calls. A step is worth the question's words in it,
// and part of what the best step below it is worth. So the way from a handler to
// "the database" is kept, and the helpers beside it are not.

const (
	flowStarts = 4  // of the best passages are tried as its start
	flowDepth  = 5  // calls are followed from each,
	flowWidth  = 12 // with this many kept at each depth
	flowSteps  = 8  // are shown

	// flowDecay is how much of a step's worth passes to its caller.
	flowDecay = 0.7
	// maxFlowBytes limits the further passes over the folder that find steps which
	// share no word with the question. A larger folder makes do with its shortlist.
	maxFlowBytes = 64 << 20
)

// A step is a passage in a tree of calls.
type step struct {
	*passage
	caller *step
	// callLine is where the caller calls it.
	callLine int
	// isDetour marks the handling of a failure, which lies beside every flow.
	isDetour bool
	worth    float64
	callees  []*step
}

var handlesFailure = lazyregexp.New(`(?i)error|exception|panic|fail`)

// A flowFinder grows trees of calls.
type flowFinder struct {
	*search
	graph *callGraph
	// sought has the names that a further pass has looked for.
	sought    map[string]bool
	bytesRead int
}

// flowPassages returns the steps of the best flow, each after its caller.
func (s *search) flowPassages(ctx context.Context, graph *callGraph, ranked []*passage) []*passage {
	finder := flowFinder{search: s, graph: graph, sought: map[string]bool{}}
	var best *step
	for i, p := range ranked[:min(flowStarts, len(ranked))] {
		start := finder.grow(ctx, p)
		start.worth *= math.Pow(0.8, float64(i)) // The ranking knows more than the calls do.
		if best == nil || start.worth > best.worth {
			best = start
		}
	}
	if best == nil {
		return nil
	}

	var passages []*passage
	reachable := []*step{best}
	for len(reachable) > 0 && len(passages) < flowSteps {
		slices.SortStableFunc(reachable, byWorth)
		next := reachable[0]
		reachable = append(reachable[1:], next.callees...)
		passages = append(passages, next.passage)
		if next.caller != nil && next.caller.holds(next.callLine) {
			next.caller.calls = append(next.caller.calls, next.callLine)
		}
	}
	return passages
}

func byWorth(a, b *step) int { return cmp.Compare(b.worth, a.worth) }

func newStep(p *passage) *step {
	// Among steps with none of the question's words, one that does some work beats a helper of two lines.
	size := 0.04 * math.Log1p(float64(p.codeLines))
	return &step{passage: p, worth: p.clues[relevance] + 0.5*p.clues[definesAsked] + size}
}

// grow returns the tree of calls from a passage, with each passage in it once.
func (f *flowFinder) grow(ctx context.Context, from *passage) *step {
	start := newStep(from)
	isSeen := map[*passage]bool{from: true}
	level := []*step{start}
	for range flowDepth {
		f.readDefiners(ctx, level)
		var next []*step
		for _, caller := range level {
			for _, c := range f.graph.callsIn(caller.passage) {
				p := f.graph.resolve(c.name, caller.passage)
				if p == nil || isSeen[p] {
					continue
				}
				isSeen[p] = true
				callee := newStep(p)
				callee.caller, callee.callLine = caller, c.line
				callee.isDetour = handlesFailure().MatchString(c.name) && !handlesFailure().MatchString(f.title)
				caller.callees = append(caller.callees, callee)
				next = append(next, callee)
			}
		}
		slices.SortStableFunc(next, byWorth)
		level = next[:min(len(next), flowWidth)]
	}
	start.addWorthBelow()
	return start
}

func (s *step) addWorthBelow() {
	best := 0.0
	for _, callee := range s.callees {
		callee.addWorthBelow()
		best = max(best, callee.worth)
	}
	s.worth += flowDecay * best
	if s.isDetour {
		s.worth /= 2
	}
}

// readDefiners adds to the graph the source files that define what the steps
// call, and that are not on the shortlist. If time runs out, Search says so.
func (f *flowFinder) readDefiners(ctx context.Context, steps []*step) {
	const maxFiles = 20
	var unknown []terms.Term
	for _, s := range steps {
		for _, c := range f.graph.callsIn(s.passage) {
			if len(f.graph.definers[c.name]) == 0 && !f.sought[c.name] {
				f.sought[c.name] = true
				unknown = append(unknown, terms.Term{Kind: terms.Symbol, Text: c.name})
			}
		}
	}
	if len(unknown) == 0 || f.bytesRead+f.folder.bytes > maxFlowBytes {
		return
	}
	f.bytesRead += f.folder.bytes
	files, _, _ := f.workspace.CountTerms(ctx, terms.NewMatcher(unknown, ""))
	slices.SortFunc(files, func(a, b *terms.File) int { return cmp.Compare(a.Path, b.Path) })
	var added []*candidate
	for _, file := range files {
		definesOne := slices.ContainsFunc(file.Counts, func(n terms.Count) bool { return n.IsDefined })
		if !definesOne || !file.Role.IsCode() || len(added) == maxFiles {
			continue
		}
		if !slices.ContainsFunc(f.candidates, func(c *candidate) bool { return c.Path == file.Path }) {
			// Its counts are of these names, and not of the question's terms.
			added = append(added, &candidate{File: &terms.File{Path: file.Path, Size: file.Size, Role: file.Role}})
		}
	}
	_ = f.readAll(ctx, added)
	for _, c := range added {
		for _, p := range c.passages {
			p.clues[relevance] = 0 // It is not scaled, and it was too low for the shortlist.
		}
	}
	f.candidates = append(f.candidates, added...)
	f.graph.add(added)
}
