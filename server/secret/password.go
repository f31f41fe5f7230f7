package secret

import (
	"slices"
	"strings"
)

const longestPassword = 256

// urlPasswords finds the password in scheme://user:password@host.
func (s *scanner) urlPasswords() {
	s.each("://", func(at int) {
		authority := s.ahead(at, 2*longestPassword)
		if end := strings.IndexAny(authority, " \t\"'`\\"); end >= 0 {
			authority = authority[:end]
		}
		user, rest, _ := strings.Cut(authority, ":")
		first := strings.IndexByte(rest, '@')
		if first < 0 || strings.ContainsAny(user, "/?#[") {
			return
		}
		// People leave / ? # and @ unescaped in passwords. But host:80/a@b has none.
		if cut := strings.IndexAny(rest[:first], "/?#,"); cut >= 0 && (digit.prefix(rest) == rest[:cut] || placeholder(rest[:cut])) {
			return
		}
		host := rest[first:]
		if end := strings.IndexAny(host, "/?,"); end >= 0 {
			host = host[:end]
		}
		if password := rest[:first+strings.LastIndexByte(host, '@')]; !placeholder(password) {
			start := at + len(user) + 1
			s.add(start, start+len(password))
		}
	})
}

// passwords finds the values given to names that end in "password". People
// choose these, so they are shorter than tokens and less random.
func (s *scanner) passwords() {
	for _, ending := range [...]string{"word", "WORD", "wd", "WD"} {
		s.each(ending, func(at int) {
			name := (word | dot).suffix(s.behind(at, 64))
			if !endsWithAny(strings.ToLower(name), "password", "passwd", "pwd") {
				return
			}
			a := s.assignmentAfter(at)
			if !a.quoted {
				a.value = a.setting(s.behind(at-len(name), 40))
			}
			// As in password=password1, or the fields ("password", "password2").
			isName := containsAny(strings.ToLower(a.value), "passw", "pwd") && len(digit.prefix(a.value[max(0, strings.IndexAny(a.value, "0123456789")):])) < 3
			if a.holdsSecret(8) && !(isName && (!a.quoted || a.isArgument())) {
				s.add(a.start, a.start+len(a.value))
			}
		})
	}
}

// punctuatedSecrets finds the quoted secrets that are no token for their
// punctuation, such as Django's SECRET_KEY.
func (s *scanner) punctuatedSecrets() {
	for _, part := range [...]string{"ecret", "ECRET"} {
		s.each(part, func(at int) {
			at += len(word.prefix(s.ahead(at, 16)))
			if a := s.assignmentAfter(at); a.quoted && a.holdsSecret(shortestToken) && token.prefix(a.value) != a.value &&
				secretName((word | dot).suffix(s.behind(at, 64))) && !readable(a.value) {
				s.add(a.start, a.start+len(a.value))
			}
		})
	}
}

// An assignment is what follows a name on its line.
type assignment struct {
	sign   string
	start  int
	value  string // up to its quote, or else to the end of the line
	quoted bool
}

func (s *scanner) assignmentAfter(at int) assignment {
	text := s.text[at:min(len(s.text), at+longestPassword)]
	rest := strings.TrimLeft(text, "\"' \t")
	rest = strings.TrimLeft(strings.TrimPrefix(rest, "["), "] \t")
	// A type may follow the name, and XML and Kubernetes give the value a name of its own.
	next := strings.TrimLeft(rest, ": \t\r\n")
	if name := letter.prefix(next); slices.Contains([]string{"str", "string", "String", "value"}, name) {
		if after := strings.TrimLeft(next[len(name):], " "); strings.IndexAny(after, ":=") == 0 {
			rest = after
		}
	}
	value := strings.TrimLeft(rest, ":=>(, \t")
	a := assignment{sign: rest[:len(rest)-len(value)], start: at + len(text) - len(value)}
	a.value = s.ahead(a.start, longestPassword)
	if a.quoted = a.sign != "" && strings.IndexAny(a.value, "\"'`") == 0; a.quoted {
		a.value, _, _ = strings.Cut(a.value[1:], a.value[:1])
		a.start++
	}
	return a
}

func (a assignment) isArgument() bool { return strings.ContainsAny(a.sign, "(,") }

// setting returns a value with no quotes, unless it is code.
func (a assignment) setting(beforeName string) string {
	lead := strings.Trim(beforeName[strings.LastIndexByte(beforeName, '\n')+1:], " \t-#;")
	whole := a.value[:strings.IndexAny(a.value+" ", " \t")]
	trail := strings.TrimSpace(a.value[len(whole):])
	first := whole[:strings.IndexAny(whole+";", ";,&<}\"'`\\")]
	switch {
	case a.isArgument() || a.sign == "" && lead != "ENV":
		return ""
	case slices.Contains([]string{"", "export", "ENV", "name:"}, lead) && (trail == "" || strings.IndexAny(trail, "#;") == 0) &&
		!strings.ContainsAny(whole, ",;<\"'`") && !endsWithAny(whole, "(", ")", "[", "]", "{", "}") &&
		(!strings.ContainsAny(whole, ".(") || !readable(whole)):
		return whole // the line holds nothing else
	case strings.ContainsAny(first, "()[]{"):
		return ""
	case a.sign == "=" || a.sign == ">": // PASSWORD=x, <password>x
		return first
	case classesIn(first)&(letter|dot) == letter && !readable(first): // {password: x}
		return first
	}
	return ""
}

func (a assignment) holdsSecret(shortest int) bool {
	kinds := classesIn(a.value)
	return len(a.value) >= shortest && kinds&digit != 0 && kinds&letter != 0 &&
		!strings.ContainsAny(a.value, " \t") && a.value[0] != '/' && !strings.Contains(a.value, "://") && !placeholder(a.value)
}
