//go:build real && linux

package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"confer/server/testkit"
)

const running = "Confer is running"

// withModel gives the desktop a project and an Ollama that answers, or hangs
// when the question says so.
func (d *desktop) withModel() *desktop {
	d.Write(map[string]string{"main.go": "package main\n"})
	d.Set("roots", []map[string]string{{"path": d.Project}})
	d.UseOllama(testkit.NewModel(d.t, func(request testkit.Request) testkit.Reply {
		if strings.Contains(request.Text("user"), "Please hang") {
			return testkit.Reply{Delay: time.Hour}
		}
		return testkit.Say("## Analysis\nThe whole program is one empty package, in main.go:1.")
	}))
	return d
}

// token gets the token as a user would.
func (d *desktop) token() string {
	out := d.Run("snippet", "cursor", "--http")
	match := regexp.MustCompile(`Bearer (\w+)`).FindStringSubmatch(out.Stdout)
	if match == nil {
		d.t.Fatalf("no token in %+v", out)
	}
	return match[1]
}

func (d *desktop) ask(token, prompt string) string {
	bearer := oauth2.NewClient(d.t.Context(), oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}))
	transport := &mcp.StreamableClientTransport{Endpoint: "http://" + d.address + "/mcp", HTTPClient: bearer}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(d.t.Context(), transport, nil)
	if err != nil {
		return err.Error()
	}
	defer session.Close()
	result, err := session.CallTool(d.t.Context(), &mcp.CallToolParams{Name: "analyze_code", Arguments: testkit.Args{"directory": d.Project, "prompt": prompt}})
	if err != nil {
		return err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Fatalf("no %q in:\n%s", want, text)
	}
}

func TestADayInTheTray(t *testing.T) {
	d := newDesktop(t).withBus().withTray().withKeyring().withModel()
	d.Set("paused", true)
	app := d.launch()
	d.await("Confer is stopped")
	if d.listening() {
		t.Fatal("the server runs while paused")
	}

	d.click("Start")
	d.await(running)
	d.await("Ollama: ready")
	d.await("Providers not in use (*) > Codex: not installed")
	token := d.token()
	contains(t, d.ask(token, "What is this?"), "one empty package")
	contains(t, d.ask("wrong", "What is this?"), "Unauthorized")
	d.await("Today: 1 call")
	d.await("* tokens read locally, * words returned")
	d.await("*Analysis in project: Ollama")
	if exists(filepath.Join(d.Confer, "token")) {
		t.Error("the token is in a file, though there is a keyring")
	}
	for _, pid := range d.servers() {
		args, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		if strings.Contains(string(args)+d.stderr.String(), token) {
			t.Error("the token is in the server's arguments or the log")
		}
	}

	answer := make(chan string)
	go func() { answer <- d.ask(token, "Please hang") }()
	d.await("Working on 1 call")
	d.click("Cancel: Analysis in project*")
	contains(t, <-answer, "cancelled")
	d.await(running)

	d.click("Copy MCP config > Codex")
	testkit.Eventually(t, "the snippet is on the clipboard", func() bool {
		return strings.Contains(d.output("xclip", "-o", "-selection", "clipboard"), filepath.Join(installed, "confer-mcp"))
	})

	client := d.Connect()
	d.click("Stop")
	d.await("Confer is stopped")
	testkit.Eventually(t, "the server is gone", func() bool { return len(d.servers()) == 0 })
	contains(t, client.Call("analyze_code", testkit.Args{"directory": d.Project, "prompt": "What is this?"}).Text, "paused")

	d.Set("paused", false) // as by hand
	d.await(running)
	if d.window() != "" {
		t.Error("a window opened unasked")
	}
	d.click("Quit")
	testkit.Must(t, app.Wait())
	if len(d.servers()) > 0 {
		t.Error("Quit left the server running")
	}
	contains(t, client.Call("analyze_code", testkit.Args{"directory": d.Project, "prompt": "What is this?"}).Text, "one empty package")
}

func TestCrashes(t *testing.T) {
	d := newDesktop(t).withBus().withTray().withModel()
	app := d.launch("--settings")
	d.awaitWindow()
	d.await(running)
	testkit.Must(t, syscall.Kill(d.appProcesses("--window")[0], syscall.SIGKILL))
	testkit.Eventually(t, "the window is gone", func() bool { return d.window() == "" })
	// A click in the instant before the tray learns of the crash goes to the dead process.
	testkit.Eventually(t, "a new window starts", func() bool {
		d.click("Settings")
		return d.window() != ""
	})

	testkit.Must(t, syscall.Kill(d.servers()[0], syscall.SIGKILL))
	token := d.token()
	testkit.Eventually(t, "the server answers again", func() bool { return strings.Contains(d.ask(token, "What is this?"), "one empty package") })

	testkit.Must(t, app.Process.Kill())
	testkit.Eventually(t, "a killed app's server and window are gone", func() bool {
		return len(d.servers())+len(d.appProcesses()) == 0 && !d.listening()
	})
	_ = app.Wait() // its claim lasts until the system has closed all its files
	d.launch()
	testkit.Eventually(t, "the next launch serves", d.listening)
}

func TestPortInUse(t *testing.T) {
	d := newDesktop(t).withBus().withTray().withModel()
	squatter, err := net.Listen("tcp", d.address)
	testkit.Must(t, err)
	d.launch()
	d.await("Server failed: *port*in use*")
	testkit.Must(t, squatter.Close())
	d.click("Start")
	d.await(running)
}

func TestTokenWithoutAKeyring(t *testing.T) {
	for name, prepare := range map[string]func(*desktop){
		"missing": func(*desktop) {},
		"locked": func(d *desktop) {
			d.withKeyring()
			testkit.Must(d.t, d.bus.Object("org.freedesktop.secrets", "/org/freedesktop/secrets").
				Call("org.freedesktop.Secret.Service.Lock", 0, []dbus.ObjectPath{loginKeyring}).Err)
			// A password prompt that the user never answers.
			never := func(dbus.ObjectPath) *dbus.Error { return nil }
			testkit.Must(d.t, d.bus.ExportMethodTable(map[string]any{"BeginPrompting": never}, "/org/gnome/keyring/Prompter", "org.gnome.keyring.internal.Prompter"))
			_, err := d.bus.RequestName("org.gnome.keyring.SystemPrompter", 0)
			testkit.Must(d.t, err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesktop(t).withBus().withTray().withModel()
			prepare(d)
			d.launch()
			d.click("Settings")
			d.awaitWindow()
			d.await(running)
			path := filepath.Join(d.Confer, "token")
			token, err := os.ReadFile(path)
			testkit.Must(t, err)
			info, _ := os.Stat(path)
			if info.Mode().Perm() != 0o600 {
				t.Errorf("the token file has mode %v", info.Mode())
			}
			contains(t, d.ask(strings.TrimSpace(string(token)), "What is this?"), "one empty package")
		})
	}
}
