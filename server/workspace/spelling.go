package workspace

import (
	"bytes"
	"strings"
)

// spellings has the bytes of each word in a file that is not UTF-8, by the text that
// the word is shown as. They let an edit move or repeat such a word, with no guess at
// the encoding. A text that stands for several spellings has none.
type spellings map[string][]byte

// isWordBreak is true of the bytes that are never half of a pair in Shift-JIS, GBK or Big5.
func isWordBreak(r rune) bool { return r < '@' }

func spellingsIn(body []byte) spellings {
	known := spellings{}
	for word := range bytes.FieldsFuncSeq(body, isWordBreak) {
		if isASCII(string(word)) {
			continue
		}
		text := string(repairStrayBytes(word))
		earlier, isRepeated := known[text]
		if isRepeated && !bytes.Equal(earlier, word) {
			word = nil
		}
		known[text] = word
	}
	return known
}

// spell returns a line's bytes, or errEncoding if it has a word that is not known.
func (known spellings) spell(line string) ([]byte, error) {
	var spelt []byte
	rest := line
	for word := range strings.FieldsFuncSeq(line, isWordBreak) {
		gap, after, _ := strings.Cut(rest, word)
		rest = after
		spelt = append(spelt, gap...)
		switch {
		case isASCII(word):
			spelt = append(spelt, word...)
		case known[word] != nil:
			spelt = append(spelt, known[word]...)
		default:
			return nil, errEncoding
		}
	}
	return append(spelt, rest...), nil
}
