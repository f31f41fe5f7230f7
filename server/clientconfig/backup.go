package clientconfig

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

const backupSuffix = ".confer-backup"

// backupName is the name of a file's nth backup, from 1.
func backupName(path string, n int) string {
	if n == 1 {
		return path + backupSuffix
	}
	return fmt.Sprint(path, backupSuffix, "-", n)
}

// plainBackup is where the file as it was without Confer is kept. It passes over
// the backups of an entry that the user wrote, which are never replaced.
func (c Client) plainBackup(path string) (name string, text []byte, doc gjson.Result) {
	for n := 1; ; n++ {
		name = backupName(path, n)
		text, doc, err := readWithText(c.format, name)
		if !exists(name) || err == nil && !c.entryIn(doc).Exists() {
			return name, text, doc
		}
	}
}

// backupFor is where a file with this entry is saved before a change. It is
// empty when only an entry changes that connect could write again, or that a
// backup already holds.
func (c Client) backupFor(path string, found gjson.Result) string {
	if !found.Exists() {
		name, _, _ := c.plainBackup(path)
		return name
	}
	if ours, err := c.entryFor(serverIn(found)); err == nil && same(found, ours) {
		return ""
	}
	n := 1
	for ; exists(backupName(path, n)); n++ {
		if doc, _ := readDocument(c.format, backupName(path, n)); c.entryIn(doc).Raw == found.Raw {
			return ""
		}
	}
	return backupName(path, n)
}

// serverIn is the server that an entry names.
func serverIn(entry gjson.Result) Server {
	s := Server{
		program: cmp.Or(entry.Get("command").Str, entry.Get("command.0").Str),
		url:     cmp.Or(entry.Get("url").Str, entry.Get("httpUrl").Str),
		token:   strings.TrimPrefix(entry.Get("[headers,http_headers].0.Authorization").Str, "Bearer "),
	}
	for _, name := range entry.Get("env_vars").Array() {
		s.keyVars = append(s.keyVars, name.Str)
	}
	for name, value := range entry.Get("env").ForEach {
		if isReference(value.Str) {
			s.keyVars = append(s.keyVars, name.Str)
		}
	}
	return s
}
