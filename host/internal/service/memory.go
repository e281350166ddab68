package service

import (
	"cmp"
	"context"

	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/memory"
	"cogdiag/host/internal/store"
)

// inBackground does work that no request waits for, with an account of its own for its memory.
func (s *Service) inBackground(ctx context.Context, work func(context.Context) error) error {
	ctx, account := s.budget.ForJob(ctx)
	defer account.Close()
	if err := work(ctx); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// What each thing takes, from the store until the answer has been made or the change has been committed.
// bench/server's greedy run shows whether these still hold.
const (
	bytesPerListedID     = 64
	bytesPerReadStudent  = 256
	bytesPerHistory      = 256
	bytesPerReadResponse = 96

	bytesPerStoredStudent  = 768
	bytesPerIndexEntry     = 512
	bytesPerStoredResponse = 48
	bytesPerStoredItem     = 1024
	bytesPerCopiedItem     = 256
)

// reserveToDiagnose reserves for diagnosing students on concepts, which is done in batches of bounded size.
func reserveToDiagnose(ctx context.Context, students, concepts int) error {
	const bytesPerConcept, bytesPerRow, mostRowsAtOnce = 512, 64, 1 << 20
	return memory.Reserve(ctx, bytesPerConcept*concepts+bytesPerRow*min(students*concepts, mostRowsAtOnce))
}

// reserveToDecide reserves for matching an upload with what is stored. It comes before the edit, in which nothing can
// wait, and refuses at once what could never be stored.
func reserveToDecide(ctx context.Context, upload change.Upload) error {
	const bytesPerStudent = 512
	students, responses := len(upload.Data.Students), upload.Data.Responses.Len()
	for _, sheet := range upload.Sheets {
		students += len(sheet.Rows)
		responses += len(sheet.Rows) * len(sheet.Columns) / 4 // Most cells may be blank.
	}
	toStore := bytesPerStoredStudent/2*students + bytesPerStoredResponse*responses
	if err := memory.Check(ctx, bytesPerStudent*students+toStore); err != nil {
		return err
	}
	return memory.Reserve(ctx, bytesPerStudent*students)
}

// meteredReader reserves memory for what is read through it.
type meteredReader struct {
	store.Reader
	ctx context.Context
}

func (r meteredReader) Roster(roster store.Roster) ([]string, error) {
	if roster.Limit == 0 && roster.Groups == nil {
		if err := memory.Reserve(r.ctx, bytesPerListedID*r.Info().Students); err != nil {
			return nil, err
		}
	}
	return r.Reader.Roster(roster)
}

func (r meteredReader) Students(ids []string) ([]dataset.Student, error) {
	if err := memory.Reserve(r.ctx, bytesPerReadStudent*len(ids)); err != nil {
		return nil, err
	}
	return r.Reader.Students(ids)
}

// Histories reserves for histories of the average length at once, so that a refusal is quick, and then for any more.
func (r meteredReader) Histories(students []string, visit func(int, []dataset.Response) error) error {
	info := r.Info()
	left := len(students) * info.Responses / max(1, info.Students)
	if err := memory.Reserve(r.ctx, bytesPerHistory*len(students)+bytesPerReadResponse*left); err != nil {
		return err
	}
	return r.Reader.Histories(students, func(student int, history []dataset.Response) error {
		left -= len(history)
		if left < 0 {
			if err := memory.Reserve(r.ctx, bytesPerReadResponse*-left); err != nil {
				return err
			}
			left = 0
		}
		return visit(student, history)
	})
}

// meteredEditor reserves memory for what is written through it, which the store holds until the commit. It never waits
// for room, since every other writer waits for it.
type meteredEditor struct {
	store.Editor
	ctx context.Context
}

func (e meteredEditor) Roster(roster store.Roster) ([]string, error) {
	if roster.Limit == 0 && roster.Groups == nil {
		if err := memory.ReserveNow(e.ctx, (bytesPerListedID+bytesPerReadStudent)*e.Info().Students); err != nil {
			return nil, err
		}
	}
	return e.Editor.Roster(roster)
}

func (e meteredEditor) ChangeBank(edit store.BankChange) error {
	bank := e.Bank()
	bytes := bytesPerCopiedItem*(len(bank.Exercises)+len(bank.Concepts)) +
		bytesPerStoredItem*(len(edit.Exercises)+len(edit.Concepts))
	if err := memory.ReserveNow(e.ctx, bytes); err != nil {
		return err
	}
	return e.Editor.ChangeBank(edit)
}

func (e meteredEditor) PutStudents(students []dataset.Student) error {
	bytes := bytesPerStoredStudent * len(students)
	for _, student := range students {
		bytes += bytesPerIndexEntry * (len(student.Groups) + len(student.Aliases))
	}
	if err := memory.ReserveNow(e.ctx, bytes); err != nil {
		return err
	}
	return e.Editor.PutStudents(students)
}

func (e meteredEditor) AddMissingStudents(ids []string) error {
	if err := memory.ReserveNow(e.ctx, bytesPerStoredStudent/2*len(ids)); err != nil {
		return err
	}
	return e.Editor.AddMissingStudents(ids)
}

func (e meteredEditor) AddResponses(responses []dataset.Response) error {
	if err := e.reserveFor(responses); err != nil {
		return err
	}
	return e.Editor.AddResponses(responses)
}

func (e meteredEditor) ReplaceResponses(responses []dataset.Response) error {
	if err := e.reserveFor(responses); err != nil {
		return err
	}
	return e.Editor.ReplaceResponses(responses)
}

func (e meteredEditor) reserveFor(responses []dataset.Response) error {
	bytes := bytesPerStoredResponse * len(responses)
	for i := range responses {
		if responses[i].Event != "" {
			bytes += bytesPerIndexEntry
		}
	}
	return memory.ReserveNow(e.ctx, bytes)
}

func (e meteredEditor) PutRecords(records []store.Record) error {
	bytes := bytesPerIndexEntry * len(records)
	for _, record := range records {
		bytes += 2 * len(record.Value)
	}
	if err := memory.ReserveNow(e.ctx, bytes); err != nil {
		return err
	}
	return e.Editor.PutRecords(records)
}
