package change_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
)

const ada = "Ada Orr"

var week1, week2 = quiz(1, 0), quiz(2, 0)

// step is an upload, with its answers and what must become of it.
type step struct {
	sent    files
	want    string
	answers []string
}

func then(sent files, want string, answers ...string) step { return step{sent, want, answers} }

func play(t *testing.T, s *school, steps []step) {
	t.Helper()
	for _, step := range steps {
		s.expect(step.want, step.sent, step.answers...)
	}
}

func tags(concept string) files {
	text := "exercise,concepts\n"
	for i := range 10 {
		text += fmt.Sprintf("Q%d,%s%d\n", i+1, concept, i%2)
	}
	return files{"exercises.csv", text}
}

func TestTheSecondUpload(t *testing.T) {
	corrected := week1.with(2, 2, "0")
	regraded := week1
	for row := 2; row < len(week1); row++ {
		regraded = regraded.with(row, 5, map[string]string{"0": "2", "1": "0", "2": "1"}[week1[row][5]])
	}
	for name, steps := range map[string][]step{
		"a new quiz with the same headings": {then(week2.as("week2.csv"), "new_quiz week2@1 +200 ~0 -0")},
		"a corrected sheet":                 {then(corrected.as("x.csv"), "correction week1@1 +0 ~1 -0")},
		"a question marked again":           {then(regraded.as("x.csv"), "correction week1@1 +0 ~20 -0")},
		"the same file under another name":  {then(week1.as("week2.csv"), "repeat week1@1 +0 ~0 -0")},
		"a workbook that gains a tab": {
			then(slices.Concat(week1.as("week1.csv"), week2.as("week2.csv")),
				"repeat week1@1 +0 ~0 -0; new_quiz week2@1 +200 ~0 -0"),
		},
		"a second class": {
			then(quiz(3, 1).as("Week 1 7b.csv"), "new_sitting week1@2 +200 ~0 -0"),
			then(slices.Concat(corrected, quiz(3, 1)[2:].with(0, 2, "1")).as("both.csv"),
				"correction week1@1 +0 ~2 -0"),
		},
		"another class with nothing to tell its quiz by": {
			then(quiz(3, 1).as("7b.csv"), "asks quiz:7b.csv"),
			then(quiz(3, 1).as("7b.csv"), "new_sitting week1@2 +200 ~0 -0", "quiz=sitting"),
		},
		"a retake, and its correction": {
			then(week2[:9].as("Week 1 retake.csv"), "new_sitting week1@2 +70 ~0 -0"),
			then(week2[:10].with(2, 2, "1").as("y.csv"), "correction week1@2 +10 ~1 -0"),
			then(corrected.as("x.csv"), "correction week1@1 +0 ~1 -0"),
		},
		"a few pupils with other marks": {
			then(week2[:7].as("friday.csv"), "asks quiz:friday.csv"),
			then(week2[:7].as("friday.csv"), "new_sitting week1@2 +50 ~0 -0", "quiz:friday.csv=sitting:week1"),
		},
		"other marks under the same name": {then(week2.as("week1.csv"), "asks quiz:week1.csv")},
		"absent removes a mark, and a blank does not": {
			then(week1.with(2, 2, "absent").with(3, 2, "").as("x.csv"), "correction week1@1 +0 ~0 -1"),
			then(week1.as("week1.csv"), "asks older:week1.csv"),
		},
		"a late pupil and a further question": {
			then(append(week1.plus("Q11", func(int) string { return "1" }),
				strings.Split("New Kid,7a,1,1,1,1,1,1,1,1,1,1,1", ",")).as("x.csv"),
				"correction week1@1 +31 ~0 -0"),
		},
		"superseded marks": {
			then(corrected.as("x.csv"), "correction week1@1 +0 ~1 -0"),
			then(week1.as("x.csv"), "asks older:x.csv"),
			then(week1.with(3, 3, "0.5").as("x.csv"), "correction week1@1 +0 ~1 -0", "older=keep"),
			then(week1.as("x.csv"), "correction week1@1 +0 ~2 -0", "older:x.csv=use"),
		},
		"two versions in one upload": {
			then(slices.Concat(week2.as("a.csv"), week2.with(2, 2, "0").as("b.csv")), "asks older:b.csv"),
		},
		"one question alone, marked again": {
			then(files{"x.csv", strings.ReplaceAll("Name,Q4 /2\n"+strings.Join(pupils(0, 20), "@")+"@", "@", ",1\n")},
				"asks quiz:x.csv"),
		},
		"a decision that is overruled": {then(week1.as("x.csv"), "new_quiz x@1 +200 ~0 -0", "quiz:x.csv=new")},
		"a heading that is retyped": {
			then(corrected.with(0, 4, "Q3a").as("x.csv"), "correction week1@1 +0 ~1 -0"),
			then(regraded.with(2, 2, "0").with(0, 4, "Q3a").as("x.csv"), "correction week1@1 +0 ~20 -0"),
		},
		"a question in another's place": {then(regraded.with(0, 5, "Q4b").as("x.csv"), "correction week1@1 +20 ~0 -0")},
		"every heading retyped": {
			then(corrected.headed("%d ratio").as("x.csv"), "correction week1@1 +0 ~1 -0"),
			then(week2.headed("%d area").as("y.csv"), "new_quiz y@1 +200 ~0 -0"),
		},
		"questions that are numbered afresh": {
			then(week1.without(5).headed("Q%d").as("x.csv"), "asks quiz:x.csv"),
			then(week1.without(10).headed("Q%d").as("x.csv"), "asks quiz:x.csv"),
			then(week1.without(5).as("x.csv"), "repeat week1@1 +0 ~0 -0"),
			then(week2.without(5).headed("Q%d").as("week2.csv"), "new_quiz week2@1 +180 ~0 -0"),
		},
		"a name that is corrected outright": {
			then(week1.with(2, 0, "Tom Reed").as("x.csv"), "asks student:x.csv:3"),
			then(week1.with(2, 0, "Tom Reed").as("x.csv"), "repeat week1@1 +0 ~0 -0", "student=same"),
		},
		"other marks under a longer name": {then(week2.as("week1 second go.csv"), "asks quiz:week1-second-go.csv")},
		"headings that are respelled": {
			then(corrected.with(0, 2, "Question 1").with(0, 3, "q02").as("x.csv"), "correction week1@1 +0 ~1 -0"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSchool(t)
			s.expect("new_quiz week1@1 +200 ~0 -0", week1.as("week1.csv"))
			play(t, s, steps)
		})
	}
}

