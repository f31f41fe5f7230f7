package review

// This file finds the lines that have a change's names. One pass over the folder
// counts the names in each file. Only the most promising files are then read.

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"confer/server/git"
	"confer/server/terms"
	"confer/server/workspace"
)

const (
	// This much is read for the reviewers' list, which has room for about 50 lines.
	maxRankedFiles = 32
	maxRankedBytes = 1 << 20
	// This many files are read for the uses of names that are gone.
	maxStaleFiles = 200
	// Names that are only near a change are many, and each slows the pass.
	maxWeakNames = 48
)

// A search looks for the uses of some names.
type search struct {
	view    *workspace.Workspace
	changed map[string]*git.File
	matcher *terms.Matcher
	// sought are in the order of the matcher's terms.
	sought []soughtName
}

// A soughtName is a name with what the pass over the folder showed of it.
type soughtName struct {
	name
	weight float64
	// isGone is set for a removed name that no file defines.
	isGone bool
}

// newSearch takes the names with those that matter most first.
func newSearch(view *workspace.Workspace, changed []*git.File, names []name) *search {
	firstWeak := slices.IndexFunc(names, func(n name) bool { return n.kind < declaredName })
	if firstWeak >= 0 {
		names = names[:min(len(names), firstWeak+maxWeakNames)]
	}
	s := &search{view: view, changed: byPath(changed)}
	var wanted []terms.Term
	for _, n := range names[:min(len(names), terms.MaxTerms)] {
		s.sought = append(s.sought, soughtName{name: n, isGone: n.kind == removedName})
		wanted = append(wanted, terms.Term{Kind: terms.Symbol, Text: n.text})
	}
	s.matcher = terms.NewMatcher(wanted, "")
	return s
}

// countNames makes the pass over the folder, and returns the files that have a name.
func (s *search) countNames(ctx context.Context) ([]*terms.File, error) {
	files, _, err := s.view.CountTerms(ctx, s.matcher)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	filesWith := make([]float64, len(s.sought))
	for _, file := range files {
		file.Counts = slices.DeleteFunc(file.Counts, func(c terms.Count) bool { return c.InText == 0 }) // only in its path
		for _, c := range file.Counts {
			filesWith[c.Term]++
			n := &s.sought[c.Term]
			if n.isGone && c.IsDefined && s.confirmsDefinition(file.Path, n.name) {
				n.isGone = false
			}
		}
	}
	for i, n := range s.sought {
		// A name that is in many files says little about any one of them.
		s.sought[i].weight = kindWeights[n.kind] / math.Sqrt(1+filesWith[i])
	}
	return slices.DeleteFunc(files, func(file *terms.File) bool { return len(file.Counts) == 0 }), nil
}

// confirmsDefinition reports whether a file defines a name, as the pass thinks it
// does. The pass knows no language, and takes a call with a block for a definition.
func (s *search) confirmsDefinition(file string, n name) bool {
	if !sameLanguage(file, n.path) {
		return false
	}
	if !takesBlocks(file) {
		return true
	}
	text, err := s.view.Read(file)
	if err != nil { // it went since it was counted
		return false
	}
	source := sourceOf(file, text.String())
	return slices.ContainsFunc(s.namesByLine(source.text), func(line namedLine) bool {
		return source.definitionAt(line.number).name == n.text
	})
}

var kindWeights = [...]float64{nearbyName: 0.5, droppedName: 1, declaredName: 2, changedName: 6, removedName: 8}

// minEvidence is the weight that a line needs when none of its names is a changed
// definition's. A dropped name has it alone only if few files use that name.
const minEvidence = 0.4

// roleWeight puts source first: a stale test fails by itself, and a stale caller may not.
func roleWeight(role terms.Role) float64 {
	switch {
	case role.IsCode():
		return 1
	case role == terms.Generated:
		return 0.01
	}
	return 0.1
}

// weightIn is how much the name counts in a file.
func (n soughtName) weightIn(file string) float64 {
	switch {
	case !sameLanguage(file, n.path):
		return n.weight / 4
	case path.Dir(file) == path.Dir(n.path):
		return n.weight * 1.5
	}
	return n.weight
}

// score is how likely a file or a line with these names is to have been left
// behind, and 0 when it is not worth showing.
func score(file *terms.File, names []soughtName) float64 {
	var weights []float64
	hasDefinition := false
	for _, n := range names {
		weights = append(weights, n.weightIn(file.Path))
		hasDefinition = hasDefinition || n.kind >= changedName
	}
	// Each lesser name counts half as much as the one before, so many weak ones do not outweigh a strong one.
	slices.Sort(weights)
	evidence := 0.0
	for _, weight := range weights {
		evidence = evidence/2 + weight
	}
	if !hasDefinition && evidence < minEvidence {
		return 0
	}
	return evidence * roleWeight(file.Role)
}

