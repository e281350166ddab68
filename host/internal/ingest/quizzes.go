package ingest

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"time"

	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// The files of the standard folder that say which quizzes the responses were given in, and what else students are
// called.
const (
	quizzesFile  = "quizzes.csv"
	sittingsFile = "sittings.csv"
	aliasesFile  = "aliases.csv"
)

var (
	quizzesSchema  = schema{columns: plain("quiz", "heading", "exercise", "max_score", "name"), required: 3}
	sittingsSchema = schema{columns: plain("sitting", "quiz", "date", "attempt", "source"), required: 2}
	aliasesSchema  = schema{columns: plain("student", "source", "alias"), required: 3}
)

var quizSchemas = map[string]schema{"quizzes": quizzesSchema, "sittings": sittingsSchema, "aliases": aliasesSchema}

// isQuizTable goes by the header too, since a gradebook may well be called quizzes.
func (r *reader) isQuizTable(s *sheet) bool {
	want, ok := quizSchemas[s.name]
	return ok && r.hasHeader(s, want)
}

func (r *reader) isQuizFile(f file) bool {
	_, isNamedSo := quizSchemas[bare(f.stem())]
	return isNamedSo && r.quizFileFault(f) == nil
}

// quizFileFault says why a file with the name of one of the three cannot be read as that. It is nil for any other name.
func (r *reader) quizFileFault(f file) error {
	want, isNamedSo := quizSchemas[bare(f.stem())]
	if !isNamedSo {
		return nil
	}
	sheets, err := r.sheetsOf(f)
	if err == nil {
		_, err = r.findHeader(sheets[0], want)
	}
	return err
}

