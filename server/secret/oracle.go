package secret

import "strings"

// This file finds the password in Oracle's user/password@database. Packages,
// images and Kerberos names are written the same way, so the form alone is not
// enough: the words before it, or the form of its host, must speak of a database.

var (
	// oracleCommands take a logon as their first argument.
	oracleCommands = newWordSet("sqlplus sqlcl sqlldr expdp impdp exp imp rman dgmgrl connect conn")
	// logonLabels may stand between such a command and its logon.
	logonLabels = newWordSet("target userid=")
	// databaseWords stand before a logon in settings and in code.
	databaseWords = newWordSet("oracle ora oci godror sql db database datasource dsn tns connection logon userid")
	// otherLabels stand before a workflow's action and a Kerberos name, whatever else is near.
	otherLabels = newWordSet("uses principal")
	// revisionWords follow the @ of a package.
	revisionWords = newWordSet("main master head latest next stable sha256")
)

const (
	// logonReach is how far before a logon its command or its name is looked for.
	logonReach = 80
	// shortestOraclePassword is that of the sample logon hr/hr. One letter is a variable in a formula.
	shortestOraclePassword = 2
)

// findOracleLogons looks at each slash that ends a word.
func (s *scanner) findOracleLogons() {
	s.each("/", func(end int) {
		last := s.byteAt(end - 2)
		// The user may be a variable, as in ${USER}, $(USER) and %USER%, or have a proxy in brackets.
		if alphanumeric.has(last) || strings.IndexByte("_})%]", last) >= 0 {
			s.findInLogon(end)
		}
	})
}

// findInLogon reads the logon whose password would start at an offset.
func (s *scanner) findInLogon(at int) {
	start := at - 1
	for start > 0 && strings.IndexByte(" \t\r\n\"'`=:(,>/.@", s.text[start-1]) < 0 {
		start--
	}
	if strings.IndexByte("/.@", s.byteAt(start-1)) >= 0 {
		return // It is a part of a path, or a package's scope.
	}
	lead := s.text[max(0, start-logonReach):start]
	label := alphanumeric.suffix(strings.TrimRight(lead, " \t\"'=:"))
	if otherLabels.has(label) {
		return
	}
	followsCommand := endsInOracleCommand(lead)
	if !followsCommand && !strings.Contains(s.ahead(at, longestValue), "@") {
		return // This spares most paths the closer look.
	}

	password, host := s.passwordAndHost(at)
	var isLogon bool
	if host == "" {
		isLogon = followsCommand && isChosenPassword(password.text)
	} else {
		isLogon = !isRevision(host) && (isOracleAddress(host) || speaksOfDatabase(lead))
	}
	// SQL*Plus writes a variable as &name.
	isStandIn := standInPasswords.has(password.text) || strings.HasPrefix(password.text, "&")
	isLongEnough := len(password.text) >= shortestOraclePassword
	if isLogon && isLongEnough && !isStandIn && !isPlaceholder(password.text) {
		s.add(password.start, password.end())
	}
}

// passwordAndHost reads the password@host at an offset. The host is "" in a logon
// to the local database, and the password is empty where there can be none.
func (s *scanner) passwordAndHost(at int) (password value, host string) {
	const stops = " \t\r\n\"'`\\;"
	text := s.text[at:min(len(s.text), at+longestValue)]
	// A password with signs in it is in quotes, which a shell or a string may escape.
	for _, mark := range []string{`"`, `\"`} {
		inner, isQuoted := strings.CutPrefix(text, mark)
		if !isQuoted {
			continue
		}
		inner, rest, hasHost := strings.Cut(inner, mark+"@")
		// In "scott/" + password + "@db", the quotes belong to the strings around it.
		isJoined := startsWithAny(inner, " ", "+", ".", ",")
		if !hasHost || isJoined || lineEnd.occursIn(inner) {
			return value{}, ""
		}
		return value{start: at + len(mark), text: inner, quoted: true}, beforeAny(rest, stops)
	}

	text = beforeAny(text, stops)
	password = value{start: at, text: text}
	if strings.Contains(text, "@") {
		password.text = passwordBeforeHost(text)
		host = text[len(password.text)+1:]
	}
	if strings.Contains(password.text, "/") {
		return value{}, ""
	}
	return password, host
}

// endsInOracleCommand reports whether text ends with a command and its flags, as
// "sqlplus -s " and "rman target " do.
func endsInOracleCommand(text string) bool {
	for {
		text = strings.TrimRight(text, " \t\"'")
		word := (identifier | base64Sign).suffix(text)
		if !strings.HasPrefix(word, "-") && !logonLabels.has(word) {
			return oracleCommands.has(word)
		}
		text = strings.TrimSuffix(text, word)
	}
}

// isChosenPassword tells a password from the second half of a path, of a quotient
// or of a pair of words.
func isChosenPassword(text string) bool {
	isOneWord := letter.occursIn(text) && !strings.ContainsAny(text, ".(),")
	return isOneWord && shapeOf(text, weakPassword) != ordinary
}

// speaksOfDatabase reports whether text has a word that announces a logon.
func speaksOfDatabase(text string) bool {
	for text != "" {
		word := firstWord(text)
		if oracleCommands.has(word) || databaseWords.has(word) {
			return true
		}
		text = text[len(word):]
	}
	return false
}

// isOracleAddress recognises //host, (DESCRIPTION=...) and host:1521.
func isOracleAddress(host string) bool {
	_, port, _ := strings.Cut(host, ":")
	hasPort := len(digit.prefix(port)) == len("1521")
	return hasPort || startsWithAny(strings.ToUpper(host), "//", "(DESCRIPTION")
}

// isRevision reports whether what follows an @ is a version, a branch, a commit
// or an image's scale, and so no host.
func isRevision(text string) bool {
	const shortestCommit = 7
	name := (identifier | dot).prefix(strings.TrimLeft(text, "^~"))
	isIPAddress := strings.Count(name, ".") == 3 && (digit | dot).makesUp(name)
	isNumbered := digit.prefix(strings.TrimPrefix(name, "v")) != "" && !isIPAddress
	isCommit := len(name) >= shortestCommit && hexDigit.makesUp(name)
	return isNumbered || isCommit || revisionWords.has(name)
}
