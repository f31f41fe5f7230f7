// Package service handles each call from MCP, the command line or the app. It
// checks the call's inputs, asks package access for its folder, builds its
// providers from the settings, runs the job, and keeps the run's record.
//
// Every call that reaches a provider has a record, can be cancelled from any
// process, and has ended by the time Close returns. The package holds no rule
// about who may see what.
package service

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"sync"

	"confer/server/access"
	"confer/server/config"
	"confer/server/workspace"
)

// Version is the version of both programs and of every package.
const Version = "0.3.0"

// A Service serves the calls of one process.
type Service struct {
	gate      *access.Gate
	cooldowns cooldowns
	log       *slog.Logger
	// handedOver holds, by run id, the results of runs that outlasted their call
	// and may not be kept on disk.
	handedOver sync.Map

	// lifetime ends at Close, and every call with it.
	lifetime context.Context
	end      context.CancelCauseFunc
	// open is held for reading by each call, so that Close can wait for them.
	open sync.RWMutex
}

// New returns a Service. startDir is the folder that a client or the user
// started this process in, and is empty for the shared server and the app.
func New(startDir string) *Service {
	s := &Service{gate: access.NewGate(startDir), log: newLog()}
	s.lifetime, s.end = context.WithCancelCause(context.Background())
	return s
}

var errClosed = errors.New("the server stopped")

// Close cancels the running calls and waits until their children are gone and
// their records written.
func (s *Service) Close() {
	s.end(errClosed)
	s.open.Lock()
	defer s.open.Unlock()
}

// Settings returns the settings in force, which are nil when there are none that
// can be trusted, and what is wrong with the file now.
func (s *Service) Settings() (*config.Settings, error) { return s.gate.Settings() }

// Roots lists the allowed roots, those from the settings first.
func (s *Service) Roots() ([]access.Root, error) {
	policy, err := s.gate.Policy(access.Caller{})
	if err != nil {
		return nil, err
	}
	return policy.Roots(), nil
}

// Workspace opens a folder for the user's own eyes, by the rules of any call, and
// even while Confer is paused.
func (s *Service) Workspace(dir string) (*workspace.Workspace, error) {
	folder, err := s.openForUser(access.Caller{}, dir)
	return folder.ForUser(), err
}

// WorkspaceOfRun is Workspace for the folder of an earlier run. That counts as the
// open project, since most calls are about one and it is in no root of the settings.
func (s *Service) WorkspaceOfRun(dir string) (*workspace.Workspace, error) {
	folder, err := s.openForUser(access.Caller{Folders: []string{dir}}, dir)
	return folder.ForUser(), err
}

// IsLocalOnly reports whether only local providers may be asked about a folder. It
// is false for one that is not allowed.
func (s *Service) IsLocalOnly(dir string) bool {
	folder, err := s.openForUser(access.Caller{}, dir)
	return err == nil && !folder.AdmitsRemote()
}

func (s *Service) openForUser(caller access.Caller, dir string) (access.Folder, error) {
	policy, err := s.gate.Policy(caller)
	if err != nil {
		return access.Folder{}, err
	}
	return policy.Open(s.lifetime, access.Request{Dir: dir})
}

// admit returns the policy for a call, or why no call is taken.
func (s *Service) admit(caller Caller) (*access.Policy, error) {
	if os.Getenv("CONFER_CONSULTED") != "" {
		return nil, errors.New("an agent that Confer is consulting cannot start another consultation; answer by yourself")
	}
	return s.gate.Admit(access.Caller{Folders: caller.Folders, SampleProject: caller.sampleProject})
}
