package analysis

// Impact is how a class's verdicts and standings would change under another version of the model.
type Impact struct {
	Students int `json:"students"`

	StudentsWithNewVerdict int `json:"students_with_new_verdict" doc:"How many would get another verdict on some concept."`
	Verdicts               int `json:"verdicts" doc:"Pairs of a student and a concept that have a verdict under either version."`
	VerdictsChanged        int `json:"verdicts_changed"`
	NewlyNeedsWork         int `json:"newly_needs_work"`
	NoLongerNeedsWork      int `json:"no_longer_needs_work"`

	StudentsWithNewStanding int `json:"students_changed" doc:"How many would get another standing on some concept."`
	Standings               int `json:"standings" doc:"The same pairs as verdicts counts."`
	StandingsChanged        int `json:"standings_changed"`
	NewlyWeak               int `json:"newly_weak"`
	NoLongerWeak            int `json:"no_longer_weak"`
}

// judgement is what one student is told of one concept. Its zero value is nothing.
type judgement struct {
	verdict  Verdict
	standing Standing
}

// ImpactOf counts the differences between a class's results under one version of the model and under another.
// It passes over a student whom either version cannot take.
func ImpactOf(before, after *ClassResults) *Impact {
	later := make(map[string]*Results, len(after.Students))
	for _, student := range after.Students {
		later[student.ID] = student.Results
	}
	impact := &Impact{}
	for _, student := range before.Students {
		if results, ok := later[student.ID]; ok {
			impact.addStudent(before.judgements(student.Results), after.judgements(results))
		}
	}
	return impact
}

// judgements returns what a student is told of each concept. It goes by id, since two versions may differ in their
// concepts.
func (c *ClassResults) judgements(student *Results) map[string]judgement {
	concepts, lines := c.Class.Model.Concepts(), c.lines()
	told := make(map[string]judgement, len(student.judged))
	for i := range student.judged {
		result := &student.judged[i]
		verdict, standing := result.judge(lines)
		told[concepts[result.concept].ID] = judgement{verdict, standing}
	}
	return told
}

func (i *Impact) addStudent(before, after map[string]judgement) {
	verdictsChanged, standingsChanged := i.VerdictsChanged, i.StandingsChanged
	for concept, is := range after {
		i.addConcept(before[concept], is)
	}
	for concept, was := range before {
		if _, isStillJudged := after[concept]; !isStillJudged {
			i.addConcept(was, judgement{})
		}
	}
	i.Students++
	if i.VerdictsChanged > verdictsChanged {
		i.StudentsWithNewVerdict++
	}
	if i.StandingsChanged > standingsChanged {
		i.StudentsWithNewStanding++
	}
}

func (i *Impact) addConcept(was, is judgement) {
	i.Verdicts++
	i.Standings++
	if was.verdict != is.verdict {
		i.VerdictsChanged++
		if is.verdict == NeedsWork {
			i.NewlyNeedsWork++
		} else if was.verdict == NeedsWork {
			i.NoLongerNeedsWork++
		}
	}
	if was.standing != is.standing {
		i.StandingsChanged++
		if is.standing == Weak {
			i.NewlyWeak++
		} else if was.standing == Weak {
			i.NoLongerWeak++
		}
	}
}
