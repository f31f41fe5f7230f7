// Package lazyregexp compiles a regular expression when it is first used. A client
// starts a server for each session, and most sessions need few of ours.
package lazyregexp

import (
	"regexp"
	"sync"
)

// New returns a function that gives the compiled expression, or panics if it is invalid.
func New(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
