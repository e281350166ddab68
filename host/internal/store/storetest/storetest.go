// Package storetest is the suite that every [store.Store] passes.
package storetest

import (
	"testing"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

// Opener opens one store, which starts empty. After a Close it opens the same store again, as a restart would.
type Opener func() store.Store

// Run runs every test, each on a new store from newStore.
func Run(t *testing.T, newStore func(t *testing.T) Opener) {
	for name, test := range map[string]func(*subject){
		"ResponsesAgreeWithAMapThroughAnyEdits":          testResponses,
		"ReadersSeeWholeEditsAndNoFailedOne":             testConcurrentEdits,
		"ChangedStudentsAreThoseSinceARevision":          testChangedStudents,
		"AnEditorReadsOneStudentAfterAnotherAmongWrites": testOneByOne,
		"TheBankIsWhatItsChangesMake":                    testBank,
		"StudentsAreListedByGroupAndPage":                testStudents,
		"RecordsGoBySpanAndWithTheirStudent":             testRecords,
		"ReplacingAndDeletingLeaveNothingBehind":         testDeletion,
		"AnEditIsInTheAuditTrail":                        testAudit,
		"ModelsKeepTheirVersionsAndFiles":                testModels,
		"KeysAndJobsOutliveARestart":                     testKeysAndJobs,
		"ItemsExpireAndAreTakenOnce":                     testItems,
		"ACancelledContextChangesNothing":                testCancellation,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := &subject{T: t, open: newStore(t)}
			s.store = s.open()
			t.Cleanup(func() { _ = s.store.Close() })
			test(s)
		})
	}
}

// maths is the dataset that most tests use.
const maths = "maths"

// subject is a test with its store.
type subject struct {
	*testing.T
	open  Opener
	store store.Store
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// check panics, since it is called inside transactions and on other goroutines, where a test cannot be stopped.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func (s *subject) restart() {
	check(s.store.Close())
	s.store = s.open()
}

func (s *subject) edit(change func(store.Editor)) {
	check(s.store.Edit(s.Context(), store.Edit{Dataset: maths, Create: true}, func(e store.Editor) error {
		change(e)
		return nil
	}))
}

func (s *subject) read(read func(store.Reader)) {
	check(s.store.Read(s.Context(), maths, func(r store.Reader) error {
		read(r)
		return nil
	}))
}

func exercises(ids ...string) (change store.BankChange) {
	for _, id := range ids {
		change.Exercises = append(change.Exercises, dataset.Exercise{ID: id})
	}
	return change
}

// add gives responses their ids, and stores them with any student who is new.
func add(e store.Editor, responses ...dataset.Response) {
	first := e.NewResponseIDs(len(responses))
	students := make([]string, len(responses))
	for i := range responses {
		responses[i].ID, responses[i].Arrival = first+int64(i), first
		students[i] = responses[i].Student
	}
	check(e.AddMissingStudents(students))
	check(e.AddResponses(responses))
}
