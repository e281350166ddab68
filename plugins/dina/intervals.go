package main

import (
	"fmt"

	"cogdiag/sdk"
	"cogdiag/sdk/interval"
	"cogdiag/sdk/tensor"
)

// classAnswers is how many of a student's own answers on a concept tell as much about their score as their class does.
// Real students do not come in classes: those in one differ by about 0.15 in their chance of a right answer.
const classAnswers = 8

// classScores is the expected score on one concept's sample of exercises, class by class.
type classScores struct {
	// squares has the mean square of each score, given the uncertainty in the chances.
	scores, squares []float32
	// concepts are those on which an answer shows how well the score fits a student.
	concepts profile
}

// scoresByClass returns those of each of the query's concepts. The host asks about the same samples again and again,
// and going through the classes costs far more than a student does, so they are kept.
func (s *scorer) scoresByClass(query *sdk.Query) []classScores {
	all := make([]classScores, len(query.Concepts))
	for column, concept := range query.Concepts {
		var sample []int32
		for _, position := range query.Samples.Row(column) {
			sample = append(sample, query.Grid[position])
		}
		key := fmt.Sprint(concept, sample)
		kept, ok := s.bySample.Load(key)
		if !ok {
			kept, _ = s.bySample.LoadOrStore(key, s.newClassScores(concept, sample))
		}
		all[column] = kept.(classScores)
	}
	return all
}

func (s *scorer) newClassScores(concept int32, sample []int32) classScores {
	c := classScores{concepts: profileOf(concept)}
	for _, exercise := range sample {
		// Only the sample of a topic has exercises without its concept.
		if !s.tags[exercise].Has(int(concept)) {
			c.concepts |= s.tags[exercise]
		}
	}
	size := float64(len(sample))
	for _, example := range s.example {
		var score, variance, bias float64
		for _, exercise := range sample {
			group := s.firstGroup(int(exercise)) + s.groupOf(int(exercise), example)
			chance, answers := s.fitted.chances[group], s.fitted.answers[group]
			score += chance / size
			variance += chance * (1 - chance) / (answers + 1) / (size * size)
			bias += priorError * s.priorAnswersIn(int(exercise)) / answers / size
		}
		c.scores = append(c.scores, float32(score))
		c.squares = append(c.squares, float32(score*score+variance+bias*bias))
	}
	return c
}

// variances returns each pattern's posterior variance of the score.
func (c classScores) variances(b *block) (variances [blockSize]float32) {
	var means [blockSize]float32
	for class, score := range c.scores {
		tensor.AddScaled(means[:b.size], score, b.class(class))
		tensor.AddScaled(variances[:b.size], c.squares[class], b.class(class))
	}
	for pattern, mean := range means[:b.size] {
		variances[pattern] = max(variances[pattern]-mean*mean, 0)
	}
	return variances
}

// measureMisfits sets a pattern's misfit on each concept. The block must have its rules summed.
func (s *scorer) measureMisfits(
	misfits []interval.Misfit, asked []classScores, b *block, pattern int, outcomes []int32,
) {
	clear(misfits)
	for _, outcome := range outcomes {
		expected, tags := s.chance(b, pattern, outcome/2), s.tags[outcome/2]
		for column := range asked {
			if asked[column].concepts&tags != 0 {
				misfits[column].Add(float32(outcome%2), expected, expected*(1-expected))
			}
		}
	}
}
