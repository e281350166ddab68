package ingest

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"cogdiag/host/internal/dataset"
)

var assistmentsSchema = schema{required: 5, columns: []column{
	named("student", "userid"), named("exercise", "problemid"), named("score", "correct"), named("concepts", "skillid"),
	named("order_id", "problemlogid"), named("skill_name", "skill"), named("time", "starttime"),
}}

// The places of assistmentsSchema's own columns.
const (
	logSkills = 3 + iota
	logOrder
	logSkillNames
	logTime
)

// loggedAnswer is a row of an ASSISTments log.
type loggedAnswer struct {
	order    float64
	student  dataset.StudentRef
	exercise dataset.ExerciseRef
	score    score
	time     moment
}

func isAssistments(r *reader, s *sheet) bool { return r.hasHeader(s, assistmentsSchema) }

// readAssistments reads a log in which order_id numbers the answers. An answer has a row for each of its skills,
// or one row with the skills joined by _.
func (r *reader) readAssistments(s *sheet) error {
	h, err := r.findHeader(s, assistmentsSchema)
	if err = cmp.Or(r.checkMatrixHasIDs(s), err); err != nil {
		return err
	}
	// The names are decoded here, as ASSISTments does not write UTF-8. Every other cell that is read is a number.
	namesAt := h.positions[logSkillNames]
	h.positions[logSkillNames] = -1
	h.claimed = []int{namesAt}
	times := r.newTimeParser(s, &h, logTime)
	var answers []loggedAnswer
	var blank, noSkill int
	err = r.readRows(s, h, func(row *table) (err error) {
		if isSummaryOfLog(row) {
			blank++
			return nil
		}
		var answer loggedAnswer
		if answer.student, err = r.studentRef(row.cells[0]); err != nil {
			return err
		}
		if r.qMatrix != nil {
			answer.exercise, err = r.answered(row.cells[1])
		} else {
			skills := r.skillsOf(row.cells[logSkills], cleanCell(at(row.record, namesAt)))
			if len(skills) == 0 {
				noSkill++
			}
			answer.exercise, err = r.tag(row.cells[1], skills)
		}
		if err != nil || r.isUnanswered(row.cells[2], "") {
			blank++
			return err
		}
		if answer.order, err = parseNumber("order_id", row.cells[logOrder], h.delimiter); err != nil {
			return err
		}
		if answer.score, err = parseScore(row.cells[2], "", h.delimiter); err != nil {
			return err
		}
		answer.time, err = times.parse(row)
		answers = append(answers, answer)
		return err
	})
	if err != nil {
		return err
	}
	distinct := r.inOrderOnce(s, answers)
	if noSkill > 0 {
		r.note(s.path, "rows_without_skill", "rows with no skill, kept as answers that tag nothing: {count}", noSkill)
	}
	r.noteUnscored(s.path, blank)
	for _, answer := range distinct {
		response := answer.score.response(answer.time)
		response.Order = max(0, int64(answer.order))
		if err := r.add(answer.student, answer.exercise, &response); err != nil {
			return atRow(s.path, 0, err)
		}
	}
	return nil
}

// inOrderOnce sorts a log's answers, and keeps one of the rows that an answer with several skills has.
func (r *reader) inOrderOnce(s *sheet, answers []loggedAnswer) []loggedAnswer {
	slices.SortFunc(answers, func(a, b loggedAnswer) int {
		if a.order != b.order {
			return cmp.Compare(a.order, b.order)
		}
		return cmp.Or(cmp.Compare(a.student, b.student), cmp.Compare(a.exercise, b.exercise),
			cmp.Compare(a.score.share, b.score.share))
	})
	distinct := slices.Compact(answers)
	if repeats := len(answers) - len(distinct); repeats > 0 {
		r.note(s.path, "order_id_repeated", "rows that repeat an order_id, counted as the same answer: {count}",
			repeats)
	}
	return distinct
}

// skillsOf returns a row's skills, and keeps the first name of each where it is plain which is whose.
func (r *reader) skillsOf(idsCell, namesCell string) []string {
	if isMissing(idsCell) {
		return nil
	}
	// pandas writes 10.0 in a column that has blanks.
	ids := strings.FieldsFunc(strings.TrimSuffix(idsCell, ".0"), func(r rune) bool { return r == '_' || r == ',' })
	names := []string{namesCell}
	if len(ids) > 1 {
		names = strings.Split(namesCell, "_")
	}
	for i, id := range ids {
		if concept := r.concepts[id]; concept.Name == "" && len(names) == len(ids) && !isMissing(names[i]) {
			// The library takes the last character for one that was cut short, hence the line end.
			encoding, _, _ := charset.DetermineEncoding([]byte(names[i]+"\n"), "")
			concept.ID = strings.Clone(id)
			concept.Name, _ = encoding.NewDecoder().String(names[i])
			r.concepts[concept.ID] = concept
		}
	}
	return ids
}
