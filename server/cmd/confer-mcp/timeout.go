package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"confer/server/service"
)

// A timeoutFlag is the value of --timeout, which every command reads alike: as
// seconds, or as a time with its unit.
type timeoutFlag struct{ limit time.Duration }

// Set implements pflag.Value.
func (f *timeoutFlag) Set(text string) error {
	limit, err := time.ParseDuration(text)
	if err != nil {
		limit, err = time.ParseDuration(text + "s")
	}
	if err != nil {
		return errors.New("give seconds, or a time such as 90s or 5m")
	}
	f.limit = limit
	return nil
}

// String implements pflag.Value. It is empty for none, so that the help shows no default.
func (f *timeoutFlag) String() string {
	if f.limit == 0 {
		return ""
	}
	return f.limit.String()
}

// Type implements pflag.Value.
func (*timeoutFlag) Type() string { return "time" }

// seconds is nil when the flag was left out.
func (f *timeoutFlag) seconds(cmd *cobra.Command) *service.Number {
	if !cmd.Flags().Changed("timeout") {
		return nil
	}
	return new(service.Number(f.limit.Seconds()))
}
