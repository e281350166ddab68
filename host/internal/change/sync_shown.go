package change

import (
	"slices"

	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/dataset"
)

// AreShown reports whether the platform shows a member the marks of their attempts at a quiz. It has not said so of a
// member who has none.
func AreShown(attempts []SeenAttempt) bool {
	return len(attempts) > 0 && !slices.ContainsFunc(attempts, func(a SeenAttempt) bool { return !a.IsShown })
}

// IsFromMoodle reports whether a sitting came by a sync or in a report, unlike a resit on paper.
func IsFromMoodle(sitting dataset.Sitting) bool {
	return sitting.Source == moodlePlatform || connect.IsPlatform(sitting.Source)
}

// noteWhoSeesMarks keeps the platform's word on that. Without one, an attempt that has just been read is not shown.
func (s *syncer) noteWhoSeesMarks() {
	for member, seesMarks := range s.SeesMarks {
		synced, hasNews := s.synced.Members[member]
		if !hasNews {
			if seesMarks == AreShown(s.Past.Attempts[member]) {
				continue
			}
			stored, found := s.studentOf(member)
			if !found {
				continue
			}
			synced = SyncedMember{stored.ID, slices.Clone(s.Past.Attempts[member])}
		}
		for i := range synced.Attempts {
			synced.Attempts[i].IsShown = seesMarks
		}
		s.synced.Members[member] = synced
	}
}
