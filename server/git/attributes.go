package git

import (
	"bytes"
	"strings"

	"confer/server/gitdir"
	"confer/server/lazyregexp"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// attributes are what .gitattributes and git's config say about a file today.
type attributes struct {
	// encoding is the working file's, or nil. git stores such a file as UTF-8.
	encoding encoding.Encoding
	// ident is set when git expands $Id$ in the working file, and lineEnds when it
	// stores CRLF as LF.
	ident, lineEnds bool
	lfs             bool
	// needsProgram is set when only a program that we do not run could say what git
	// would store. Such a filter may strip what must not be shared, as nbstripout
	// does a notebook's output.
	needsProgram bool
	generated    bool
}

func (r *repository) attributesOf(path string) attributes {
	values := r.attributes.Of(r.prefix + path)
	a := attributes{
		ident:     values["ident"] == gitdir.Set,
		lfs:       values["filter"] == "lfs",
		generated: values["linguist-generated"] == gitdir.Set || values["linguist-generated"] == "true",
	}
	isText := values["text"] != "" || values["eol"] != "" || r.config.Bool("core.autocrlf", false)
	a.lineEnds = isText && values["text"] != gitdir.Unset
	a.needsProgram = !a.lfs && r.hasCleanProgram(values["filter"])

	name := values["working-tree-encoding"]
	if name != "" && name != gitdir.Unset {
		a.encoding = lookUpEncoding(name)
		a.needsProgram = a.needsProgram || a.encoding == nil
	}
	return a
}

// hasCleanProgram reports whether a filter is installed. git stores the files of
// one that is not as they are.
func (r *repository) hasCleanProgram(filter string) bool {
	if filter == "" {
		return false
	}
	clean, _ := r.config.Get("filter." + filter + ".clean")
	process, _ := r.config.Get("filter." + filter + ".process")
	return clean != "" || process != ""
}

// mayConvert reports whether git may store other bytes than the working file's.
func (a attributes) mayConvert() bool {
	return a.encoding != nil || a.ident || a.lineEnds || a.lfs
}

var expandedID = lazyregexp.New(`\$Id:[^$\n]*\$`)

// convert returns a working file's content as git would store it.
func (a attributes) convert(working []byte) []byte {
	if a.encoding != nil {
		working, _, _ = transform.Bytes(unicode.BOMOverride(a.encoding.NewDecoder()), working)
	}
	if a.lineEnds && bytes.IndexByte(working, '\r') >= 0 {
		working = bytes.ReplaceAll(working, []byte("\r\n"), []byte("\n"))
	}
	if a.ident {
		working = expandedID().ReplaceAllLiteral(working, []byte("$Id$"))
	}
	return working
}

// lookUpEncoding returns nil for a name that it does not know.
func lookUpEncoding(name string) encoding.Encoding {
	// UTF-16LE-BOM is git's own name.
	known, _ := htmlindex.Get(strings.TrimSuffix(strings.ToUpper(name), "-BOM"))
	return known
}