// readQuizzes adds the quizzes and the aliases to a dataset. A row about an exercise or a student that is no longer in
// it is passed over, so that either can be taken out of the other files alone.
func (r *reader) readQuizzes(data *dataset.Dataset) error {
	quizzes := map[string]*dataset.Quiz{}
	sittings := map[string]bool{}
	questions := map[[2]string]bool{}
	for _, table := range []struct {
		name string
		read func(s *sheet) error
	}{
		{"quizzes", func(s *sheet) error {
			return r.readTable(s, quizzesSchema, func(row *table) error {
				return r.readQuestion(row, data, quizzes, questions)
			})
		}},
		{"sittings", func(s *sheet) error { return r.readSittings(s, quizzes, sittings) }},
		{"aliases", func(s *sheet) error {
			return r.readTable(s, aliasesSchema, func(row *table) error { return r.readAlias(row, data) })
		}},
	} {
		for _, s := range r.withRole(quizzesRole) {
			if s.name != table.name {
				continue
			}
			if err := table.read(s); err != nil {
				return err
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(quizzes)) {
		if quiz := quizzes[id]; len(quiz.Questions)+len(quiz.Sittings) > 0 {
			data.Quizzes = append(data.Quizzes, *quiz)
		}
	}
	if r.strayAliases > 0 {
		r.note(aliasesFile, "aliases_unused",
			"rows skipped for naming no student of the other files: {count}", r.strayAliases)
	}
	return nil
}

func (r *reader) readQuestion(
	row *table,
	data *dataset.Dataset,
	quizzes map[string]*dataset.Quiz,
	seen map[[2]string]bool,
) error {
	id, heading, exercise := r.shared(row.cells[0]), r.shared(row.cells[1]), r.shared(row.cells[2])
	name := cmp.Or(r.shared(row.cells[4]), id)
	if err := cmp.Or(dataset.CheckID("quiz", id), change.CheckQuizName("name", name)); err != nil {
		return err
	}
	if quizzes[id] == nil {
		quizzes[id] = &dataset.Quiz{ID: id, Name: name}
	}
	question := dataset.Question{Heading: cmp.Or(heading, exercise), Exercise: exercise}
	if !isMissing(row.cells[3]) {
		fullMarks, err := parseMaximum(row.cells[3], row.header.delimiter)
		if err != nil {
			return err
		}
		question.MaxScore = float32(fullMarks)
	}
	_, isInData := data.ExerciseIndex(exercise)
	if (isInData || r.isDescribed(exercise)) && !seen[[2]string{id, exercise}] {
		seen[[2]string{id, exercise}] = true
		quizzes[id].Questions = append(quizzes[id].Questions, question)
	}
	return nil
}

func (r *reader) readSittings(s *sheet, quizzes map[string]*dataset.Quiz, seen map[string]bool) error {
	h, err := r.findHeader(s, sittingsSchema)
	if err != nil {
		return err
	}
	const dateColumn = 2
	dates := r.newTimeParser(s, &h, dateColumn)
	dates.zone = time.UTC // A sitting stays on the day that is written, in any zone.
	return r.readRows(s, h, func(row *table) error { return r.readSitting(row, dates, quizzes, seen) })
}

func (r *reader) readSitting(
	row *table,
	dates *timeParser,
	quizzes map[string]*dataset.Quiz,
	seen map[string]bool,
) error {
	sitting := dataset.Sitting{ID: r.shared(row.cells[0]), Source: r.shared(row.cells[4])}
	quiz := quizzes[row.cells[1]]
	switch err := dataset.CheckID("sitting", sitting.ID); {
	case err != nil:
		return err
	case quiz == nil:
		return message.Invalid("quiz", "quiz_not_listed",
			"unknown quiz {quiz:q}; add its questions to {file}, or correct the id", row.cells[1], quizzesFile)
	case seen[sitting.ID]:
		return dataset.ListedTwice("sitting", sitting.ID)
	}
	seen[sitting.ID] = true
	if attempt, ok := asNumber(row.cells[3]); ok && attempt > 0 && attempt < 1e6 {
		sitting.Attempt = int(attempt)
	}
	when, err := dates.parse(row)
	if err != nil {
		return err
	}
	sitting.Date = change.DateOf(when.Time)
	quiz.Sittings = append(quiz.Sittings, sitting)
	return nil
}

func (r *reader) readAlias(row *table, data *dataset.Dataset) error {
	alias := dataset.Alias{Source: r.shared(row.cells[1]), ID: r.shared(row.cells[2])}
	if err := cmp.Or(dataset.CheckID("source", alias.Source), dataset.CheckID("alias", alias.ID)); err != nil {
		return err
	}
	i, found := data.StudentIndex(row.cells[0])
	switch {
	case !found:
		r.strayAliases++
	case slices.Contains(data.Students[i].Aliases, alias):
	case len(data.Students[i].Aliases) == maxAliases:
		return invalid("too_many_aliases",
			"{student:q} has more than {limit} aliases; remove some", row.cells[0], maxAliases)
	default:
		data.Students[i].Aliases = append(data.Students[i].Aliases, alias)
	}
	return nil
}

const maxAliases = 1000

func quizFiles(data *dataset.Dataset) []standardFile {
	hasAliases := slices.ContainsFunc(data.Students, func(s dataset.Student) bool { return len(s.Aliases) > 0 })
	return []standardFile{
		{quizzesFile, len(data.Quizzes) > 0, rowWriter(quizRows(data))},
		{sittingsFile, len(data.Quizzes) > 0, rowWriter(sittingRows(data))},
		{aliasesFile, hasAliases, rowWriter(aliasRows(data))},
	}
}

func quizRows(data *dataset.Dataset) iter.Seq[[]string] {
	return rowsOf(quizzesSchema.names(), data.Quizzes, func(quiz dataset.Quiz) (rows [][]string) {
		for _, question := range quiz.Questions {
			fullMarks := ""
			if question.MaxScore != 0 {
				fullMarks = strconv.FormatFloat(float64(question.MaxScore), 'f', -1, 32)
			}
			rows = append(rows, []string{quiz.ID, question.Heading, question.Exercise, fullMarks, quiz.Name})
		}
		if len(rows) == 0 {
			rows = append(rows, []string{quiz.ID, "", "", "", quiz.Name})
		}
		return rows
	})
}

func sittingRows(data *dataset.Dataset) iter.Seq[[]string] {
	return rowsOf(sittingsSchema.names(), data.Quizzes, func(quiz dataset.Quiz) (rows [][]string) {
		for _, sitting := range quiz.Sittings {
			attempt := ""
			if sitting.Attempt != 0 {
				attempt = strconv.Itoa(sitting.Attempt)
			}
			rows = append(rows, []string{sitting.ID, quiz.ID, sitting.Date, attempt, sitting.Source})
		}
		return rows
	})
}

func aliasRows(data *dataset.Dataset) iter.Seq[[]string] {
	return rowsOf(aliasesSchema.names(), data.Students, func(student dataset.Student) (rows [][]string) {
		for _, alias := range student.Aliases {
			rows = append(rows, []string{student.ID, alias.Source, alias.ID})
		}
		return rows
	})
}