func TestATinySheetIsNeverTakenForANewQuizOnLittleEvidence(t *testing.T) {
	const header, others = "Name,Q1,Q2,Q3,Q4,Q5,Q6\n", "Bo,1,1,1,1,1,1\nCy,0,0,0,0,0,1\n"
	s := newSchool(t)
	s.try(files{"marks.csv", header + "Ann,0,0,0,0,0,0\n" + others})
	s.expect("repeat marks@1 +0 ~0 -0", files{"marks.csv", header + "Ann,0,0,0,0,0,0\n" + others})
	s.expect("asks quiz:marks.csv", files{"marks.csv", header + "Ann,1,1,1,1,1,1\n" + others})
}

func TestItsNameConfirmsTheCorrectionOfASmallClass(t *testing.T) {
	small := week1[:7]
	corrected := small
	for row := 2; row < len(small); row++ {
		corrected = corrected.with(row, row+1, "0.5")
	}
	play(t, newSchool(t), []step{
		then(small.as("week1.csv"), "new_quiz week1@1 +50 ~0 -0"),
		then(corrected.as("x.csv"), "asks quiz:x.csv"),
		then(corrected.as("week1.csv"), "correction week1@1 +0 ~5 -0"),
	})
}

func TestAWholeClassRetakeUnderAnyNameIsMostlyNoticed(t *testing.T) {
	const retakes = 100
	noticed := 0
	for seed := range uint64(retakes) {
		random := rand.New(rand.NewPCG(seed, 3))
		abilities, difficulties := normals(random, 24, 0.3), normals(random, 10, 0)
		sit := func() table {
			sheet := table{strings.Fields("Name Q1 Q2 Q3 Q4 Q5 Q6 Q7 Q8 Q9 Q10")}
			for i, marks := range drawMarks(random, abilities, difficulties, slices.Repeat([]int{1}, 10)) {
				cells := strings.Fields(strings.Trim(fmt.Sprint(marks), "[]"))
				sheet = append(sheet, append([]string{pupils(0, 24)[i]}, cells...))
				abilities[i] += 0.5
			}
			return sheet
		}
		s := newSchool(t)
		s.try(sit().as("week1.csv"))
		if s.try(sit().as("friday.csv")).IsOpen() {
			noticed++
		}
	}
	if t.Logf("%d of %d were a question", noticed, retakes); noticed < 2*retakes/3 {
		t.Fail()
	}
}

