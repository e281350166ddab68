package analysis

import (
	"cmp"
	"slices"
)

// Needs is who needs work on a concept.
type Needs struct {
	VerdictCounts
	TooFew   int             `json:"too_few_answers" doc:"How many students have under three answers on it, and so are not judged."`
	Students []StudentInNeed `json:"students" doc:"Those whose verdict is needs_work, the lowest expected score first."`
}

// StudentInNeed is a student who needs work on a concept.
type StudentInNeed struct {
	ID            string   `json:"id"`
	Name          string   `json:"name,omitempty"`
	ExpectedScore float64  `json:"expected_score"`
	Low           *float64 `json:"low"`
	High          *float64 `json:"high"`
	Evidence      int      `json:"evidence"`
	Earned        float64  `json:"earned"`
	RecentScore   *float64 `json:"recent_score,omitempty" doc:"As in a diagnosis."`
	Standing      string   `json:"standing" enum:"weak,typical,strong"`
	Verdict       string   `json:"verdict" enum:"needs_work"`
}

// WhoNeeds lists the students who need work on a concept.
func WhoNeeds(results *ClassResults, concept string) (*Needs, error) {
	if err := results.Class.Model.CheckKnownConcepts([]string{concept}); err != nil {
		return nil, err
	}
	return results.whoNeeds(results.conceptPlaces()[concept]), nil
}

func (c *ClassResults) whoNeeds(concept int32) *Needs {
	needs, lines := &Needs{}, c.lines()
	for _, student := range c.Students {
		result := student.on(concept)
		if result == nil {
			needs.TooFew++
			continue
		}
		verdict, standing := result.judge(lines)
		needs.count(verdict)
		if verdict == NeedsWork {
			needs.Students = append(needs.Students, inNeed(student, result, standing))
		}
	}
	slices.SortStableFunc(needs.Students, func(a, b StudentInNeed) int {
		return cmp.Compare(a.ExpectedScore, b.ExpectedScore)
	})
	return needs
}

func inNeed(student StudentResults, result *conceptResult, standing Standing) StudentInNeed {
	listed := StudentInNeed{
		ID:            student.ID,
		Name:          student.Name,
		ExpectedScore: Rounded(result.expected),
		Low:           optionalFigure(result.low),
		High:          optionalFigure(result.high),
		Evidence:      int(result.evidence),
		Earned:        Rounded(result.earned),
		Standing:      standing.String(),
		Verdict:       NeedsWork.String(),
	}
	if hasOlderAnswers(result.evidence) {
		listed.RecentScore = optionalFigure(result.marks)
	}
	return listed
}
