package storetest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

// changeLog is what a store should know of when its students changed.
type changeLog struct {
	changed          map[string]uint64
	erasure, regroup uint64
}

func (l *changeLog) since(revision uint64) []string {
	isOlder := func(student string) bool { return l.changed[student] <= revision }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.changed)), isOlder)
}

func testChangedStudents(s *subject) {
	random := rand.New(rand.NewPCG(3, 4))
	log := changeLog{changed: map[string]uint64{}}
	var revisions []uint64
	s.edit(func(e store.Editor) {
		check(e.ChangeBank(exercises("a")))
		add(e, dataset.Response{Student: "0", Exercise: "a"})
		log.changed["0"] = e.Info().Revision
		revisions = append(revisions, e.Info().Revision)
	})
	compare := func(r store.Reader) {
		s.want(fmt.Sprint(log.erasure, log.regroup), r.Info().ErasureRevision, r.Info().RegroupRevision)
		last := len(revisions) - 1
		for _, place := range []int{0, random.IntN(len(revisions)), max(last-3, 0), max(last-1, 0), last} {
			s.want(fmt.Sprint(log.since(revisions[place])), must(r.ChangedSince(revisions[place])))
		}
	}
	for step := range 80 {
		s.edit(func(e store.Editor) {
			for range 1 + random.IntN(2) {
				log.editAtRandom(e, random)
			}
			if step == 40 { // A store may write a large batch in another way.
				add(e, slices.Repeat([]dataset.Response{{Student: "busy", Exercise: "a"}}, 1<<14)...)
				log.changed["busy"] = e.Info().Revision
			}
			revisions = append(revisions, e.Info().Revision)
			compare(e)
		})
		if step%30 == 29 {
			s.restart()
		}
		s.read(compare)
	}
}

func (l *changeLog) editAtRandom(e store.Editor, random *rand.Rand) {
	id, revision := fmt.Sprint(random.IntN(8)), e.Info().Revision
	stored := must(e.Students([]string{id}))
	if len(stored) == 0 {
		check(e.AddMissingStudents([]string{id}))
		l.changed[id] = revision
		return
	}
	var history []dataset.Response
	check(e.Histories([]string{id}, func(_ int, own []dataset.Response) error {
		history = slices.Clone(own)
		return nil
	}))
	switch kind := random.IntN(12); {
	case kind == 0:
		check(e.Erase(id))
		delete(l.changed, id)
		l.erasure = revision
		return
	case kind == 1: // None of these changes the student.
		check(e.PutStudents(stored))
		check(e.AddMissingStudents([]string{id}))
		check(e.PutRecords([]store.Record{{Kind: "k", Key: id, Student: id, Value: []byte("value")}}))
		return
	case kind <= 3:
		if len(stored[0].Groups) > 0 {
			l.regroup = revision
		}
		check(e.PutStudents([]dataset.Student{{ID: id, Groups: []string{fmt.Sprint(random.Uint64())}}}))
	case kind == 4:
		stored[0].Name += "n"
		check(e.PutStudents(stored))
	case kind == 5 && len(history) > 0:
		check(e.RemoveResponses(history[:1]))
	case kind <= 7 && len(history) > 0:
		history[0].Score = 1 - history[0].Score
		check(e.ReplaceResponses(history[:1]))
	default:
		add(e, dataset.Response{Student: id, Exercise: "a"})
	}
	l.changed[id] = revision
}
