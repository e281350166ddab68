// Package xapi reads statements of the Experience API, version 1.0.3, as answers and the voiding of answers.
//
// It is no learning record store. It takes from a statement only what a response needs, and checks only that. The rest,
// such as context, extensions and attachments, is skipped unread.
//
// [Decode] turns a request's JSON into [Statement] values. An [Actor] is a student's alias in the source that its
// identifier belongs to, so an account on a Moodle site is the alias that a launch or a sync from there gives.
package xapi
