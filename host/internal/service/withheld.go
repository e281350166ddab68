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
	shown, err := quizzesShownTo(r, student, links)
	if err != nil {
		return nil, err
	}
	bank, withheld := r.Bank(), map[string]bool{}
	for _, record := range links {
		if shown[record.Key] {
			continue
		}
		quiz, err := linkedQuizID(record)
		if err != nil {
			return nil, err
		}
		place, isStored := bank.QuizIndex(quiz)
		if !isStored {
			continue
		}
		for _, sitting := range bank.Quizzes[place].Sittings {
			if change.IsFromMoodle(sitting) {
				withheld[sitting.ID] = true
			}
		}
	}
	return withheld, nil
}

// quizzesShownTo returns the keys of the links whose marks a student sees. After a merge they may be several members.
func quizzesShownTo(r store.Reader, student dataset.Student, links []store.Record) (map[string]bool, error) {
	var quizKeys, seenKeys []string
	for _, link := range links {
		for _, alias := range student.Aliases {
			if strings.HasPrefix(link.Key, platformKey(alias.Source, "")) {
				quizKeys = append(quizKeys, link.Key)
				seenKeys = append(seenKeys, seenKey(link.Key, alias.ID))
			}
		}
	}
	values, err := r.RecordValues(seenKind, seenKeys)
	if err != nil {
		return nil, err
	}
	attempts := map[string][]change.SeenAttempt{}
	for i, value := range values {
		if value == nil {
			continue
		}
		var own []change.SeenAttempt
		if err := json.Unmarshal(value, &own); err != nil {
			return nil, err
		}
		attempts[quizKeys[i]] = append(attempts[quizKeys[i]], own...)
	}
	shown := map[string]bool{}
	for key, all := range attempts {
		shown[key] = change.AreShown(all)
	}
	return shown, nil
}
