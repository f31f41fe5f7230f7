package access

import (
	"context"
	"path/filepath"
)

// AdmitAbove reports whether a tracked file above the folder, such as a repository's
// REVIEW.md, may go to every provider that the call may ask. If so, the call ends
// once the user withdraws that file, as it does for its own folder.
func (f Folder) AdmitAbove(file string) bool {
	l := f.lease
	if l == nil {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.isShownBy(l.latest, file) {
		return false
	}
	l.filesAbove = append(l.filesAbove, file)
	return true
}

// isShownBy judges a file from its own folder, which the policy must allow by itself.
func (l *lease) isShownBy(policy *Policy, file string) bool {
	folder, err := policy.Open(context.Background(), Request{Dir: filepath.Dir(file)})
	if err != nil {
		return false
	}
	onlyLocalAreAsked := l.decided.remoteRefusal != nil
	grant, err := folder.Grant("", onlyLocalAreAsked)
	return err == nil && grant.workspace.Tracked(filepath.Base(file)) == nil
}
