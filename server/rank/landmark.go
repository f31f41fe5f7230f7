package rank

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"confer/server/lazyregexp"
	"confer/server/terms"
)

// Landmarks are the files that answer a question about the project itself. They
// seldom share a word with it: go.mod never says "version" or "project".

var (
	// projectWords speak of the folder as a whole.
	projectWords = terms.SetOf(`project repo repository codebase code library app application package program tool crate software folder
		directory overview architecture entry entrypoint entrypoints summary summarize summarise`)
	// vagueWords may come with them and still leave the question broad.
	vagueWords = terms.SetOf(`explain describe tell give show walk understand know need want get start started begin read reading look first
		new developer brief briefly short quick quickly simple high level big picture overall general whole entire main key major
		core important purpose goal point points structure structured organized organised organization layout laid out design
		work works fit together part parts piece pieces component components module modules file files source base
		used use one two three few sentence sentences paragraph words tour introduction provide here thing feature features`)
	// topicWords may come with a topic and still leave the question about the project.
	topicWords = terms.SetOf(`go golang python node nodejs rust java ruby php dotnet swift typescript programming written
		minimum required requires require supported supports support target targets current list name uses using run runs
		set up setup configured defined released third party external direct runtime dev test tests locally command commands`)
)

// A topic is something about a project that people ask, and where it is written down.
type topic struct {
	asked terms.Set
	// files are patterns for path.Match, in lower case, the likeliest first.
	files []string
	// needsHowTo tells "how do I run the tests?" from a search for tests.
	needsHowTo bool
}

var (
	manifests = []string{
		"go.mod", "package.json", "cargo.toml", "pyproject.toml", "setup.py", "setup.cfg", "pom.xml", "build.gradle*",
		"composer.json", "*.gemspec", "gemfile", "mix.exs", "package.swift", "pubspec.yaml", "*.csproj", "*/*.csproj",
		"requirements*.txt", "cmakelists.txt",
	}
	ciFiles = []string{
		".github/workflows/ci.*", ".github/workflows/test*", ".github/workflows/*", ".gitlab-ci.yml", ".circleci/config.yml",
		"jenkinsfile", "azure-pipelines.yml", ".travis.yml", ".buildkite/pipeline.yml", "bitbucket-pipelines.yml",
	}
	topics = []topic{
		{
			asked: terms.SetOf("license licence licensed licenced licensing copyright"),
			files: slices.Concat([]string{"licen[cs]e*", "copying*"}, manifests),
		},
		{
			asked: terms.SetOf("ci continuous integration github gitlab actions workflows"),
			files: ciFiles,
		},
		{
			asked: terms.SetOf("version versions msrv toolchain dependencies depend depends libraries frameworks manifest language languages"),
			files: slices.Concat(manifests, []string{".nvmrc", ".python-version", ".ruby-version", ".tool-versions", "rust-toolchain*"}),
		},
		{
			asked:      terms.SetOf("build built compile install installed test tests lint"),
			files:      slices.Concat([]string{"makefile", "justfile", "contributing*", "readme*"}, manifests),
			needsHowTo: true,
		},
	}
	asksAboutCode = lazyregexp.New(`(?i)^(where|why|how does)\b`)
	asksHowTo     = lazyregexp.New(`(?i)\bhow (do|can|should) (i|we|you)\b|\bhow to\b|\b(is|are) (this|the) \w+ (built|installed)\b`)
)

// findLandmarks returns the landmarks that the question asks about, each with its
// standing from 0 to 1.
func (s *search) findLandmarks(files []*terms.File) map[*terms.File]float64 {
	if !s.isRequest {
		return nil
	}
	found := s.topicFiles(files)
	// A question in a language that the folder never uses gets the overview too.
	isAllForeign := !slices.ContainsFunc(s.terms, func(t term) bool { return t.Kind != terms.Foreign })
	hasMatch := slices.ContainsFunc(files, func(f *terms.File) bool { return len(f.Counts) > 0 })
	isUntranslated := isAllForeign && !hasMatch && len(s.mentions) == 0
	if len(found) == 0 && (isUntranslated || s.isBroad()) {
		found = s.overviewFiles(files)
		s.wantsOverview = true
	}
	standing := map[*terms.File]float64{}
	for i, f := range found {
		standing[f] = 1 - 0.18*float64(i) // No other clues can make up such a step.
	}
	return standing
}

// openingWords sorts the words of the question's first sentence.
func (q *query) openingWords() (ofProject, vague int, others []string) {
	sentence := q.title
	for _, stop := range []string{"? ", ". ", "\n"} {
		sentence, _, _ = strings.Cut(sentence, stop)
	}
	for _, word := range wordsOf(sentence) {
		switch {
		case projectWords.Has(word), strings.Contains("-"+q.folderName+"-", "-"+word+"-"):
			ofProject++
		case vagueWords.Has(word):
			vague++
		default:
			others = append(others, word)
		}
	}
	return ofProject, vague, others
}

