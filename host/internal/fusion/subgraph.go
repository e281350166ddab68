package fusion

import (
	"slices"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// minNeighbours is how many of an exercise's answers a step keeps, if there are so many. With fewer, a rarely
// answered exercise would look different in training from how it looks when frozen.
const minNeighbours = 24

// selection numbers the nodes of one kind that a batch keeps, in the order that they are added.
type selection struct {
	kept []int32
	// place is each node's new number, or -1.
	place []int32
	// The batch predicts from the first wanted of the kept nodes. The others only send messages.
	wanted int
}

// newSelection keeps the wanted ones of so many nodes. They may repeat.
func newSelection(nodes int, wanted []int32) *selection {
	s := &selection{place: slices.Repeat([]int32{-1}, nodes)}
	s.add(wanted...)
	s.wanted = len(s.kept)
	return s
}

func (s *selection) add(nodes ...int32) {
	for _, node := range nodes {
		if s.place[node] < 0 {
			s.place[node] = int32(len(s.kept))
			s.kept = append(s.kept, node)
		}
	}
}

// cutSubgraph gives the batch a graph of its own, so that a step's cost grows with neither the bank nor the enrolment:
// the students and exercises that it predicts, and after them the neighbours that those hear from.
// Concepts then hear from a sample of their exercises.
func (b *batch) cutSubgraph(a *architecture) {
	whole := b.graph
	students := newSelection(whole[student].count, b.pairs.Student)
	exercises := newSelection(whole[exercise].count, b.pairs.Exercise)
	concepts := newSelection(whole[concept].count, kernel.Count(whole[concept].count))
	b.pairs = sdk.Pairs{
		Student:  kernel.Pick(students.place, b.pairs.Student),
		Exercise: kernel.Pick(exercises.place, b.pairs.Exercise),
	}
	b.cutBank(exercises.kept)
	if a.sends(exercise, student) {
		for _, own := range students.kept {
			exercises.add(whole[student].from[exercise].Row(int(own))...)
		}
	}

	b.graph = new(graph)
	selections := [kinds]*selection{students, exercises, concepts}
	// The exercises go first, since sampling their answers adds students.
	for _, to := range []kind{exercise, student, concept} {
		nodes := whole[to]
		for _, from := range neighbours[to] {
			all, sources := &whole[to].from[from], selections[from]
			var entries kernel.Lists
			switch {
			case !a.sends(from, to):
				entries.Start = make([]int32, len(selections[to].kept)+1)
			case from == student:
				entries = all.sample(selections[to].kept, sources)
			default:
				entries = all.within(selections[to].kept, sources)
			}
			nodes.from[from] = all.take(selections[to].kept, entries, sources)
		}
		nodes.rows = selections[to].kept
		nodes.count, nodes.wanted = len(nodes.rows), selections[to].wanted
		b.graph[to] = nodes
	}
}

func (b *batch) cutBank(kept []int32) {
	tags, entries := b.bank.Tags.TakeRows(kept)
	b.bank.Tags = tags
	b.bank.KnownExercises = len(kept)
	b.bank.Subjective = kernel.Pick(b.bank.Subjective, kept)
	b.bank.Strategies = kernel.Pick(b.bank.Strategies, kept)
	b.rows = map[sdk.Axis][]int32{sdk.AxisExercise: kept, sdk.AxisTag: entries}
}

// take returns a copy of the edges into some nodes. entries lists, for each of those, the edges to keep.
func (e *edges) take(nodes []int32, entries kernel.Lists, sources *selection) edges {
	taken := edges{
		Lists:    kernel.Lists{Start: entries.Start, Index: make([]int32, len(entries.Index))},
		surprise: kernel.Pick(e.surprise, entries.Index),
		gate:     kernel.Pick(e.gate, nodes),
		single:   e.single,
	}
	for i, entry := range entries.Index {
		taken.Index[i] = sources.place[e.Index[entry]]
	}
	if e.row.Len() > 0 {
		row, origin := e.row.TakeRows(nodes)
		taken.row, taken.signs = row, kernel.Pick(e.signs, origin)
	}
	return taken
}

// within lists, for each of some nodes, its edges from the sources that are kept.
func (e *edges) within(nodes []int32, sources *selection) kernel.Lists {
	entries := kernel.Lists{Start: make([]int32, len(nodes)+1)}
	for i, node := range nodes {
		entries.Index = e.appendFrom(entries.Index, node, sources.place, len(sources.kept))
		entries.Start[i+1] = int32(len(entries.Index))
	}
	return entries
}

// sample lists, for each of some nodes, its edges from the sources that are wanted.
// A node with too few of those also keeps others, and their sources join the selection.
func (e *edges) sample(nodes []int32, sources *selection) kernel.Lists {
	entries := kernel.Lists{Start: make([]int32, len(nodes)+1)}
	for i, node := range nodes {
		entries.Index = e.appendFrom(entries.Index, node, sources.place, sources.wanted)
		if found := len(entries.Index) - int(entries.Start[i]); found < minNeighbours {
			entries.Index = e.appendOthers(entries.Index, node, sources, found)
		}
		entries.Start[i+1] = int32(len(entries.Index))
	}
	return entries
}

// appendFrom appends a node's edges from the sources whose places are the first so many.
func (e *edges) appendFrom(entries []int32, node int32, place []int32, first int) []int32 {
	row, count := e.Row(int(node)), len(entries)
	entries = slices.Grow(entries, len(row))[:count+len(row)]
	for i, source := range row {
		// Which edges stay is as good as random, so each is written and only the count depends on it: no branch.
		entries[count] = e.Start[node] + int32(i)
		if uint32(place[source]) < uint32(first) {
			count++
		}
	}
	return entries[:count]
}

// appendOthers makes a node's edges from wanted sources, of which found are known, up to minNeighbours.
// The further ones are evenly spread over the rest.
func (e *edges) appendOthers(entries []int32, node int32, sources *selection, found int) []int32 {
	row := e.Row(int(node))
	others := len(row) - found
	missing := min(minNeighbours-found, others)
	owed := others / 2
	for i, source := range row {
		if uint32(sources.place[source]) < uint32(sources.wanted) {
			continue
		}
		owed += missing
		if owed >= others {
			owed -= others
			sources.add(source)
			entries = append(entries, e.Start[node]+int32(i))
		}
	}
	return entries
}
