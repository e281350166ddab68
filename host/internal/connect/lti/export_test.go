package lti

import "time"

// SetRosterWait keeps a test from depending on the machine's speed.
func (t *Tool) SetRosterWait(wait time.Duration) { t.rosterWait = wait }
