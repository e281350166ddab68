package ingest

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"cogdiag/host/internal/message"
)

var (
	// keyColumn heads the right answers in a file, and labels their row in a gradebook.
	keyColumn = named("key",
		"answerkey correctanswer correctanswers rightanswer rightanswers solution solutions markscheme")
	keySchema = schema{required: 2, ranked: true, columns: []column{
		named("exercise", strings.Join(exerciseColumn.aliases, " ")+" questionnumber id q no"),
		named("key", strings.Join(keyColumn.aliases, " ")+" answer answers correct response/mapping"),
		named("max_score", "points marks pointvalue outof"),
	}}
)

// answerKey is the right answers to one question, as [asAnswer] has them, and its full marks or 0.
type answerKey struct {
	answers []string
	outOf   float64
}

// parseKey returns the answers that a cell of a key accepts, or nil. Several are joined by |.
func parseKey(cell string) (answers []string) {
	for _, answer := range splitList(cell) {
		answers = append(answers, asAnswer(answer))
	}
	// An answer may have a | of its own, as in |x|.
	if strings.HasPrefix(cell, listSeparator) || strings.HasSuffix(cell, listSeparator) {
		return []string{asAnswer(cell)}
	}
	return answers
}

// asAnswer drops what does not change an answer: case, spacing, a number's notation, and the order of several letters.
func asAnswer(cell string) string {
	if len(cell) == 1 {
		return strings.ToLower(cell)
	}
	cell = strings.ToLower(strings.Join(strings.Fields(norm.NFC.String(narrow(cell))), " "))
	if number, ok := asNumber(cell); ok && !thousands.MatchString(cell) {
		return strconv.FormatFloat(number, 'g', -1, 64)
	}
	letters := strings.FieldsFunc(cell, func(r rune) bool { return r == ',' || r == ';' || r == ' ' })
	isNoLetter := func(letter string) bool { return len(letter) > 1 || letter < "a" || letter > "z" }
	if slices.ContainsFunc(letters, isNoLetter) {
		return cell
	}
	slices.Sort(letters)
	return strings.Join(letters, "")
}

func isNoAnswer(cell string) bool { return isMissing(cell) && !strings.EqualFold(cell, "none") }

// markAnswer marks what a student chose. "None" and "AB" are answers here, where among marks they would be no mark.
func (r *reader) markAnswer(cell string, key []string, outOf float64) (cellMark, error) {
	switch {
	case cell == uncalculated:
		return cellMark{}, errUncalculated
	case !utf8.ValidString(cell): // Its letters would all compare as equal.
		return cellMark{}, errNotUTF8
	case slices.Contains(key, asAnswer(cell)):
		return cellMark{points: outOf, outOf: outOf, marks: outOf}, nil
	case len(cell) > len("ab") && isAbsence(cell):
		return cellMark{isAbsent: true}, nil
	case isNoAnswer(cell) || r.isMissingCode(cell, -1):
		return cellMark{}, nil
	default:
		return cellMark{outOf: outOf}, nil
	}
}

// readKey reads a file of right answers: a row for each question, or a header of questions above one row.
func (r *reader) readKey(s *sheet) error {
	if h, err := r.findHeader(s, keySchema); err == nil {
		return r.readRows(s, h, r.keepKeyRow)
	}
	rows := s.evenTop()
	if len(rows) < 2 || len(rows) > 3 && len(rows[len(rows)-3].cells) > 1 {
		return message.Invalid(s.path, "key_unreadable",
			"this is not a key; give it the columns exercise,key and a row for each question")
	}
	headings, answers := rows[len(rows)-2].cells, rows[len(rows)-1]
	if !utf8.ValidString(strings.Join(answers.cells, ",")) {
		return atRow(s.path, answers.line, errNotUTF8)
	}
	for position, heading := range headings {
		if heading == "" || position == 0 && r.wideKey().goesBy(heading) {
			continue
		}
		if err := r.keepKey(heading, answerKey{answers: parseKey(at(answers.cells, position))}); err != nil {
			return atRow(s.path, answers.line, err)
		}
	}
	return nil
}

// readKeyAmongTags reads the key column of a Q-matrix, if it has one.
func (r *reader) readKeyAmongTags(s *sheet) error {
	h, err := r.findHeader(s, keySchema.withAliases(1, strings.Join(keyColumn.aliases, " ")))
	if err != nil || r.Key != "" || r.unplaced != nil {
		return nil //nolint:nilerr // Most have none.
	}
	return s.scan(h, r.keepKeyRow)
}

func (r *reader) keepKeyRow(row *table) (err error) {
	key := answerKey{answers: parseKey(row.cells[1])}
	if !isMissing(row.cells[2]) {
		if key.outOf, err = parseMaximum(row.cells[2], row.header.delimiter); err != nil {
			return err
		}
	}
	return r.keepKey(row.cells[0], key)
}

func (r *reader) keepKey(question string, key answerKey) error {
	if key.answers == nil {
		return nil
	}
	return keep(r.keys, "exercise", asQuestion(question), key)
}

// asQuestion drops what does not change which question a key is for.
func asQuestion(heading string) string { return looseID(narrow(heading)) }

// keyOf returns what a file of right answers has for a question in a sheet. A bare number stands for Q and that number.
func (r *reader) keyOf(s *sheet, heading string) answerKey {
	heading = asQuestion(heading)
	inThisSheet := strings.ToLower(s.label) + ":" + heading
	for _, name := range []string{inThisSheet, heading, strings.TrimPrefix(heading, "q"), "q" + heading} {
		if key, ok := r.keys[name]; ok {
			return key
		}
	}
	return answerKey{}
}

func chooseKey() Choice {
	return choose(option("key", "FILE"), "choice_key", "Name the file of right answers")
}

// errNeedsKey is for a column that holds what the students chose.
func errNeedsKey(heading string, choices ...Choice) error {
	give := option("key", "FILE")
	return doubt(
		invalid("answers_need_key",
			"{heading:q} holds the answers that were chosen, not marks; add a row labelled KEY with the "+
				"right answers under the header, or give them in a file with {option}", heading, give),
		append([]Choice{chooseKey()}, choices...)...)
}
