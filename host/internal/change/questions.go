package change

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// Question is something that the evidence leaves open.
type Question struct {
	ID       string          `json:"id" doc:"As in the answer ID=VALUE. The same files give the same id."`
	Kind     string          `json:"kind" enum:"quiz,student,erased,older,attempt,tags,date,reading"`
	Sheet    string          `json:"sheet,omitempty" doc:"The key of the sheet that it is about."`
	Code     string          `json:"code" doc:"Why it is asked, for a program that has sentences of its own."`
	Text     message.Message `json:"text"`
	Required bool            `json:"required" doc:"Nothing is stored until it is answered."`
	Choices  []Choice        `json:"choices,omitempty" doc:"A date has none, and is answered as in 2026-09-14."`
}

// Choice is one answer to a [Question].
type Choice struct {
	Value string          `json:"value,omitempty"`
	Label message.Message `json:"label"`
	// Options is only for a question of the kind "reading".
	Options []Parameter `json:"options,omitempty" doc:"Parameters to send in place of an answer."`
}

// Parameter is an option for reading files. A value that is empty, or has a word in capitals, is for the user to fill
// in.
type Parameter message.Option

func choice(value, code, text string, values ...any) Choice {
	return Choice{Value: value, Label: message.New(code, text, values...)}
}

// The kinds of answer. Each but the last is a kind of [Question] too.
const (
	quizKind    = "quiz"
	studentKind = "student"
	erasedKind  = "erased"
	olderKind   = "older"
	attemptKind = "attempt"
	tagsKind    = "tags"
	dateKind    = "date"
	nameKind    = "name"
)

// The values of choices. Those that need one are followed by a colon and an id.
const (
	chooseNew     = "new"
	chooseSame    = "same"
	chooseSitting = "sitting"
	chooseCorrect = "correct"
	chooseAttempt = "attempt"
	chooseSkip    = "skip"
	chooseAdd     = "add"
	chooseUse     = "use"
	chooseKeep    = "keep"
	chooseQuiz    = "quiz"
	chooseIDs     = "ids"
)

var valuesOfKind = map[string][]string{
	quizKind:    {chooseNew, chooseSitting, chooseCorrect, chooseSkip},
	studentKind: {chooseNew, chooseSame, chooseAttempt, chooseSkip},
	erasedKind:  {chooseAdd, chooseSkip},
	olderKind:   {chooseUse, chooseKeep},
	attemptKind: {chooseCorrect, chooseAdd},
	tagsKind:    {chooseQuiz, chooseIDs},
	dateKind:    nil,
	nameKind:    nil,
}

// Answers has the chosen value by the id of its question. A kind in place of an id answers every open question of
// that kind.
type Answers map[string]string

// ParseAnswers reads answers that are written as ID=VALUE.
func ParseAnswers(pairs []string) (Answers, error) {
	answers := Answers{}
	for _, pair := range pairs {
		id, value, found := strings.Cut(pair, "=")
		if !found {
			return nil, message.Invalid("answer", "answer_malformed",
				"write {answer:q} as ID=VALUE, such as quiz:week2.csv=new", pair)
		}
		answers[id] = strings.TrimSpace(value)
	}
	return answers, nil
}

