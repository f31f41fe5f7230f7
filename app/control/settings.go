package control

import (
	"errors"
	"io/fs"
	"os"
	"strconv"

	"confer/app/autostart"
	"confer/server/config"
)

// reloadAfter passes on the result of an edit, once the State shows it.
func (c *Controller) reloadAfter(err error) error {
	c.Reload()
	return err
}

// Set stores one setting.
func (c *Controller) Set(key string, value any) error {
	return c.reloadAfter(config.Set(key, value))
}

// SetText stores a text as it was typed in a field. Nothing typed means the default.
func (c *Controller) SetText(key, text string) error {
	if text == "" {
		return forField(c.reloadAfter(config.Unset(key)))
	}
	return forField(c.Set(key, text))
}

// SetNumber is SetText for a whole number.
func (c *Controller) SetNumber(key, text string) error {
	if text == "" {
		return c.SetText(key, "")
	}
	number, err := strconv.Atoi(text)
	if err != nil {
		return errors.New("this must be a whole number")
	}
	return forField(c.Set(key, number))
}

// forField words a refusal for a form, where the field's place says which setting is
// meant, and advice on how to write the file would not help.
func forField(err error) error {
	if refused, ok := errors.AsType[*config.ValueError](err); ok {
		return errors.New("this " + refused.Problem)
	}
	return err
}

// PortFault is why the shared server cannot listen on the port in the settings, or nil.
// Only the server can find that out, so it comes a moment after the port is saved.
func (s State) PortFault() error {
	if !s.Server.PortRefused {
		return nil
	}
	return errors.New("the server " + s.Server.Reason + ". Choose another port")
}

// ResetSettings accepts the defaults in place of settings that have vanished.
func (c *Controller) ResetSettings() error { return c.reloadAfter(config.Reset()) }

// SettingsFile returns the path of the settings file, which it makes if there is
// none yet, so that an editor can open it.
func (c *Controller) SettingsFile() (string, error) {
	_, err := os.Stat(config.Path())
	if errors.Is(err, fs.ErrNotExist) && !c.State().Vanished {
		return config.Path(), c.ResetSettings()
	}
	return config.Path(), nil
}

// SetAtLogin makes the app start at login, or not.
func (c *Controller) SetAtLogin(on bool) error {
	return c.reloadAfter(autostart.Set(c.program, on))
}
