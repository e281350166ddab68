package config

import (
	"cmp"
	"time"
)

// LTI is the table [lti], which lets learning platforms be registered and open the console.
type LTI struct {
	// ConsoleURL is the console's public address, from which those that platforms use are derived.
	ConsoleURL   string  `toml:"console_url"`
	SessionHours float64 `toml:"session_hours"`
}

// SessionLifetime is how long the session of a launch lasts.
func (l *LTI) SessionLifetime() time.Duration {
	return time.Duration(l.SessionHours * float64(time.Hour))
}

// complete fills in the defaults, and refuses a table that could not work or would not be safe.
func (l *LTI) complete() error {
	l.SessionHours = cmp.Or(l.SessionHours, defaultSessionHours)
	return checkConsole(l.ConsoleURL, l.SessionHours)
}
