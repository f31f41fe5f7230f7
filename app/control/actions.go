package control

import (
	"fmt"

	"confer/app/autostart"
	"confer/server/config"
	"confer/server/runs"
)

// edited passes on the result of an edit, once the State shows it.
func (c *Controller) edited(err error) error {
	c.Reload()
	return err
}

// Toggle starts or stops Confer. Stopping also holds the servers that clients
// started, as they obey the same setting.
func (c *Controller) Toggle() error {
	state := c.State()
	switch {
	case state.Toggle() == Stop:
		return c.stop()
	case state.Held:
		c.hold(false)
		return nil
	case state.Settings.Paused:
		return c.edited(config.Unset("paused"))
	default:
		c.update(func(*State) { c.restart() })
		return nil
	}
}

func (c *Controller) stop() error {
	err := c.Set("paused", true)
	if err != nil {
		c.hold(true)
		return fmt.Errorf("the shared server is stopped, but those that clients started go on, since the pause cannot be saved: %w", err)
	}
	return nil
}

func (c *Controller) hold(on bool) {
	c.update(func(s *State) {
		s.Held = on
		c.restart()
	})
}

// Set stores one setting.
func (c *Controller) Set(key string, value any) error { return c.edited(config.Set(key, value)) }

// SetText stores a setting as it was typed. Nothing typed means its default.
func (c *Controller) SetText(key, text string) error {
	if text == "" {
		return c.edited(config.Unset(key))
	}
	return c.edited(config.SetText(key, text))
}

// SetAtLogin makes the app start at login, or not.
func (c *Controller) SetAtLogin(on bool) error { return c.edited(autostart.Set(c.program, on)) }

// Cancel stops a call of any server process. One that just ended is no error.
func (c *Controller) Cancel(id string) error {
	err := runs.Cancel(id)
	if run, unknown := runs.Get(id); unknown != nil || run.State != runs.Running {
		return nil
	}
	return err
}
