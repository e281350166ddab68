package postgres

import (
	"bytes"
	"slices"

	"github.com/jackc/pgx/v5"

	"cogdiag/host/internal/store"
)

// recordCache has what a transaction knows of each kind of record. Callers ask for records one at a time, often one for
// each student, so a kind that is asked for again and again is read whole, if that costs no more than the asking has.
type recordCache map[string]*cachedKind

type cachedKind struct {
	// values has nil for a key that is known to be absent. If isWhole, it has every key that is present.
	values  map[string][]byte
	isWhole bool
	misses  int
}

// recordsPerTrip is about how many records can be read for the cost of one round trip.
const recordsPerTrip = 100

func (c recordCache) of(kind string) *cachedKind {
	if c[kind] == nil {
		c[kind] = &cachedKind{values: map[string][]byte{}}
	}
	return c[kind]
}

func (r *reader) Record(kind, key string) ([]byte, error) {
	cached := r.records.of(kind)
	if value, isKnown := cached.values[key]; isKnown || cached.isWhole {
		return bytes.Clone(value), nil
	}
	cached.misses++
	// Each time the misses have doubled, it tries to read the whole kind for the cost of that many round trips.
	isPowerOfTwo := cached.misses&(cached.misses-1) == 0
	if cached.misses >= 4 && isPowerOfTwo {
		if _, err := r.Records(kind, store.Span{Limit: cached.misses * recordsPerTrip}); err != nil {
			return nil, err
		}
	}
	if !cached.isWhole {
		value, err := one[[]byte](r.db, `SELECT value FROM records WHERE dataset = $1 AND kind = $2 AND key = $3`,
			r.id, kind, key)
		if err != nil {
			return nil, err
		}
		cached.values[key] = value
	}
	return bytes.Clone(cached.values[key]), nil
}

func (r *reader) RecordValues(kind string, keys []string) ([][]byte, error) {
	values := make([][]byte, 0, len(keys))
	for chunk := range slices.Chunk(keys, rowsPerTrip) {
		query := r.db.queue(`
			SELECT (SELECT value FROM records WHERE dataset = $1 AND kind = $2 AND key = asked.key)
			FROM unnest($3::bytea[]) WITH ORDINALITY AS asked (key, place) ORDER BY place`, r.id, kind, chunk)
		forEachRow(query, func(row pgx.Rows) error {
			values = append(values, bytes.Clone(row.RawValues()[0]))
			return nil
		})
		if err := r.db.send(); err != nil {
			return nil, err
		}
	}
	return values, nil
}

const selectRecords = `SELECT kind, key, student, value FROM records WHERE dataset = $1 `

func (r *reader) Records(kind string, span store.Span) ([]store.Record, error) {
	cached := r.records.of(kind)
	if cached.isWhole && len(cached.values) == 0 {
		return nil, nil
	}
	order := `ORDER BY key LIMIT $5`
	if span.Backward {
		order = `ORDER BY key DESC LIMIT $5`
	}
	from, to := span.Bounds()
	records, err := r.db.records(selectRecords+`AND kind = $2 AND key >= $3 AND key < $4 `+order,
		r.id, kind, from, to, limitOf(span.Limit))
	if err == nil && span.Prefix == "" && span.After == "" && len(records) < span.Limit {
		cached.values, cached.isWhole = make(map[string][]byte, len(records)), true
		for _, record := range records {
			cached.values[record.Key] = bytes.Clone(record.Value)
		}
	}
	return records, err
}

func (r *reader) RecordsOf(student string) ([]store.Record, error) {
	records, err := r.db.records(selectRecords+`AND student = $2 AND student <> ''`, r.id, student)
	slices.SortFunc(records, store.CompareRecords)
	return records, err
}

func (db *session) records(sql string, args ...any) (records []store.Record, err error) {
	forEachRow(db.queue(sql, args...), func(row pgx.Rows) error {
		raw := row.RawValues()
		records = append(records, store.Record{
			Kind: string(raw[0]), Key: string(raw[1]), Student: string(raw[2]), Value: bytes.Clone(raw[3]),
		})
		return nil
	})
	err = db.send()
	return records, err
}

func (e *editor) PutRecords(records []store.Record) error {
	records = lastOfEach(records, func(record store.Record) [2]string { return [2]string{record.Kind, record.Key} })
	for chunk := range slices.Chunk(records, rowsPerTrip) {
		var kinds, keys, students, values []string
		for _, record := range chunk {
			kinds = append(kinds, record.Kind)
			keys = append(keys, record.Key)
			students = append(students, record.Student)
			values = append(values, string(record.Value))
			delete(e.records, record.Kind)
		}
		err := e.db.exec(`
			INSERT INTO records SELECT $1, * FROM unnest($2::bytea[], $3::bytea[], $4::bytea[], $5::bytea[])
			ON CONFLICT (dataset, kind, key) DO UPDATE SET student = excluded.student, value = excluded.value`,
			e.id, kinds, keys, students, values)
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) DeleteRecords(kind string, keys []string) error {
	if len(keys) > 0 {
		delete(e.records, kind)
		e.db.queue(`DELETE FROM records WHERE dataset = $1 AND kind = $2 AND key = ANY ($3)`, e.id, kind, keys)
	}
	return e.db.err
}

func (e *editor) deleteRecordsOf(student string) {
	clear(e.records)
	e.db.queue(`DELETE FROM records WHERE dataset = $1 AND student = $2 AND student <> ''`, e.id, student)
}
