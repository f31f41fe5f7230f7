package rank

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"confer/server/lazyregexp"
	"confer/server/terms"
)

// A mention is a path in the question. One with a line is usually a stack frame.
type mention struct {
	path    string // in lower case, with forward slashes
	line    int    // counted from 1, or 0 for none
	section section
	// source is the line of code that a Python trace quotes. The reporter's
	// version is seldom the folder's, so it places a frame better than line does.
	source string
}

var (
	// pathPattern finds a path, and then a line number in any of these forms:
	//
	//	a.go:12   "a.py", line 12   a.cs:line 12   a.php on line 12   a.pl line 12
	//	a.ts(12,5)   a.py#L12   {file,"a.erl"},{line,12}
	pathPattern = lazyregexp.New(`([\pL\pN_./@+~$-]+)(?:(?:\?[\w=&]*)?(?::|"?, line |:line | on line | line |\(|#L|"\},\{line,)(\d+))?`)
	// jvmFrame gives a frame's package, which tells apart files of the same name.
	jvmFrame = lazyregexp.New(`\bat (?:\S*/)?((?:[a-z_]\w*\.)+)[^\s(]+\((\w+\.\w+:\d+)\)`)
	// markedLine is how IPython gives a frame's line, below its path.
	markedLine = lazyregexp.New(`^-+> *(\d+) (.*)`)
	frameLine  = lazyregexp.New(`^(Traceback \(|File \S|goroutine \d|(at|from|#\d+) .*[:( ]\d+|\S+\.\w+(:\d+| in \S+\())`)
	// dependencyPath is where package managers and languages keep other people's code.
	dependencyPath = lazyregexp.New(`-packages/|node_modules/|/lib/python|/pkg/mod/|/go/src/|\.cargo/|/rustc/|/gems/|/vendor/|^/usr/(local/)?lib|^internal/.*\.js$|^javax?/`)
)

// isFrame reports whether a trimmed line belongs to a stack trace.
func isFrame(line string) bool { return frameLine().MatchString(line) }

// findMentions lists the paths in a question. Of a trace's frames, the one that
// raised the error comes first.
func findMentions(text string, stretches []stretch) []mention {
	var found []mention
	followsFrame := false
	for _, s := range stretches {
		line := strings.TrimSpace(text[s.from:s.to])
		marked := markedLine().FindStringSubmatch(line)
		switch {
		case s.section == inBoilerplate:
		case marked != nil && len(found) > 0:
			last := &found[len(found)-1]
			last.line, _ = strconv.Atoi(marked[1])
			last.source = strings.TrimSpace(marked[2])
		case s.section == inTrace && !isFrame(line) && !strings.ContainsAny(line, `/\`):
			if followsFrame {
				found[len(found)-1].source = line
			}
			followsFrame = false
		default:
			inLine := mentionsIn(line, s.section)
			found = append(found, inLine...)
			followsFrame = len(inLine) > 0
		}
	}
	// Python alone prints the frame that raised last.
	firstFrame := slices.IndexFunc(found, func(m mention) bool { return m.line > 0 })
	isPython := firstFrame >= 0 && strings.HasSuffix(found[firstFrame].path, ".py")
	if isPython && !strings.Contains(text, "most recent call first") {
		slices.Reverse(found)
	}
	return found
}

// mentionsIn finds what could be paths, such as a/b.go:12 or Makefile.
func mentionsIn(text string, where section) []mention {
	text = strings.ReplaceAll(text, `\`, "/")
	if frame := jvmFrame().FindStringSubmatch(text); frame != nil {
		text = strings.ReplaceAll(frame[1], ".", "/") + frame[2]
	}
	matches := pathPattern().FindAllStringSubmatch(text, -1)
	// Chinese and Japanese leave no space around a path, though a path may be written in them.
	if ascii := strings.Map(blankIfForeign, text); ascii != text {
		matches = append(matches, pathPattern().FindAllStringSubmatch(ascii, -1)...)
	}
	var found []mention
	for _, match := range matches {
		name := strings.TrimPrefix(strings.TrimRight(match[1], "."), "./")
		isBuildFile := strings.HasSuffix(name, "file") && name != "file"
		if strings.ContainsAny(name, "./") || isBuildFile {
			line, _ := strconv.Atoi(match[2])
			found = append(found, mention{path: strings.ToLower(name), line: line, section: where})
		}
	}
	return found
}

func blankIfForeign(r rune) rune {
	if r > 127 {
		return ' '
	}
	return r
}

// A fileMention is a mention that names a certain file of the folder.
type fileMention struct {
	mention
	// namesakes is how many files fit it as well: "package.json" names none of fifty.
	namesakes int
	// depth counts the frames in the folder that come before it, so it is 0 for
	// the one that raised.
	depth int
}

// maxMentions is more frames than any request has room for. A pasted log may have thousands.
const maxMentions = 200

// resolveMentions finds the files that each mention fits best.
func (q *query) resolveMentions(files []*terms.File) map[*terms.File][]fileMention {
	if len(q.mentions) == 0 {
		return nil
	}
	byName := map[string][]*terms.File{}
	for _, f := range files {
		name := strings.ToLower(path.Base(f.Path))
		byName[name] = append(byName[name], f)
	}
	resolved := map[*terms.File][]fileMention{}
	seen := map[mention]bool{}
	depth := 0
	for _, m := range q.mentions {
		namesakes := byName[path.Base(m.path)]
		if len(namesakes) == 0 || seen[m] { // Recursion repeats a frame.
			continue
		}
		if len(seen) == maxMentions {
			q.isShortened = true
			break
		}
		seen[m] = true
		best := q.bestFits(m, namesakes)
		for _, f := range best {
			resolved[f] = append(resolved[f], fileMention{mention: m, namesakes: len(best), depth: depth})
		}
		if len(best) > 0 && m.line > 0 {
			depth++
		}
	}
	return resolved
}

// bestFits returns those of the files, all with the mention's name, whose paths
// end most like it.
func (q *query) bestFits(m mention, files []*terms.File) []*terms.File {
	named := strings.Split(m.path, "/")
	isDependency := dependencyPath().MatchString(m.path)
	var best []*terms.File
	longest := 0
	for _, f := range files {
		own := strings.Split(q.folderName+"/"+strings.ToLower(f.Path), "/")
		shared := sharedSuffix(named, own)
		// A trace from another machine may share only the file's name, as a
		// container's /app/auth.py does with src/auth.py. A library's must share more.
		nameIsEnough := len(named) == 1 || (!isDependency && (m.line > 0 || len(own) == 2))
		if shared == 1 && !nameIsEnough {
			continue
		}
		if shared == len(own)-1 && len(named) > 1 { // The whole path beats a longer one that ends the same.
			shared++
		}
		if shared > longest {
			best, longest = nil, shared
		}
		if shared == longest {
			best = append(best, f)
		}
	}
	return best
}

func sharedSuffix(a, b []string) int {
	n := 0
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
