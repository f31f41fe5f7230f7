package doctor

import (
	"strings"
	"testing"

	"confer/server/config"
	"confer/server/provider"
	"confer/server/provider/suggest"
)

func TestTheModelAdviceAgreesWithTheChecks(t *testing.T) {
	model := suggest.Model()
	installed := []string{model.Name}
	for _, c := range []struct {
		ollama provider.Health
		ending string
	}{
		{provider.Health{Status: provider.Unreachable}, "To download it: " + model.Command()},
		{provider.Health{Status: provider.ModelMissing, Fix: "Download it", Command: model.Command()}, " GB)."},
		{provider.Health{OK: true, Models: installed}, "which you have."},
		{provider.Health{CallsFail: true, Models: installed}, ""},
	} {
		c.ollama.Name = "ollama"
		advice := NewReport(config.Defaults(), nil, []provider.Health{c.ollama}).ModelAdvice
		if !strings.HasSuffix(advice, c.ending) || (advice == "") != (c.ending == "") {
			t.Errorf("%+v: got %q", c.ollama, advice)
		}
	}
}

func TestSwitchingOnIsAdvisedOnlyWhereItCanHelp(t *testing.T) {
	var checks []provider.Health
	for _, name := range []string{"mimo", "nvidia"} {
		checks = append(checks, provider.Health{Name: name, Status: provider.Off, Fix: "Switch on " + name})
	}
	fixes := NewReport(config.Defaults(), nil, checks).Fixes
	if len(fixes) != 1 || fixes[0].Text != "Switch on nvidia" {
		t.Errorf("got %+v", fixes)
	}
}
