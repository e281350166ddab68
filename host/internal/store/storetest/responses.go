package storetest

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

// The ids are prefixes of each other, which a store must tell apart.
var (
	studentIDs  = []string{"1", "10", "é", "100"}
	exerciseIDs = []string{"a", "ab", "b"}
)

// histories has each student's responses, in order of id.
type histories map[string][]dataset.Response

func historiesOf(r store.Reader) histories {
	all, ids := histories{}, must(r.Roster(store.Roster{}))
	check(r.Histories(ids, func(student int, history []dataset.Response) error {
		all[ids[student]] = slices.Clone(history)
		return nil
	}))
	return all
}

// term makes random edits to a store, and the same to a map.
type term struct {
	*subject
	random *rand.Rand
	want   histories
	// events counts those that have been given out.
	events int
}

// RandomResponse is to the exercise a, ab or b. It has each optional field about half the time.
func RandomResponse(random *rand.Rand, student string) dataset.Response {
	const day = 24 * 60 * 60 * 1000
	r := dataset.Response{Student: student, Exercise: exerciseIDs[random.IntN(len(exerciseIDs))]}
	r.Score = random.Float32()
	for _, set := range []func(){
		func() { r.MaxScore = float32(1 + random.IntN(9)) },
		func() { r.Order = random.Int64() },
		func() { r.Choice = "chose é\x00" },
		func() { r.Sitting = "sitting" },
		func() { r.Time = 1 + random.Int64N(253402300799999) },
		func() { r.Time, r.DateOnly = day*(1+random.Int64N(30_000)), random.IntN(2) == 0 },
		func() { r.Event = fmt.Sprint("event ", random.Uint64()) },
	} {
		if random.IntN(2) == 0 {
			set()
		}
	}
	return r
}

// response is a random one whose event, if it has one, is the next in turn.
func (t *term) response(student string) dataset.Response {
	r := RandomResponse(t.random, student)
	if r.Event != "" {
		t.events++
		r.Event = fmt.Sprint("event ", t.events)
	}
	return r
}

func (t *term) add(count int) {
	responses := make([]dataset.Response, count)
	for i := range responses {
		responses[i] = t.response(studentIDs[t.random.IntN(len(studentIDs))])
	}
	t.edit(func(e store.Editor) { add(e, responses...) })
	for _, response := range responses {
		t.want[response.Student] = append(t.want[response.Student], response)
	}
}

// correct replaces one of a student's responses, with its exercise and event.
func (t *term) correct(student string) {
	stored := &t.want[student][t.random.IntN(len(t.want[student]))]
	corrected := t.response(student)
	corrected.ID, corrected.Arrival = stored.ID, stored.Arrival
	*stored = corrected
	t.edit(func(e store.Editor) { check(e.ReplaceResponses([]dataset.Response{corrected})) })
}

func (t *term) step() {
	student := studentIDs[t.random.IntN(len(studentIDs))]
	history := t.want[student]
	switch choice := t.random.IntN(16); {
	case choice == 0:
		must(t.store.Compact(t.Context()))
		t.restart()
	case choice == 1:
		t.edit(func(e store.Editor) { check(e.Erase(student)) })
		delete(t.want, student)
	case choice == 2 && len(history) > 1:
		i := t.random.IntN(len(history))
		t.edit(func(e store.Editor) { check(e.RemoveResponses(history[i : i+1])) })
		t.want[student] = slices.Delete(history, i, i+1)
	case choice < 8 && len(history) > 0:
		t.correct(student)
	default:
		t.add(1 + t.random.IntN(60))
	}
}

