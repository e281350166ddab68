package service

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/unicode/norm"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/set"
	"cogdiag/host/internal/store"
)

// erasedName takes the place of a name that told of an erased student.
const erasedName = "(name erased)"

// wordsIn returns a text's runs of letters and digits, in lower case and without accents.
func wordsIn(text string) []string {
	plain := strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
	return strings.FieldsFunc(plain, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// mentionOf returns a test for a name, such as a file's, that has a word of a student's names or ids, or one of those
// whole and run together. A word of one or two characters is too common to tell of anybody.
func mentionOf(student dataset.Student) func(name string) bool {
	const shortestWord, shortestRun = 3, 6
	labels := []string{student.ID, student.Name}
	for _, alias := range student.Aliases {
		labels = append(labels, alias.ID)
	}
	own := set.Set[string]{}
	var runs []string
	for _, label := range labels {
		person, _, _ := strings.Cut(label, "@")
		words := wordsIn(person)
		for _, word := range words {
			own[word] = utf8.RuneCountInString(word) >= shortestWord
		}
		if run := strings.Join(words, ""); len(run) >= shortestRun || len(words) > 1 {
			runs = append(runs, run)
		}
	}
	return func(name string) bool {
		words := wordsIn(name)
		joined := strings.Join(words, "")
		return slices.ContainsFunc(words, own.Has) ||
			slices.ContainsFunc(runs, func(run string) bool { return strings.Contains(joined, run) })
	}
}

// eraseFromChanges takes the names that mention a student out of the list of changes.
func eraseFromChanges(e store.Editor, mentions func(name string) bool) error {
	stored, err := e.Records(changeKind, store.Span{})
	if err != nil {
		return err
	}
	var rewritten recordList
	for _, record := range stored {
		var kept keptChange
		if err := json.Unmarshal(record.Value, &kept); err != nil {
			return err
		}
		if !slices.ContainsFunc(kept.Files, mentions) && !slices.ContainsFunc(kept.Quizzes, mentions) {
			continue
		}
		for _, names := range [][]string{kept.Files, kept.Quizzes} {
			for i, name := range names {
				if mentions(name) {
					names[i] = erasedName
				}
			}
		}
		rewritten.add(changeKind, record.Key, "", kept)
	}
	return rewritten.put(e)
}

// quizWarnings tells of the quizzes that seem to be named after a student. Other students' marks and trained models
// refer to a quiz's questions by ids that have its name, so an erasure cannot change those.
func quizWarnings(bank *dataset.Dataset, mentions func(name string) bool) (warnings []message.Message) {
	for _, quiz := range bank.Quizzes {
		if mentions(quiz.Name) || mentions(quiz.ID) {
			warnings = append(warnings, message.New("quiz_named_after_erased",
				"the quiz {quiz:q} may be named after the student; if so, delete it, "+
					"and upload any marks that others have in it under another name", quiz.Name))
		}
	}
	return warnings
}
