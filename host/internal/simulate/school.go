package simulate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/internal/hash"
)

const (
	classSize = 30
	termWeeks = 12
	day       = 24 * time.Hour
	week      = 7 * day
)

var termStart = time.Date(2026, time.September, 7, 9, 0, 0, 0, time.UTC)

// asSchool returns data with its students in classes, its concepts under strands, and each answer in a week of a term.
// The dates change nobody's level. Students who learn keep the times that they have.
func asSchool(data *dataset.Dataset, config Config) *dataset.Dataset {
	school := *data
	school.Students, school.Concepts = slices.Clone(data.Students), slices.Clone(data.Concepts)
	for i := range school.Students {
		school.Students[i].Groups = []string{fmt.Sprintf("Class %d", 1+(config.FirstStudent+i)/classSize)}
		if config.Quizzes > 0 {
			school.Students[i].Name = studentName(config.FirstStudent + i)
		}
	}
	for i := range data.Concepts {
		name := topics[i%len(topics)].strand
		strand := dataset.Concept{ID: strings.ToLower(name), Name: name}
		school.Concepts[i].Parent = strand.ID
		strands := school.Concepts[len(data.Concepts):]
		if !slices.Contains(strands, strand) {
			school.Concepts = append(school.Concepts, strand)
		}
	}
	slices.SortFunc(school.Concepts, func(a, b dataset.Concept) int { return strings.Compare(a.ID, b.ID) })
	if config.Learning {
		return &school
	}

	random := rand.New(rand.NewPCG(config.Seed, hash.Pair(config.Seed, -2, int32(config.FirstStudent))))
	times := make([]int64, data.Responses.Len())
	for i := range times {
		times[i] = termStart.Add(time.Duration(random.IntN(termWeeks)) * week).UnixMilli()
	}
	return school.WithTimes(times)
}
