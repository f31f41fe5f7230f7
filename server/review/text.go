package review

import (
	"fmt"
	"slices"
	"strings"

	"confer/server/git"
	"confer/server/workspace"
)

const (
	// Some clients cut a result near 40 KB, so the text has these bounds. The JSON has everything.
	maxShownBytes    = 700
	maxFindingsBytes = 20 << 10
	maxSettledBytes  = 4 << 10
	maxShownUses     = 30
)

// Text is the review as its caller reads it.
func (r Review) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "folder: %s\nbranch: %s (%s)\nfiles: %d", r.Folder, r.Branch, r.Scope, r.Files.Changed)
	if r.Reviewed && r.Files.Sent > 0 {
		fmt.Fprintf(&b, " (%d sent, +%d -%d)", r.Files.Sent, r.Files.Added, r.Files.Removed)
	}
	b.WriteString("\n")
	writeLines(&b, r.Files.Notes)
	if len(r.Agents) > 0 {
		var statuses []string
		for _, agent := range r.Agents {
			statuses = append(statuses, agent.Name+"="+agent.Status)
		}
		fmt.Fprintf(&b, "agents: %s\n", strings.Join(statuses, " "))
	}
	if r.Reused {
		b.WriteString("reused: this diff has been reviewed, so nobody was asked again.\n")
	}
	writeLines(&b, r.Notes)
	r.writeFindings(&b)
	r.writeLeftBehind(&b)

	fmt.Fprintf(&b, "\nrun: %s\n", r.Run)
	if r.Answers != "" {
		fmt.Fprintf(&b, "full answers: %s\n", r.Answers)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// threadText is the review as the answer in a thread, for an opinion about a finding.
func (r Review) threadText() string {
	var b strings.Builder
	r.writeFindings(&b)
	switch {
	case len(r.Findings) > 0:
		return strings.TrimSpace(b.String())
	case r.Reviewed:
		return noFindings
	}
	return "No review was made."
}

// WithoutCode returns the review with no line of a file in it, only places.
func (r Review) WithoutCode() Review {
	r.Findings, r.LeftBehind = slices.Clone(r.Findings), slices.Clone(r.LeftBehind)
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Code, f.Reports = "", slices.Clone(f.Reports)
		for j := range f.Reports {
			f.Reports[j].Code = ""
		}
	}
	for i := range r.LeftBehind {
		r.LeftBehind[i].Code = ""
	}
	return r
}

func writeLines(b *strings.Builder, lines []string) {
	for _, line := range lines {
		b.WriteString(line + "\n")
	}
}

func (r Review) writeFindings(b *strings.Builder) {
	var standing, settled []string
	for _, f := range r.Findings {
		if f.Stands() {
			standing = append(standing, "\n"+f.fullText())
		} else {
			settled = append(settled, f.shortText())
		}
	}
	if len(standing) > 0 {
		b.WriteString("\n## Findings\n")
		writeWithin(b, standing, maxFindingsBytes, "\n%d more are only in the full answers.\n")
	}
	if len(settled) > 0 {
		b.WriteString("\n## Fixed or dismissed\n\n")
		writeWithin(b, settled, maxSettledBytes, "and %d more\n")
	}
}

// writeWithin writes parts until they pass limit bytes, and then how many are left.
func writeWithin(b *strings.Builder, parts []string, limit int, moreFormat string) {
	start := b.Len()
	for i, part := range parts {
		if b.Len()-start > limit {
			fmt.Fprintf(b, moreFormat, len(parts)-i)
			return
		}
		b.WriteString(part)
	}
}

// fullText has the finding's id and state, each agent's words, the cited line, and the verdicts.
func (f Finding) fullText() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s (%s)", f.ID, f.State)
	if len(f.Agents) > 1 {
		fmt.Fprintf(&b, ": %s, flagged by %d agents", shownLocation(f.Place), len(f.Agents))
	}
	b.WriteString("\n")
	reports := slices.Clone(f.Reports)
	slices.SortStableFunc(reports, func(a, b Report) int { return a.Severity.compare(b.Severity) })
	for i, report := range reports {
		fmt.Fprintf(&b, "- [%s] %s (%s): %s\n", report.Severity, checkedLocation(report.Place), report.Agent, workspace.Clip(report.Text, maxShownBytes))
		isRepeated := i+1 < len(reports) && reports[i+1].Place == report.Place
		if report.Code != "" && !isRepeated {
			fmt.Fprintf(&b, "  %d | %s\n", report.Line, report.Code)
		}
	}
	for _, report := range reports {
		if report.Unseen {
			fmt.Fprintf(&b, "  %s was never shown the line that it cites\n", report.Agent)
		}
	}
	for _, verdict := range f.Verdicts {
		fmt.Fprintf(&b, "  %s\n", verdict)
	}
	return b.String()
}

// shortText is one line, with why the finding counts as fixed.
func (f Finding) shortText() string {
	const maxBytes = 120
	var reasons []string
	for _, verdict := range f.Verdicts {
		if verdict.Ruling == IsFixed {
			reasons = append(reasons, verdict.Agent+" says so")
		}
	}
	if f.CodeGone {
		reasons = append(reasons, "its code is gone")
	}
	state := string(f.State)
	if f.State == Fixed {
		state += ": " + strings.Join(reasons, ", ")
	}
	return fmt.Sprintf("- %s (%s) %s: %s\n", f.ID, state, shownLocation(f.Place), workspace.Clip(f.Text, maxBytes))
}

// String is a sentence such as "claude disputes it: the caller holds the lock."
func (v Verdict) String() string {
	said := map[Ruling]string{
		IsFixed:  "says that it is fixed",
		IsOpen:   "says that it is still open",
		Confirms: "confirms it",
		Disputes: "disputes it",
		NoRuling: "was asked, and gave no verdict",
	}
	if v.Reason == "" {
		return v.Agent + " " + said[v.Ruling]
	}
	return v.Agent + " " + said[v.Ruling] + ": " + workspace.Clip(v.Reason, maxShownBytes)
}

func shownLocation(place Place) string {
	if place.Path == "" {
		return "no line given"
	}
	return git.DisplayName(place.Location())
}

func checkedLocation(place Place) string {
	switch {
	case place.Unverified != "":
		return shownLocation(place) + ", not verified: " + place.Unverified
	case place.holds():
		return shownLocation(place) + ", verified"
	case place.Path != "":
		return shownLocation(place) + ", no line given"
	}
	return shownLocation(place)
}

func (r Review) writeLeftBehind(b *strings.Builder) {
	if len(r.LeftBehind) == 0 {
		return
	}
	b.WriteString("\n## Left behind\n\nThe change removes these names, nothing else in the folder defines them, and they are still used:\n")
	for _, use := range r.LeftBehind[:min(len(r.LeftBehind), maxShownUses)] {
		fmt.Fprintf(b, "- %s: %s", use.Name, shownLocation(use.Place))
		if use.Code != "" {
			b.WriteString(": " + use.Code)
		}
		b.WriteString("\n")
	}
	if len(r.LeftBehind) <= maxShownUses {
		return
	}
	var names []string
	for _, use := range r.LeftBehind[maxShownUses:] {
		if !slices.Contains(names, use.Name) {
			names = append(names, use.Name)
		}
	}
	fmt.Fprintf(b, "and %d more, of %s\n", len(r.LeftBehind)-maxShownUses, workspace.Clip(strings.Join(names, ", "), maxShownBytes))
}
