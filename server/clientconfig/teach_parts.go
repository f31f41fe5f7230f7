package clientconfig

import (
	"bytes"
	_ "embed"
	"errors"
	"slices"
	"strings"

	"confer/server/safefile"
)

var (
	//go:embed instructions.md
	instructionsText string
	//go:embed skill.md
	skillText string
)

const (
	blockStart = "<!-- confer:start -->"
	blockEnd   = "<!-- confer:end -->"
	// skillMark tells our skill from one of the same name that the user wrote.
	skillMark = "<!-- Installed by confer-mcp connect --teach"
)

// A blockPart is the marked lines in a global instruction file.
type blockPart struct {
	// frontMatter starts the file if the block is all that it holds.
	frontMatter string
}

var errBrokenBlock = errors.New("it must have " + blockStart + " and then " + blockEnd + " once each, on lines of their own, or neither")

// span returns where the block starts, and where its last line ends. Both are
// zero if there is no block. With a mark missing, there is no telling which
// lines are the user's.
func (blockPart) span(text []byte) (start, end int, err error) {
	var starts, ends []int
	offset := len(text) - len(bytes.TrimPrefix(text, []byte(bom)))
	for line := range bytes.Lines(text[offset:]) {
		switch string(bytes.TrimSpace(line)) {
		case blockStart:
			starts = append(starts, offset)
		case blockEnd:
			ends = append(ends, offset+len(line))
		}
		offset += len(line)
	}
	switch {
	case len(starts) == 0 && len(ends) == 0:
		return 0, 0, nil
	case len(starts) != 1 || len(ends) != 1 || ends[0] < starts[0]:
		return 0, 0, errBrokenBlock
	}
	return starts[0], ends[0], nil
}

func (p blockPart) find(text []byte) ([]byte, error) {
	start, end, err := p.span(text)
	if end == 0 {
		return nil, err
	}
	return text[start:end], nil
}

func (p blockPart) addTo(text []byte) ([]byte, error) {
	start, end, err := p.span(text)
	if err != nil {
		return nil, err
	}
	newline := safefile.LineEnd(text)
	block := []byte(strings.ReplaceAll(blockText(), "\n", newline))
	if end > 0 {
		return slices.Concat(text[:start], block, text[end:]), nil
	}
	if len(text) == 0 {
		return slices.Concat([]byte(p.frontMatter), block), nil
	}
	return slices.Concat(safefile.WithLineEnd(text), []byte(newline), block), nil
}

func (p blockPart) removeFrom(text, _ []byte) ([]byte, error) {
	start, end, err := p.span(text)
	if end == 0 {
		return text, err
	}
	before := text[:start]
	newline := safefile.LineEnd(text)
	if bytes.HasSuffix(before, []byte("\n"+newline)) {
		before = before[:len(before)-len(newline)] // the blank line that set the block apart
	}
	// Never nil, which would delete the file.
	return append(append([]byte{}, before...), text[end:]...), nil
}

func (blockPart) isUnedited(found []byte) bool { return withUnixLineEnds(string(found)) == blockText() }

func (p blockPart) preview(before, after []byte) string { return textDiff(p, before, after) }

func (blockPart) backupSuffix() string { return backupSuffix }

func blockText() string {
	return blockStart + "\n" + withUnixLineEnds(instructionsText) + blockEnd + "\n"
}

// A skillPart is the whole of the skill's file.
type skillPart struct{}

func (skillPart) find(text []byte) ([]byte, error) {
	if !bytes.Contains(text, []byte(skillMark)) {
		return nil, nil
	}
	return text, nil
}

func (skillPart) addTo([]byte) ([]byte, error) { return []byte(withUnixLineEnds(skillText)), nil }

func (skillPart) removeFrom(_, _ []byte) ([]byte, error) { return []byte{}, nil }

func (skillPart) isUnedited(found []byte) bool {
	return withUnixLineEnds(string(found)) == withUnixLineEnds(skillText)
}

func (p skillPart) preview(before, after []byte) string { return textDiff(p, before, after) }

func (skillPart) backupSuffix() string { return backupSuffix }

func withUnixLineEnds(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
