package store

import (
	"errors"
	"iter"
	"slices"

	bolt "go.etcd.io/bbolt"

	"cogdiag/host/internal/dataset"
	"cogdiag/sdk"
)

// Student finds a student by id.
func (r *Reader) Student(id string) (dataset.Student, bool, error) {
	return get[dataset.Student](r.students, []byte(id))
}

// Roster yields the ids that follow after, in order: of the students in any of groups or, if that is nil, of all.
func (r *Reader) Roster(groups []string, after string) iter.Seq[string] {
	if groups == nil {
		return keysAfter(r.students, after)
	}
	var ids []string
	for _, group := range groups {
		if members := r.bucket.Bucket(groupsBucket).Bucket([]byte(group)); members != nil {
			ids = slices.AppendSeq(ids, keysAfter(members, after))
		}
	}
	slices.Sort(ids)
	return slices.Values(slices.Compact(ids))
}

// Groups yields the groups that have a student, in order.
func (r *Reader) Groups() iter.Seq[string] { return keysAfter(r.bucket.Bucket(groupsBucket), "") }

func keysAfter(bucket *bolt.Bucket, after string) iter.Seq[string] {
	return func(yield func(string) bool) {
		cursor := bucket.Cursor()
		for key, _ := cursor.Seek([]byte(after + "\x00")); key != nil && yield(string(key)); key, _ = cursor.Next() {
		}
	}
}

// PutStudent adds or replaces a student's name and groups.
func (e *Editor) PutStudent(student dataset.Student) error {
	earlier, found, err := e.Student(student.ID)
	if err != nil || found && earlier.Name == student.Name && slices.Equal(earlier.Groups, student.Groups) {
		return err
	}
	if !found {
		if e.Students++; e.Students > dataset.MaxStudents {
			return sdk.Invalid("students", "a dataset holds at most %d; start another", dataset.MaxStudents)
		}
	}
	if err := e.leaveGroups(earlier); err != nil {
		return err
	}
	for _, group := range student.Groups {
		members, err := e.bucket.Bucket(groupsBucket).CreateBucketIfNotExists([]byte(group))
		if err != nil {
			return err
		}
		if err := members.Put([]byte(student.ID), nil); err != nil {
			return err
		}
	}
	return put(e.students, []byte(student.ID), student)
}

func (e *Editor) leaveGroups(student dataset.Student) error {
	groups := e.bucket.Bucket(groupsBucket)
	for _, group := range student.Groups {
		members := groups.Bucket([]byte(group))
		if err := members.Delete([]byte(student.ID)); err != nil {
			return err
		}
		if first, _ := members.Cursor().First(); first == nil {
			if err := groups.DeleteBucket([]byte(group)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Erase removes a student with all their responses. Their bytes stay in the file until [Store.Compact].
func (e *Editor) Erase(student dataset.Student) error {
	if err := e.SetResponses(student.ID, nil); err != nil {
		return err
	}
	e.Students--
	return errors.Join(e.leaveGroups(student), e.students.Delete([]byte(student.ID)), markResidue(e.tx))
}
