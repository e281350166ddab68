package analysis

import (
	"cmp"
	"slices"
	"testing"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/simulate"
)

// verdictTable is each student's verdict on each concept, by id.
type verdictTable map[[2]string]Verdict

func TestNothingContradictsTheAnswersOrTheVerdicts(t *testing.T) {
	for seed, c := range []struct {
		plugin   string
		learning bool
		settings dataset.Settings
	}{
		{},
		{learning: true},
		{learning: true, settings: dataset.Settings{NeedsWorkBelow: 0.6, SecureFrom: 0.7}},
		{plugin: "dina"},
	} {
		t.Run(cmp.Or(c.plugin, "factors"), func(t *testing.T) {
			data, _ := simulate.Generate(simulate.Config{
				Students: 80, Exercises: 90, Concepts: 6, Answers: 20 + 15*seed, MaxTags: 2,
				Seed: uint64(seed), Learning: c.learning,
			})
			class := classOf(t, data, c.plugin)
			class.Settings = c.settings
			verdicts := checkAgainstAnswers(t, class)

			report := must(ReportOn(t.Context(), class, nil))
			checkMatrix(t, verdicts, report.Matrix)
			checkMatrix(t, verdicts, must(MatrixOf(t.Context(), class)))
			results := must(ResultsOf(t.Context(), class))
			summary := must(Summarise(t.Context(), results, class))
			for i, concept := range data.Concepts {
				planned := ConceptSummary{Concept: concept, ConceptCounts: report.Plan.Concepts[i].ConceptCounts}
				checkConcept(t, verdicts, planned, report.Needs[concept.ID])
				checkConcept(t, verdicts, summary.Concepts[i], must(WhoNeeds(results, concept.ID)))
			}
			checkPlan(t, verdicts, report)
			for student, portrait := range report.Portraits {
				checkPortrait(t, verdicts, student, portrait)
			}
			impact := ImpactOf(results, results)
			if *impact != (Impact{Students: 80, Verdicts: len(verdicts), Standings: len(verdicts)}) {
				t.Errorf("a model differs from itself: %+v", impact)
			}
		})
	}
}

// checkAgainstAnswers reads each diagnosis beside the student's own answers, and returns the verdicts that were given.
func checkAgainstAnswers(t *testing.T, class Class) verdictTable {
	t.Helper()
	verdicts, seen := verdictTable{}, map[Verdict]bool{}
	must(0, eachStudent(t.Context(), class, func(batch *Diagnoses, student int) {
		id := batch.Students[student].ID
		for i, concept := range batch.Concepts {
			verdict, standing := batch.Verdict(student, i), batch.Standing(student, i)
			answers, latest := scoresOn(class.Data, id, concept.ID)
			var earned float32
			for _, score := range latest {
				earned += score
			}
			isPraised := verdict == Secure || standing == Strong
			isFaulted := verdict == NeedsWork || standing == Weak
			switch {
			case (verdict == NoVerdict) != (answers < MinEvidence), (verdict == NoVerdict) != (standing == NoStanding),
				isPraised && isFaulted,
				isPraised && earned == 0,
				isFaulted && int(earned) == len(latest),
				verdict == Secure && answers <= RecentAnswers && 3*int(earned) < 2*answers,
				verdict == NeedsWork && answers <= RecentAnswers && 3*int(earned) >= 2*answers:
				t.Errorf("%s is %v and %v on %s, after %v", id, verdict, standing, concept.ID, latest)
			}
			if verdict != NoVerdict {
				verdicts[[2]string{id, concept.ID}], seen[verdict] = verdict, true
			}
		}
	}))
	// DINA expects under 0.8 even of a master, where slips are common.
	if len(seen) < 2 || len(seen) < 3 && class.Model.Model().Card.Model != "dina" {
		t.Errorf("only %v were given", seen)
	}
	return verdicts
}

// scoresOn counts a student's answers on a concept, and returns the scores of the sittings that hold the last ten.
func scoresOn(data *dataset.Dataset, student, concept string) (answers int, latest []float32) {
	index, _ := data.StudentIndex(student)
	var lastStep int32
	for _, position := range slices.Backward(data.History(index)) {
		if !slices.Contains(data.Exercises[data.Responses.Exercise[position]].Concepts, concept) {
			continue
		}
		var step int32
		if data.Responses.Order != nil {
			step = data.Responses.Order[position]
		}
		answers++
		if answers <= RecentAnswers || step == lastStep {
			latest, lastStep = append(latest, data.Responses.Score[position]), step
		}
	}
	return answers, latest
}

func checkMatrix(t *testing.T, verdicts verdictTable, matrix *Matrix) {
	t.Helper()
	for _, row := range matrix.Students {
		for i, concept := range matrix.Concepts {
			if want := verdicts[[2]string{row.ID, concept.ID}]; row.Verdicts[i] != want.String()[0] {
				t.Errorf("the matrix has %c for %s on %s, want %v", row.Verdicts[i], row.ID, concept.ID, want)
			}
		}
	}
}

