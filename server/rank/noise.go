package rank

import (
	"confer/server/lazyregexp"
	"confer/server/terms"
)

// noise matches the folders of an absolute path or a URL, which tell of the
// reporter's machine, and numbers, which are mostly a run's data.
var noise = lazyregexp.New(`(?:^|[\s"'(<])(?:\w+:|~|\.\.)?[/\\][^\s"')]*[/\\]|\b\d\w*`)

// blankNoise overwrites noise with spaces, so that every offset stays.
func blankNoise(text []byte) {
	for _, match := range noise().FindAllIndex(text, -1) {
		for i := match[0]; i < match[1]; i++ {
			text[i] = ' '
		}
	}
}

// reportWords are common in reports and rare in code, so rarity alone would take
// them for the subject.
var reportWords = terms.SetOf(`bug issue problem wrong incorrect incorrectly correctly correct work works working worked
	expected expect expecting actual actually behavior behaviour think seem seems believe guess maybe probably like just
	only very really now currently still even however since too well much many more most same different following below
	above example reproduce reproducer minimal thanks thank hi hello fix fixes fixed fixing pr
	use using used try tried trying want need see seen gets got give gives happen happens
	cause causes caused result results something way sure know here out one two don doesn didn isn won`)

// routineWords are also in most reports, or in what they paste. But each can be
// the subject, and a title that has it says so.
var routineWords = terms.SetOf(`commit patch change changes changed version versions get
	com github http https www org traceback recent last call line file stdin python`)

// ownName matches a name that the report's code gives to a variable or function of its own.
var ownName = lazyregexp.New(`(?m)(?:^\s*|[>:] )(\w+) :?= |^\s*(?:def|class|fn|func|function|let|const|var) (\w+)|import \S+ as (\w+)`)

// markMinor marks the terms that say little of a report's subject.
func markMinor(found []term, text string) {
	isOwn := map[string]bool{}
	for _, match := range ownName().FindAllStringSubmatch(text, -1) {
		isOwn[match[1]+match[2]+match[3]] = true
	}
	for i := range found {
		t := &found[i]
		// A title or a trace that has the name shows that it is the project's too.
		isExampleName := isOwn[t.Text] && t.uses[inTitle]+t.uses[inTrace] == 0
		isRoutine := routineWords.Has(t.lower) && t.uses[inTitle] == 0
		t.isMinor = isExampleName || isRoutine || reportWords.Has(t.lower) || len(t.lower) < 3
	}
}
