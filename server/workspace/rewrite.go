package workspace

import (
	"errors"
	"strings"

	"confer/server/secret"
)

var errMask = errors.New("the change would overwrite, copy or uncover what " + secret.Marker +
	" stands for: use edit_file on the text before or after it, and leave the secret to the user")

// withLF turns a model's CRLF into LF, which stands for the file's own line end.
// Nobody writes two CRs out of habit, so such a line end stays as it was given.
func withLF(text string) string {
	return strings.NewReplacer("\r\r\n", "\r\r\n", "\r\n", "\n").Replace(text)
}

func newFile(content string) ([]byte, error) {
	if strings.Contains(content, secret.Marker) {
		return nil, errMask
	}
	_, err := decode([]byte(content))
	return []byte(content), err
}

// rewrite lets edit change a file as the model sees it, decoded and masked, and
// carries the part that differs over to the file's own bytes. The rest of them,
// secrets included, stay as they are.
func rewrite(raw []byte, edit func(masked string) (string, error)) ([]byte, error) {
	text, err := Decode(raw)
	if err != nil {
		return nil, err
	}
	seen := secret.Mask(text)
	wanted, err := edit(seen)
	if err != nil {
		return nil, err
	}
	wanted = strings.TrimLeft(wanted, utf8BOM) // The file keeps the marks that it has.
	if strings.Contains(wanted, "\x00") {
		return nil, ErrBinary
	}
	edited, err := unmaskEdit(text, seen, wanted)
	if err != nil {
		return nil, err
	}
	return splice(raw, text, edited)
}

// unmaskEdit does to text what turns seen, its masked form, into wanted.
//
// It refuses an edit that reaches across a secret. All masks look alike, so nobody
// could tell which secret belongs where once the lines around them had changed.
func unmaskEdit(text, seen, wanted string) (string, error) {
	if strings.Count(wanted, secret.Marker) > strings.Count(seen, secret.Marker) {
		return "", errMask
	}
	start, end, insert := difference(seen, wanted)
	growth := len(insert) - (end - start)

	// Move start and end from the masked text to the real one, and the secrets after
	// them to where they will be.
	secrets := secret.Find(text)
	for i, span := range secrets {
		switch {
		case start >= span.Start+len(secret.Marker):
			longer := span.End - span.Start - len(secret.Marker)
			start += longer
			end += longer
		case end <= span.Start:
			secrets[i] = secret.Span{Start: span.Start + growth, End: span.End + growth}
		default:
			return "", errMask
		}
	}
	edited := text[:start] + insert + text[end:]
	// A secret is known by what stands around it, so an edit beside it could
	// bring it into view.
	if !covers(secret.Find(edited), secrets) {
		return "", errMask
	}
	return edited, nil
}

// covers reports whether each inner span lies in an outer one. Both are in order.
func covers(outer, inner []secret.Span) bool {
	for _, span := range inner {
		for len(outer) > 0 && outer[0].End < span.End {
			outer = outer[1:]
		}
		if len(outer) == 0 || outer[0].Start > span.Start {
			return false
		}
	}
	return true
}
