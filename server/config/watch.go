package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// A Store gives a long-lived process its settings. It fails closed: once it
// has read a good file, a broken or missing one changes nothing.
type Store struct {
	mu       sync.Mutex
	good     *Settings
	fromFile bool
}

// Current returns the settings in force, which are nil when none were ever
// good, and what is wrong with the file now. Callers must not change them.
func (s *Store) Current() (*Settings, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	settings, err := loadFile()
	switch {
	case err == nil:
		s.good, s.fromFile = settings, true
	case errors.Is(err, fs.ErrNotExist) && s.fromFile:
		err = fmt.Errorf("the settings file %s is missing", Path())
	case errors.Is(err, fs.ErrNotExist):
		s.good, err = Defaults(), nil
	}
	return s.good, err
}

// Watch calls changed at once, and then whenever the file changes, until ctx
// ends. A change that is undone at once counts, since the caller may have seen it.
func Watch(ctx context.Context, changed func()) {
	var last *Settings
	var lastFault string
	var lastSaved time.Time
	folders := func() []string {
		if target, err := filepath.EvalSymlinks(Path()); err == nil {
			return []string{Home(), filepath.Dir(target)}
		}
		return []string{Home()}
	}
	WatchFolders(ctx, folders, func() bool {
		var saved time.Time
		if info, err := os.Stat(Path()); err == nil {
			saved = info.ModTime()
		}
		settings, err := loadFile()
		if fault := fmt.Sprint(err); fault != lastFault || !saved.Equal(lastSaved) || !reflect.DeepEqual(settings, last) {
			last, lastFault, lastSaved = settings, fault, saved
			changed()
		}
		return false
	})
}

// WatchFolders calls look at once, and soon after each change in folders, until
// ctx ends. It polls while look returns true or a folder cannot be watched.
func WatchFolders(ctx context.Context, folders func() []string, look func() (again bool)) {
	const settle, poll = 30 * time.Millisecond, 500 * time.Millisecond
	_ = os.MkdirAll(folders()[0], 0o700) // so that there is something to watch
	changed := make(chan struct{}, 1)
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		defer func() { _ = watcher.Close() }()
		go Drain(watcher, nil, changed) // which file changed does not matter
	}
	for ctx.Err() == nil {
		watching := watcher != nil
		for _, folder := range folders() {
			watching = watching && watcher.Add(folder) == nil // again, in case it was replaced
		}
		var retry <-chan time.Time
		if look() || !watching {
			retry = time.After(poll)
		}
		select {
		case <-ctx.Done():
		case <-changed:
			time.Sleep(settle)
		case <-retry:
		}
	}
}

// Drain takes every event at once, until the watcher closes: on Windows, adding
// or removing a watch waits for ever behind events that nobody has taken. It
// signals missed after an error, or an event that events had no room for.
func Drain(watcher *fsnotify.Watcher, events chan<- fsnotify.Event, missed chan<- struct{}) {
	for open := true; open; {
		var event fsnotify.Event
		select {
		case _, open = <-watcher.Errors:
		case event, open = <-watcher.Events:
			select {
			case events <- event:
				continue
			default:
			}
		}
		select {
		case missed <- struct{}{}:
		default:
		}
	}
}
