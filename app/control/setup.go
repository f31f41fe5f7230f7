package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"confer/app/desktop"
	"confer/server/config"
	"confer/server/doctor"
	"confer/server/provider"
	"confer/server/provider/pull"
	"confer/server/provider/suggest"
)

// An Offer is one click that gets a provider answering questions.
type Offer struct {
	Provider string
	// Label is for the button. Title and Note say what it leads to.
	Label, Title, Note string

	kind  offerKind
	model string // to download
}

type offerKind int

const (
	joinChain offerKind = iota
	download
	startOllama
	switchOn
)

// Offers lists what could be done when NeedsProvider, the local ones first.
func (s State) Offers() []Offer {
	var local, others []Offer
	for _, name := range s.Settings.ProvidersByPreference() {
		p := s.Provider(name)
		offer, found := p.Repair()
		if !found {
			offer, found = p.joinOffer()
		}
		if !found {
			offer, found = p.switchOnOffer()
		}
		switch {
		case !found:
		case p.IsLocal():
			local = append(local, offer)
		default:
			others = append(others, offer)
		}
	}
	return append(local, others...)
}

// Advice says how to get a model when there are no Offers.
func (s State) Advice() string {
	const whereToLook = "Providers, below, has the fix for each."
	inUse, _ := s.ProvidersByUse()
	var faults []string
	for _, p := range inUse {
		if !p.Health.OK {
			faults = append(faults, p.Line())
		}
	}
	if len(faults) > 0 {
		return strings.Join(faults, ". ") + ". " + whereToLook
	}
	if s.Settings.LocalOnly {
		return "Local only everywhere is on, in Folders. Install Ollama from ollama.com, or add a local server in Providers."
	}
	return "Install Ollama from ollama.com to keep your code on this computer, or sign in to Codex, Claude Code or another agent. " +
		"Either shows up here by itself. " + whereToLook
}

func (p Provider) joinOffer() (Offer, bool) {
	if p.InChain || !p.On() || !p.Health.OK || p.Health.OnlyByName {
		return Offer{}, false
	}
	offer := Offer{Provider: p.Name, kind: joinChain, Label: "Use " + p.Title(), Title: p.Title() + " is ready"}
	offer.Note = "The code that it reads leaves this computer, and its use counts against your account."
	switch {
	case p.IsLocal():
		offer.Note = "Your code stays on your own machines."
	case !p.Kind.IsAgent():
		offer.Note = "It is not marked Local in Providers, so the code that it reads may leave your machines."
	}
	return offer, true
}

// switchOnOffer is only for a local provider. The user may have good cause to keep another off.
func (p Provider) switchOnOffer() (Offer, bool) {
	offer := Offer{Provider: p.Name, kind: switchOn, Label: "Switch on", Title: p.Title() + " is switched off"}
	offer.Note = "It is in the chain, but gets no question until you switch it on."
	return offer, p.InChain && p.Off() && p.IsLocal()
}

// Repair returns the fix for the provider's fault, if the app can carry that out.
func (p Provider) Repair() (Offer, bool) {
	switch {
	case p.Kind != config.Ollama || !p.On() || p.Health.CallsFail:
		return Offer{}, false
	case p.Health.Status == provider.ModelMissing:
		return p.downloadOffer(), true
	case p.Health.Status == provider.Unreachable && p.ollamaProgram != "":
		return Offer{
			Provider: p.Name, kind: startOllama, Label: "Start Ollama",
			Title: "Ollama is installed, but not running", Note: "It goes on running after Confer has quit.",
		}, true
	default:
		return Offer{}, false
	}
}

func (p Provider) downloadOffer() Offer {
	offer := Offer{Provider: p.Name, kind: download, model: p.Model, Label: "Download"}
	offer.Title = p.Title() + " does not have " + p.Model
	offer.Note = "That is the model in your settings."
	if p.DefaultModel {
		fitting := suggest.Model()
		offer.model = fitting.Name
		offer.Label = "Download " + humanize.Bytes(uint64(fitting.Bytes))
		offer.Title = p.Title() + " needs a model"
		offer.Note = fitting.Name + " fits this computer's memory. Your code stays on your own machines."
		if !isLoopback(p.URL) {
			offer.Note = fitting.Name + " would fit this computer. For one that suits the other machine, name it in Providers."
		}
	}
	return offer
}

// Subject names the taking of the offer in a Notice.
func (o Offer) Subject() string {
	if o.kind == download {
		return "The download of " + o.model
	}
	return o.Label
}

// SetDownload takes the word of the process that is downloading a model: see State.Download.
func (c *Controller) SetDownload(progress string) {
	c.update(func(s *State) { s.Download = progress })
}

// Take carries out an offer, as the provider's OfferTask. It is slow.
func (c *Controller) Take(offer Offer) {
	p := c.State().Provider(offer.Provider)
	c.runTask(OfferTask(p.Name), func(ctx context.Context, report reporter) (string, error) {
		switch offer.kind {
		case download:
			return "", c.download(ctx, p, offer.model, report)
		case startOllama:
			return "", c.startOllama(ctx, p)
		case switchOn:
			return "", c.SetEnabled(p.Name, true)
		default:
			return "", c.SetInChain(p.Name, true)
		}
	})
}

func (c *Controller) download(ctx context.Context, p Provider, model string, report reporter) error {
	defer c.SetDownload("")
	err := pull.Model(ctx, p.URL, model, func(progress pull.Progress) {
		if progress.Total == 0 {
			report("asking for "+model+"…", 0)
			return
		}
		done, total := humanize.Bytes(uint64(progress.Done)), humanize.Bytes(uint64(progress.Total))
		fraction := float64(progress.Done) / float64(progress.Total)
		report(fmt.Sprintf("downloading %s: %s of %s…", model, done, total), fraction)
		c.SetDownload(fmt.Sprintf("Downloading %s: %d%%", model, int(100*fraction)))
	})
	if err != nil {
		return err
	}
	if err := c.Set("providers."+p.Name+".model", model); err != nil {
		return err
	}
	c.CheckNow(ctx) // so that the offer is gone by the time that its task has ended
	return nil
}

func (c *Controller) startOllama(ctx context.Context, p Provider) error {
	if err := desktop.StartService(p.ollamaProgram, "serve"); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	for ctx.Err() == nil {
		c.CheckNow(ctx)
		if c.State().Provider(p.Name).Health.Status != provider.Unreachable {
			return nil
		}
		time.Sleep(500 * time.Millisecond)
	}
	return errors.New("it was started, but does not answer at " + p.URL)
}

// Test asks a provider questions with known answers, as its TestTask. It is slow.
func (c *Controller) Test(name string) {
	c.runTask(TestTask(name), func(ctx context.Context, report reporter) (string, error) {
		score, err := doctor.Test(ctx, c.service, report.caller(), name)
		if err != nil {
			return "", err
		}
		if !score.Finished() {
			return "", fmt.Errorf("the test ended at question %d: %s", score.Asked, cmp.Or(score.Failure.Detail, string(score.Failure.Status)))
		}
		took := Duration(time.Duration(score.Seconds * float64(time.Second)))
		if score.TokensPerSecond > 0 {
			took += fmt.Sprintf(", at %.0f tokens a second", score.TokensPerSecond)
		}
		return fmt.Sprintf("%d of %d right in %s. %s", score.Right, score.Questions, took, score.Verdict), nil
	})
}
