package main

import (
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// pieces are the students' histories as rows of a sparse matrix. An exercise has a column for its right answers and one
// for its wrong ones, and a score y puts y in the first and 1 - y in the second.
//
// Draws from the prior can stand for a student only if some of them fit the answers, and none fits hundreds of answers
// on dozens of skills. So a long history is cut into pieces, which count as different students. That is a composite
// likelihood: it loses a little of what the answers say, and tends to the same parameters.
type pieces struct {
	columns tensor.Lists
	values  []float32
}

func rightColumn(exercise int) int { return 2 * exercise }
func wrongColumn(exercise int) int { return 2*exercise + 1 }
func exerciseOf(column int32) int  { return int(column / 2) }

// A piece has at most longestPiece answers. Once it has shortestPiece, it also ends where it would span too many
// skills.
const shortestPiece, longestPiece = 8, 48

// cutHistories keeps answers on the same skills together, since they say most about each other.
func cutHistories(cohort *sdk.Cohort, exercises []exercise, mostSkills int) pieces {
	rank := make([]int, len(exercises))
	for place, i := range orderByTags(exercises) {
		rank[i] = place
	}
	var all pieces
	starts := cohort.Responses.Starts(cohort.Students)
	for student := range cohort.Students {
		var history []response
		for i := starts[student]; i < starts[student+1]; i++ {
			history = append(history, response{int(cohort.Responses.Exercise[i]), cohort.Responses.Score[i]})
		}
		slices.SortStableFunc(history, func(a, b response) int { return rank[a.exercise] - rank[b.exercise] })
		for len(history) > 0 {
			length := pieceLength(history, exercises, mostSkills)
			all.add(history[:length])
			history = history[length:]
		}
	}
	return all
}

// orderByTags returns the exercises' indexes, with those that have the same tags next to each other.
func orderByTags(exercises []exercise) []int {
	order := make([]int, len(exercises))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return slices.Compare(exercises[a].tags, exercises[b].tags) })
	return order
}

// pieceLength returns how many of the first responses make a piece.
func pieceLength(history []response, exercises []exercise, mostSkills int) int {
	var skills []int32
	for length, r := range history {
		for _, skill := range exercises[r.exercise].tags {
			if !slices.Contains(skills, skill) {
				skills = append(skills, skill)
			}
		}
		if length == longestPiece || length >= shortestPiece && len(skills) > mostSkills {
			return length
		}
	}
	return len(history)
}

func (p *pieces) add(piece []response) {
	var columns []int32
	for _, r := range piece {
		if r.score > 0 {
			columns = append(columns, int32(rightColumn(r.exercise)))
			p.values = append(p.values, r.score)
		}
		if r.score < 1 {
			columns = append(columns, int32(wrongColumn(r.exercise)))
			p.values = append(p.values, 1-r.score)
		}
	}
	p.columns.Append(columns...)
}

func (p pieces) len() int { return p.columns.Len() }

// row returns the entries of one piece.
func (p pieces) row(piece int) (columns []int32, values []float32) {
	lo, hi := p.columns.Span(piece)
	return p.columns.Index[lo:hi], p.values[lo:hi]
}

// take returns a copy of some of the pieces.
func (p pieces) take(rows []int32) pieces {
	columns, origin := p.columns.TakeRows(rows)
	values := make([]float32, len(origin))
	tensor.Take(values, p.values, origin)
	return pieces{columns, values}
}

// chunk is so few pieces that their weights on all the draws stay in the processor's cache.
type chunk struct {
	pieces
	// dense holds the same matrix in full, if it is full enough for dense products to be quicker.
	dense tensor.Matrix
}

const chunkSize = 48

// chunks returns the listed pieces, in that order.
func (p pieces) chunks(rows []int32, exercises int) []chunk {
	var chunks []chunk
	for some := range slices.Chunk(rows, chunkSize) {
		c := chunk{pieces: p.take(some)}
		if width := 2 * exercises; 4*len(c.values) >= len(some)*width {
			c.dense = tensor.New(len(some), width)
			for piece := range some {
				columns, values := c.row(piece)
				for k, column := range columns {
					c.dense.Row(piece)[column] += values[k]
				}
			}
		}
		chunks = append(chunks, c)
	}
	return chunks
}

// mulAdd adds the chunk times b to dst.
func (c chunk) mulAdd(dst, b tensor.Matrix) {
	if c.dense.Empty() {
		tensor.SparseMulAdd(dst, c.values, c.columns, b)
	} else {
		tensor.MulAdd(dst, c.dense, b)
	}
}

// transposedMulAdd adds the chunk's transpose times b to dst.
func (c chunk) transposedMulAdd(dst, b tensor.Matrix) {
	if c.dense.Empty() {
		tensor.SparseMulAddTransA(dst, c.values, c.columns, b)
	} else {
		tensor.MulAddTransA(dst, c.dense, b)
	}
}
