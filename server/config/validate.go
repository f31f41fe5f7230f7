package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A ValueError is a setting whose value cannot be used. Its parts let a form put
// the name of its own field in place of the key.
type ValueError struct {
	Key string
	// Problem goes on from the key, as in "must be from 1 to 3600".
	Problem string
	// Advice, if set, is a further sentence for someone who edits the file.
	Advice string
}

func (e *ValueError) Error() string {
	if e.Advice == "" {
		return e.Key + " " + e.Problem
	}
	return e.Key + " " + e.Problem + ". " + e.Advice
}

func (s *Settings) validate() error {
	if s.Version != 1 {
		return fmt.Errorf("version is %d, and this Confer reads version 1; update Confer", s.Version)
	}
	faults := []error{
		checkRange("timeouts.analyze_seconds", s.Timeouts.AnalyzeSeconds, 1, MaxSeconds),
		checkRange("timeouts.opinion_seconds", s.Timeouts.OpinionSeconds, 1, MaxSeconds),
		checkRange("timeouts.review_seconds", s.Timeouts.ReviewSeconds, 1, MaxSeconds),
		checkRange("http.port", s.HTTP.Port, 1, 65535),
	}
	for _, root := range s.Roots {
		faults = append(faults, root.validate())
	}
	for i, name := range s.Chain {
		if _, ok := s.Providers[name]; !ok {
			providers := slices.Sorted(maps.Keys(s.Providers))
			return fmt.Errorf("chain names %q, which is not a provider; the providers are %s", name, strings.Join(providers, ", "))
		}
		if slices.Index(s.Chain, name) < i {
			return fmt.Errorf("chain names %q twice", name)
		}
	}
	for _, name := range s.ProviderNames() {
		faults = append(faults, s.Providers[name].validate(name))
	}
	for name, command := range s.Commands {
		if !Kind(name).IsAgent() {
			return fmt.Errorf("unknown key %q (the keys here are %s)", "commands."+name, listKinds(AgentKinds()))
		}
		// A relative path would run a program from the folder under review.
		isBareName := command == "" || filepath.Base(command) == command
		if !isBareName && !filepath.IsAbs(ExpandHome(command)) {
			return fmt.Errorf("commands.%s must be an absolute path", name)
		}
	}
	return errors.Join(faults...)
}

func (r Root) validate() error {
	if !filepath.IsAbs(r.Folder()) {
		return fmt.Errorf("the root %q must be an absolute path, or start with ~", r.Path)
	}
	for _, glob := range slices.Concat(r.Exclude, r.Include) {
		if strings.TrimSpace(glob) == "" {
			return fmt.Errorf("the root %q has a glob that is not valid: %q", r.Path, glob)
		}
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("the root %q has a glob that is not valid: %q. Check its brackets, braces and backslashes", r.Path, glob)
		}
	}
	return nil
}

func (p Provider) validate(name string) error {
	const setItWhole = `Set it whole, as in {"kind": "openai", "url": "...", "model": "..."}`
	key := "providers." + name
	switch {
	case !isName(name):
		return &ValueError{Key: fmt.Sprintf("the provider name %q", name), Problem: "must be 1 to 32 letters, digits, _ or -"}
	case p.Kind.IsAgent():
		// They go on the CLI's command line, where it would take them for flags.
		if strings.HasPrefix(p.Model, "-") || strings.HasPrefix(p.Effort, "-") {
			return fmt.Errorf("%s: a model or effort cannot start with -", key)
		}
		return nil
	case p.Kind == "":
		return &ValueError{Key: key, Problem: "is misspelt, or is new and needs a kind", Advice: setItWhole}
	case !p.Kind.exists():
		return fmt.Errorf("%s.kind is %q, and must be one of %s", key, p.Kind, listKinds(kinds))
	case p.Model == "":
		return &ValueError{Key: key + ".model", Problem: "is needed", Advice: "This kind needs a model. " + setItWhole}
	}
	faults := []error{checkURL(key+".url", p.URL)}
	if p.FallbackURL != "" {
		faults = append(faults, checkURL(key+".fallback_url", p.FallbackURL))
	}
	if p.ContextTokens != 0 {
		faults = append(faults, checkRange(key+".context_tokens", p.ContextTokens, 4096, 10_000_000))
	}
	if p.Parallel != 0 {
		faults = append(faults, checkRange(key+".parallel", p.Parallel, 1, 1000))
	}
	return errors.Join(faults...)
}

// isName holds provider names to what may stand in a tool's name and a file's.
func isName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return name != "" && len(name) <= 32 && strings.Trim(name, allowed) == ""
}

func checkURL(key, address string) error {
	if address == "" {
		return &ValueError{Key: key, Problem: "is needed"}
	}
	scheme, _, _ := strings.Cut(strings.ToLower(address), "://")
	if scheme != "http" && scheme != "https" {
		return &ValueError{Key: key, Problem: "must start with http:// or https://"}
	}
	u, err := url.Parse(address)
	if err != nil {
		// The parser's own error quotes the address, which may hold a password.
		return &ValueError{Key: key, Problem: "has a port that is not a number, or a character that does not belong, such as a space"}
	}
	if u.Hostname() == "" {
		return &ValueError{Key: key, Problem: "has no host name or IP address"}
	}
	port, err := strconv.ParseUint(cmp.Or(u.Port(), "80"), 10, 16)
	if err != nil || port == 0 {
		return &ValueError{Key: key, Problem: "has port " + u.Port() + ", which must be from 1 to 65535"}
	}
	return nil
}

func checkRange(key string, value, low, high int) error {
	if value < low || value > high {
		return &ValueError{Key: key, Problem: fmt.Sprintf("is %d, and must be from %d to %d", value, low, high)}
	}
	return nil
}
