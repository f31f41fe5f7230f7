package cite

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A claim is something in an answer that looks like a citation.
type claim struct {
	Citation
	// withSpaces is the path read from the opening backtick, if there is one.
	withSpaces string
	block      []string // the lines of a fenced block that it introduces
}

const maxPathBytes = 1024

// grammar has the forms in which models write lines, and tie code to them.
var grammar = sync.OnceValue(func() (g struct{ lines, more, quoteAfter, quoteBefore, advice, absent, command *regexp.Regexp }) {
	const span = `(\d{1,9})(?::\d+)?(?:(?:[-–—‑]|\.\.)L?(\d{1,9}))?`
	g.lines = regexp.MustCompile("(?:`|\\*\\*)?(?::L?|#L|,? \\(?lines? )" + span)
	g.more = regexp.MustCompile(`^,` + span)
	g.quoteAfter = regexp.MustCompile("^`?[*\\]]*(?:\\s*[-:–—→(|]|\\s+(?:is|has|reads|says|contains|shows):?)?[*\\s]+`([^`]+)`")
	g.quoteBefore = regexp.MustCompile("`([^`]+)`\\**,?\\s+(?:[-–—(\\[]\\s*|\\(?(?:at|in|on|see)\\s+)[*\\[]*`?$")
	g.advice = regexp.MustCompile(`(?i)\b(?:fix|suggest|replace|instead|should|could|change|add|insert|try|rewrite|missing|lacks|no|not)(?:s|d|ed|ion)?\b`)
	g.absent = regexp.MustCompile(`^\s+(?:\w+\s+)?(?:(?:is|are)\s+(?:missing|needed|absent|required|never|not called)|would|should be added)\b`)
	// A flag or a command line says what a user types, not what the code reads.
	g.command = regexp.MustCompile(`(?:^|\s)--[a-z]{2}|^-[a-z]+$|^[a-z]+-[a-z]+ [a-z]`)
	return g
})

func findClaims(answer string) []claim {
	var claims []claim
	lines := slices.Collect(strings.Lines(answer))
	offset := 0
	for i, line := range lines {
		for _, at := range grammar().lines.FindAllStringSubmatchIndex(line, -1) {
			cl, ok := claimAt(line, at)
			if !ok {
				continue
			}
			start, end := cl.Offset, at[1]
			cl.Offset += offset
			if grammar().more.MatchString(line[end:]) { // a.go:12,30-34
				for more := at; more != nil; more = grammar().more.FindStringSubmatchIndex(line[end:]) {
					if more[0] == 0 {
						cl.StartLine, cl.EndLine = lineSpan(line[end:], more)
						end += more[1]
					}
					claims = append(claims, cl)
				}
				continue
			}
			cl.attachQuote(line[max(0, start-maxPathBytes):start], line[end:min(len(line), end+maxPathBytes)], lines[i+1:])
			claims = append(claims, cl)
		}
		offset += len(line)
	}
	return claims
}

