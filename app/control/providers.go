package control

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"confer/server/config"
	"confer/server/secret"
)

// SetEnabled switches a provider on or off.
func (c *Controller) SetEnabled(name string, on bool) error {
	return c.Set("providers."+name+".enabled", on)
}

// Move puts a provider earlier or later in the chain.
func (c *Controller) Move(name string, by int) error {
	return c.editChain(func(chain []string) []string {
		from := slices.Index(chain, name)
		to := from + by
		if from >= 0 && to >= 0 && to < len(chain) {
			chain[from], chain[to] = chain[to], chain[from]
		}
		return chain
	})
}

// SetInChain puts a provider at the end of the chain, or takes it out.
func (c *Controller) SetInChain(name string, in bool) error {
	return c.editChain(func(chain []string) []string {
		chain = slices.DeleteFunc(chain, func(other string) bool { return other == name })
		if in {
			return append(chain, name)
		}
		return chain
	})
}

// editChain starts from the file, which may be newer than the State.
func (c *Controller) editChain(change func([]string) []string) error {
	settings, err := config.Load()
	if err != nil {
		return err
	}
	chain := change(slices.Clone(settings.Chain))
	if slices.Equal(chain, settings.Chain) {
		return nil
	}
	return c.Set("chain", chain)
}

// An Endpoint is an OpenAI-compatible server to add.
type Endpoint struct {
	Name, URL, Model, Key string
	Local, InChain        bool
}

// AddEndpoint adds a provider. It may wait a moment for the keyring.
func (c *Controller) AddEndpoint(e Endpoint) error {
	_, taken := c.State().Settings.Providers[e.Name]
	if taken {
		return fmt.Errorf("there is a provider called %s already", e.Name)
	}
	// Neither could be written as a key, so the settings never get to refuse them.
	if e.Name == "" || strings.Contains(e.Name, ".") {
		return errors.New("the name must be 1 to 32 letters, digits, _ or -")
	}
	key := "providers." + e.Name
	err := config.Set(key, config.Provider{Kind: config.OpenAI, URL: e.URL, Model: e.Model, Local: e.Local})
	if refused, ok := errors.AsType[*config.ValueError](err); ok {
		fields := map[string]string{key + ".url": "the address", key + ".model": "the model"}
		return errors.New(cmp.Or(fields[refused.Key], "the name") + " " + refused.Problem)
	}
	if err != nil {
		return err
	}
	// An empty key is stored too: one left under this name is for some other server.
	if err := secret.SetKey(e.Name, e.Key); err != nil && e.Key != "" {
		return c.reloadAfter(errors.Join(err, config.Unset(key)))
	}
	return c.reloadAfter(c.SetInChain(e.Name, e.InChain))
}

// RemoveEndpoint removes a provider and its key. It may wait a moment for the keyring.
func (c *Controller) RemoveEndpoint(name string) error {
	if err := c.SetInChain(name, false); err != nil {
		return err
	}
	if err := c.reloadAfter(config.Unset("providers." + name)); err != nil {
		return err
	}
	_ = secret.SetKey(name, "") // with no keyring there is no key either
	return nil
}

// SetKey puts an endpoint's key in the keyring, for which it may wait a moment.
func (c *Controller) SetKey(name, key string) error {
	defer c.Check(true)
	return secret.SetKey(name, key)
}

// DescribeKey says whether an endpoint has a key, without giving it away. It may wait a
// moment for the keyring.
func (c *Controller) DescribeKey(name string) string {
	variable := c.State().Settings.Providers[name].KeyEnv
	if variable != "" {
		return "the key comes from the variable " + variable + ", and not from the keyring"
	}
	key, err := secret.Key(name)
	switch {
	case err != nil:
		return err.Error()
	case key == "":
		return "no key is stored"
	default:
		return "a key is stored in the system's keyring"
	}
}
