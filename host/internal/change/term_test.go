package change_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"cogdiag/host/internal/change"
)

var terms = flag.Int("terms", 200, "how many random terms to play")

// randomTerm is a teacher who keeps a known term's marks in sheets of random dress, and answers any question truly.
type randomTerm struct {
	*school
	random *rand.Rand
	// The teacher's habits last for the term.
	naming                       int
	hasIDs, hasClasses, hasDates bool
	classes                      [][]*pupil
	sittings                     []*trueSitting
	uploads, uploadsWithQuestion int
	reasons                      map[string]int
}

type pupil struct {
	name, id, class string
	ability         float64
	// storedAs is the id that they were given.
	storedAs string
}

type trueQuiz struct {
	week         int
	difficulties []float64
	fullMarks    []int
	storedAs     string
}

type trueSitting struct {
	quiz     *trueQuiz
	pupils   []*pupil
	isRetake bool
	// marks has -1 for none.
	marks    [][]int
	storedAs string
}

func (t *randomTerm) chance(p float64) bool { return t.random.Float64() < p }

func pick[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

func newRandomTerm(tb testing.TB, seed uint64, reasons map[string]int) *randomTerm {
	t := &randomTerm{school: newSchool(tb), random: rand.New(rand.NewPCG(seed, 16)), reasons: reasons}
	t.naming, t.hasIDs, t.hasClasses, t.hasDates = t.random.IntN(6), t.chance(0.3), t.chance(0.6), t.chance(0.4)
	for class := range 1 + t.random.IntN(2) {
		var members []*pupil
		for i, name := range pupils(class, 16+t.random.IntN(15)) {
			members = append(members, &pupil{
				name:    name,
				id:      fmt.Sprint(4000 + 100*class + 3*i),
				class:   "7" + string(rune('a'+class)),
				ability: 0.5 + t.random.NormFloat64(),
			})
		}
		t.classes = append(t.classes, members)
	}
	if len(t.classes) > 1 && t.chance(0.05) {
		t.classes[1][3].name = t.classes[0][3].name
	}
	return t
}

func (t *randomTerm) sit(quiz *trueQuiz, pupils []*pupil, isRetake bool) *trueSitting {
	var abilities []float64
	for _, p := range pupils {
		abilities = append(abilities, p.ability+map[bool]float64{true: 0.5}[isRetake])
	}
	s := &trueSitting{
		quiz:     quiz,
		pupils:   pupils,
		isRetake: isRetake,
		marks:    drawMarks(t.random, abilities, quiz.difficulties, quiz.fullMarks),
	}
	for i := range s.marks {
		if !isRetake && t.chance(0.05) {
			s.marks[i] = slices.Repeat([]int{-1}, len(quiz.fullMarks))
		}
	}
	t.sittings = append(t.sittings, s)
	return s
}

func (t *randomTerm) play() {
	questions, hasPoints := 6+t.random.IntN(7), t.chance(0.5)
	weeks := []int{1, 2, 3, 4, 5, 6}[:3+t.random.IntN(4)]
	if t.chance(0.3) { // An older quiz comes late.
		weeks[0], weeks[2] = weeks[2], weeks[0]
	}
	for _, week := range weeks {
		if t.chance(0.2) {
			questions = 6 + t.random.IntN(7)
		}
		quiz := &trueQuiz{week: week, difficulties: normals(t.random, questions, 0)}
		for range questions {
			quiz.fullMarks = append(quiz.fullMarks, 1+map[bool]int{true: t.random.IntN(4)}[hasPoints])
		}
		for _, class := range t.classes {
			t.upload(t.sit(quiz, class, false), false)
		}
		if t.chance(0.6) {
			t.revisit(pick(t.random, t.sittings...))
		}
	}
}

// revisit sends a sheet again, as it was or corrected, or has some of its pupils sit its quiz again.
func (t *randomTerm) revisit(s *trueSitting) {
	row, column := t.random.IntN(len(s.pupils)), t.random.IntN(len(s.quiz.fullMarks))
	switch t.random.IntN(5) {
	case 0:
		for range 1 + t.random.IntN(4) {
			s.marks[t.random.IntN(len(s.pupils))][column] = t.random.IntN(s.quiz.fullMarks[column] + 1)
		}
	case 1:
		s.marks[row] = slices.Repeat([]int{-1}, len(s.quiz.fullMarks))
	case 2:
		s.quiz.fullMarks[column]++
	case 3:
		isRetaken := slices.ContainsFunc(
			t.sittings,
			func(other *trueSitting) bool { return other.quiz == s.quiz && other.isRetake },
		)
		if !isRetaken {
			t.upload(t.sit(s.quiz, s.pupils[:5+t.random.IntN(4)], true), false)
			return
		}
	}
	t.upload(s, true)
}

var topics = strings.Fields("- Fractions Ratio Decimals Angles Area Algebra")

func (t *randomTerm) fileName(s *trueSitting, isAgain bool) string {
	week, class := s.quiz.week, s.pupils[0].class
	name := []string{
		fmt.Sprintf("week%d", week), fmt.Sprintf("%s Week %d", class, week),
		fmt.Sprintf("Quiz %d - %s marks", week, class),
		topics[week], topics[week] + "_" + class, "marks",
	}[t.naming]
	if s.isRetake && t.chance(0.9) {
		name += pick(t.random, " retake", "-resit")
	}
	if isAgain {
		name = pick(t.random, name, name, name+" (1)", name+" corrected", "Copy of "+name, "final")
	}
	return name + ".csv"
}

func (t *randomTerm) spell(name string) string {
	first, last, _ := strings.Cut(name, " ")
	switch {
	case t.chance(0.0001):
		return first + " " + last + "e"
	case t.chance(0.9):
		return name
	}
	return pick(
		t.random,
		strings.ToLower(name),
		strings.ToUpper(name),
		first+"  "+last,
		last+", "+first,
		strings.ReplaceAll(name, "'", "’"),
	)
}

// dress writes a sitting as a sheet. It returns the pupil in each line.
func (t *randomTerm) dress(s *trueSitting) (table, map[int]*pupil) {
	heading, absent := pick(t.random, "Q%d", "Q%d", "Question %d", "q%d"), pick(t.random, "absent", "Absent", "excused")
	total, marksInHeadings := pick(t.random, "", "Total", "Score", "Sum of marks"), t.chance(0.3)
	date := time.Date(2026, time.September, 7*s.quiz.week+map[bool]int{true: 3}[s.isRetake], 0, 0, 0, 0, time.UTC).
		Format(time.DateOnly)
	row := func(name, id, class, date string, cells []string, sum string) []string {
		row := []string{name}
		for i, isWanted := range []bool{t.hasIDs, t.hasClasses, t.hasDates} {
			if isWanted {
				row = append(row, []string{id, class, date}[i])
			}
		}
		if row = append(row, cells...); total != "" {
			row = append(row, sum)
		}
		return row
	}
	var sheet table
	if t.chance(0.3) {
		sheet = table{{"Year 7 maths"}, {"Teacher: Ms Reed"}}
	}
	var headings, fullMarks []string
	allMarks := 0
	for i, marks := range s.quiz.fullMarks {
		headings, fullMarks, allMarks = append(
			headings,
			fmt.Sprintf(heading, i+1),
		), append(
			fullMarks,
			strconv.Itoa(marks),
		), allMarks+marks
		if marksInHeadings {
			headings[i] += fmt.Sprintf(" /%d", marks)
		}
	}
	sheet = append(sheet, row(pick(t.random, "Name", "Student name"), "ID", "Class", "Date", headings, total))
	if !marksInHeadings {
		sheet = append(sheet, row("Out of", "", "", "", fullMarks, strconv.Itoa(allMarks)))
	}
	inLine := map[int]*pupil{}
	for _, i := range t.random.Perm(len(s.pupils)) {
		var cells []string
		sum := 0
		for _, mark := range s.marks[i] {
			cells, sum = append(
				cells,
				map[bool]string{true: absent, false: strconv.Itoa(mark)}[mark < 0],
			), sum+max(
				mark,
				0,
			)
		}
		p := s.pupils[i]
		sheet = append(sheet, row(t.spell(p.name), p.id, p.class, date, cells, strconv.Itoa(sum)))
		inLine[len(sheet)] = p
	}
	return sheet, inLine
}

func (t *randomTerm) trueAnswer(question change.Question, s *trueSitting, inLine map[int]*pupil) string {
	switch question.Kind {
	case "student":
		line := must(strconv.Atoi(question.ID[strings.LastIndex(question.ID, ":")+1:]))
		if id := inLine[line].storedAs; id != "" {
			return "same:" + id
		}
	case "older":
		return "use"
	case "quiz":
		if s.storedAs != "" {
			return "correct:" + s.storedAs
		}
		if s.quiz.storedAs != "" {
			return "sitting:" + s.quiz.storedAs
		}
	}
	return "new"
}

func (t *randomTerm) upload(s *trueSitting, isAgain bool) {
	sheet, inLine := t.dress(s)
	sent := sheet.as(t.fileName(s, isAgain))
	var answers []string
	statement := t.try(sent)
	if t.uploads++; statement.IsOpen() {
		t.uploadsWithQuestion++
		t.reasons[statement.Open()[0].Code]++
	}
	for statement.IsOpen() {
		for _, question := range statement.Open() {
			answers = append(answers, question.ID+"="+t.trueAnswer(question, s, inLine))
		}
		statement = t.try(sent, answers...)
	}
	taken := statement.Sheets[0]
	s.storedAs, s.quiz.storedAs = cmp.Or(s.storedAs, taken.Sitting), cmp.Or(s.quiz.storedAs, taken.Quiz)
	for _, row := range taken.Students {
		inLine[row.Row].storedAs = cmp.Or(inLine[row.Row].storedAs, row.ID)
	}
	if wrong := t.difference(); wrong != "" {
		t.tb.Fatalf("%s; after %s, with the answers %v:\n%s", wrong, taken.Text, answers, sent)
	}
}

// difference compares all that is stored with the truth.
func (t *randomTerm) difference() string {
	want, quizzes, pupils := map[string][]string{}, map[*trueQuiz]bool{}, map[*pupil]bool{}
	for _, s := range t.sittings {
		i, _ := t.bank.QuizIndex(s.quiz.storedAs)
		quizzes[s.quiz] = true
		for row, p := range s.pupils {
			pupils[p] = true
			for column, mark := range s.marks[row] {
				if exercise := t.bank.Quizzes[i].Questions[column].Exercise; mark >= 0 {
					want[p.storedAs] = append(
						want[p.storedAs],
						fmt.Sprintf("%s=%d/%d", exercise, mark, s.quiz.fullMarks[column]),
					)
				}
			}
		}
	}
	if len(quizzes) != len(t.bank.Quizzes) || len(pupils) != len(t.students) {
		return fmt.Sprintf(
			"there are %d quizzes and %d students, and not %d and %d",
			len(t.bank.Quizzes),
			len(t.students),
			len(quizzes),
			len(pupils),
		)
	}
	for id := range t.students {
		var got []string
		for _, r := range t.responses[id] {
			got = append(got, r.Exercise+"="+strconv.Itoa(int(r.Mark()))+"/"+strconv.Itoa(int(r.FullMarks())))
		}
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want[id]))) {
			return fmt.Sprintf("%s has %v, and not %v", id, got, want[id])
		}
	}
	return ""
}

func TestRandomTermsEndInTheTrueMarks(t *testing.T) {
	reasons := map[string]int{}
	quietTerms, uploads, asked := 0, 0, 0
	for seed := range *terms {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			term := newRandomTerm(t, uint64(seed), reasons)
			term.play()
			uploads, asked = uploads+term.uploads, asked+term.uploadsWithQuestion
			if term.uploadsWithQuestion == 0 {
				quietTerms++
			}
		})
	}
	t.Logf("%d of %d terms and %d of %d uploads needed no question", quietTerms, *terms, uploads-asked, uploads)
	for _, reason := range slices.Sorted(maps.Keys(reasons)) {
		t.Logf("%s: %d", reason, reasons[reason])
	}
	if 10*quietTerms < 9**terms {
		t.Error("more than one term in ten needed a question")
	}
}
