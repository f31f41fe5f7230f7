package testkit

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moby/sys/atomicwriter"
	"github.com/tailscale/hujson"
)

// A Home is a user's account with nothing installed and nobody signed in. Its
// settings pin every agent CLI to a missing file and Ollama to a closed port.
type Home struct {
	Dir     string // $HOME
	Confer  string // $CONFER_HOME
	Project string // an empty folder in Dir, where commands start; so it is allowed
	Temp    string // $TMPDIR
	Bin     string // all of $PATH; empty

	t   T
	env []string
}

// NewHome makes a Home that is removed when the test ends.
func NewHome(t T) *Home {
	t.Helper()
	base := TempDir(t)
	h := &Home{t: t, Dir: filepath.Join(base, "home"), Temp: filepath.Join(base, "tmp"), Bin: filepath.Join(base, "bin")}
	h.Confer, h.Project = filepath.Join(base, "confer"), filepath.Join(h.Dir, "project")
	for _, dir := range []string{h.Confer, h.Project, h.Temp, h.Bin} {
		Must(t, os.MkdirAll(dir, 0o700))
	}
	h.env = []string{
		"HOME=" + h.Dir, "USERPROFILE=" + h.Dir, "CONFER_HOME=" + h.Confer, "PATH=" + h.Bin,
		"APPDATA=" + filepath.Join(h.Dir, "AppData", "Roaming"), "LOCALAPPDATA=" + filepath.Join(h.Dir, "AppData", "Local"),
		"TMPDIR=" + h.Temp, "TMP=" + h.Temp, "TEMP=" + h.Temp,
		// Without an address, D-Bus clients go looking for the real user's keyring.
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(base, "no-bus"),
	}
	for _, name := range []string{"SYSTEMROOT", "COMSPEC", "PATHEXT", "GOCOVERDIR", "GORACE"} {
		if value, ok := os.LookupEnv(name); ok {
			h.Setenv(name, value)
		}
	}
	WriteFiles(t, h.Confer, map[string]string{"config.jsonc": "{}"})
	for _, kind := range AgentKinds {
		h.Set("commands."+kind, filepath.Join(base, "not-installed", kind))
	}
	h.Set("providers.ollama.url", "http://"+FreeAddress(t))
	return h
}

// SettingsFile is the path of config.jsonc. A test that replaces the file must
// keep "commands" pinned, or Confer could find the machine's own agent CLIs.
func (h *Home) SettingsFile() string { return filepath.Join(h.Confer, "config.jsonc") }

// Set changes one setting, such as "providers.ollama.model", without checking it.
func (h *Home) Set(key string, value any) {
	h.t.Helper()
	data, err := os.ReadFile(h.SettingsFile())
	Must(h.t, err)
	data, err = hujson.Standardize(data)
	Must(h.t, err)
	var settings map[string]any
	Must(h.t, json.Unmarshal(data, &settings))
	parent, names := settings, strings.Split(key, ".")
	for _, name := range names[:len(names)-1] {
		child, ok := parent[name].(map[string]any)
		if !ok {
			child = map[string]any{}
			parent[name] = child
		}
		parent = child
	}
	parent[names[len(names)-1]] = value
	data, err = json.MarshalIndent(settings, "", "  ")
	Must(h.t, err)
	// Windows refuses while a server is reading the file.
	Eventually(h.t, "the settings are saved", func() bool { return atomicwriter.WriteFile(h.SettingsFile(), data, 0o600) == nil })
}

// UseOllama points the provider "ollama" at the model.
func (h *Home) UseOllama(m *Model) {
	h.Set("providers.ollama.url", m.URL)
	h.Set("providers.ollama.model", ModelName)
}

// UseOpenAI adds a provider of the kind "openai", outside the chain.
func (h *Home) UseOpenAI(name string, m *Model) {
	h.Set("providers."+name, map[string]string{"kind": "openai", "url": m.URL + "/v1", "model": ModelName})
}

