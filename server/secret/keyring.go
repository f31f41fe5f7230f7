package secret

import (
	"cmp"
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
	// keyringMark is an empty file, which says that the keyring has the token.
	keyringMark = "token.in-keyring"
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

// TokenVariable gives the HTTP server's token in place of the stored one.
const TokenVariable = "CONFER_TOKEN"

// Token returns the bearer token of the HTTP server, and makes it on first use.
// It is kept in the keyring or, where that is missing or locked, in a private
// file in the settings folder. Clients hold the first one made, so that is the
// one that counts: a later file stands in only while the keyring does not answer.
func Token(home string) (token string, inFile bool, err error) {
	if token = strings.TrimSpace(os.Getenv(TokenVariable)); token != "" {
		return token, false, nil
	}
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

	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", true, err
	}
	saved, mark := strings.TrimSpace(string(data)), filepath.Join(home, keyringMark)
	if _, err := os.Stat(mark); saved != "" && err != nil {
		return saved, true, nil
	}
	if token, err = load(tokenAccount); token == "" {
		token = cmp.Or(saved, rand.Text())
		if !errors.Is(err, keyring.ErrNotFound) || store(tokenAccount, token) != nil {
			return token, true, atomicwriter.WriteFile(path, []byte(token+"\n"), 0o600)
		}
	}
	_ = os.WriteFile(mark, nil, 0o600) // the token works without it
	_ = os.Remove(path)
	return token, false, nil
}

// TokenStandsIn reports whether the token in the file only stands in for the keyring's.
func TokenStandsIn(home string) bool {
	_, markErr := os.Stat(filepath.Join(home, keyringMark))
	_, fileErr := os.Stat(filepath.Join(home, tokenFile))
	return markErr == nil && fileErr == nil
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
