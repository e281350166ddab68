package connect

import (
	"regexp"
	"strings"
)

// Quiz is what is new in one of a platform's quizzes.
type Quiz struct {
	// Source is the platform, and ID the quiz's id there.
	Source, ID string
	Name       string
	// Course is what to add to the name if another quiz has it.
	Course string
	// ReportScale is what the platform's own report multiplies each mark by.
	ReportScale float64
	// Texts has the wording of each question in Attempts, by its key.
	Texts map[string]string
	// Tags has the concepts of the platform's questions, by [WordingKey]. It is nil if the platform gives none.
	Tags map[string][]string
	// Attempts has those that are new or were marked again. A member's come earliest first.
	Attempts []Attempt
	// Deleted has the ids of the attempts that the platform no longer has, by member.
	Deleted map[string][]string
	// SeesMarks says, of the members that the platform was asked about, whether it shows them their marks.
	SeesMarks map[string]bool
	// IsPartial says that the platform failed before all that is new had been read.
	IsPartial bool
}

// Attempt is a member's finished go at a quiz.
type Attempt struct {
	Member, ID string
	// Stamp changes when the attempt is marked again.
	Stamp string
	// Number is its place among the member's finished attempts, from 1.
	Number int
	// Time is when it ended, in milliseconds since 1970 UTC.
	Time    int64
	Answers []Answer
}

// Answer is the mark for one question of an attempt.
type Answer struct {
	// Heading names its place in the quiz, as the platform's report does. A place may draw its question at random.
	Heading string
	// Key is the same wherever the same question is asked. It is empty if the platform did not show the question.
	Key string
	// Score is a share of MaxScore, or below 0 while the answer is unmarked.
	Score, MaxScore float32
}

// QuestionCategory is a category of one of Moodle's question banks, with those under it.
type QuestionCategory struct {
	// Module is the id of the bank's activity, and Context that of its context.
	ID, Module, Context int
}

// gaps matches what stands for a gap in a question's wording: in a question bank, and once it has been asked.
var gaps = regexp.MustCompile(`\[\[\d+\]\]|\{#\d+\}|[\s\p{Z}_]+`)

// WordingKey is the same for a question's wording in a bank and in an attempt.
func WordingKey(text string) string { return strings.ToLower(gaps.ReplaceAllString(text, "")) }
