package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"confer/server/cite"
	"confer/server/provider"
	"confer/server/runs"
	"confer/server/workspace"
)

const (
	// nearLines is how far apart two findings may be, and still be one place.
	nearLines = 3
	// Some clients cut a result near 40 KB.
	maxFindingBytes, maxFindingsBytes = 700, 20 << 10
)

// report is what the caller reads, up to the path of the full answers.
func (d *Diff) report(reviews []review, warning string) string {
	var statuses, notes []string
	if warning != "" {
		notes = append(notes, "warning: "+warning)
	}
	var findings []finding
	for _, r := range reviews {
		status := runs.Answered
		if r.Cancelled {
			status = string(runs.Cancelled)
		} else if r.Err != nil {
			status = string(provider.AsFailure(r.Err).Status)
		}
		statuses = append(statuses, r.Agent+"="+status)
		own, rest := parseFindings(r.Agent, r.Text, r.citations.All)
		findings = append(findings, own...)
		notes = append(notes, d.notes(r, len(own), rest)...)
	}
	notes = slices.Insert(notes, 0, "agents: "+strings.Join(statuses, " "))
	text := d.heading() + strings.Join(notes, "\n") + "\n"
	if len(findings) > 0 {
		text += "\n## Findings\n" + listFindings(findings)
	}
	return text
}

// notes say what the findings alone would not about one agent's review.
func (d *Diff) notes(r review, findings int, rest string) (notes []string) {
	if r.Err != nil {
		return []string{r.Problem()}
	}
	if r.whole < len(d.patches) {
		notes = append(notes, fmt.Sprintf("The diff is large, so %s was sent it in part: %d of %d files in full, with the rest readable on request. Narrow it with paths for a closer review.",
			r.Agent, r.whole, len(d.patches)))
	}
	if r.Model != "" {
		notes = append(notes, r.Agent+" used the model "+r.Model+".")
	}
	if r.Cut {
		notes = append(notes, r.Agent+" ran out of output tokens, so its review stops early.")
	}
	switch said := strings.Join(strings.Fields(r.Text), " "); {
	case findings > 0 && rest != "":
		notes = append(notes, r.Agent+" also said: "+workspace.Clip(rest, 2*maxFindingBytes))
	case findings > 0:
	case grammar().clean.MatchString(workspace.Clip(said, 40)):
		notes = append(notes, r.Agent+": "+workspace.Clip(said, maxFindingBytes))
	default:
		// Prose that could not be split must not pass for a clean review.
		notes = append(notes, r.Agent+" did not list findings, and said: "+workspace.Clip(said, 2*maxFindingBytes))
	}
	return notes
}

// A place is the findings that lie close together.
type place []finding

func (p place) agents() []string {
	var agents []string
	for _, f := range p {
		if !slices.Contains(agents, f.agent) {
			agents = append(agents, f.agent)
		}
	}
	return agents
}

// groupByPlace puts the worst first, and then what most agents agree on.
func groupByPlace(findings []finding) []place {
	slices.SortStableFunc(findings, func(a, b finding) int {
		return cmp.Or(strings.Compare(a.place.Path, b.place.Path), cmp.Compare(a.place.StartLine, b.place.StartLine))
	})
	var places []place
	reach := 0
	for i, f := range findings {
		if i == 0 || f.place.Path != findings[i-1].place.Path || f.place.StartLine > reach {
			places, reach = append(places, nil), 0
		}
		places[len(places)-1] = append(places[len(places)-1], f)
		// A finding about a whole function does not agree with everything in it.
		reach = max(reach, min(f.place.EndLine, f.place.StartLine+5*nearLines)+nearLines)
	}
	for _, p := range places {
		slices.SortStableFunc(p, func(a, b finding) int { return cmp.Compare(a.severity, b.severity) })
	}
	slices.SortStableFunc(places, func(a, b place) int {
		return cmp.Or(cmp.Compare(a[0].severity, b[0].severity), cmp.Compare(len(b.agents()), len(a.agents())))
	})
	return places
}

func listFindings(findings []finding) string {
	var b strings.Builder
	left := len(findings)
	for _, p := range groupByPlace(findings) {
		b.WriteString("\n")
		if agents := p.agents(); len(agents) > 1 && p[0].place.Path != "" {
			fmt.Fprintf(&b, "%s, flagged by %d agents\n", p[0].place, len(agents))
		}
		for _, f := range p {
			fmt.Fprintf(&b, "- [%s] %s(%s): %s\n", f.severity, checked(f.place), f.agent, workspace.Clip(f.text, maxFindingBytes))
			if left--; left > 0 && b.Len() > maxFindingsBytes {
				return b.String() + fmt.Sprintf("\n%d more are only in the full answers.\n", left)
			}
		}
	}
	return b.String()
}

func checked(c cite.Citation) string {
	switch {
	case c.Path == "":
		return "no line given "
	case c.Problem != "":
		return fmt.Sprintf("%s, not verified: %s ", c, c.Problem)
	}
	return c.String() + ", verified "
}
