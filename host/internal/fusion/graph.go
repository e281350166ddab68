package fusion

import (
	"math"

	"cogdiag/host/internal/factor"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
	"cogdiag/sdk/nn"
)

// kind is a kind of node.
type kind int

const (
	student kind = iota
	exercise
	concept
	kinds
)

func (k kind) String() string { return [kinds]string{"student", "exercise", "concept"}[k] }

// neighbours lists the kinds that each kind shares edges with.
var neighbours = [kinds][]kind{student: {exercise}, exercise: {student, concept}, concept: {exercise}}

// gateAnswers is the number of answers at which their messages get half weight.
const gateAnswers = 5

// graph is the nodes to compute, with their inputs. Any frozen exercises and concepts come before them in the indexes.
type graph [kinds]nodes

type nodes struct {
	// The last layer computes only the first wanted of the count nodes.
	count, wanted int
	// factors is the posterior mean and two functions of the degree.
	factors, text kernel.Matrix
	// rows gives each node's row in those two, which batches share. Nil means in order.
	rows []int32
	// from holds the edges from each neighbouring kind.
	from [kinds]edges
}

type edges struct {
	kernel.Lists
	// surprise is 2 (score - p) for each edge that is an answer, and nil for tags.
	surprise []float32
	// gate scales each node's message: it is 0 without edges, and small after few answers.
	gate []float32
	// row is the node's row of the response matrix (equation 3) along these edges, if those are its features.
	row   kernel.Lists
	signs []float32
	// single means that no node has two edges, so there is nothing for attention to choose.
	single bool
}

// scope says which nodes a graph computes: every student, and the exercises and concepts from these indexes on.
type scope struct {
	firstExercise, firstConcept int
	// exerciseAnswers is each exercise's degree, if the cohort is only a sample.
	exerciseAnswers []int32
	// studentColumns places each student in the response matrix, with -1 for a newcomer. Nil means in order.
	studentColumns []int32
}

func newGraph(a *architecture, cohort *factor.Cohort, s scope) *graph {
	bank, g := cohort.Bank(), new(graph)
	students := &g[student]
	// A student's degree is left out. With it, an answer that the factors fully expected would still move the
	// diagnosis, and as often the wrong way as the right.
	students.setFactors(cohort.Students(), nil)
	students.text = cohort.MeanOverAttempts(bank.ExerciseText)

	// Most settings see a student through theta alone, and are spared a list of their answers.
	attempts := kernel.Lists{Start: make([]int32, students.count+1)}
	var scores, residuals []float32
	if a.readsAnswers() || s.firstExercise < bank.Tags.Len() {
		attempts, scores, residuals = cohort.Attempts()
	}
	surprise := make([]float32, len(residuals))
	kernel.Linear(surprise, residuals, 2, 0)
	students.from[exercise] = a.answerEdges(attempts, surprise, nil)
	if a.features == featuresRows {
		students.from[exercise].setRow(scores, bank.KnownExercises, nil)
	}
	if s.firstExercise < bank.Tags.Len() {
		g.addExercises(a, cohort, surprise, s)
	}
	if s.firstConcept < len(bank.Concepts) {
		g.addConcepts(a, cohort.Model, s.firstConcept)
	}
	return g
}

func (g *graph) addExercises(a *architecture, cohort *factor.Cohort, surprise []float32, s scope) {
	bank, n := cohort.Bank(), &g[exercise]
	first, end := s.firstExercise, bank.Tags.Len()
	answers, origin := cohort.Answers.ByStudent.Transpose(end)
	answers = answers.RowRange(first, end)
	if s.exerciseAnswers == nil {
		s.exerciseAnswers = answers.Lengths()
	}
	n.from[student] = a.answerEdges(answers, kernel.Pick(surprise, origin), s.exerciseAnswers)
	n.from[concept] = tagEdges(bank.Tags.RowRange(first, end))
	n.setFactors(cohort.Exercises().RowRange(first, end), s.exerciseAnswers)
	n.text = tail(bank.ExerciseText, first)
	if a.features == featuresRows {
		n.from[student].setRow(kernel.Pick(cohort.Answers.Score, origin), math.MaxInt32, s.studentColumns)
		n.from[concept].setRow(nil, bank.KnownConcepts, nil)
	}
}

