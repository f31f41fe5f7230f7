package window

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"

	"confer/app/control"
	"confer/app/look"
	"confer/app/supervisor"
	"confer/server/provider"
	"confer/server/provider/suggest"
	"confer/server/runs"
	"confer/server/testkit"
	"confer/server/testkit/standin"
)

const (
	cartFile   = "package cart\n\nfunc Total() int { return price(apiKey) - discount }\n\nconst apiKey = \"q8Zr41LmXw09TbVe72Ks\" // for the discount service\n"
	cartAnswer = "## Analysis\nThe **discount** is taken off the price in cart/total.go:3, before anything else."
)

// homeWithModel has an allowed project, and an Ollama that follows a script.
func homeWithModel(t *testing.T, script func(testkit.Request) testkit.Reply) *testkit.Home {
	home := testkit.NewHome(t)
	home.Write(map[string]string{"cart/total.go": cartFile})
	home.Set("roots", []testkit.Args{{"path": "~/project", "agents_may_write": true}})
	home.UseOllama(testkit.NewModel(t, script))
	return home
}

func says(text string) func(testkit.Request) testkit.Reply { return testkit.Script(testkit.Say(text)) }

func TestAFirstAnswerFromAnAgentTakesTwoClicks(t *testing.T) {
	home := testkit.NewHome(t)
	testkit.WriteFiles(t, home.Dir, map[string]string{"code/shop/cart/total.go": cartFile})
	home.UseGit(t)
	home.Git(filepath.Join(home.Dir, "code", "shop"), "init")
	standin.Install(t, home, "claude", standin.Script{Answer: cartAnswer})
	u := newUserIn(t, home, Overview)
	u.catchUpFully()
	u.sees("Choose who answers", "leaves this computer", filepath.Join("~", "code", "shop"))

	u.press("Use Claude Code")
	u.sees("Goes to Claude Code")
	u.press("Allow the folder and ask")
	u.sees("The discount is taken off the price", "Claude Code · ", "1 citation verified")
	answer := u.prose("discount")
	answer.TypedKey(&fyne.KeyEvent{Name: fyne.KeyRight})
	if answer.SelectedText() != "cart/total.go:3" {
		t.Errorf("the link is %q", answer.SelectedText())
	}
	for _, forAgents := range []string{"## Analysis", "provider:", "attempts:", "Choose who answers"} {
		u.seesNo(forAgents)
	}
}

// emptyOllama has no model until one is pulled. midway is called during each download.
func emptyOllama(t *testing.T, midway func(*http.Request)) string {
	target, _ := url.Parse(testkit.NewModel(t, says("## Analysis\nIt is a lending library, as README.md:1 says.")).URL)
	var pulled atomic.Bool
	routes := http.NewServeMux()
	routes.Handle("/", httputil.NewSingleHostReverseProxy(target))
	routes.HandleFunc("/api/tags", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, either(pulled.Load(), `{"models":[{"name":"`+suggest.Model().Name+`"}]}`, `{"models":[]}`))
	})
	routes.HandleFunc("/api/pull", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, `{"status":"pulling","digest":"a","total":4000000000,"completed":1000000000}`)
		_ = http.NewResponseController(w).Flush()
		midway(r)
		pulled.Store(r.Context().Err() == nil)
		_, _ = io.WriteString(w, `{"status":"success"}`)
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL
}

func downloadLabel(u *user) string { return u.state.Offers()[0].Label }

func TestAFirstAnswerFromOllamaTakesTwoClicks(t *testing.T) {
	home := testkit.NewHome(t)
	home.Set("providers.ollama.url", emptyOllama(t, func(*http.Request) {}))
	u := newUserIn(t, home, Overview)
	u.catchUpFully()
	u.sees("Ollama needs a model", suggest.Model().Name+" fits", " GB|")

	u.press(downloadLabel(u))
	u.sees("Goes to Ollama, on your own machines")
	u.press("Ask")
	u.followCitation("It is a lending library")
	u.sees("README.md|1|#")
}

