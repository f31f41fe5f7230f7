package window

import (
	"fmt"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"confer/app/control"
	"confer/app/look"
	"confer/app/markdown"
	"confer/server/cite"
)

// longestDocument is as much text as can be laid out with no pause that the user feels.
const longestDocument = 40_000

// newDocument shows an answer, with each citation of a file that exists as a link to it.
func (w *Window) newDocument(document control.Document) fyne.CanvasObject {
	text, note := shorten(document.Markdown)
	var links []markdown.Range
	var places []cite.Citation
	for _, citation := range document.Citations {
		if citation.Problem != cite.NoFile && 0 <= citation.Offset && citation.Offset < len(text) {
			links = append(links, citationRange(text, citation))
			places = append(places, citation)
		}
	}
	prose := look.NewProse(markdown.Parse(text, links), func(link int) {
		place := places[link]
		w.showSource(document.Folder, place.Path, place.StartLine, place.EndLine)
	})
	column := look.Column(8, prose, note)
	for _, doubt := range document.Doubts() {
		column.Add(newDoubt(doubt))
	}
	return column
}

func newDoubt(text string) fyne.CanvasObject {
	return look.Note(look.Sentence(markdown.Printable(text))).Toned(look.Warn).Wrapped()
}

// newPlainText shows a text that is not Markdown, such as a question.
func newPlainText(whole string) fyne.CanvasObject {
	text, note := shorten(whole)
	return look.Column(8, look.NewProse(markdown.Plain(text), nil), note)
}

// shorten cuts a text to longestDocument. The note is hidden unless it did.
func shorten(whole string) (text string, note fyne.CanvasObject) {
	text = whole[:min(len(whole), longestDocument)]
	words := fmt.Sprintf("This is the first %d KB of %d.", len(text)/1000, len(whole)/1000)
	note = look.Row(8, look.Grow(look.Note(words).Toned(look.Warn)), look.CopyButton("Copy all", func(put func(string)) { put(whole) }))
	look.ShowIf(len(text) < len(whole), note)
	return text, note
}

// citationRange is the word at which a citation starts, without the punctuation after it.
func citationRange(text string, citation cite.Citation) markdown.Range {
	word := text[citation.Offset:]
	end := strings.IndexAny(word, " \n`*])|")
	if strings.HasPrefix(word, citation.String()) { // a path may have spaces and brackets
		end = len(citation.String())
	}
	if end >= 0 {
		word = word[:end]
	}
	return markdown.Range{Start: citation.Offset, End: citation.Offset + len(strings.TrimRight(word, ".,;:"))}
}

func copyButton(text string) *look.Button {
	return look.CopyButton("Copy", func(put func(string)) { put(text) })
}

// showSource shows a file in the window, with some of its lines marked. Handing it to
// the desktop could run it, if it were a script.
func (w *Window) showSource(folder, path string, first, last int) {
	var source control.Source
	w.inBackground(func() (err error) {
		source, err = w.control.ReadSource(folder, path)
		return err
	}, func(err error) {
		if err != nil {
			w.Alert(err)
			return
		}
		lines := newSourceLines(source.Lines, first, max(first, last))
		buttons := []*look.Button{w.closeButton("Close").Primary()}
		if source.File != "" {
			edit := look.NewButton("Open in editor", func() {
				w.inBackground(func() error { return editFile(source.File) }, w.finish)
			})
			buttons = append([]*look.Button{edit}, buttons...)
		}
		room := w.fyne.Canvas().Size()
		const lineHeight, dialogFrame = 20, 230
		height := min(room.Height-dialogFrame, lineHeight*float32(len(source.Lines)+1))
		body := look.Well(look.Sized(0, height, look.Pad(6, 0, lines.View)))
		w.showDialog(dialog{width: min(920, room.Width-80), title: markdown.Printable(path), body: body, buttons: buttons})

		const linesAbove = 5
		lines.View.ScrollToBottom()
		lines.View.ScrollTo(min(max(0, first-1-linesAbove), len(source.Lines)-1))
	})
}

// newSourceLines returns a list of line numbers, each shown with its text.
func newSourceLines(texts []string, first, last int) *look.List[int] {
	list := look.NewList(strconv.Itoa, func() (fyne.CanvasObject, func(int)) {
		gutter := look.Mono("").Toned(look.Muted).Aligned(fyne.TextAlignTrailing)
		code := look.Mono("")
		row, mark := look.Marked(look.Pad(1, 0, look.Row(14, look.Sized(52, 0, gutter), look.Grow(code))))
		return row, func(line int) {
			const widest = 300 // a minified file has lines that take seconds to measure
			text := texts[line-1]
			gutter.Set(strconv.Itoa(line))
			code.Set(markdown.Printable(text[:min(len(text), widest)]))
			mark(first <= line && line <= last)
		}
	})
	numbers := make([]int, len(texts))
	for i := range numbers {
		numbers[i] = i + 1
	}
	list.Set(numbers)
	return list
}
