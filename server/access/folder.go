package access

import (
	"context"
	"maps"
	"slices"

	"confer/server/workspace"
)

// A Folder is what one call may show, and to whom.
type Folder struct {
	// local is what a local provider sees, and remote what any other does. They
	// differ when some root is local only, and are nil with no files.
	local, remote *workspace.Workspace
	// remoteRefusal keeps even the prompt from providers that are not local. It is nil
	// when they may be asked.
	remoteRefusal error

	// lease and receipt are nil in a Folder from FolderOf.
	lease   *lease
	receipt *receipt
}

// Open returns the folder that a call is about, or says why the call may not
// have it. Until ctx ends, it tells req.End when the settings withdraw it.
func (p *Policy) Open(ctx context.Context, req Request) (Folder, error) {
	decided, err := p.decide(req)
	if err != nil {
		return Folder{}, err
	}
	f := Folder{remoteRefusal: decided.remoteRefusal, lease: newLease(p, req, decided), receipt: newReceipt(req.Receipt)}
	if decided.files != nil {
		err = f.openViews(p)
	}
	// The default folder may be a hidden one, such as ~/.ssh.
	if err != nil && req.FilesOptional && req.Dir == "" && !req.writes() {
		f.local, f.remote = nil, nil
	} else if err != nil {
		return Folder{}, err
	}
	if req.End != nil {
		go f.lease.watch(ctx)
	}
	return f, nil
}

// FolderOf gives any provider a workspace that is already open, under no settings
// and with no receipt. It is for benchmarks and tests.
func FolderOf(w *workspace.Workspace, localOnly bool) Folder {
	f := Folder{local: w, remote: w}
	if localOnly {
		f.remoteRefusal = ErrLocalOnly
	}
	return f
}

// openViews opens only the views that can be used, and shares one where both
// would be the same, since a job ranks each view that it uses anew.
func (f *Folder) openViews(p *Policy) (err error) {
	f.local, err = workspace.Open(f.rules(!f.AdmitsRemote() || p.anyLocalOnly()))
	f.remote = f.local
	if err == nil && f.AdmitsRemote() && p.anyLocalOnly() {
		f.remote, err = workspace.Open(f.rules(false))
	}
	return err
}

// rules are those of the view that shows local-only code, or of the one that does not.
func (f Folder) rules(showsLocalCode bool) workspace.Rules {
	a := f.lease.decided.files
	return workspace.Rules{
		Dir: a.dir, Root: a.root,
		Excluded: a.exclude, Included: a.include, Private: a.hiddenFrom(showsLocalCode),
		Originals: f.lease.request.Originals, ReadOnly: a.readOnly,
		Withheld: func(path string, _ workspace.Reason) { f.receipt.noteWithheld(path) },
		Checkout: func(top string) workspace.Restrictions {
			// Where the whole folder is local only, so is each checkout in it.
			return f.lease.checkoutAt(top).asRestrictions(showsLocalCode || a.localOnly)
		},
	}
}

// asRestrictions is for a checkout inside a call's folder. It may be the work
// tree of a repository that a root somewhere else restricts.
func (a allowance) asRestrictions(showsLocalCode bool) workspace.Restrictions {
	r := workspace.Restrictions{Private: a.hiddenFrom(showsLocalCode), ReadOnly: a.readOnly}
	for _, globs := range a.exclude {
		// The globs of the folders above are in force already.
		if workspace.Within(a.dir, globs.Base) {
			r.Excluded = append(r.Excluded, globs)
		}
	}
	if a.badGlob != nil || (a.localOnly && !showsLocalCode) {
		r.Private = append(slices.Clone(r.Private), a.dir)
	}
	if !a.mayWrite {
		r.ReadOnly = append(slices.Clone(r.ReadOnly), a.dir)
	}
	return r
}

// Dir is the resolved folder, and is empty when the call gets no files.
func (f Folder) Dir() string {
	if f.local == nil {
		return ""
	}
	return f.local.Rules().Dir
}

// AdmitsRemote reports whether a provider that is not local may be asked.
func (f Folder) AdmitsRemote() bool { return f.remoteRefusal == nil }

// Grant returns what the named provider may see. For one that is not local it
// may fail with ErrLocalOnly, ErrNowExcluded or ErrUnknownFolder.
func (f Folder) Grant(provider string, local bool) (*Grant, error) {
	grant := &Grant{folder: f, to: recipient{provider, local}, workspace: f.remote}
	switch {
	case local:
		grant.workspace = f.local
	case !f.AdmitsRemote():
		return nil, f.remoteRefusal
	}
	return grant, nil
}

// ForCaller returns what the calling agent may be shown. Nothing tells where its
// model runs, so it counts as not local. Of a local-only folder it may learn only
// the places to look at: see Grant.PlacesOnly.
func (f Folder) ForCaller() *Grant {
	return &Grant{folder: f, workspace: f.remote, placesOnly: !f.AdmitsRemote()}
}

// ForUser returns the folder for the user's own eyes, as a local provider sees it.
func (f Folder) ForUser() *workspace.Workspace { return f.local }

// A SharedView is the folder as several providers may all see it, which is what
// a review's one diff must be taken from.
type SharedView struct {
	folder Folder
	// forLocal is set when the view is that of local providers.
	forLocal bool
}

// SharedBy returns the widest view that all the grants allow. A nil grant is that
// of a provider which was refused. It calls grants only if the answer depends on
// them, since choosing providers can take a request.
func (f Folder) SharedBy(grants func() []*Grant) SharedView {
	if f.local == f.remote {
		return SharedView{folder: f, forLocal: !f.AdmitsRemote()}
	}
	all := grants()
	anyRemote := slices.ContainsFunc(all, func(g *Grant) bool { return g == nil || !g.to.local })
	return SharedView{folder: f, forLocal: len(all) > 0 && !anyRemote}
}

// Workspace opens the view.
func (v SharedView) Workspace() *workspace.Workspace {
	if v.forLocal {
		return v.folder.local
	}
	return v.folder.remote
}

// Admits reports whether a provider that joins later may see the view.
func (v SharedView) Admits(grant *Grant) bool { return !v.forLocal || grant.to.local }

// LocalOnly reports whether what has been read from the view may be local only.
func (v SharedView) LocalOnly() bool { return v.forLocal && v.folder.holdsLocalCode() }

// holdsLocalCode reports whether a local provider's view has any local-only part,
// as far as the call has explored it.
func (f Folder) holdsLocalCode() bool {
	if !f.AdmitsRemote() {
		return true
	}
	if f.lease == nil || f.lease.decided.files == nil {
		return false
	}
	seen := append(slices.Collect(maps.Values(f.lease.checkoutsMet())), *f.lease.decided.files)
	return slices.ContainsFunc(seen, allowance.holdsLocalCode)
}
