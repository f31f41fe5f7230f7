package secret

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/moby/sys/atomicwriter"
	"github.com/zalando/go-keyring"
)

const (
	keyringService = "confer"
	tokenAccount   = "http-token"
	tokenFile      = "token"
)

// A locked keyring waits for its password without end.
var keyringTimeout = 5 * time.Second

// ErrLocked says that the keyring is there and does not answer.
var ErrLocked = errors.New("the system's keyring did not answer: unlock it and try again")

// Key returns the key stored for a provider, or "" when there is none, as on a
// system with no keyring. It fails with ErrLocked.
func Key(provider string) (string, error) {
	key, err := load(keyAccount(provider))
	if errors.Is(err, ErrLocked) {
		return "", err
	}
	return key, nil
}

// SetKey stores a provider's key in the keyring. An empty key removes it.
func SetKey(provider, key string) error {
	err := store(keyAccount(provider), strings.TrimSpace(key))
	if err != nil && !errors.Is(err, ErrLocked) {
		return fmt.Errorf(`the system's keyring cannot keep the key (%w): put it in an environment variable, and name that in the provider's "key_env"`, err)
	}
	return err
}

func keyAccount(provider string) string { return "provider/" + provider }

// Token returns the bearer token of the HTTP server, and makes it on first use.
// It is kept in the keyring or, where that is missing or locked, in a private
// file in the settings folder. Once there is such a file it is the one that
// counts, so that the token does not change with the keyring's state.
func Token(home string) (token string, inFile bool, err error) {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return "", false, err
	}
	path := filepath.Join(home, tokenFile)
	lock := flock.New(path + ".lock") // the app and a command may both be first
	ctx, cancel := context.WithTimeout(context.Background(), 3*keyringTimeout)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return "", false, ErrLocked
	}
	defer lock.Close()

	saved, err := os.ReadFile(path)
	if token = strings.TrimSpace(string(saved)); token != "" {
		return token, true, nil
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", true, err
	}
	if token, err = load(tokenAccount); token != "" {
		return token, false, nil
	}
	token = rand.Text()
	if errors.Is(err, keyring.ErrNotFound) && store(tokenAccount, token) == nil {
		return token, false, nil
	}
	return token, true, atomicwriter.WriteFile(path, []byte(token+"\n"), 0o600)
}

func load(account string) (string, error) {
	return inTime(func() (string, error) { return keyring.Get(keyringService, account) })
}

func store(account, value string) error {
	_, err := inTime(func() (string, error) {
		if value != "" {
			return "", keyring.Set(keyringService, account, value)
		}
		if err := keyring.Delete(keyringService, account); !errors.Is(err, keyring.ErrNotFound) {
			return "", err
		}
		return "", nil
	})
	return err
}

// asking admits one keyring call at a time, so that a locked keyring shows one
// prompt and strands one goroutine.
var asking = make(chan struct{}, 1)

func inTime(call func() (string, error)) (string, error) {
	timeout := time.After(keyringTimeout)
	select {
	case asking <- struct{}{}:
	case <-timeout:
		return "", ErrLocked
	}
	var value string
	done := make(chan error, 1)
	go func() {
		err := errors.New("the keyring went away")
		defer func() {
			_ = recover() // go-keyring panics when the bus closes during a prompt
			<-asking
			done <- err
		}()
		value, err = call()
	}()
	select {
	case err := <-done:
		return value, err
	case <-timeout:
		return "", ErrLocked
	}
}
