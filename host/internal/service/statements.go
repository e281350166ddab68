package service

import (
	"context"
	"maps"
	"slices"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/connect/xapi"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

// The records that statements leave.
const (
	// voidedKind has the ids of the statements that are not to be stored: those that were voided, and those whose
	// responses were removed. An id may be a hash of its answer, so it belongs to the student, if one is known.
	voidedKind = "xapi-voided"
	// statementCountsKind has one record, of [StatementCounts].
	statementCountsKind, statementCountsKey = "xapi-counts", "all"
)

// maxCountedVerbs bounds the record that every batch of statements writes.
const maxCountedVerbs = 100

// StatementCounts says what has become of the statements that a dataset was sent. One that is sent again counts again.
type StatementCounts struct {
	Received int            `json:"received"`
	Last     time.Time      `json:"last_received,omitzero" required:"false"`
	Verbs    map[string]int `json:"verbs" doc:"How many had each verb. Verbs after the first 100 count as other."`

	Stored         int `json:"stored" doc:"Answers that became responses."`
	Repeated       int `json:"repeated" doc:"Answers that were stored already."`
	Unmarked       int `json:"unmarked" doc:"Answers that had no mark, or were unfinished."`
	Unattributable int `json:"unattributable" doc:"Answers by a group, or to something that is not one question."`
	OfErased       int `json:"of_erased_students" doc:"Answers by students who have been erased."`
	Voided         int `json:"voided" doc:"Answers that had been voided or removed when they came."`
	Removed        int `json:"removed" doc:"Stored responses that a voiding removed."`
}

func (c *StatementCounts) count(statement *xapi.Statement) {
	c.Received++
	if _, isListed := c.Verbs[statement.Verb]; isListed || len(c.Verbs) < maxCountedVerbs {
		c.Verbs[statement.Verb]++
	} else {
		c.Verbs["other"]++
	}
	if statement.Kind == xapi.Unmarked {
		c.Unmarked++
	}
	if statement.Kind == xapi.Unattributable {
		c.Unattributable++
	}
}

func readStatementCounts(r store.Reader) (StatementCounts, error) {
	counts := StatementCounts{Verbs: map[string]int{}}
	_, err := readRecord(r, statementCountsKind, statementCountsKey, &counts)
	return counts, err
}

// StatementCounts returns those of a dataset. They are about all its classes.
func (s *Service) StatementCounts(
	ctx context.Context, who auth.Identity, name string,
) (counts StatementCounts, err error) {
	if err := checkSeesEveryone(who); err != nil {
		return counts, err
	}
	err = s.read(ctx, who, name, func(r store.Reader) error {
		counts, err = readStatementCounts(r)
		return err
	})
	return counts, err
}

// TakeStatements stores the answers among some statements, removes those that they void, and counts them all. It does
// that whole or not at all, and returns how many responses it has added.
func (s *Service) TakeStatements(
	ctx context.Context, who auth.Identity, name string, statements []xapi.Statement,
) (added int, err error) {
	edit := store.Edit{Dataset: name, Action: "take-statements"}
	err = s.edit(ctx, who, edit, func(e store.Editor) (err error) {
		if len(statements) == 0 {
			return store.ErrUnchanged
		}
		intake := statementIntake{historyEditor: editHistories(e)}
		if err := intake.take(statements); err != nil {
			return err
		}
		added = intake.added
		if intake.corrected+intake.removed > 0 { // As with batches, those that only add are too many to list.
			_, err = intake.keepChange(who, edit)
		}
		return err
	})
	return added, err
}

// statementIntake stores one request's statements.
type statementIntake struct {
	*historyEditor
	counts StatementCounts
}

func (in *statementIntake) take(statements []xapi.Statement) (err error) {
	if in.counts, err = readStatementCounts(in); err != nil {
		return err
	}
	var voided []string
	answers := make([]*xapi.Statement, 0, len(statements))
	for i := range statements {
		statement := &statements[i]
		in.counts.count(statement)
		if statement.Kind == xapi.Answer {
			answers = append(answers, statement)
		}
		if statement.Kind == xapi.Voiding {
			voided = append(voided, statement.Voids)
		}
	}
	// Voiding goes first, so that the order of statements does not matter, in a request or among requests.
	if err := in.void(voided); err != nil {
		return err
	}
	if answers, err = in.withoutVoided(answers); err != nil {
		return err
	}
	if err := in.storeAnswers(answers); err != nil {
		return err
	}
	in.SetDetail(in.detail())
	in.counts.Last = time.Now().UTC()
	var records recordList
	records.add(statementCountsKind, statementCountsKey, "", in.counts)
	return records.put(in)
}

// void skips what has been voided before, so that a voiding which is sent again does not override an undo.
func (in *statementIntake) void(ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	earlier, err := in.RecordValues(voidedKind, ids)
	if err != nil {
		return err
	}
	var fresh []string
	for i, id := range ids {
		if string(earlier[i]) != byVoiding {
			fresh = append(fresh, id)
		}
	}
	stored, err := in.ByEvent(fresh)
	if err != nil {
		return err
	}
	in.counts.Removed += len(stored)
	if err := in.remove(inOrderOfArrival(slices.Collect(maps.Values(stored)))); err != nil {
		return err
	}
	var records []store.Record
	for i, id := range ids {
		// The record of a response that is gone already stays, since only that says whose it was.
		if response, wasStored := stored[id]; wasStored || earlier[i] == nil {
			records = append(records, keptOut(id, response.Student, byVoiding))
		}
	}
	return in.PutRecords(records)
}

// The values of the records of [voidedKind].
const byVoiding, byRemoval = "voided", "removed"

// keptOut notes that a statement is not to be stored if it comes, or comes again.
func keptOut(id, student, reason string) store.Record {
	return store.Record{Kind: voidedKind, Key: id, Student: student, Value: []byte(reason)}
}

// keepOutRemoved keeps a record store that forwards its statements again from bringing back what somebody removed.
func keepOutRemoved(e store.Editor, removed []dataset.Response) error {
	var records []store.Record
	for _, response := range removed {
		if xapi.IsID(response.Event) {
			records = append(records, keptOut(response.Event, response.Student, byRemoval))
		}
	}
	return e.PutRecords(records)
}

func (in *statementIntake) withoutVoided(answers []*xapi.Statement) ([]*xapi.Statement, error) {
	ids := make([]string, len(answers))
	for i, answer := range answers {
		ids[i] = answer.ID
	}
	reasons, err := in.RecordValues(voidedKind, ids)
	if err != nil {
		return nil, err
	}
	kept := answers[:0]
	for i, answer := range answers {
		if reasons[i] == nil {
			kept = append(kept, answer)
		}
	}
	in.counts.Voided += len(answers) - len(kept)
	return kept, nil
}

func (in *statementIntake) storeAnswers(answers []*xapi.Statement) error {
	students, err := studentsOfActors(in.historyEditor, answers)
	if err != nil {
		return err
	}
	arriving := make([]dataset.Response, 0, len(answers))
	newcomers := map[string]dataset.Exercise{}
	for i, answer := range answers {
		if students[i] == "" {
			in.counts.OfErased++
			continue
		}
		response := answer.Response
		response.Student = students[i]
		arriving = append(arriving, response)
		_, isKnown := in.Bank().ExerciseIndex(response.Exercise)
		if !isKnown && newcomers[response.Exercise].Text == "" {
			newcomers[response.Exercise] = answer.Exercise()
		}
	}
	if len(newcomers) > 0 {
		if err := in.ChangeBank(store.BankChange{Exercises: slices.Collect(maps.Values(newcomers))}); err != nil {
			return err
		}
	}
	return in.storeResponses(arriving)
}

// storeResponses differs from a batch in one thing: a statement cannot be changed, so its id again corrects nothing.
func (in *statementIntake) storeResponses(arriving []dataset.Response) error {
	matches, reused, err := in.matchStatements(arriving)
	if err != nil {
		return err
	}
	if len(reused) > 0 {
		return statementDiffers(arriving[reused[0]].Event)
	}
	fresh := 0
	for i, match := range matches {
		if match.Stored == nil || match.Stored.Event != arriving[i].Event {
			arriving[fresh], matches[fresh] = arriving[i], match
			fresh++
		} else if err := in.checkRepeat(*match.Stored, arriving[i]); err != nil {
			return err
		}
	}
	if err := in.apply(arriving[:fresh], matches[:fresh]); err != nil {
		return err
	}
	in.counts.Stored += in.added
	in.counts.Repeated += len(arriving) - in.added
	return nil
}

// matchStatements reads no history while all the dataset's responses have come from statements. Each then has an event,
// and two with different events are never the same.
func (in *statementIntake) matchStatements(arriving []dataset.Response) ([]dataset.Match, []int, error) {
	if in.Info().LastResponse == int64(in.counts.Stored) {
		return in.matchAmong(arriving, nil)
	}
	return in.match(arriving)
}

// checkRepeat refuses a statement that has another mark than it had before. A teacher may have corrected it since.
func (in *statementIntake) checkRepeat(stored, again dataset.Response) error {
	if !stored.MarkDiffers(again) {
		return nil
	}
	superseded, err := storedData{reader: in}.Superseded(stored.Student)
	if err != nil {
		return err
	}
	isSame := func(earlier dataset.Response) bool {
		return earlier.Event == again.Event && !earlier.MarkDiffers(again)
	}
	if slices.ContainsFunc(superseded, isSame) {
		return nil
	}
	return statementDiffers(again.Event)
}

func statementDiffers(id string) error {
	return message.Conflict("statement_differs", "statement {id} came before with another actor, activity or mark; "+
		"a statement cannot be changed, so void it and send one with a new id", id)
}
