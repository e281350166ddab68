package service

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/change"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

// The records of what syncs have seen. They are written with the marks, so the two never disagree. No undo touches
// them: what it takes back then counts as an edit, and stays out until the platform's mark changes.
const (
	// linkKind has a [change.Link] under the platform's source and the quiz's id there.
	linkKind = "platform-quiz"
	// seenKind has a member's attempts at a quiz, under the quiz's key and the member's id. It is their student's.
	seenKind = "platform-attempts"
)

func (s *Service) pastOfQuiz(
	ctx context.Context, who auth.Identity, name, source, quiz string,
) (past change.Past, err error) {
	err = s.read(ctx, who, name, func(r store.Reader) error {
		past, err = readPast(r, platformKey(source, quiz))
		return err
	})
	return past, err
}

// readLinks returns a past without its attempts.
func readLinks(r store.Reader, key string) (change.Past, error) {
	past := change.Past{Attempts: map[string][]change.SeenAttempt{}, OtherQuizzes: map[string]bool{}}
	links, err := r.Records(linkKind, store.Span{})
	if err != nil {
		return past, err
	}
	for _, record := range links {
		if record.Key == key {
			err = json.Unmarshal(record.Value, &past.Link)
		} else {
			var other string
			other, err = linkedQuizID(record)
			past.OtherQuizzes[other] = true
		}
		if err != nil {
			return past, err
		}
	}
	return past, nil
}

func readPast(r store.Reader, key string) (change.Past, error) {
	past, err := readLinks(r, key)
	if err != nil {
		return past, err
	}
	prefix := seenKey(key, "")
	records, err := r.Records(seenKind, store.Span{Prefix: prefix})
	for _, record := range records {
		var attempts []change.SeenAttempt
		if err := json.Unmarshal(record.Value, &attempts); err != nil {
			return past, err
		}
		past.Attempts[strings.TrimPrefix(record.Key, prefix)] = attempts
	}
	return past, err
}

// linkedQuizID returns the dataset's id for the quiz of a link's record.
func linkedQuizID(record store.Record) (string, error) {
	var link struct {
		Quiz string `json:"quiz"`
	}
	err := json.Unmarshal(record.Value, &link)
	return link.Quiz, err
}

// unlinkedQuizNames returns the names of the quizzes that no sync fills.
func unlinkedQuizNames(r store.Reader) (map[string]bool, error) {
	past, err := readLinks(r, "")
	names := map[string]bool{}
	for _, quiz := range r.Bank().Quizzes {
		if !past.OtherQuizzes[quiz.ID] {
			names[quiz.Name] = true
		}
	}
	return names, err
}

func seenKey(quizKey, member string) string { return quizKey + " " + member }

func countSeen(byMember map[string][]change.SeenAttempt) (count int) {
	for _, attempts := range byMember {
		count += len(attempts)
	}
	return count
}

// storedSync is what became of one quiz's news.
type storedSync struct {
	change, added, changed, removed int
	// attempts counts those that have been seen by now.
	attempts int
	notes    []message.Message
}

// storeSync makes a quiz's news one change. If there is none it only reads.
func (s *Service) storeSync(
	ctx context.Context, who auth.Identity, name string, sync change.Sync,
) (stored storedSync, err error) {
	stored.attempts = countSeen(sync.Past.Attempts)
	hasNews := len(sync.Attempts)+len(sync.Deleted) > 0
	if !hasNews {
		// The quiz may still have been renamed, its questions tagged, or its marks released.
		err = s.read(ctx, who, name, func(r store.Reader) error {
			synced, err := decideSync(r, sync)
			hasNews = len(synced.Members) > 0 || !reflect.DeepEqual(synced.Link, sync.Past.Link)
			return err
		})
	}
	if err != nil || !hasNews {
		return stored, err
	}
	key := platformKey(sync.Source, sync.ID)
	edit := store.Edit{Dataset: name, Action: "sync-quiz"}
	stored.change, err = s.editUndoably(ctx, who, edit, func(h *historyEditor) (err error) {
		// Much may have happened while the platform was being read.
		if sync.Past, err = readPast(h, key); err != nil {
			return err
		}
		synced, err := decideSync(h, sync)
		if err != nil {
			return err
		}
		if err := h.deliver(synced.Change); err != nil {
			return err
		}
		h.summary.Quizzes = append(h.summary.Quizzes, synced.QuizName)
		var records recordList
		records.add(linkKind, key, "", synced.Link)
		for _, member := range slices.Sorted(maps.Keys(synced.Members)) {
			seen := synced.Members[member]
			records.add(seenKind, seenKey(key, member), seen.Student, seen.Attempts)
			sync.Past.Attempts[member] = seen.Attempts
		}
		stored = storedSync{
			added: h.added, changed: h.corrected, removed: h.removed,
			attempts: countSeen(sync.Past.Attempts), notes: synced.Notes,
		}
		return records.put(h)
	})
	return stored, err
}

func decideSync(r store.Reader, sync change.Sync) (change.Synced, error) {
	known, err := knownIn(r)
	if err != nil {
		return change.Synced{}, err
	}
	return change.DecideSync(known, sync)
}

// mergeReported makes one student of each member and the namesake under whom a report has their attempt, and counts
// them. Otherwise the sync would store that attempt again.
func (s *Service) mergeReported(ctx context.Context, who auth.Identity, name string, sync change.Sync) (int, error) {
	if len(sync.Attempts) == 0 {
		return 0, nil
	}
	var twins [][2]string
	err := s.read(ctx, who, name, func(r store.Reader) error {
		known, err := knownIn(r)
		if err == nil {
			twins, err = change.TwinsInReports(known, sync)
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return len(twins), s.mergeTwins(ctx, who, name, twins)
}