func TestTagsThatComeAloneGoToTheQuizThatIsMeant(t *testing.T) {
	s := newSchool(t)
	play(t, s, []step{
		then(week1.as("week1.csv"), "new_quiz week1@1 +200 ~0 -0"),
		then(tags("add"), "+0 ~0"),
		then(week2.as("week2.csv"), "new_quiz week2@1 +200 ~0 -0"),
		then(tags("take"), "asks tags"),
		then(tags("take"), "+0 ~0", "tags=quiz:week2"),
		then(tags("add"), "+0 ~0"),
	})
	for id, want := range map[string]string{"Q1": "add0", "week2:Q1": "take0"} {
		if i, _ := s.bank.ExerciseIndex(id); !slices.Equal(s.bank.Exercises[i].Concepts, []string{want}) {
			t.Errorf("got %+v", s.bank.Exercises[i])
		}
	}
}

func TestAWordingThatOnlyNumbersItsQuestionSaysNothingOfTheQuiz(t *testing.T) {
	gradescope := func(t table) table {
		t = t.headed("%[1]d: Question %[1]d (2.0 pts)").plus("Total Score", func(int) string { return "" })
		return slices.Delete(t, 1, 2)
	}
	play(t, newSchool(t), []step{
		then(gradescope(week1).as("week1.csv"), "new_quiz week1@1 +200 ~0 -0"),
		then(gradescope(week2).as("week2.csv"), "new_quiz week2@1 +200 ~0 -0"),
	})
}

func TestHeadingsThatAreWordsBelongToTheirQuiz(t *testing.T) {
	lettered := func(t table) table {
		for i := range 10 {
			t = t.with(0, 2+i, "Part "+string(rune('A'+i)))
		}
		return t
	}
	s := newSchool(t)
	s.try(lettered(week1).as("week1.csv"))
	if s.try(lettered(week2).as("week2.csv")); !strings.Contains(s.marks(ada), "week2:Part A=") {
		t.Error(s.marks(ada))
	}
}

func TestTwoWeeksBothCalledMarks(t *testing.T) {
	s := newSchool(t)
	s.expect("new_quiz marks@1 +200 ~0 -0", week1.as("marks.csv"))
	s.expect("new_quiz marks-2@1 +200 ~0 -0", week2.as("marks.csv"))
	s.expect("correction marks@1 +0 ~1 -0", week1.with(2, 2, "1").as("marks.csv"))
	if marks := s.marks(ada); !strings.HasPrefix(marks, "Q1=1/2 ") || !strings.Contains(marks, " marks-2:Q1=2/2 ") {
		t.Error(marks)
	}
}

func TestAnOlderQuizUploadedLateKeepsItsDate(t *testing.T) {
	s := newSchool(t)
	s.expect("new_quiz marks@1 +200 ~0 -0", week2.dated("2026-09-21").as("marks.csv"))
	s.expect("new_quiz marks-2@1 +200 ~0 -0", week1.as("marks.csv"), "date=2026-09-14")
	if first, late := s.responses[ada][0], s.responses[ada][10]; late.Time >= first.Time || !late.DateOnly {
		t.Errorf("got %+v and %+v", first, late)
	}
	s.expect("asks quiz:marks.csv", week2.dated("2026-09-22").as("marks.csv"))
	s.expect("repeat marks@1 +0 ~0 -0", week2.dated("2026-09-22").as("marks.csv"), "quiz:marks.csv=correct:marks@1")
	if date := change.DateOf(
		s.responses[ada][0].Time,
	); date != "2026-09-22" ||
		s.bank.Quizzes[0].Sittings[0].Date != date {
		t.Errorf("the corrected date is %s", date)
	}
	s.expect("asks attempt:x.csv", week2.dated("2026-09-22").with(2, 12, "2026-09-29").with(2, 2, "0").as("x.csv"))
}

