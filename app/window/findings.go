package window

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"confer/app/control"
	"confer/app/look"
	"confer/app/markdown"
	"confer/server/review"
)

var severityTones = map[review.Severity]look.Tone{
	review.Critical: look.Bad, review.High: look.Bad, review.Medium: look.Warn, review.Low: look.Muted, review.Unrated: look.Muted,
}

var findingTones = map[review.State]look.Tone{
	review.New: look.Accent, review.Open: look.Accent, review.Fixed: look.Good, review.Dismissed: look.Muted,
}

// findings shows a review: what it looked at, what it found, and what it left out.
func (p *runPane) findings() fyne.CanvasObject {
	kept := p.report.Review
	if kept == nil {
		return nil
	}
	size := fmt.Sprintf("%s, +%d −%d", count(kept.Files.Changed, "file"), kept.Files.Added, kept.Files.Removed)
	change := look.Column(4, look.Body(control.JoinFacts(strings.TrimSuffix(look.Sentence(kept.Scope), "."), kept.Branch, size)).Wrapped())
	if kept.Request.Focus != "" {
		change.Add(newPlainText("Focus: " + kept.Request.Focus))
	}
	if p.report.Reuses != "" {
		change.Add(look.Note("These are an earlier review's findings, and nobody was asked again.").Wrapped())
	}
	sections := look.Column(20, part("Change", look.Well(look.Pad(8, 12, change))))

	var rows []fyne.CanvasObject
	for _, finding := range kept.Findings {
		rows = append(rows, p.findingRow(finding))
	}
	if len(rows) == 0 {
		rows = append(rows, look.Body(whyNoFindings(kept.Review)))
	}
	sections.Add(part("Findings", look.Group(rows...)))

	if len(kept.LeftBehind) > 0 {
		sections.Add(part("Still uses a name that the change removed", p.leftBehind(kept.LeftBehind)))
	}
	notes := slices.Concat(kept.Files.Notes, kept.Notes)
	if len(notes) > 0 {
		sections.Add(part("Notes", newPlainText(strings.Join(notes, "\n"))))
	}
	return sections
}

func whyNoFindings(made review.Review) string {
	switch {
	case !made.Reviewed:
		return "Nobody reviewed this change."
	case len(made.Agents) == 0:
		return "There was nothing to review, so nobody was asked."
	default:
		return "No findings."
	}
}

func (p *runPane) findingRow(finding review.Finding) fyne.CanvasObject {
	severity := look.NewBadge(control.StatusWord(string(finding.Severity)), severityTones[finding.Severity])
	state := look.NewBadge(control.StatusWord(string(finding.State)), findingTones[finding.State])
	var place fyne.CanvasObject = look.Mono(markdown.Printable(finding.Location())).Toned(look.Muted)
	if finding.Path != "" && finding.Unverified == "" {
		place = p.fileLink(finding.Path, finding.Line)
	}

	var agents []string
	for _, agent := range finding.Agents {
		agents = append(agents, p.w.state.Provider(agent).Title())
	}
	facts := look.Note(control.JoinFacts(finding.ID, strings.Join(agents, ", "), finding.Unverified))
	run := p.report.ID
	dismiss := look.NewButton("Dismiss", func() {
		p.act(func() error { return p.w.control.Dismiss(run, finding.ID) })
	})
	look.ShowIf(finding.Stands(), dismiss)
	reopen := look.NewButton("Reopen", func() {
		p.act(func() error { return p.w.control.Reopen(run, finding.ID) })
	})
	look.ShowIf(finding.State == review.Dismissed, reopen)

	row := look.Column(6, look.Row(8, severity.Container, look.Grow(place), state.Container), p.w.newDocument(control.Document{Markdown: finding.Text}))
	for _, report := range finding.Reports {
		if report.Unseen {
			row.Add(newDoubt(p.w.state.Provider(report.Agent).Title() + " was never shown the line that it cites"))
		}
	}
	for _, verdict := range finding.Verdicts {
		row.Add(look.Note(markdown.Printable(verdict.String())).Wrapped())
	}
	row.Add(look.Row(8, look.Grow(facts), dismiss, reopen))
	return row
}

func (p *runPane) leftBehind(uses []review.Use) fyne.CanvasObject {
	rows := look.Column(2)
	for _, use := range uses {
		rows.Add(look.Row(8, look.Grow(p.fileLink(use.Path, use.Line)), look.Grow(look.Mono(use.Name).Aligned(fyne.TextAlignTrailing))))
	}
	return look.Group(rows)
}