func TestAnOllamaThatIsNotRunningCanBeStarted(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	address := testkit.FreeAddress(t)
	home := testkit.NewHome(t)
	home.Set("providers", testkit.Args{})
	home.Setenv("OLLAMA_HOST", address)
	program := filepath.Join(home.Bin, "ollama")
	testkit.Must(t, os.WriteFile(program, []byte("#!/bin/sh\necho \"$1\" >\"$0.started\"\n"), 0o700))
	u := newUserIn(t, home, Overview)
	u.catchUpFully()
	u.sees("Ollama is installed, but not running", "Start Ollama")

	offer := u.state.Offers()[0]
	var starting sync.WaitGroup
	starting.Go(func() { u.control.Take(offer) })
	testkit.Eventually(t, "it is started", func() bool { return u.read(program+".started") == "serve\n" })
	listener, err := net.Listen("tcp", address)
	testkit.Must(t, err)
	defer listener.Close()
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"models":[]}`) }))
	}()
	starting.Wait()
	u.refresh()
	u.sees("Ollama needs a model")
}

func TestADownloadShowsItsProgressAndCanBeCancelled(t *testing.T) {
	for _, button := range []string{"Cancel", "Stop"} {
		t.Run(button, func(t *testing.T) {
			home := testkit.NewHome(t)
			home.Set("providers.ollama.url", emptyOllama(t, func(r *http.Request) { <-r.Context().Done() }))
			u := newUserIn(t, home, Overview)
			u.catchUpFully()
			offer := u.state.Offers()[0]
			ended := make(chan struct{})
			go func() {
				defer close(ended)
				u.control.Take(offer)
			}()
			testkit.Eventually(t, "a quarter is there", func() bool { return u.control.State().Tasks[control.OfferTask("ollama")].Fraction == 0.25 })
			u.refresh()
			u.sees("1.0 GB of 4.0 GB", "Working")
			u.press(button)
			<-ended
			u.refresh()
			u.sees(offer.Label)
			u.seesNo("Downloading")
			if !u.saved().Providers["ollama"].DefaultModel {
				t.Error("a model that was not downloaded is in the settings")
			}
		})
	}
}

func TestATaskThatEndsUnseenIsNotified(t *testing.T) {
	u := newUserIn(t, homeWithModel(t, says("## Analysis\nThat is decided by has_room_on_card, and by nothing else.")), Overview)
	u.catchUpFully()
	u.press("Test", "Ollama")
	if len(u.tray.notices) > 0 {
		t.Errorf("a short test in an open window gave %+v", u.tray.notices)
	}

	u.close()
	u.test(u.state.Provider("ollama"))
	if len(u.tray.notices) != 1 || !strings.HasPrefix(u.tray.notices[0].Body, "1 of 5 right") {
		t.Errorf("with the window closed: %+v", u.tray.notices)
	}
}

func TestTheQuestionBoxNamesAFallbackThatIsNotLocal(t *testing.T) {
	home := homeWithModel(t, says(cartAnswer))
	standin.Install(t, home, "claude", standin.Script{})
	home.Set("chain", []string{"ollama", "claude"})
	u := newUserIn(t, home, Overview)
	u.catchUpFully()
	u.sees("Goes to Ollama or, if that fails, to Claude Code.")

	testkit.Must(t, u.control.SetLocalOnly("~/project", true))
	u.catchUpFully()
	u.sees("Goes to Ollama, on your own machines.")
	u.press("Stop")
	u.refresh()
	u.sees("Confer is stopped, so it takes no question.")
	u.enter(sampleQuestion, "Are you there?")
	u.seesNo("paused")
}

func TestAModelWhoseLastCallFailedStillGetsTheQuestion(t *testing.T) {
	u := newUserIn(t, homeWithModel(t, testkit.Script(testkit.Reply{Status: 500, Text: "model requires more system memory"})), Overview)
	u.press("Ask")
	u.press("Ask")
	u.catchUpFully()
	u.sees("Goes to Ollama, on your own machines.", "No model is ready|Ollama: failing.", "Open the log")
	u.seesNo("Install Ollama")
}

func TestALocalModelThatIsSwitchedOffIsOffered(t *testing.T) {
	home := homeWithModel(t, says(cartAnswer))
	home.Set("providers.ollama.enabled", false)
	u := newUserIn(t, home, Overview)
	u.catchUpFully()
	u.press("Switch on", "Ollama is switched off")
	u.catchUpFully()
	u.sees("Goes to Ollama")
}

func TestOverviewNamesAClientThatNoLongerWorks(t *testing.T) {
	u := newUser(t, Clients)
	u.press("Connect", "Codex")
	u.press("Connect")
	for _, server := range []string{"confer-mcp", "confer-mcp.exe"} {
		testkit.Must(t, os.Remove(filepath.Join(u.home.Bin, server)))
	}
	u.open(Overview)
	u.sees("Codex: ", "is no longer there")
}

func TestAnAbsentOllamaIsGivenNoModel(t *testing.T) {
	u := newUser(t, Providers)
	u.catchUpFully()
	u.seesNo(u.saved().Providers["ollama"].Model)
}

func TestWithNoModelTheAnswerSaysWhereToLook(t *testing.T) {
	u := newUserIn(t, homeWithModel(t, testkit.Script(testkit.Reply{Status: 500, Text: "model requires more system memory"})), Overview)
	u.catchUpFully()
	u.enter(sampleQuestion, "Where is the discount?")
	u.sees("No model answered", "memory")
	u.followCitation("cart/total.go:")
	u.sees("func Total")
}

func TestAGuessAndACutAreSaidBesideTheAnswer(t *testing.T) {
	home := homeWithModel(t, says("## Analysis\nIt is set in other.go:400. "+strings.Repeat("And so on. ", 200)))
	home.Write(map[string]string{"other.go": "package other\n" + strings.Repeat("\n", 500)})
	u := newUserIn(t, home, Overview)
	u.enter(sampleQuestion, "Where is the discount?")
	doubts := []string{"never shown these lines, so it guessed: other.go:400", "300 words"}
	u.sees(doubts...)
	u.sees("Ollama · "+testkit.ModelName, "0 of 1 citation verified")

	u.catchUpFully()
	u.open(Activity)
	u.sees(doubts...)
}

func TestWhatWasSentOpensTheAnswersOwnCall(t *testing.T) {
	u := newUserIn(t, homeWithModel(t, says(cartAnswer)), Overview)
	u.catchUpFully()
	u.enter(sampleQuestion, "Where is the discount?")
	u.press("Test", "Ollama") // which makes later calls
	u.catchUpFully()
	u.press("What was sent")
	u.sees("Question|Where is the discount?")
}

func TestTheNextQuestionNeedsOnlyTyping(t *testing.T) {
	u := newUserIn(t, homeWithModel(t, says(cartAnswer)), Overview)
	cart := filepath.Join("~", "project", "cart")
	u.fill("A small sample project", cart)
	u.press("Ask")
	u.close()

	u.catchUpFully()
	u.Show(Place{Tab: Overview})
	u.sees(sampleQuestion+"|"+sampleQuestion, cart) // as asked, and as the placeholder
	near[*look.Entry](u, sampleQuestion)[0].SetText("")
	u.fyne.Canvas().OnTypedRune()('W')
	test.Type(u.fyne.Canvas().Focused(), "hy?")
	u.sees("Why?")
}

func TestAClickInAnAnswerLeavesTheShortcutsWorking(t *testing.T) {
	u := newUserIn(t, homeWithModel(t, says(cartAnswer)), Overview)
	u.press("Ask")
	answer := u.prose("discount")
	answer.MouseDown(&desktop.MouseEvent{Button: desktop.MouseButtonPrimary})
	answer.Dragged(&fyne.DragEvent{PointEvent: fyne.PointEvent{Position: fyne.NewPos(5000, 5)}})
	u.fyne.Canvas().Focused().(fyne.Shortcutable).TypedShortcut(&fyne.ShortcutCopy{})
	if !strings.HasPrefix(u.tray.clipboard, "The discount is taken off the price in cart/total.go:3") {
		t.Errorf("copied %q", u.tray.clipboard)
	}
	u.shortcut(fyne.Key2)
	if u.current != Folders {
		t.Error("Ctrl+2 did nothing")
	}
}

func TestTestAsksBeforeItSpendsQuota(t *testing.T) {
	home := homeWithModel(t, says("## Analysis\nThat is decided by has_room_on_card, and by nothing else."))
	claude := standin.Install(t, home, "claude", standin.Script{})
	u := newUserIn(t, home, Overview)
	u.catchUpFully()
	u.press("Test", "Ollama")
	u.catchUpFully()
	u.sees("1 of 5 right", "Not good enough", "No calls today")

	u.press("Test", "Claude Code")
	u.sees("count against your account")
	u.key(fyne.KeyReturn)
	if len(claude.Calls()) > 0 {
		t.Error("it was asked without a yes")
	}
}

func TestOverviewGivesTheFixReadyToCopy(t *testing.T) {
	u := newUser(t, Overview)
	state := u.state
	state.Providers = slices.Clone(state.Providers)
	state.Providers[0].Health = provider.Health{Name: "ollama", Status: provider.NotSignedIn, Fix: "Sign in", Command: "ollama signin"}
	state.Server = supervisor.Status{Phase: supervisor.Failed, Reason: "cannot use port 7421", PortRefused: true}
	state.TokenInFile = true
	u.Render(state)
	u.sees("Ollama|Not signed in", "Sign in:", "cannot use port 7421", "token is kept in a file")
	u.press("Copy", "Ollama")
	if u.tray.clipboard != "ollama signin" {
		t.Errorf("copied %q", u.tray.clipboard)
	}
	u.press("Change the port")
	if u.fyne.Canvas().Focused() != near[*look.Entry](u, "Port")[0] {
		t.Error("the keyboard is not in the port's field")
	}
}

func TestAbsentProvidersAreFolded(t *testing.T) {
	u := newUserIn(t, homeWithModel(t, says(cartAnswer)), Overview)
	u.catchUpFully()
	u.sees("Ollama|Ready", "Not in use: NVIDIA, MiMo, Cloudflare, Claude Code")
	u.seesNo("Not installed")
	u.press("Show")
	u.sees("Claude Code|Not installed")
}

func TestTheLastStepGoesOnceAClientIsConnected(t *testing.T) {
	u := newUser(t, Overview)
	u.press("Clients", "Connect your coding agent")
	u.press("Connect", "Codex")
	u.press("Connect")
	u.open(Overview)
	u.seesNo("Connect your coding agent")
}

func TestAStoppedAppDoesNotSayWorking(t *testing.T) {
	u := newUser(t, Overview)
	u.control.SetRuns([]runs.Record{{ID: "still-ending", State: runs.Running}})
	u.press("Stop")
	u.refresh()
	u.sees("Stopped", "Confer is stopped")
	u.seesNo("Working")
	u.press("Start")
	if u.saved().Paused {
		t.Fatal("Start did not resume")
	}
}
