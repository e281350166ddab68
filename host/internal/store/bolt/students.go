package bolt

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"go.etcd.io/bbolt"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

func (r *reader) Students(ids []string) ([]dataset.Student, error) {
	students := make([]dataset.Student, 0, len(ids))
	for _, id := range ids {
		student, found, err := get[dataset.Student](r.students, []byte(id))
		if err != nil {
			return nil, err
		}
		if found {
			students = append(students, student)
		}
	}
	return students, r.ctx.Err()
}

func (r *reader) Roster(roster store.Roster) ([]string, error) {
	if roster.Groups == nil {
		return keysAfter(r.students, roster.After, roster.Limit), nil
	}
	var ids []string
	groups := r.bucket.Bucket(groupsBucket)
	for _, group := range slices.Compact(slices.Sorted(slices.Values(roster.Groups))) {
		if members := groups.Bucket([]byte(group)); members != nil {
			ids = append(ids, keysAfter(members, roster.After, roster.Limit)...)
		}
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	if roster.Limit > 0 {
		ids = ids[:min(len(ids), roster.Limit)]
	}
	return ids, nil
}

func (r *reader) CountStudents(groups []string) (int, error) {
	if groups == nil {
		return r.header.Students, nil
	}
	ids, err := r.Roster(store.Roster{Groups: groups})
	return len(ids), err
}

func (r *reader) Groups() ([]store.Group, error) {
	var groups []store.Group
	bucket := r.bucket.Bucket(groupsBucket)
	for _, name := range bucketNames(bucket) {
		group := store.Group{Name: name}
		cursor := bucket.Bucket([]byte(name)).Cursor()
		for member, _ := cursor.First(); member != nil; member, _ = cursor.Next() {
			group.Students++
		}
		groups = append(groups, group)
	}
	return groups, nil
}

// memberships has the students who join or leave each group.
type memberships map[string][]string

func (m memberships) add(student dataset.Student) {
	for _, group := range student.Groups {
		m[group] = append(m[group], student.ID)
	}
}

func (e *editor) PutStudents(students []dataset.Student) error {
	leaving, joining := memberships{}, memberships{}
	// bbolt splits no page before the commit, so keys that come out of order would take quadratic time.
	byID := func(a, b dataset.Student) int { return strings.Compare(a.ID, b.ID) }
	for _, student := range slices.SortedFunc(slices.Values(students), byID) {
		earlier, found, err := get[dataset.Student](e.students, []byte(student.ID))
		if err != nil {
			return err
		}
		if !e.header.PutStudent(earlier, found, student) {
			continue
		}
		e.noteChange(student.ID, e.header.Revision)
		leaving.add(earlier)
		joining.add(student)
		if err := put(e.students, []byte(student.ID), student); err != nil {
			return err
		}
	}
	if err := e.leave(leaving); err != nil {
		return err
	}
	return e.join(joining)
}

func (e *editor) AddMissingStudents(ids []string) error {
	missing := map[string]dataset.Student{}
	for _, id := range ids {
		if e.students.Get([]byte(id)) == nil {
			missing[id] = dataset.Student{ID: id}
		}
	}
	return e.PutStudents(slices.Collect(maps.Values(missing)))
}

func (e *editor) join(joining memberships) error {
	groups := e.bucket.Bucket(groupsBucket)
	for _, group := range slices.Sorted(maps.Keys(joining)) {
		members, err := groups.CreateBucketIfNotExists([]byte(group))
		if err != nil {
			return err
		}
		for _, id := range joining[group] {
			if err := members.Put([]byte(id), nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// leave also removes a group that has nobody left.
func (e *editor) leave(leaving memberships) error {
	groups := e.bucket.Bucket(groupsBucket)
	for group, ids := range leaving {
		members := groups.Bucket([]byte(group))
		if err := deleteKeys(members, ids); err != nil {
			return err
		}
		if isEmpty(members) {
			if err := groups.DeleteBucket([]byte(group)); err != nil {
				return err
			}
		}
	}
	return nil
}

func isEmpty(bucket *bbolt.Bucket) bool {
	first, _ := bucket.Cursor().First()
	return first == nil
}

func (e *editor) Erase(id string) error {
	student, found, err := get[dataset.Student](e.students, []byte(id))
	if err != nil || !found {
		return err
	}
	if err := e.emptyJournal(); err != nil {
		return err
	}
	e.header.EraseStudent(len(e.inRuns(nil, id)))
	leaving := memberships{}
	leaving.add(student)
	return errors.Join(
		e.rewriteRuns(id, nil),
		e.deleteRecordsOf(id),
		e.forgetChanges(id),
		e.leave(leaving),
		e.students.Delete([]byte(id)),
		markResidue(e.tx),
	)
}