// agrees compares everything that an editor can find out about responses with the map.
func (t *term) agrees(e store.Editor) bool {
	var (
		events      []string
		total       int
		wantCounts  []int
		asked       []dataset.Response
		wantByEvent = map[string]dataset.Response{}
		wantRelated = histories{}
		students    = slices.Sorted(maps.Keys(t.want))
	)
	for event := range t.events {
		events = append(events, fmt.Sprint("event ", event+1))
	}
	type seat struct{ student, sitting string }
	wantInSittings := map[seat]int{}
	for _, student := range students {
		for _, response := range t.want[student] {
			if response.Sitting != "" {
				wantInSittings[seat{student, response.Sitting}]++
			}
			if response.Event != "" {
				wantByEvent[response.Event] = response
			}
			if response.Exercise == "a" {
				wantRelated[student] = append(wantRelated[student], response)
			}
		}
		total += len(t.want[student])
		wantCounts = append(wantCounts, len(wantRelated[student]))
		asked = append(asked, dataset.Response{Student: student, Exercise: "a"})
	}
	counts := must(e.CountResponses(students, func(exercise string) bool { return exercise == "a" }))
	inSittings := map[seat]int{}
	check(e.CountInSittings(students, func(student int, sitting string, responses int) {
		inSittings[seat{students[student], sitting}] += responses
	}))
	return e.Info().Responses == total && e.Info().Students == len(students) &&
		maps.Equal(inSittings, wantInSittings) &&
		slices.Equal(counts, wantCounts) &&
		maps.Equal(must(e.ByEvent(events)), wantByEvent) &&
		maps.EqualFunc(must(e.Related(asked)), wantRelated, slices.Equal)
}

func testResponses(s *subject) {
	t := &term{subject: s, random: rand.New(rand.NewPCG(1, 2)), want: histories{}}
	s.edit(func(e store.Editor) { check(e.ChangeBank(exercises(exerciseIDs...))) })
	const steps = 120
	for step := range steps {
		t.step()
		if step == steps-3 { // A store may take a large write another way.
			t.add(20_000)
		}
		s.read(func(r store.Reader) {
			if !maps.EqualFunc(historiesOf(r), t.want, slices.Equal) {
				s.Errorf("after step %d, a reader sees other responses than were stored", step)
			}
		})
		s.edit(func(e store.Editor) {
			if !t.agrees(e) {
				s.Errorf("after step %d, an editor finds other responses than were stored", step)
			}
		})
		if s.Failed() {
			return
		}
	}
}

func testConcurrentEdits(s *subject) {
	const writers, batches = 6, 25
	s.edit(func(store.Editor) {})
	refused := errors.New("refused")
	write := func(writer, batch int) error {
		id := fmt.Sprint(writer, "-", batch)
		return s.store.Edit(s.Context(), store.Edit{Dataset: maths}, func(e store.Editor) error {
			check(e.ChangeBank(exercises(id)))
			add(e, dataset.Response{Student: "a", Exercise: id, Event: id},
				dataset.Response{Student: "b", Exercise: id})
			found := must(e.ByEvent([]string{id, fmt.Sprint("0-", batch-1)}))
			if found[id].Exercise != id || len(found) != 1 {
				s.Errorf("an editor that has added %s, and whose neighbour was refused, finds %v", id, found)
			}
			if writer == 0 {
				return refused
			}
			return nil
		})
	}
	var working sync.WaitGroup
	for writer := range writers {
		working.Go(func() {
			for batch := range batches {
				if err := write(writer, batch); (writer == 0) != errors.Is(err, refused) || writer > 0 && err != nil {
					s.Errorf("writer %d got %v", writer, err)
				}
				s.read(func(r store.Reader) {
					all := historiesOf(r)
					a, b, bank := len(all["a"]), len(all["b"]), len(r.Bank().Exercises)
					if a != b || a+b != r.Info().Responses || a != bank {
						s.Errorf("a reader sees %d and %d of %d responses, and %d exercises",
							a, b, r.Info().Responses, bank)
					}
				})
				if writer == 1 && batch%10 == 0 {
					must(s.store.Compact(s.Context()))
				}
			}
		})
	}
	working.Wait()
	s.read(func(r store.Reader) {
		if kept := r.Info().Responses; kept != 2*(writers-1)*batches {
			s.Errorf("%d responses were kept", kept)
		}
	})
}