// isBroad reports whether the question opens by asking about the whole folder.
func (q *query) isBroad() bool {
	isOneName := !strings.Contains(q.text, " ") && len(q.terms) > 0 && q.terms[0].Kind == terms.Symbol
	if isOneName && !projectWords.Has(q.terms[0].Text) {
		return false // It is a name to look up, though it be the project's own.
	}
	// "What does the project do" and "project overview" in Chinese, Japanese and Korean.
	for _, phrase := range []string{"项目是做什么", "项目是干什么", "项目概", "プロジェクトの概要", "プロジェクトは何", "프로젝트 개요"} {
		if strings.Contains(q.title, phrase) {
			return true
		}
	}
	ofProject, vague, others := q.openingWords()
	hasNoSubject := len(q.terms) == 0 && len(q.mentions) == 0
	hasForeignSubject := slices.ContainsFunc(q.terms, func(t term) bool { return t.Kind == terms.Foreign })
	return hasNoSubject || (ofProject > 0 && 4*len(others) <= ofProject+vague && !hasForeignSubject)
}

// topicFiles returns the files for the topic that the question is about, if any.
func (q *query) topicFiles(files []*terms.File) []*terms.File {
	const most = 3
	if !strings.Contains(q.text, " ") { // One word is a name to look up.
		return nil
	}
	ofProject, _, words := q.openingWords()
	// "Which version of gin does this project use?" may have a subject of its own.
	// "Where is the HTTP version parsed?" is about code.
	allowedOthers := 0
	isAboutProject := ofProject > 0 || strings.Contains(strings.ToLower(q.title), "version of")
	if isAboutProject && !asksAboutCode().MatchString(q.title) {
		allowedOthers = 1
	}
	for _, t := range topics {
		others := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return t.asked.Has(word) || topicWords.Has(word) })
		isAsked := slices.ContainsFunc(words, t.asked.Has) && len(others) <= allowedOthers
		isWordedSo := !t.needsHowTo || asksHowTo().MatchString(q.title)
		if isAsked && isWordedSo {
			found := matching(files, t.files)
			return found[:min(len(found), most)]
		}
	}
	return nil
}

// matching returns the files that are not empty and match a pattern, in the patterns' order.
func matching(files []*terms.File, patterns []string) []*terms.File {
	const deepestPattern = 2
	var found []*terms.File
	shallow := slices.DeleteFunc(slices.Clone(files), func(f *terms.File) bool {
		return f.Size == 0 || strings.Count(f.Path, "/") > deepestPattern
	})
	for _, pattern := range patterns {
		for _, f := range shallow {
			isMatch, _ := path.Match(pattern, strings.ToLower(f.Path))
			if isMatch && !slices.Contains(found, f) {
				found = append(found, f)
			}
		}
	}
	return found
}

// overviewFiles are where a newcomer starts: the README, the entry points and the manifest.
func (q *query) overviewFiles(files []*terms.File) []*terms.File {
	entryNames := []string{"main", "__main__", q.folderName, "index", "lib", "cli", "app", "program", "doc", "__init__"}
	var entries []*terms.File
	// An entry point is the likelier, the earlier its name and the shallower its folder.
	remoteness := map[*terms.File]int{}
	for _, f := range files {
		name := strings.ToLower(path.Base(f.Path))
		position := slices.Index(entryNames, strings.TrimSuffix(name, path.Ext(name)))
		if position >= 0 && f.Role == terms.Source && f.Size > 0 {
			entries = append(entries, f)
			remoteness[f] = position + 3*strings.Count(f.Path, "/")
		}
	}
	slices.SortStableFunc(entries, func(a, b *terms.File) int { return cmp.Compare(remoteness[a], remoteness[b]) })
	first := func(n int, files []*terms.File) []*terms.File { return files[:min(n, len(files))] }
	readmes := matching(files, []string{"readme.md", "readme", "readme.*", "docs/readme*"})
	return slices.Concat(first(1, readmes), first(3, entries), first(1, matching(files, manifests)))
}

// addLandmarkClue orders a landmark's passages: its main function, then from the
// top down. For a topic the words count too, since one part of a manifest has the answer.
func (r *reader) addLandmarkClue(p *passage) {
	isMain := func(d definition) bool { return d.kind == terms.Function && strings.EqualFold(d.name, "main") }
	nearTop := 1 / float64(len(r.file.passages)+1)
	switch {
	case !r.wantsOverview:
		p.clues[opensLandmark] = nearTop / 8
	case slices.ContainsFunc(p.definitions, isMain):
		p.clues[opensLandmark] = 4
		p.focus = p.from
	default:
		p.clues[opensLandmark] = 2 * nearTop
		p.focus = p.from
	}
}
