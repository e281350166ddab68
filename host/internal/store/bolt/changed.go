package bolt

import (
	"maps"
	"slices"
)

// changedBucket is made when a dataset's students first change. A batch in the journal has its revision in its key, so
// that storing it writes nothing here. The bucket's sequence is the revision of the edit that last wrote to it.
var changedBucket = []byte("changed")

func (r *reader) ChangedSince(revision uint64) ([]string, error) {
	var ids []string
	if changed := r.bucket.Bucket(changedBucket); changed != nil && changed.Sequence() > revision {
		cursor := changed.Cursor()
		for id, last := cursor.First(); id != nil; id, last = cursor.Next() {
			if uint64(numberOf(last)) > revision {
				ids = append(ids, string(id))
			}
		}
	}
	if r.header.Journalled > 0 {
		ids = append(ids, r.journal().ChangedSince(revision, r.header.Journalled)...)
	}
	slices.Sort(ids)
	return slices.Compact(ids), r.ctx.Err()
}

func (e *editor) ChangedSince(revision uint64) ([]string, error) {
	if err := e.writeChangedStudents(); err != nil {
		return nil, err
	}
	return e.reader.ChangedSince(revision)
}

// noteChange skips the edit that makes a dataset, since nobody can ask what has changed since before that.
func (e *editor) noteChange(student string, revision uint64) {
	if !e.isNew {
		e.changedStudents[student] = max(e.changedStudents[student], revision)
	}
}

func (e *editor) forgetChanges(student string) error {
	delete(e.changedStudents, student)
	if changed := e.bucket.Bucket(changedBucket); changed != nil {
		return changed.Delete([]byte(student))
	}
	return nil
}

// writeChangedStudents goes in order of key, as writeEvents does.
func (e *editor) writeChangedStudents() error {
	if len(e.changedStudents) == 0 {
		return nil
	}
	changed, err := e.bucket.CreateBucketIfNotExists(changedBucket)
	if err != nil {
		return err
	}
	for _, student := range slices.Sorted(maps.Keys(e.changedStudents)) {
		key, revision := []byte(student), int(e.changedStudents[student])
		// What has just left the journal may be older than an edit of the student's description.
		if stored := changed.Get(key); stored != nil && numberOf(stored) >= revision {
			continue
		}
		if err := changed.Put(key, numberKey(revision)); err != nil {
			return err
		}
	}
	clear(e.changedStudents)
	return changed.SetSequence(e.header.Revision)
}
