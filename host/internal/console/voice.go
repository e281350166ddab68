package console

import (
	"strings"

	"cogdiag/host/internal/message"
)

// Voice words messages for a teacher, who has only the pages. It never names a flag, a command or a route.
var Voice = message.Voice{Option: asControl, Texts: teacherTexts}

// teacherTexts has the sentences that are said otherwise to a teacher, in order of code. The reader's doubts are
// put as questions, since a page shows their choices.
var teacherTexts = map[string]string{
	"answers_need_key": "{heading:q} holds the answers that were chosen, and not marks. " +
		"Add a row labelled KEY under the headings with the right answers, or upload them as a second file",
	"answers_or_marks": "{heading:q} seems to hold the answers that were chosen. " +
		"If so, add a row labelled KEY under the headings with the right answers. Or is it one of these?",
	"baseline_not_beaten": "so far the model is not clearly better than every simpler method, " +
		"so go by the marks as well",
	"biased_evidence": "of two equally able students, " +
		"one in {against:q} would score {low}% and one in {favoured:q} {high}%",
	"canvas_anonymous": "no column says who each student is. Which is right?",
	"column_may_be_other": "{mark} is more than 1, and the sheet gives no full marks. " +
		"Is this column a question?",
	"column_unclear": "{first:q} and {second:q} could each be the {column}. Which is it?",
	"column_unnamed": "which of {headings} is the {column}?",
	"compaction_not_queued": "the data is hidden, but is still in the server's file; " +
		"tell whoever runs the server",
	"concept_cycle":     "that would make {concept:q} a part of itself; choose another topic",
	"concept_is_parent": "{child:q} is a part of this topic; move that first",
	"concept_tags_exercise": "{exercise:q} tests this concept; " +
		"change its tags first, or merge the concept into another",
	"date_order_unclear": "{cell:q} could have the day or the month first. Which is it?",
	"full_marks_missing": "{mark} is more than 1, and the sheet gives no full marks. " +
		"What is the question out of?",
	"full_marks_unknown": "the highest mark for {heading:q} is {highest}. What is it out of?",
	"job_interrupted":    "it was interrupted when the server stopped; start it again",
	"job_killed": "the server stopped this for lack of memory; " +
		"choose a smaller model, or tell your administrator",
	"key_refused": "the server does not know this key; " +
		"check it, or ask your administrator for a new one",
	"lines_crossed": "the line for needs work is above the line for secure; " +
		"lower the one or raise the other",
	"long_or_wide": "is each row one answer, or one student's marks for {headings}?",
	"mark_is_word": "{cell:q} is not a number. " +
		"If it should be a mark, correct the file and choose it again",
	"mark_may_be_code": "{mark} is not between 0 and {max_score}. " +
		"If it is a slip, correct the file and choose it again",
	"memory_ran_out": "the server is short of memory just now; " +
		"try again in a few minutes, or tell your administrator",
	"memory_too_small": "this is too large for the server's memory; " +
		"do it in parts, or ask your administrator for more",
	"merge_marks_differ": "both have marks for the same questions, and some differ; " +
		"choose whose to keep",
	"mistagged_by_scores": "at the same overall level, " +
		"those who are strong on {better:q} get it right more than those who are strong on {wrong:q}",
	"moodle_responses": "this is Moodle's Responses report, which has the answers and no mark for each. " +
		"Download the quiz's Grades report, and choose that",
	"no_earlier_version": "there is no earlier version to go back to; " +
		"open one in the list, and put it in use",
	"no_times":          "these answers have no dates; show all the answers, or give the quizzes their dates",
	"not_utf8":          `some letters cannot be read. Save the file as "CSV UTF-8", or say how it was saved`,
	"nothing_held_out":  "there are too few marks to test the model on",
	"plugin_missing":    "the kind of model {model:q} is not installed; ask your administrator",
	"profile_unknown":   "the server has no text profile {profile:q}; ask your administrator",
	"q_matrix_unclear":  "this file or {other} could be the file of tags. Which is it?",
	"rate_reached":      "there are too many requests at once; wait a moment, and try again",
	"report_too_large":  "a report takes up to {limit} students; pick a class first",
	"role_too_low":      "your key may not do that; ask your administrator",
	"since_after_as_of": "the first day is later than the last; swap the two",
	"small_spread": "students do about as well on one concept as on another, " +
		"as far as these marks show",
	"student_column_unknown": "which of {headings} names the students?",
	"tags_may_be_list":       "is {concept:q} one concept, or several?",
	"time_zone_unclear": "the time zone of {cell:q} means different things in different places. " +
		"Which is meant?",
	"too_little_data": "there are few marks so far ({responses}, from {students} students), " +
		"so take the results as a first guide; they firm up with each quiz",
	"triples_or_wide": "the file has no headings. " +
		"Is each row one answer, or one student's marks for three questions?",
	"version_awaits_promotion": "version {version} is stored, " +
		"and will be used once an administrator puts it in use",
	"version_in_use": "version {version} is in use; put another in use first",
	"zeros_unclear": "question {id} is marked by hand, and Canvas writes 0 until it is. " +
		"Is the marking finished?",
}

// controls has the label of each option's control. An option that is not here goes by its name.
var controls = map[string]string{
	"column":        "Column names",
	"dates":         "Order of dates",
	"encoding":      "Encoding",
	"full_marks":    "Full marks",
	"ignore_column": "Columns to skip",
	"key":           "Answer key",
	"layout":        "Layout",
	"missing":       "Words for no answer",
	"q_matrix":      "File of tags",
	"quizzes":       "Like-named columns",
}

// asControl names the control that sets an option, and the choice to make there.
func asControl(option message.Option) string {
	label, ok := controls[option.Name]
	if !ok {
		label = strings.ReplaceAll(option.Name, "_", " ")
	}
	if option.Value == "" {
		return "the option “" + label + "”"
	}
	return "the option “" + label + "” set to “" + option.Value + "”"
}