// check refuses an answer that no question about these sheets could have. One that has merely become needless is
// let pass, as another answer may have made it so.
func (a Answers) check(sheetKeys []string) error {
	for _, id := range slices.Sorted(maps.Keys(a)) {
		kind, rest, isSpecific := strings.Cut(id, ":")
		key, _, _ := strings.Cut(rest, ":")
		values, isKind := valuesOfKind[kind]
		if !isKind || isSpecific && key != logKey && !slices.Contains(sheetKeys, key) {
			return message.Invalid("answer", "unknown_question",
				"no question about these files has the id {id:q}; give it as it was asked", id)
		}
		word, _, _ := strings.Cut(a[id], ":")
		var err error
		switch {
		case kind == dateKind:
			_, err = ParseDate("answer", a[id])
		case kind == nameKind:
			err = CheckQuizName("answer", a[id])
		case !slices.Contains(values, word):
			err = notAChoice(id, a[id], values)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func notAChoice(id, value string, values []string) error {
	return message.Invalid("answer", "unknown_choice", "{value:q} does not answer {id:q}; choose one of: {choices}",
		value, id, strings.Join(values, ", "))
}

// about returns the answer of a kind for one sheet, or else the one for all sheets.
func (a Answers) about(kind, key string) string {
	if value, ok := a[kind+":"+key]; ok {
		return value
	}
	return a[kind]
}

// ParseDate returns the time of a day that is written as in 2026-09-14. The empty date has the time 0.
func ParseDate(field, date string) (int64, error) {
	if date == "" {
		return 0, nil
	}
	day, err := time.Parse(time.DateOnly, date)
	if err != nil || dataset.CheckTime(day.UnixMilli()) != nil {
		return 0, message.Invalid(field, "bad_date", "{date:q} is not a date; write it as in 2026-09-14", date)
	}
	return day.UnixMilli(), nil
}

// DateOf returns the day of a time, as in 2026-09-14. The time 0 has the empty date.
func DateOf(milliseconds int64) string {
	if milliseconds == 0 {
		return ""
	}
	return time.UnixMilli(milliseconds).UTC().Format(time.DateOnly)
}

// maxQuestions bounds those that are asked at once. The rest follow when these are answered.
const maxQuestions = 500

func newQuestion(kind, key string, why message.Message, choices ...Choice) Question {
	return Question{
		ID: kind + ":" + key, Kind: kind, Sheet: key, Code: why.Code, Text: why, Required: true, Choices: choices,
	}
}

// ask returns the value that the user chose. If there is none, it returns "" and keeps the question open.
func (p *planner) ask(question Question) string {
	if value, isAnswered := p.Answers[question.ID]; isAnswered {
		chosen := question.pick(value)
		if chosen == "" {
			p.fail(notAChoice(question.ID, value, question.values()))
		}
		return chosen
	}
	if chosen := question.pick(p.Answers[question.Kind]); chosen != "" {
		return chosen
	}
	if len(p.statement.Questions) < maxQuestions || !p.statement.IsOpen() {
		p.statement.Questions = append(p.statement.Questions, question)
	}
	return ""
}

// pick returns the choice that a value means. Its first word is enough if only one choice begins with that.
func (q Question) pick(value string) string {
	values := q.values()
	if slices.Contains(values, value) {
		return value
	}
	values = slices.DeleteFunc(values, func(full string) bool { return !strings.HasPrefix(full, value+":") })
	if len(values) == 1 {
		return values[0]
	}
	return ""
}

func (q Question) values() []string {
	values := make([]string, len(q.Choices))
	for i, choice := range q.Choices {
		values[i] = choice.Value
	}
	return values
}

// logKey stands in an id for all the answers that come one to a row.
const logKey = "responses"

// sheetKeys gives each sheet a short name that needs no quoting in a command or a query.
func sheetKeys(sheets []dataset.Sheet) []string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '.' && r != '_' }
	keys := make([]string, len(sheets))
	taken := map[string]bool{logKey: true, "": true}
	for i, sheet := range sheets {
		plain := strings.Join(strings.FieldsFunc(filepath.Base(sheet.Place), isSeparator), "-")
		key := plain
		for n := 2; taken[key]; n++ {
			key = fmt.Sprintf("%s-%d", plain, n)
		}
		keys[i], taken[key] = key, true
	}
	return keys
}

// Unanswered is the error for a change that has open questions.
type Unanswered struct{ Statement *Statement }

func (u *Unanswered) Error() string { return u.Unwrap().Error() }

// Unwrap gives the error its message, which has the first question and how to answer it.
func (u *Unanswered) Unwrap() error {
	open := u.Statement.Open()
	first := open[0]
	return message.Invalid(
		"",
		"open_questions",
		"nothing was stored, as questions are open ({count}): {question} Answer with {option}, and one of: {choices}",
		len(
			open,
		),
		first.Text,
		message.Option{Name: "answer", Value: first.ID + "=VALUE"},
		strings.Join(first.values(), ", "),
	)
}