func TestACorrectedOutOfReachesEveryClass(t *testing.T) {
	s := newSchool(t)
	s.try(week1.as("week1.csv"))
	s.try(quiz(3, 1).as("week1.csv"))
	statement := s.expect("correction week1@1 +0 ~40 -0", week1.with(1, 2, "4").as("x.csv"))
	if column := statement.Sheets[0].Columns[0]; column.MaxScore != 4 || column.WasMaxScore != 2 {
		t.Errorf("got %+v", column)
	}
	for _, student := range []string{ada, pupils(1, 1)[0]} {
		if marks := s.marks(student); !strings.HasPrefix(marks, "Q1=2/4 ") {
			t.Error(marks)
		}
	}
	s.expect("asks older:week1.csv", week1.as("week1.csv"))
}

func TestTagsFollowTheirColumns(t *testing.T) {
	s := newSchool(t)
	s.options.Untagged = false
	s.expect("new_quiz week1@1 +200 ~0 -0", slices.Concat(week1.as("week1.csv"), tags("add")))
	s.expect("new_sitting week1@2 +200 ~0 -0", quiz(3, 1).as("7b.csv"))
	s.expect("asks quiz:week2.csv", week2.as("week2.csv"))
	s.expect("asks quiz:week2.csv", slices.Concat(week2.as("week2.csv"), tags("add")))
	s.expect("new_quiz week2@1 +200 ~0 -0", slices.Concat(week2.as("week2.csv"), tags("take")))
	for id, want := range map[string]string{"Q1": "add0", "week2:Q1": "take0"} {
		if i, _ := s.bank.ExerciseIndex(id); !slices.Equal(s.bank.Exercises[i].Concepts, []string{want}) {
			t.Errorf("got %+v", s.bank.Exercises[i])
		}
	}
}

// forgetQuizzes leaves a dataset as version 0.1.0 stored it.
func (s *school) forgetQuizzes() {
	s.bank.Quizzes = nil
	for id, student := range s.students {
		student.Aliases = nil
		s.students[id] = student
		for i := range s.responses[id] {
			s.responses[id][i].Sitting, s.responses[id][i].MaxScore = "", 0
		}
	}
}

func TestMarksThatWereStoredWithoutAQuiz(t *testing.T) {
	s := newSchool(t)
	s.try(slices.Concat(week1.as("week1.csv"), tags("add")))
	s.try(quiz(3, 1).as("week1.csv"))
	s.forgetQuizzes()
	// That version took a corrected mark for a further attempt.
	s.responses[ada] = append(s.responses[ada], dataset.Response{ID: 1000, Student: ada, Exercise: "Q1", Score: 0.5})
	s.lastID = 1000

	s.expect("new_quiz week2@1 +200 ~0 -0", week2.as("week2.csv"))
	s.expect("correction fixed@1 +0 ~1 -0", week1.with(2, 2, "1").with(3, 2, "0.5").as("fixed.csv"))
	s.expect("correction fixed@2 +0 ~1 -0", quiz(3, 1).with(2, 2, "0").as("7b.csv"))
	if marks := s.marks(pupils(0, 2)[1]); !strings.HasPrefix(marks, "Q1=0.5/2 ") || strings.Count(marks, "=") != 20 {
		t.Error(marks)
	}
}

func moodle(name string) files {
	return files{name, string(must(os.ReadFile("../ingest/testdata/moodle-5.0/" + name)))}
}