// choose returns the files to read, and how many more may have a name that is gone.
func (s *search) choose(files []*terms.File) (chosen []*terms.File, unread int) {
	type scoredFile struct {
		*terms.File
		score       float64
		hasGoneName bool
	}
	var scored []scoredFile
	for _, file := range files {
		var names []soughtName
		for _, c := range file.Counts {
			names = append(names, s.sought[c.Term])
		}
		hasGoneName := slices.ContainsFunc(names, func(n soughtName) bool { return n.isGone && mayBeStaleIn(file.Path, file.Role, n.name) })
		scored = append(scored, scoredFile{File: file, score: score(file, names), hasGoneName: hasGoneName})
	}
	slices.SortFunc(scored, func(a, b scoredFile) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.Path, b.Path)) })

	size := 0
	for i, file := range scored {
		isRanked := file.score > 0 && i < maxRankedFiles && size < maxRankedBytes
		switch {
		case isRanked, file.hasGoneName && len(chosen) < maxStaleFiles:
			chosen = append(chosen, file.File)
			size += file.Size
		case file.hasGoneName:
			unread++
		}
	}
	return chosen, unread
}

// candidatesIn returns the lines of the files that have a changed name.
func (s *search) candidatesIn(ctx context.Context, files []*terms.File) ([]candidate, error) {
	byFile := make([][]candidate, len(files))
	var reading errgroup.Group
	reading.SetLimit(workspace.Workers())
	for i, file := range files {
		reading.Go(func() error {
			if ctx.Err() == nil {
				byFile[i] = s.candidatesInFile(file)
			}
			return context.Cause(ctx)
		})
	}
	err := reading.Wait()
	return slices.Concat(byFile...), err
}

func (s *search) candidatesInFile(file *terms.File) []candidate {
	text, err := s.view.Read(file.Path)
	if err != nil { // it went since it was counted
		return nil
	}
	source := sourceOf(file.Path, text.String())
	inserted := map[int]bool{}
	if s.changed[file.Path] != nil {
		for _, line := range changedLines(s.changed[file.Path], git.Inserted) {
			inserted[line.New] = true
		}
	}
	var candidates []candidate
	for _, found := range s.namesByLine(source.text) {
		line := source.line(found.number)
		best := slices.MaxFunc(found.names, byClaim)
		c := candidate{role: file.Role, score: score(file, found.names), name: best.name, isGone: best.isGone, isInserted: inserted[found.number]}
		if c.score == 0 {
			continue
		}
		if isComment(line) {
			c.score /= 2
		}
		c.Place = Place{Path: file.Path, Line: found.number, Code: codeAround(line, best.text)}
		c.defines = c.isGone && source.definitionAt(found.number).name == best.text
		candidates = append(candidates, c)
	}
	return candidates
}

// A namedLine is the number of a line, and the names that it has.
type namedLine struct {
	number int
	names  []soughtName
}

func (s *search) namesByLine(text string) []namedLine {
	var lines []namedLine
	number, counted := 1, 0
	s.matcher.Scan([]byte(text), func(hit terms.Hit) {
		found := s.sought[hit.Term]
		// The matcher disregards letter case and leading underscores.
		if !strings.HasSuffix(text[:hit.End], found.text) {
			return
		}
		number += strings.Count(text[counted:hit.Start], "\n")
		counted = hit.Start
		if len(lines) == 0 || lines[len(lines)-1].number != number {
			lines = append(lines, namedLine{number: number})
		}
		last := &lines[len(lines)-1]
		if !slices.Contains(last.names, found) {
			last.names = append(last.names, found)
		}
	})
	return lines
}

// byClaim orders the names on a line by which of them the line is listed for.
func byClaim(a, b soughtName) int {
	switch {
	case a.isGone == b.isGone:
		return cmp.Compare(a.weight, b.weight)
	case a.isGone:
		return 1
	}
	return -1
}

// codeAround is a line as it is shown. Of a long one, that is the part with the name.
func codeAround(line, name string) string {
	line = strings.TrimSpace(line)
	at := strings.Index(line, name)
	if at+len(name) > maxCodeBytes {
		line = "…" + strings.ToValidUTF8(line[max(0, at-maxCodeBytes/4):], "")
	}
	return shownCode(line)
}

// languageFamilies are the file types that share their names.
var languageFamilies = [][]string{
	{".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".m", ".mm", ".cu"},
	{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".vue", ".svelte"},
	{".java", ".kt", ".kts", ".scala", ".groovy"},
	{".py", ".pyi", ".pyx"},
	{".rb", ".erb", ".rake"},
	{".ex", ".exs"},
}

func sameLanguage(a, b string) bool {
	a, b = path.Ext(a), path.Ext(b)
	return a == b || slices.ContainsFunc(languageFamilies, func(family []string) bool {
		return slices.Contains(family, a) && slices.Contains(family, b)
	})
}
