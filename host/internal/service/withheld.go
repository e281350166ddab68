package service

import (
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

// withheldSittings returns the sittings of synced quizzes whose marks the platform has not shown to a student.
func withheldSittings(r store.Reader, student dataset.Student) (map[string]bool, error) {
	links, err := r.Records(linkKind, store.Span{})
	if err != nil {
		return nil, err
	}
	shown, err := sittingsShownTo(r, student, links)
	if err != nil {
		return nil, err
	}
	bank, withheld := r.Bank(), map[string]bool{}
	for _, record := range links {
		quiz, err := linkedQuizID(record)
		if err != nil {
			return nil, err
		}
		place, isStored := bank.QuizIndex(quiz)
		if !isStored {
			continue
		}
		for _, sitting := range bank.Quizzes[place].Sittings {
			if change.IsFromMoodle(sitting) && !shown[sitting.ID] {
				withheld[sitting.ID] = true
			}
		}
	}
	return withheld, nil
}

// sittingsShownTo returns those of the attempts whose marks a student sees. After a merge they may be several members.
func sittingsShownTo(r store.Reader, student dataset.Student, links []store.Record) (map[string]bool, error) {
	var seenKeys []string
	for _, link := range links {
		for _, alias := range student.Aliases {
			if strings.HasPrefix(link.Key, platformKey(alias.Source, "")) {
				seenKeys = append(seenKeys, seenKey(link.Key, alias.ID))
			}
		}
	}
	values, err := r.RecordValues(seenKind, seenKeys)
	if err != nil {
		return nil, err
	}
	shown := map[string]bool{}
	for _, value := range values {
		if value == nil {
			continue
		}
		var attempts []change.SeenAttempt
		if err := json.Unmarshal(value, &attempts); err != nil {
			return nil, err
		}
		for _, attempt := range attempts {
			if attempt.IsShown {
				shown[attempt.Sitting] = true
			}
		}
	}
	return shown, nil
}