func TestMoodleReports(t *testing.T) {
	const quiz = "grades-before-regrade"
	for _, isFromOldVersion := range []bool{false, true} {
		s := newSchool(t)
		first := s.try(moodle(quiz + ".csv"))
		if isFromOldVersion {
			s.forgetQuizzes()
		}
		regrade := s.try(moodle("grades.csv"))
		elsewhere := s.try(moodle("grades-new-york.csv"))
		if regrade.Sheets[0].Decision != change.Correction || regrade.Added+regrade.Removed != 0 ||
			elsewhere.Unchanged != first.Added {
			t.Fatalf("got %s, and then %s", outcome(regrade), outcome(elsewhere))
		}
		direct := newSchool(t)
		direct.try(files{quiz + ".csv", moodle("grades.csv")[1]})
		for id := range direct.students {
			if !slices.Equal(s.responses[id], direct.responses[id]) {
				t.Errorf("%s has\n%v, and not\n%v", id, s.responses[id], direct.responses[id])
			}
		}
		s.expect("asks older:"+quiz+".csv", moodle(quiz+".csv"))

		// Jo finishes, as a report from New York shows. Next week's quiz has the same headings.
		finished := strings.Replace(
			moodle("grades-new-york.csv")[1],
			`"In progress","28 December 2026  10:09 AM",-,-,-,-,-,-,-,-,-`,
			`Finished,"28 December 2026  10:09 AM","28 December 2026  10:14 AM","5 mins",`+
				`0.83,0.83,0.00,0.00,0.00,0.00,0.00`,
			1,
		)
		s.expect("correction "+quiz+"@1 +6 ~0 -0", files{"x.csv", finished})
		if when := s.responses["s10@example.com"][0].When(); when.Hour() != 15 {
			t.Errorf("the new attempt is at %v", when)
		}
	}
}

func TestMoodleSlotsHaveTheirQuizsNameWhateverTheyAreCalled(t *testing.T) {
	s := newSchool(t)
	s.try(files{"unit.csv", "Email address,Grade/2.00,Q. A /1.00,Q. 2 （b） /1.00\na@x.test,1.00,1.00,0.00\n"})
	if marks := s.marks("a@x.test"); marks != "unit:QA=1/1 unit:Q2 （b）=0/1" {
		t.Error(marks)
	}
}

func TestAConnectionMatchesAReportByAttempt(t *testing.T) {
	s := newSchool(t)
	s.try(moodle("grades.csv"))
	sheet := dataset.Sheet{Place: "quiz 7", Name: "Fractions", Platform: "moodle", Source: "moodle.school.test"}
	for _, question := range s.bank.Quizzes[0].Questions {
		sheet.Columns = append(sheet.Columns, dataset.Column{Heading: question.Heading, MaxScore: question.MaxScore})
	}
	for i, email := range []string{
		"s01@example.com", "s02@example.com", "s03@example.com", "s04@example.com", "s05@example.com",
	} {
		for attempt, responses := range slices.Collect(slices.Chunk(s.responses[email], 6)) {
			row := dataset.Row{
				ID:      fmt.Sprint(i + 5),
				Email:   email,
				Attempt: attempt + 1,
				Time:    responses[0].Time + 7*60_000,
			}
			for _, response := range responses {
				row.Scores = append(row.Scores, response.Score)
			}
			sheet.Rows = append(sheet.Rows, row)
		}
	}
	if got := outcome(s.deliver(change.Upload{Sheets: []dataset.Sheet{sheet}})); got != "repeat grades@1 +0 ~0 -0" {
		t.Error(got)
	}
}

func TestAnswersThatComeOneToARow(t *testing.T) {
	log := func(rows ...string) files {
		return files{"responses.csv", "student,exercise,score,time\n" + strings.Join(rows, "\n")}
	}
	play(t, newSchool(t), []step{
		then(log("s,a,0,2026-09-14", "s,b,0,2026-09-14T09:30:00Z", "s,c,0,", "s,d,1,"), "+4 ~0"),
		then(log("s,b,1,2026-09-14T09:30:00Z"), "+0 ~1"),
		then(log("s,b,0,2026-09-14T09:30:00Z"), "asks older:responses"),
		then(log("s,a,1,2026-09-14"), "asks attempt:responses"),
		then(log("s,a,1,2026-09-14"), "+0 ~1", "attempt=correct"),
		then(log("s,a,0.5,2026-09-14"), "+1 ~0", "attempt:responses=add"),
		then(log("s,c,1,", "s,d,1,"), "asks attempt:responses"),
		then(log("s,c,1,"), "asks attempt:responses"),
		then(log("s,c,1,", "s,e,1,"), "asks attempt:responses"),
		then(log("s,c,1,", "s,e,1,"), "+1 ~1", "attempt=correct"),
	})
}

