package main

import (
	"strings"

	"cogdiag/host/internal/message"
)

// voice words messages for someone at a terminal.
var voice = message.Voice{Option: asFlag, Texts: commandTexts}

// commandTexts has the sentences that name a command, in order of code. Other codes keep their own sentence.
var commandTexts = map[string]string{
	"baseline_not_beaten": "the model does not beat the baselines: its log loss on {responses} held-out responses " +
		"({log_loss}) is {comparison}; cogdiag evaluate compares them on more",
	"group_not_in_data":     "no student is in {group:q}; the groups in students.csv are: {groups}",
	"model_file_unreadable": "{cause}; give a file that cogdiag train wrote",
	"no_q_matrix": "there is no Q-matrix, and a diagnosis needs to know which concepts each exercise tests; " +
		"add {file} with the columns exercise,concepts, name one with {option}, " +
		"or let cogdiag import write a tagging sheet",
	"not_a_model_file": "this is not a cogdiag model; give a file that cogdiag train wrote",
	"open_questions": "questions are open ({count}): {question} " +
		"Settle them with cogdiag import, and give the folder it writes",
	"other_answers_unread": "not read, as the {name} file has the answers; to merge them, name both to cogdiag import",
	"report_too_large": "a report on {concepts} concepts takes up to {limit}; pick some with {group} or {student}, " +
		"or see them all in the console of cogdiag serve",
}

// asFlag writes an option as it is typed: the option q_matrix is the flag --q-matrix.
func asFlag(option message.Option) string {
	return strings.TrimSpace("--" + strings.ReplaceAll(option.Name, "_", "-") + " " + option.Value)
}