func checkConcept(t *testing.T, verdicts verdictTable, summary ConceptSummary, needs *Needs) {
	t.Helper()
	counts := map[Verdict]int{}
	for pair, verdict := range verdicts {
		if pair[1] == summary.ID {
			counts[verdict]++
		}
	}
	want := VerdictCounts{counts[NeedsWork], counts[Developing], counts[Secure]}
	if summary.VerdictCounts != want || needs.VerdictCounts != want || needs.TooFew != summary.Unknown ||
		len(needs.Students) != want.NeedsWork {
		t.Errorf("the summary has %+v and the needs %+v, want %+v", summary, needs, want)
	}
	for _, student := range needs.Students {
		if verdict := verdicts[[2]string{student.ID, summary.ID}]; verdict != NeedsWork {
			t.Errorf("%s is listed as needing %s, which is %v", student.ID, summary.ID, verdict)
		}
	}
}

// checkPlan wants the needs in order of their counts, and each judged student in just one place, which suits them.
func checkPlan(t *testing.T, verdicts verdictTable, report *ClassReport) {
	t.Helper()
	plan := report.Plan
	mostFirst := func(a, b string) int { return report.Needs[b].NeedsWork - report.Needs[a].NeedsWork }
	if len(plan.Needs) == 0 || len(plan.Groups) == 0 || !slices.IsSortedFunc(plan.Needs, mostFirst) {
		t.Errorf("the needs are %v, and the groups %v", plan.Needs, plan.Groups)
	}
	placed := plan.OtherNeeds.Total + plan.NoNeeds.Total
	isGrouped := map[string]bool{}
	for _, group := range plan.Groups {
		isGrouped[group.Concept] = true
	}
	for _, group := range plan.Groups {
		placed += group.Students.Total
		for _, student := range group.Students.IDs {
			own := report.Portraits[student].NeedsWork
			first := slices.IndexFunc(own, func(concept string) bool { return isGrouped[concept] })
			if verdicts[[2]string{student, group.Concept}] != NeedsWork || own[first] != group.Concept {
				t.Errorf("%s, who needs %v, is in the group for %s", student, own, group.Concept)
			}
		}
	}
	for _, student := range plan.NoNeeds.IDs {
		if own := report.Portraits[student].NeedsWork; len(own) > 0 {
			t.Errorf("%s has no gap, but needs %v", student, own)
		}
	}
	if placed != plan.Judged {
		t.Errorf("%d of %d judged students are placed", placed, plan.Judged)
	}
	for student, portrait := range report.Portraits {
		isFalling := portrait.Overall != nil && portrait.Overall.Direction == Falling
		if slices.Contains(plan.Falling.IDs, student) != isFalling {
			t.Errorf("the plan and the portrait differ on whether %s is falling", student)
		}
	}
}

func checkPortrait(t *testing.T, verdicts verdictTable, student string, portrait *Portrait) {
	t.Helper()
	lists := map[Verdict][]string{
		NeedsWork: portrait.NeedsWork, Developing: portrait.Developing, Secure: portrait.Secure,
	}
	listed := len(portrait.NeedsWork) + len(portrait.Developing) + len(portrait.Secure)
	for pair, verdict := range verdicts {
		if pair[0] != student {
			continue
		}
		listed--
		if !slices.Contains(lists[verdict], pair[1]) {
			t.Errorf("%s is not listed as %v on %s", student, verdict, pair[1])
		}
	}
	if listed != 0 {
		t.Errorf("%s has concepts listed with no verdict: %v", student, lists)
	}
	for _, trend := range portrait.Trends {
		last, want := trend.Steps[len(trend.Steps)-1], verdicts[[2]string{student, trend.Concept}]
		if last.Verdict != want.String() {
			t.Errorf("the trend of %s on %s ends at %s, want %v", student, trend.Concept, last.Verdict, want)
		}
	}
	for _, next := range portrait.Next {
		if slices.Contains(portrait.Secure, next.For) {
			t.Errorf("%s is to practise %s, which is secure", student, next.For)
		}
	}
}

func TestAWideBankGivesTheSameVerdictsFromLessWork(t *testing.T) {
	data, _ := simulate.Generate(simulate.Config{Students: 150, Exercises: 900, Concepts: 300, Answers: 80, MaxTags: 1})
	class := classOf(t, data, "")
	var whole, sparse *Diagnoses
	must(0, eachStudent(t.Context(), class, func(batch *Diagnoses, _ int) { whole = batch }))
	must(0, eachStudent(t.Context(), class.forVerdicts(), func(batch *Diagnoses, _ int) { sparse = batch }))
	isLeftOut := func(low float32) bool { return !(low >= 0) }
	if !slices.ContainsFunc(sparse.Low.Data, isLeftOut) || !slices.Contains(whole.verdicts, NeedsWork) {
		t.Fatal("the short cut was not tested")
	}
	if !slices.Equal(sparse.verdicts, whole.verdicts) || !slices.Equal(sparse.standings, whole.standings) {
		t.Error("the short cut gives other verdicts or standings")
	}
	for i, verdict := range whole.verdicts {
		if verdict != NoVerdict && percentage(sparse.Low.Data[i]) != percentage(whole.Low.Data[i]) {
			t.Fatalf("the short cut's interval starts at %v, want %v", sparse.Low.Data[i], whole.Low.Data[i])
		}
	}
}