func TestNextWeeksQuizInRowsIsNotTakenForLastWeeks(t *testing.T) {
	log := func(sheet table, label, time string) files {
		text := "student,exercise,score,max_score,time\n"
		for _, row := range sheet[2:] {
			for column := 2; column < len(row); column++ {
				text += fmt.Sprintf("%s,%s,%s,2,%s\n", row[0], label+sheet[0][column], row[column], time)
			}
		}
		return files{"responses.csv", text}
	}
	play(t, newSchool(t), []step{
		then(log(week1, "", "2026-09-14T09:00:00Z"), "+200 ~0"),
		then(log(quiz(3, 1), "", "2026-09-15"), "+200 ~0"),
		then(log(week1.with(2, 2, "0"), "", "2026-09-14T09:00:00Z"), "+0 ~1"),
		then(log(week2, "", "2026-09-21"), "asks attempt:responses"),
		then(log(week2, "week2:", "2026-09-21"), "+200 ~0"),
		then(log(week2, "", "2026-09-28"), "+200 ~0", "attempt=add"),
	})
}

func TestTriesThatShareAnOrderAreToldApartByTheirMarks(t *testing.T) {
	log := func(row string) files { return files{"responses.csv", "student,exercise,score,order\n" + row} }
	play(t, newSchool(t), []step{
		then(log("s,a,0,1"), "+1 ~0"),
		then(log("s,a,1,1"), "+1 ~0", "attempt=add"),
		then(log("s,a,1,1"), "+0 ~0"),
	})
}

func TestAnAnswerThatFitsNoQuestionIsRefused(t *testing.T) {
	sheets := []dataset.Sheet{
		{
			Place:   "a.csv",
			Columns: []dataset.Column{{Heading: "Q1"}},
			Rows:    []dataset.Row{{Line: 2, ID: "s", Scores: []float32{1}}},
		},
	}
	for _, answer := range []string{
		"quiz:b.csv=new", "quizz=new", "quiz=old", "date=14/9", "name=",
		"quiz:a.csv=correct:x", "student:a.csv:2=same:t",
	} {
		upload := change.Upload{
			Sheets:  sheets,
			Options: change.Options{Answers: must(change.ParseAnswers([]string{answer}))},
		}
		if _, err := change.Decide(
			t.Context(),
			newSchool(t),
			upload,
		); err == nil ||
			!strings.HasPrefix(err.Error(), "answer: ") {
			t.Errorf("%s gave %v", answer, err)
		}
	}
}

func TestAReportThatWasStoredUnderAnotherQuizsExercises(t *testing.T) {
	s := newSchool(t)
	s.try(slices.Concat(week1.as("week1.csv"), tags("add")))
	s.try(moodle("grades-before-regrade.csv"), "quiz:grades-before-regrade.csv=sitting:week1")
	s.forgetQuizzes()
	// That version took the report's rounded marks as they stand.
	for _, responses := range s.responses {
		for i := range responses {
			if responses[i].Time != 0 && responses[i].Score == 0.5 {
				responses[i].Score = 0.497
			}
		}
	}
	s.try(week1.as("week1.csv"))
	if regrade := s.try(moodle("grades.csv")); regrade.Sheets[0].Decision != change.Correction || regrade.Added != 0 {
		t.Error(outcome(regrade))
	}
}

func TestUndoingARetypedHeadingBringsTheOldOneBack(t *testing.T) {
	s := newSchool(t)
	s.try(week1.as("week1.csv"))
	before := s.bank.Quizzes[0].Clone()
	s.try(week1.with(0, 4, "Q3a").as("week1.csv"))
	after := s.bank.Quizzes[0].Clone()
	record := change.BankRecord{Quizzes: []change.Revision[dataset.Quiz]{{Before: &before, After: &after}}}
	undone := change.RevertBank(&s.bank, &record).Quizzes[0]
	if after.Questions[2].Heading != "Q3a" || undone.Questions[2].Heading != "Q3" {
		t.Errorf("got %+v, and then %+v", after.Questions[2], undone.Questions[2])
	}
}