// claimAt reads the path that ends where a line number was found.
func claimAt(line string, at []int) (claim, bool) {
	before, after := line[max(0, at[0]-maxPathBytes):at[0]], line[at[1]:]
	name := before[pathStart(before):]
	if dots := strings.LastIndex(name, "..."); dots >= 0 && !strings.Contains(name, "[...") {
		name = strings.TrimPrefix(name[dots+3:], "/") // src/.../a.go
	}
	if strings.HasPrefix(after, "_") {
		name = strings.TrimPrefix(name, "_") // emphasis
	}
	lead := strings.TrimSuffix(before, name)
	word := before[strings.LastIndexAny(before, " \t`\"'(<[")+1:]

	isURL := strings.Contains(word, "://") && !strings.HasPrefix(word, "file://")
	continues := after != "" && (after[0] == '/' || isASCIIAlphanumeric(after[0]) ||
		len(after) > 1 && after[0] == '.' && unicode.IsDigit(rune(after[1])))
	if isURL || continues || !strings.ContainsFunc(name, unicode.IsLetter) {
		return claim{}, false
	}
	if n := len(lead); n >= 2 && lead[n-1] == ':' && strings.ContainsAny(name[:1], `/\`) && word == lead[n-2:]+name {
		name = word // C:\code\a.go
	}
	cl := claim{Citation: Citation{Path: strings.ReplaceAll(name, `\`, "/"), Offset: at[0] - len(name)}}
	if strings.HasPrefix(cl.Path, "///") {
		cl.Path = cl.Path[2:]
	}
	if strings.Count(before, "`")%2 == 1 {
		cl.withSpaces = strings.ReplaceAll(before[strings.LastIndexByte(before, '`')+1:], `\`, "/")
	}
	cl.StartLine, cl.EndLine = lineSpan(line, at)
	return cl, true
}

// pathStart returns where the path that ends text begins. Brackets belong to
// it when they pair up, as in app/(shop)/[id]/page.tsx.
func pathStart(text string) int {
	const firstCJK = '\u2e80'
	start, depth := len(text), 0
	for i := len(text); i > 0; {
		r, size := utf8.DecodeLastRuneInString(text[:i])
		switch {
		case (r == ')' || r == ']') && i < len(text) && strings.ContainsRune(`/\.])`, rune(text[i])):
			depth++
		case (r == '(' || r == '[') && depth > 0:
			depth--
		case r >= firstCJK && i < len(text) && isASCIIAlphanumeric(text[i]), // these scripts put no space before a path
			!isAlphanumeric(r) && !unicode.IsMark(r) && !strings.ContainsRune(`/\._-+@$~`, r):
			return start
		}
		if i -= size; depth == 0 {
			start = i
		}
	}
	return start
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isASCIIAlphanumeric(b byte) bool { return b < utf8.RuneSelf && isAlphanumeric(rune(b)) }

func lineSpan(text string, at []int) (start, end int) {
	start, _ = strconv.Atoi(text[at[2]:at[3]])
	if at[4] >= 0 {
		end, _ = strconv.Atoi(text[at[4]:at[5]])
	}
	return start, cmp.Or(end, start)
}

// attachQuote finds the code that the answer says is at the cited place. Code
// that is further off, or is offered as a change, claims no such thing.
func (cl *claim) attachQuote(before, after string, below []string) {
	g := grammar()
	if m := g.quoteAfter.FindStringSubmatch(after); m != nil {
		if !g.absent.MatchString(after[len(m[0]):]) {
			cl.quote = m[1]
		}
	} else if strings.Contains(before, "`") {
		if m := g.quoteBefore.FindStringSubmatch(before); m != nil && strings.Count(before[:len(before)-len(m[0])], "`")%2 == 0 {
			cl.quote = m[1]
		}
	}
	if isPath(cl.quote) || g.command.MatchString(cl.quote) {
		cl.quote = ""
	}
	if strings.Trim(after, "`*)]: \r\n") == "" {
		cl.block = fencedBlock(below)
	}
	if sentence := before[strings.LastIndex(before, ". ")+1:]; (cl.quote != "" || cl.block != nil) && g.advice.MatchString(sentence) {
		cl.quote, cl.block = "", nil
	}
}

// fencedBlock returns the lines of the block that lines start with, if any.
func fencedBlock(lines []string) []string {
	isFence := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "```") }
	if len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	if len(lines) == 0 || !isFence(lines[0]) {
		return nil
	}
	switch strings.Trim(lines[0], "` \t\r\n") {
	case "diff", "suggestion", "console", "mermaid":
		return nil
	}
	return lines[1 : 1+max(0, slices.IndexFunc(lines[1:], isFence))]
}

// isPath reports whether inline code is another citation, or a file's name.
func isPath(code string) bool {
	name, _, _ := strings.Cut(code, ":")
	return pathStart(name) == 0 && (strings.Contains(name, "/") || hasFileExtension(name))
}

// namesFile reports whether a claim is about a file even if there is none,
// which host:port, image:tag and label:number are not.
func namesFile(cl claim) bool {
	name := path.Base(cl.Path)
	if name == cl.Path && (cl.StartLine == 443 || strings.EqualFold(name, "node.js")) {
		return false // docs.rs:443
	}
	top, _, inFolder := strings.Cut(cl.Path, "/")
	return hasFileExtension(name) || inFolder && !strings.Contains(top, ".") && path.Ext(name) != "" ||
		slices.Contains([]string{"Makefile", "Dockerfile", "Gemfile", "Rakefile", "Jenkinsfile", "Justfile"}, name)
}

func hasFileExtension(name string) bool {
	const extensions = " go mod rs c h cc cpp cxx hpp hh cs fs vb java kt kts scala groovy gradle swift m mm py pyi ipynb rb erb rake php" +
		" js jsx mjs cjs ts tsx mts cts vue svelte astro dart ex exs erl hs ml clj lua pl pm r jl zig nim sol s asm cu sh bash zsh ps1" +
		" bat cmd sql proto graphql tf hcl nix cmake mk html htm css scss less xml json jsonc yaml yml toml ini cfg conf properties" +
		" csproj lock md mdx rst txt tex csv tmpl tpl env pem prisma elm hbs cshtml "
	ext := strings.TrimPrefix(strings.ToLower(path.Ext(name)), ".")
	return ext != "" && strings.Contains(extensions, " "+ext+" ")
}
