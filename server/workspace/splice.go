package workspace

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
)

var (
	errEncoding = errors.New("the file is not UTF-8, and its encoding is not known, so it can take only ASCII " +
		"and the words that it has already: leave other text to the user")
	errHalfCharacter = errors.New("the file is not UTF-8, and the change may cut one of its characters in two: " +
		"replace the whole word with ASCII, or leave it to the user")
	errDamagedWide = errors.New("the file is damaged UTF-16, and writing would lose bytes")
)

// splice returns raw, which decodes to before, changed so that it decodes to after.
//
// Decoding loses things: which lines end in CRLF, and what the bytes of Shift-JIS
// were. So nothing is encoded again that stays the same. Such a line keeps its bytes,
// and so do both ends of a line that changes.
func splice(raw []byte, before, after string) ([]byte, error) {
	marks, body := cutMarks(raw)
	oldLines := splitLines(body, before)
	s := &splicer{out: slices.Clone(marks), lineEnd: usualLineEnd(oldLines), isUTF8: utf8.Valid(body)}
	if !s.isUTF8 {
		s.spellings = spellingsIn(body)
	}
	newLines := slices.Collect(strings.Lines(after))
	next := 0
	for _, hunk := range lcs.DiffLines(slices.Collect(strings.Lines(before)), newLines) {
		s.keep(oldLines[next:hunk.Start])
		if err := s.replace(oldLines[hunk.Start:hunk.End], newLines[hunk.ReplStart:hunk.ReplEnd]); err != nil {
			return nil, err
		}
		next = hunk.End
	}
	s.keep(oldLines[next:])

	wide := wideEncoding(raw)
	if wide == nil {
		return s.out, nil
	}
	again, _ := wide.NewEncoder().Bytes(slices.Concat(marks, body))
	if !bytes.Equal(again, raw) {
		return nil, errDamagedWide
	}
	return wide.NewEncoder().Bytes(s.out)
}

// A storedLine is a line as the file has it, and as it decodes.
type storedLine struct {
	content, end []byte
	text         string // with its end
}

func splitLines(body []byte, text string) []storedLine {
	last := lineBreak(body)
	rawLines := bytes.SplitAfter(body, last)
	var lines []storedLine
	for line := range strings.Lines(text) {
		content, end := cutLineEnd(rawLines[len(lines)], last)
		lines = append(lines, storedLine{content: content, end: end, text: line})
	}
	return lines
}

// usualLineEnd returns the end that most lines have, which new lines get.
func usualLineEnd(lines []storedLine) []byte {
	usual := []byte("\n")
	counts := map[string]int{}
	for _, line := range lines {
		counts[string(line.end)]++
		if len(line.end) > 0 && counts[string(line.end)] > counts[string(usual)] {
			usual = line.end
		}
	}
	return usual
}

// A splicer builds a file's new bytes, giving new text the file's own form.
type splicer struct {
	out     []byte
	lineEnd []byte
	// isUTF8 is false for a file in an encoding that only its author knows.
	isUTF8 bool
	// spellings are then all that is known of it.
	spellings spellings
}

func (s *splicer) keep(lines []storedLine) {
	for _, line := range lines {
		s.out = append(s.out, line.content...)
		s.out = append(s.out, line.end...)
	}
}

// replace writes one hunk. A hunk may still hold lines that did not change: they
// were moved, or the edits were so many that the diff gave up on finding them.
func (s *splicer) replace(old []storedLine, lines []string) error {
	unused := map[string][]storedLine{}
	for _, line := range old {
		unused[line.text] = append(unused[line.text], line)
	}
	for i, text := range lines {
		var model storedLine
		if same := unused[text]; len(same) > 0 {
			model, unused[text] = same[0], same[1:]
		} else if i < len(old) {
			model = old[i]
		}
		if err := s.addLike(model, text); err != nil {
			return err
		}
	}
	return nil
}

// addLike adds a line, with the bytes of model wherever its ends are the same.
func (s *splicer) addLike(model storedLine, text string) error {
	content, lineEnd := cutLineEnd([]byte(text), []byte("\n"))
	start, end, insert := difference(strings.TrimSuffix(model.text, "\n"), string(content))
	start = rawOffset(model.content, start)
	end = rawOffset(model.content, end)
	if !s.isUTF8 && !isASCII(insert) {
		spelt, err := s.spellings.spell(string(content))
		s.out = append(s.out, spelt...)
		s.out = append(s.out, s.endLike(model, lineEnd)...)
		return err
	}
	if !s.isUTF8 && mayCutCharacter(model.content, start, end) {
		return errHalfCharacter
	}
	s.out = append(s.out, model.content[:start]...)
	s.out = append(s.out, insert...)
	s.out = append(s.out, model.content[end:]...)
	s.out = append(s.out, s.endLike(model, lineEnd)...)
	return nil
}

// endLike returns the bytes for a line's end. A plain LF stands for the file's own.
func (s *splicer) endLike(model storedLine, given []byte) []byte {
	switch {
	case string(given) != "\n":
		return given
	case len(model.end) > 0:
		return model.end
	}
	return s.lineEnd
}

// mayCutCharacter reports whether replacing a range of a line could leave half a
// character. In Shift-JIS, GBK and Big5, a byte above ASCII may start a pair whose
// second byte is any from @ up, and so looks like a letter or a backslash.
func mayCutCharacter(line []byte, start, end int) bool {
	isWithinPair := func(at int, lowestSecond byte) bool {
		return at > 0 && at < len(line) && line[at-1] >= utf8.RuneSelf && line[at] >= lowestSecond
	}
	// A second byte that is ASCII can stand alone, and then reads as the model meant it.
	return isWithinPair(start, '@') || isWithinPair(end, utf8.RuneSelf)
}

// rawOffset undoes what repairing stray bytes did to an offset.
func rawOffset(raw []byte, decoded int) int {
	at := 0
	for decoded > 0 {
		r, size := nextRune(raw[at:])
		at += size
		decoded -= utf8.RuneLen(r)
	}
	return at
}

// difference returns the one range of before that must become insert to give after.
// It cuts no character in two.
func difference(before, after string) (start, end int, insert string) {
	for start < min(len(before), len(after)) && before[start] == after[start] {
		start++
	}
	if start < len(before) {
		start = runeStart(before, start)
	}
	end = len(before)
	afterEnd := len(after)
	for end > start && afterEnd > start && before[end-1] == after[afterEnd-1] {
		end--
		afterEnd--
	}
	for end < len(before) && !utf8.RuneStart(before[end]) {
		end++
		afterEnd++
	}
	return start, end, after[start:afterEnd]
}
