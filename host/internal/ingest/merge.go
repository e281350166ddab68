package ingest

import (
	"slices"

	"cogdiag/sdk"
)

// nameExercises settles the ids of the grids' columns. Q1 in one quiz need not be Q1 in the next, so an id
// may get its quiz's label before it, as in week2:Q1.
func (r *reader) nameExercises(quizzes []quiz) error {
	several := len(quizzes) > 1
	quizzes = slices.DeleteFunc(slices.Clone(quizzes), func(q quiz) bool { return q.grid == nil })
	firstIn := map[string]*sheet{}
	var clash error
	for _, q := range quizzes {
		q.grid.isOneOfSeveral = several
		own := map[string]bool{}
		for _, column := range q.grid.columns {
			if own[column.id] {
				return sdk.Invalid(q.path, "two columns are named %.60q; remove or rename one", column.id)
			}
			own[column.id] = true
			other, isShared := firstIn[column.id]
			if !isShared {
				firstIn[column.id] = q.sheet
			} else if clash == nil && r.isUndecided(q, column) {
				clash = sdk.Invalid(q.path, "%.60q is in %s too, and could be the same exercise or one of another quiz; choose with --quizzes %s or --quizzes %s",
					column.id, other.path, sameQuiz, separateQuizzes)
			}
		}
	}
	if clash != nil {
		return clash
	}
	var placed []string
	for _, q := range quizzes {
		var ids []string
		for i, column := range q.grid.columns {
			id := r.describedID(q, column)
			switch {
			case id != "":
			case r.Quizzes == separateQuizzes || q.grid.slots && r.Quizzes != sameQuiz:
				id = labelled(q, column.id)
			default:
				id = column.id
			}
			q.grid.columns[i].id, ids = id, append(ids, id)
		}
		switch {
		case r.unplaced == nil:
		case placed == nil:
			if err := r.placeMatrix(ids, 1); err != nil {
				return err
			}
			placed = ids
		case !slices.Equal(placed, ids):
			return sdk.Invalid(r.qMatrix.path, "the rows have no ids, and the quizzes have different exercises; add a first column, exercise")
		}
	}
	return nil
}

// isUndecided reports whether nothing tells what a column is, given that another quiz has one of its name.
func (r *reader) isUndecided(q quiz, column gridColumn) bool {
	id := r.describedID(q, column)
	switch {
	case r.Quizzes != "":
		return false
	case q.grid.slots: // They are separate, yet the Q-matrix has one row for both.
		return id != "" && id != labelled(q, column.id)
	default:
		return id == "" && !q.grid.fromPlatform && r.unplaced == nil
	}
}

func labelled(q quiz, id string) string { return q.label + ":" + id }

// describedID returns the id under which the Q-matrix or the model has a column, or "".
func (r *reader) describedID(q quiz, column gridColumn) string {
	candidates := []string{labelled(q, column.id)}
	if r.Quizzes != separateQuizzes {
		candidates = append(append(candidates, column.id), column.spellings...)
	}
	return at(candidates, slices.IndexFunc(candidates, r.isDescribed))
}
