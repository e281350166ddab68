package moodle

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
)

const changesFunction = "core_course_check_updates"

// Cursor is the state of a quiz when all of it had been read. It tells of no student.
type Cursor struct {
	// Since is a time by the site's clock, in seconds, before which every change has been seen.
	Since int64 `json:"since,omitzero"`
	// Digest stands for the ids of the quiz's attempts and of the course's students.
	Digest string `json:"digest,omitempty"`
}

// clockSlack allows, in seconds, for a site's servers that disagree on the time, and for a regrade that takes long to
// commit.
const clockSlack = 10 * 60

// longestTrusted bounds, in seconds, how long a cursor spares the listing. That also finds what no change announces,
// such as the attempts of an account that is no longer suspended.
const longestTrusted = 24 * 60 * 60

// checkForChanges reports whether a quiz may have changed since a cursor, and returns the next one.
func (s *Site) checkForChanges(
	ctx context.Context, quiz Quiz, members []string, last Cursor,
) (next Cursor, mayHaveChanged bool, err error) {
	if !s.functions[changesFunction] || s.opened == 0 {
		return Cursor{}, true, nil
	}
	attempts, isKnown, err := s.attemptsChangedSince(ctx, quiz, 0)
	if err != nil || !isKnown {
		return Cursor{}, true, err
	}
	digest := sha256.Sum256(fmt.Append(nil, attempts, slices.Sorted(slices.Values(members))))
	next = Cursor{Since: s.opened - clockSlack, Digest: fmt.Sprintf("%x", digest[:16])}
	if next.Digest != last.Digest || next.Since-last.Since > longestTrusted {
		return next, true, nil
	}
	changed, isKnown, err := s.attemptsChangedSince(ctx, quiz, last.Since)
	if err != nil || !isKnown || len(changed) > 0 {
		return next, true, err
	}
	return last, false, nil
}

// attemptsChangedSince returns ids in order. isKnown is false if Moodle will not say: on PostgreSQL, Moodle 5.0 fails
// for a quiz that has random questions.
func (s *Site) attemptsChangedSince(
	ctx context.Context, quiz Quiz, since int64,
) (ids []int64, isKnown bool, err error) {
	var found struct {
		Instances []struct {
			Updates []struct {
				Name string  `json:"name"`
				IDs  []int64 `json:"itemids"`
			} `json:"updates"`
		} `json:"instances"`
		Warnings []struct{} `json:"warnings"`
	}
	err = s.call(ctx, changesFunction, url.Values{
		"courseid":                 {decimal(quiz.Course)},
		"tocheck[0][contextlevel]": {"module"},
		"tocheck[0][id]":           {decimal(quiz.Module)},
		"tocheck[0][since]":        {decimal(since)},
		"filter[0]":                {"configuration"}, // Saves a look at files, comments and the like.
	}, &found)
	if IsRefusal(err) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	for _, instance := range found.Instances {
		for _, update := range instance.Updates {
			if update.Name == "userattempts" {
				ids = append(ids, update.IDs...)
			}
		}
	}
	slices.Sort(ids)
	return ids, found.Warnings != nil && len(found.Warnings) == 0, nil
}