// Write puts files, keyed by their paths, in the project folder.
func (h *Home) Write(files map[string]string) { WriteFiles(h.t, h.Project, files) }

// Setenv sets a variable for the commands that start from now on.
func (h *Home) Setenv(name, value string) {
	h.env = slices.DeleteFunc(h.env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
	h.env = append(h.env, name+"="+value)
}

// Env is the whole environment of a command in this home.
func (h *Home) Env() []string { return slices.Clone(h.env) }

// Enter gives the test's own process this environment and no other, for tests
// that call Confer's packages directly.
func (h *Home) Enter(t testing.TB) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "" {
			t.Setenv(name, "") // restores the variable afterwards
			Must(t, os.Unsetenv(name))
		}
	}
	for _, entry := range h.env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
}

// Link puts one of the machine's programs, such as git, on this home's PATH.
func (h *Home) Link(program string) {
	h.t.Helper()
	path, err := exec.LookPath(program)
	Must(h.t, err)
	if err := os.Symlink(path, filepath.Join(h.Bin, filepath.Base(path))); !errors.Is(err, os.ErrExist) {
		Must(h.t, err)
	}
}

// Program prepares any program to run in the project folder.
func (h *Home) Program(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir = h.Project
	cmd.Env = h.Env()
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// Command prepares confer-mcp to run in the project folder.
func (h *Home) Command(args ...string) *exec.Cmd {
	h.t.Helper()
	return h.Program(Binary(h.t), args...)
}

// Run runs confer-mcp to its end, and fails the test unless it succeeds.
func (h *Home) Run(args ...string) Output {
	h.t.Helper()
	return h.RunExit(0, args...)
}

// RunExit runs confer-mcp to its end, and fails the test on any other exit code.
func (h *Home) RunExit(code int, args ...string) Output {
	h.t.Helper()
	out := Run(h.t, h.Command(args...))
	if out.Exit != code {
		h.t.Fatalf("confer-mcp %q exited with %d, want %d\n%s%s", args, out.Exit, code, out.Stdout, out.Stderr)
	}
	return out
}

// Output is what a finished command left.
type Output struct {
	Stdout, Stderr string
	Exit           int
}

// Run runs a command to its end. Only a failure to start it fails the test.
func Run(t T, cmd *exec.Cmd) Output {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatalf("%s: %v", cmd.Path, err)
	}
	return Output{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// TempDir makes a folder with a short path that has no links in it.
func TempDir(t T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "confer")
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	resolved, err := filepath.EvalSymlinks(dir)
	Must(t, err)
	return resolved
}

// WriteFiles puts files, keyed by slash-separated paths, under dir.
func WriteFiles(t T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		Must(t, os.WriteFile(path, []byte(text), 0o644))
	}
}

// Symlink makes a link, or skips the test where that cannot be done. Wine reports
// success and makes none.
func Symlink(t testing.TB, target, link string) {
	t.Helper()
	_ = os.Symlink(target, link)
	if _, err := os.Readlink(link); err != nil {
		t.Skip("this system makes no symlinks")
	}
}

// givenPorts holds those that FreeAddress has returned, since some must stay closed.
var givenPorts sync.Map

// FreeAddress returns a loopback host:port that nothing listens on. The port is below
// those that the system hands out, or another test's mock server might get it next.
func FreeAddress(t T) string {
	t.Helper()
	const lowest, count, tries = 12000, 20000, 100
	for range tries {
		port := lowest + rand.IntN(count)
		_, wasGiven := givenPorts.LoadOrStore(port, true)
		if wasGiven {
			continue
		}
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
		if err == nil {
			Must(t, listener.Close())
			return listener.Addr().String()
		}
	}
	t.Fatalf("no free port in %d tries", tries)
	return ""
}

// Eventually waits for a condition, long enough for a busy machine.
func Eventually(t T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
