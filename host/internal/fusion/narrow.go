package fusion

import (
	"slices"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// minNeighbours is how many of an exercise's answers a step keeps, if there are so many. With fewer, a rarely
// answered exercise would look different in training from how it looks when frozen.
const minNeighbours = 24

// selection numbers the nodes of one kind that a lesson keeps, in the order that they are added.
type selection struct {
	kept []int32
	// place is each node's new number, or -1.
	place []int32
}

func newSelection(nodes int) *selection { return &selection{place: slices.Repeat([]int32{-1}, nodes)} }

func (s *selection) add(nodes ...int32) {
	for _, node := range nodes {
		if s.place[node] < 0 {
			s.place[node], s.kept = int32(len(s.kept)), append(s.kept, node)
		}
	}
}

// narrow gives the lesson a graph of its own, so that a step's cost grows with neither the bank nor the enrolment:
// the students and exercises that it predicts, and after them the neighbours that those listen to.
// Concepts then hear from a sample of their exercises.
func (l *lesson) narrow(a *architecture) {
	whole := l.graph
	students, exercises := newSelection(whole[student].count), newSelection(whole[exercise].count)
	students.add(l.pairs.Student...)
	exercises.add(l.pairs.Exercise...)
	wantedStudents, wantedExercises := len(students.kept), len(exercises.kept)
	l.pairs = sdk.Pairs{Student: kernel.Pick(students.place, l.pairs.Student), Exercise: kernel.Pick(exercises.place, l.pairs.Exercise)}
	l.narrowBank(exercises.kept)

	if a.sends(exercise, student) {
		for _, own := range students.kept {
			exercises.add(whole[student].from[exercise].Row(int(own))...)
		}
	}
	l.graph = &graph{exercise: whole[exercise].take(exercises.kept, wantedExercises), concept: whole[concept]}
	if a.sends(student, exercise) {
		l.graph[exercise].from[student].thin(students, wantedStudents)
	}
	l.graph[student] = whole[student].take(students.kept, wantedStudents)
	places := [kinds][]int32{students.place, exercises.place, kernel.Count(whole[concept].count)}
	for to := range kinds {
		for _, from := range neighbours[to] {
			l.graph[to].from[from].renumber(places[from], a.sends(from, to))
		}
	}
}

func (l *lesson) narrowBank(kept []int32) {
	whole := l.bank
	tags, entries := whole.Tags.TakeRows(kept)
	l.bank.Tags, l.bank.KnownExercises = tags, len(kept)
	l.bank.Subjective, l.bank.Strategies = kernel.Pick(whole.Subjective, kept), kernel.Pick(whole.Strategies, kept)
	l.rows = map[sdk.Axis][]int32{sdk.AxisExercise: kept, sdk.AxisTag: entries}
}

// take returns some nodes, with a copy of the edges into them.
func (n nodes) take(kept []int32, wanted int) nodes {
	n.count, n.wanted, n.rows = len(kept), wanted, kept
	for from := range kinds {
		e := &n.from[from]
		var entries []int32
		if e.Len() > 0 {
			e.Lists, entries = e.TakeRows(kept)
			e.surprise, e.gate = kernel.Pick(e.surprise, entries), kernel.Pick(e.gate, kept)
		}
		if e.row.Len() > 0 {
			e.row, entries = e.row.TakeRows(kept)
			e.signs = kernel.Pick(e.signs, entries)
		}
	}
	return n
}

// thin keeps the edges from the first wanted of sources. A node with too few also keeps others, evenly spread,
// and their sources join the selection.
func (e *edges) thin(sources *selection, wanted int) {
	isWanted := func(source int32) bool { return uint32(sources.place[source]) < uint32(wanted) }
	e.filter(func(node int, kept []int32) []int32 {
		row, near := e.Row(node), 0
		for _, source := range row {
			if isWanted(source) {
				near++
			}
		}
		others := len(row) - near
		missing, owed := min(minNeighbours-near, others), others/2
		for i, source := range row {
			if !isWanted(source) {
				if owed += missing; owed < others {
					continue
				}
				owed -= others
				sources.add(source)
			}
			kept = append(kept, e.Start[node]+int32(i))
		}
		return kept
	})
}

// renumber gives each edge's source its new place. It drops the edge if that is negative, or if no message uses it.
func (e *edges) renumber(place []int32, used bool) {
	e.filter(func(node int, kept []int32) []int32 {
		for entry := e.Start[node]; used && entry < e.Start[node+1]; entry++ {
			if place[e.Index[entry]] >= 0 {
				kept = append(kept, entry)
			}
		}
		return kept
	})
	e.Index = kernel.Pick(place, e.Index)
}

// filter replaces the edges by the entries that keep appends for each node.
func (e *edges) filter(keep func(node int, kept []int32) []int32) {
	starts, kept := make([]int32, e.Len()+1), []int32(nil)
	for node := range e.Len() {
		kept = keep(node, kept)
		starts[node+1] = int32(len(kept))
	}
	e.Lists, e.surprise = kernel.Lists{Start: starts, Index: kernel.Pick(e.Index, kept)}, kernel.Pick(e.surprise, kept)
}
