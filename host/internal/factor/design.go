package factor

import (
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// The scale of a feature is the prior deviation of its coefficient, in units of what the features leave unexplained.
const interceptScale, tagScale, textScale = 10, 0.7, 0.15

// maxTextComponents leaves out all but the leading ones, since the regression's cost is their square.
const maxTextComponents = 64

func textComponents(bank *sdk.Bank) int { return min(bank.ExerciseText.Cols, maxTextComponents) }

// design is what the exercises' prior means are regressed on, a row each.
type design struct {
	// tags has tagFeatures columns: a constant and the known concepts. Those of text follow.
	tags        sparse
	tagFeatures int
	text        kernel.Matrix
}

// newDesign describes the bank's exercises from first on.
func newDesign(bank *sdk.Bank, first int) design {
	d := design{tagFeatures: 1 + bank.KnownConcepts, text: kernel.New(bank.Tags.Len()-first, textComponents(bank))}
	var index []int32
	for exercise := first; exercise < bank.Tags.Len(); exercise++ {
		index = append(index[:0], 0)
		d.tags.values = append(d.tags.values, interceptScale)
		tags := bank.Tags.Row(exercise)
		for _, concept := range tags {
			if int(concept) < bank.KnownConcepts {
				index = append(index, 1+concept)
				d.tags.values = append(d.tags.values, tagScale/float32(len(tags)))
			}
		}
		d.tags.Append(index...)
		if d.text.Cols > 0 {
			kernel.Linear(d.text.Row(exercise-first), bank.ExerciseText.Row(exercise)[:d.text.Cols], textScale, 0)
		}
	}
	return d
}

func (d design) features() int { return d.tagFeatures + d.text.Cols }

func (d design) withoutText() design {
	return design{d.tags, d.tagFeatures, kernel.New(d.text.Rows, 0)}
}

func (d design) takeRows(rows []int32) design {
	return design{d.tags.takeRows(rows), d.tagFeatures, d.text.TakeRows(rows)}
}

// split cuts a matrix with a row per feature into the rows of the tags and those of the text.
func (d design) split(x kernel.Matrix) (tags, text kernel.Matrix) {
	return x.RowRange(0, d.tagFeatures), x.RowRange(d.tagFeatures, x.Rows)
}

// times returns what the coefficients predict for each row.
func (d design) times(coefficients kernel.Matrix) kernel.Matrix {
	product := kernel.New(d.text.Rows, coefficients.Cols)
	d.predict(product, coefficients)
	return product
}

// predict is [design.times] into dst.
func (d design) predict(dst, coefficients kernel.Matrix) {
	const rowsPerTask = 2048
	ofTags, ofText := d.split(coefficients)
	kernel.ParallelBlocks(dst.Rows, rowsPerTask, func(lo, hi int) {
		block, tags := dst.RowRange(lo, hi), d.tags.RowRange(lo, hi)
		clear(block.Data)
		kernel.EdgeSum(block, d.tags.values[tags.Start[0]:], ofTags, tags)
		kernel.MulAdd(block, d.text.RowRange(lo, hi), ofText)
	})
}
