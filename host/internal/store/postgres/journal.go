package postgres

import (
	"github.com/jackc/pgx/v5"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store/packed"
)

// A journal is full at this many responses or bytes. That bounds the memory that a dataset takes on each server, and
// the time for which its writers wait while it is emptied.
const journalSize, journalBytes = 1 << 16, 8 << 20

// journal is a dataset's journal as one transaction sees it. It holds no corrections.
type journal struct {
	// committed is shared with other transactions, and is nil until it is needed. This one sees its first entries.
	committed        *packed.Journal
	committedEntries int
	// added is the batches that this transaction has written. own is their index, and is nil until it is needed.
	added []packed.Batch
	own   *packed.Journal
}

// indexJournal brings both indexes up to date.
func (r *reader) indexJournal() error {
	j := &r.journal
	if j.committed == nil && j.committedEntries > 0 {
		index := r.shared.JournalAt(r.header.JournalRevision)
		if err := index.CatchUp(j.committedEntries, r.readCommittedBatches); err != nil {
			return err
		}
		j.committed = index
	}
	if len(j.added) == 0 {
		return nil
	}
	if j.own == nil {
		j.own = packed.NewJournal(r.header.JournalRevision)
	}
	defer func() { j.added = nil }()
	return j.own.CatchUp(j.own.Len()+1, func(int) ([]packed.Batch, error) { return j.added, nil })
}

// readCommittedBatches relies on a batch's number being the count of the entries up to its end.
func (r *reader) readCommittedBatches(after int) (batches []packed.Batch, err error) {
	query := r.db.queue(`
		SELECT number, revision, students, responses FROM journal
		WHERE dataset = $1 AND emptied = $2 AND number > $3 AND number <= $4 ORDER BY number`,
		r.id, r.header.JournalRevision, after, r.journal.committedEntries)
	forEachRow(query, func(row pgx.Rows) error {
		var (
			batch               packed.Batch
			students, responses [][]byte
		)
		if err := row.Scan(&batch.Number, &batch.Revision, &students, &responses); err != nil {
			return err
		}
		batch.Students, batch.Responses = make([]string, len(students)), make([]packed.Response, len(students))
		for i, student := range students {
			batch.Students[i], batch.Responses[i] = string(student), responses[i]
		}
		batches = append(batches, batch)
		return nil
	})
	err = r.db.send()
	return batches, err
}

// applyTo appends a student's entries to their history.
func (j *journal) applyTo(history []packed.Response, student string) []packed.Response {
	if j.committed != nil {
		history = j.committed.ApplyTo(history, student, j.committedEntries)
	}
	if j.own != nil {
		history = j.own.ApplyTo(history, student, j.own.Len())
	}
	return history
}

// indexes returns those that there are, the earlier first.
func (j *journal) indexes() (indexes []*packed.Journal) {
	for _, index := range []*packed.Journal{j.committed, j.own} {
		if index != nil {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// addToJournal writes responses as one batch.
func (e *editor) addToJournal(responses []dataset.Response) error {
	var run []byte
	batch := packed.Batch{Revision: e.header.Revision, Students: make([]string, len(responses))}
	for i := range responses {
		batch.Students[i] = responses[i].Student
		run = e.Numbered.Pack(run, &responses[i])
	}
	batch.Responses = packed.Split(make([]packed.Response, 0, len(responses)), run)
	column := make([][]byte, len(responses))
	for i, response := range batch.Responses {
		column[i] = response
	}
	e.header.Journalled += len(responses)
	e.header.JournalBytes += len(run)
	batch.Number = e.header.Journalled
	e.journal.added = append(e.journal.added, batch)
	e.db.queue(`INSERT INTO journal VALUES ($1, $2, $3, $4, $5, $6)`,
		e.id, e.header.JournalRevision, batch.Number, batch.Revision, batch.Students, column)
	if e.header.Journalled >= journalSize || e.header.JournalBytes >= journalBytes {
		return e.emptyJournal()
	}
	return e.db.err
}

// emptyJournal moves the journal's responses to their students.
func (e *editor) emptyJournal() error {
	if e.header.Journalled == 0 {
		return nil
	}
	if err := e.indexJournal(); err != nil {
		return err
	}
	var entries []packed.Response
	for _, index := range e.journal.indexes() {
		writer := runWriter{editor: e}
		for _, student := range index.Students() {
			var revision uint64
			entries, revision = index.EntriesOf(entries[:0], student)
			writer.append(student, entries, revision)
		}
		writer.flush()
	}
	e.db.queue(`DELETE FROM journal WHERE dataset = $1 AND emptied = $2`, e.id, e.header.JournalRevision)
	e.header.Journalled, e.header.JournalBytes, e.header.JournalRevision = 0, 0, e.header.Revision
	e.journal = journal{}
	return e.db.send()
}

// emptyJournalOf makes sure that the runs of some students are their whole histories.
func (e *editor) emptyJournalOf(students []string) error {
	if err := e.indexJournal(); err != nil {
		return err
	}
	for _, student := range students {
		if len(e.journal.applyTo(nil, student)) > 0 {
			return e.emptyJournal()
		}
	}
	return nil
}
