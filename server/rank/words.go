package rank

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"confer/server/lazyregexp"
	"confer/server/terms"
)

// stopWords shape an English question and say nothing of its subject.
var stopWords = terms.SetOf(`a about across after against all also am among an and any are as at be because been
	before being between both but by can could did do does doing done during each either else for from
	had has have he how i if in inside instead into is it its itself me might must my no nor not of on
	onto or other our over per please rather shall she should so some such than that the their them then
	there these they this those through to under until up upon us versus via vs was we were what when
	where whether which while who whose why will with within without would you your`)

// A termKey is the same for all forms of one term.
type termKey struct {
	kind terms.Kind
	stem string
}

// A termReader collects the terms of a question.
type termReader struct {
	text  []byte
	terms []term
	index map[termKey]int
	pairs []pair
}

// read adds each name of a stretch as a symbol, if it is written as one, and its parts as words.
func (r *termReader) read(s stretch) {
	previous := -1
	for start, end := range terms.Names(r.text[s.from:s.to]) {
		start += s.from
		end += s.from
		isLikely, isCertain := namesSymbol(r.text, start, end)
		if isLikely {
			r.add(terms.Term{Kind: terms.Symbol, Text: string(r.text[start:end]), At: start}, s.section, isCertain)
		}
		name := r.text[start:end]
		for from, to := range terms.Parts(name) {
			word := strings.ToLower(string(name[from:to]))
			if stopWords.Has(word) {
				continue
			}
			id := r.add(terms.Term{Kind: terms.Word, Text: word, At: start + from}, s.section, false)
			if id < 0 {
				continue
			}
			isWritten := s.section == inTitle || s.section == inProse
			if isWritten && previous >= 0 && id != previous {
				r.pairs = append(r.pairs, pair{previous, id})
			}
			previous = id
		}
	}
	for _, t := range foreignTerms(string(r.text[s.from:s.to])) {
		t.At += s.from
		r.add(t, s.section, false)
	}
}

// add counts one use of a term. It returns the term's index, or -1 for one that
// is too short or long to look for.
func (r *termReader) add(found terms.Term, where section, isCertain bool) int {
	lower := strings.ToLower(strings.TrimLeft(found.Text, "_"))
	if len(lower) < 2 || len(lower) > terms.MaxTermBytes {
		return -1
	}
	key := termKey{found.Kind, lower}
	if found.Kind == terms.Word {
		key.stem = terms.Stem(lower)
	}
	id, isKnown := r.index[key]
	if !isKnown {
		id = len(r.terms)
		r.index[key] = id
		r.terms = append(r.terms, term{Term: found, lower: lower, firstUse: id})
	}
	t := &r.terms[id]
	if isCertain && !t.isCertain { // Its spelling in code beats one at the start of a sentence.
		t.Text = found.Text
		t.isCertain = true
	}
	if where == inMessage && t.uses[inMessage] == 0 { // A quotation is compared from here.
		t.At = found.At
	}
	t.uses[where]++
	return id
}

// foreignTerms finds the words of other scripts. Those without spaces are
// searched by pairs of characters. The others are searched by the start of each
// word, since their endings vary.
func foreignTerms(text string) []terms.Term {
	const stemLetters = 5
	var found []terms.Term
	for i := 0; i < len(text); {
		first, size := utf8.DecodeRuneInString(text[i:])
		if first < utf8.RuneSelf || !unicode.IsLetter(first) {
			i += size
			continue
		}
		letters := leadingLetters(text[i:], stemLetters)
		next := i + size
		if isUnspaced(first) {
			letters = leadingLetters(text[i:], 2)
		} else {
			next = i + len(leadingLetters(text[i:], len(text)))
		}
		if len(letters) > size || len(text) == size {
			found = append(found, terms.Term{Kind: terms.Foreign, Text: letters, At: i})
		}
		i = next
	}
	return found
}

func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// leadingLetters is up to limit letters from the start of text. It stops where
// a script without spaces meets another.
func leadingLetters(text string, limit int) string {
	first, _ := utf8.DecodeRuneInString(text)
	for i, r := range text {
		if limit == 0 || !unicode.IsLetter(r) || isUnspaced(r) != isUnspaced(first) {
			return text[:i]
		}
		limit--
	}
	return text
}

// kindFollows marks a name in prose, as in "the push method".
var kindFollows = lazyregexp.New(`^ (function|func|method|property|macro)\b`)

// namesSymbol reports whether text[start:end] is written as code rather than as prose.
func namesSymbol(text []byte, start, end int) (isLikely, isCertain bool) {
	name := text[start:end]
	before, after := text[:start], text[end:]
	first := rune(name[0])
	followsDot := start > 1 && before[start-1] == '.' && isNameByte(before[start-2])
	isMember := followsDot || bytes.HasSuffix(before, []byte("::"))
	switch {
	case unicode.IsDigit(first):
		return false, false
	case hasSeveralParts(name), bytes.HasSuffix(before, []byte("`")), bytes.HasPrefix(after, []byte("(")):
		return true, true
	case len(name) == len(text):
		return true, !unicode.IsLower(first)
	case isMember:
		return true, false
	case stopWords.Has(strings.ToLower(string(name))):
		return false, false
	case unicode.IsUpper(first) && len(name) > 1 && unicode.IsLower(rune(name[1])):
		return true, false
	}
	return kindFollows().Match(after), false
}

func isNameByte(b byte) bool {
	return b == '_' || (b < utf8.RuneSelf && (unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b))))
}

// hasSeveralParts is true of applyCoupon, max_size and _private.
func hasSeveralParts(name []byte) bool {
	for start, end := range terms.Parts(name) {
		if end-start < len(name) {
			return true
		}
	}
	return false
}