func (g *graph) addConcepts(a *architecture, factors *factor.Model, first int) {
	bank, n := factors.Bank(), &g[concept]
	tagged, _ := bank.Tags.Transpose(len(bank.Concepts))
	tagged = tagged.RowRange(first, len(bank.Concepts))
	n.from[exercise] = tagEdges(tagged)
	n.setFactors(meanOver(tagged, factors.Exercises()), tagged.Lengths())
	n.text = tail(bank.ConceptText, first)
	if a.features == featuresRows {
		n.from[exercise].setRow(nil, bank.KnownExercises, nil)
	}
}

// features returns the rows of nodes lo to hi-1 in factors or text.
func (n *nodes) features(t *nn.Tape, all kernel.Matrix, lo, hi int) *nn.Var {
	if n.rows == nil {
		return nn.Constant(all.RowRange(lo, hi))
	}
	return t.Gather(nn.Constant(all), n.rows[lo:hi])
}

// factorFeatures is the width of nodes.factors: a mean of rank + 1 values, and two for the degree.
func factorFeatures(rank int) int { return rank + 3 }

func (n *nodes) setFactors(means kernel.Matrix, degree []int32) {
	n.count, n.wanted = means.Rows, means.Rows
	n.factors = kernel.New(means.Rows, means.Cols+2)
	n.factors.ColRange(0, means.Cols).CopyFrom(means)
	for node, edges := range degree {
		size, row := float64(edges+1), n.factors.Row(node)
		row[means.Cols] = float32(math.Log(size)/3 - 1)
		row[means.Cols+1] = float32(1 / math.Sqrt(size))
	}
}

func tagEdges(lists kernel.Lists) edges {
	e := edges{Lists: lists, gate: make([]float32, lists.Len()), single: true}
	for node, degree := range lists.Lengths() {
		e.gate[node] = float32(min(degree, 1))
		e.single = e.single && degree < 2
	}
	return e
}

// answerEdges takes each node's degree from lists, unless it is given.
func (a *architecture) answerEdges(lists kernel.Lists, surprise []float32, degree []int32) edges {
	e := tagEdges(lists)
	if !a.surprise {
		return e
	}
	if degree == nil {
		degree = lists.Lengths()
	}
	e.surprise = surprise
	for node, answers := range degree {
		e.gate[node] *= float32(answers) / float32(answers+gateAnswers)
	}
	return e
}

// setRow keeps the edges whose far end has a column, below known: +1 for a tag or a right answer, -1 for a wrong one.
func (e *edges) setRow(scores []float32, known int, columns []int32) {
	var row []int32
	for node := range e.Len() {
		row = row[:0]
		for entry := e.Start[node]; entry < e.Start[node+1]; entry++ {
			column, sign := e.Index[entry], float32(1)
			if columns != nil {
				column = columns[column]
			}
			if scores != nil {
				sign = 2*scores[entry] - 1
			}
			if column >= 0 && int(column) < known {
				row = append(row, column)
				e.signs = append(e.signs, sign)
			}
		}
		e.row.Append(row...)
	}
}

// evenShares returns one over its row's length for each entry, in dst.
func evenShares(dst []float32, lists kernel.Lists) []float32 {
	rest := dst
	for i := range lists.Len() {
		n := len(lists.Row(i))
		clear(rest[:n])
		kernel.Linear(rest[:n], rest[:n], 0, 1/float32(n))
		rest = rest[n:]
	}
	return dst
}

// meanOver averages the rows of x that each row of lists names.
func meanOver(lists kernel.Lists, x kernel.Matrix) kernel.Matrix {
	mean := kernel.New(lists.Len(), x.Cols)
	if !x.Empty() {
		kernel.ParallelBlocks(lists.Len(), blockNodes, func(lo, hi int) {
			block := lists.RowRange(lo, hi)
			kernel.EdgeSum(mean.RowRange(lo, hi), evenShares(make([]float32, len(block.Entries())), block), x, block)
		})
	}
	return mean
}

// tail returns the rows of m from first on, if it has any.
func tail(m kernel.Matrix, first int) kernel.Matrix { return m.RowRange(min(first, m.Rows), m.Rows) }

// sizes counts the nodes of each kind.
func sizes(students int, bank *sdk.Bank) [kinds]int {
	return [kinds]int{students, bank.Tags.Len(), len(bank.Concepts)}
}
