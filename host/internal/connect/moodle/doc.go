// Package moodle reads a Moodle site by its web services: a course's students and groups, its quizzes, and the marks
// and wording of their attempts. It stores nothing, and is told what has been seen.
//
// Moodle can list attempts only one student at a time, and gives marks only in a review of some 100 kB. So
// [Site.ReadQuiz] goes from the cheapest question to the dearest:
//
//  1. Has any attempt at the quiz come, gone or changed? (changes.go)
//  2. If so, which attempts has each student, and when was each last marked? (attempts.go)
//  3. What are the marks of those that are new or were marked again? (review.go, with wording.go)
//  4. Which students may see their marks? (shown.go)
//
// Nothing is taken from an answer that is not whole, and an attempt counts as deleted only once Moodle has said twice,
// in two ways, that it has none such.
package moodle
