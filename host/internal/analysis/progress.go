package analysis

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// maxTrendPoints bounds the size of a trend.
const maxTrendPoints = 24

// Direction says whether a student has changed beyond noise.
type Direction string

// The directions.
const (
	// NoDirection is for too few answers with a time, or answers that all have the same one.
	NoDirection Direction = "unknown"
	Rising      Direction = "rising"
	Falling     Direction = "falling"
	// Steady means that any change is within noise.
	Steady Direction = "steady"
)

// beyondNoise is the change, in standard errors, that chance gives one unchanging student in a hundred.
const beyondNoise = 2.58

func directionOf(change float32) Direction {
	switch {
	case math.IsNaN(float64(change)):
		return NoDirection
	case change > beyondNoise:
		return Rising
	case change < -beyondNoise:
		return Falling
	default:
		return Steady
	}
}

// Progress is one student's course over a period.
type Progress struct {
	Concepts []dataset.Concept
	Points   []TrendPoint
	// Direction is for all the concepts together, and Directions has one for each.
	Direction  Direction
	Directions []Direction
}

// TrendPoint is one student's diagnosis from their answers up to a time.
type TrendPoint struct {
	Time time.Time
	// Day is the school's date, as in 2026-09-14.
	Day string
	// Overall is the mean expected score on the concepts, without the parents that sum up others.
	Overall float32
	*Diagnoses
}

// Trend diagnoses a student after each day on which they answered, or after days spread evenly over those if there
// are many. The last point has all their answers in the class's period.
func Trend(ctx context.Context, class Class, student string) (*Progress, error) {
	var times []int64
	var days []string
	if index, ok := class.Data.StudentIndex(student); ok && class.Data.Responses.Len() > 0 {
		if class.Data.Responses.Time == nil {
			return nil, message.Invalid("time", "trend_needs_times",
				"a trend needs the responses' times; add a time column")
		}
		times, days = class.dayEnds(index)
	}
	course, err := class.Model.Follow(ctx, class.Data, student, class.Filter, times)
	if err != nil {
		return nil, err
	}
	progress := &Progress{Concepts: course.Concepts, Direction: directionOf(course.Change)}
	for _, change := range course.Changes {
		progress.Directions = append(progress.Directions, directionOf(change))
	}
	for i, figures := range course.Points {
		var sum float32
		for _, concept := range course.Parts {
			sum += figures.Expected.At(0, int(concept))
		}
		progress.Points = append(progress.Points, TrendPoint{
			Time:      time.UnixMilli(times[i]).UTC(),
			Day:       days[i],
			Overall:   sum / float32(len(course.Parts)),
			Diagnoses: Judge(figures, class.Settings),
		})
	}
	return progress, nil
}

// dayEnds returns each of the school's days in the period on which a student answered, with the time of its last
// answer. They are thinned to maxTrendPoints.
func (c Class) dayEnds(student int) (times []int64, days []string) {
	ends := map[int64]int64{}
	lo, hi := c.Data.Span(student)
	for position := lo; position < hi; position++ {
		if response := c.Data.Response(position); response.Time != 0 && c.Filter.Period.Contains(response.Time) {
			day := c.scope.dayOf(response)
			ends[day] = max(ends[day], response.Time)
		}
	}
	// West of UTC, a day's evening comes after the midnight that stands for the next day's bare date.
	var latest int64
	all := slices.Sorted(maps.Keys(ends))
	for _, day := range all {
		latest = max(latest, ends[day])
		ends[day] = latest
	}
	count := min(len(all), maxTrendPoints)
	for i := range count {
		day := all[i*(len(all)-1)/max(1, count-1)]
		times, days = append(times, ends[day]), append(days, dayText(day))
	}
	return times, days
}

// OverallTrend is a student's course on all the concepts together.
type OverallTrend struct {
	Direction Direction     `json:"direction" enum:"rising,falling,steady,unknown" doc:"Whether the student has changed beyond noise."`
	Steps     []OverallStep `json:"steps"`
}

// OverallStep has a whole percentage, as a [MatrixRow] does.
type OverallStep struct {
	Time     time.Time `json:"time"`
	Day      string    `json:"day" doc:"The date in time_zone."`
	Expected int32     `json:"expected"`
}

// ConceptTrend has a step for each point of a trend at which the student had answered more on the concept, and one for
// the last point.
type ConceptTrend struct {
	Concept   string      `json:"concept"`
	Direction Direction   `json:"direction" enum:"rising,falling,steady,unknown" doc:"Whether the student has changed beyond noise."`
	Steps     []TrendStep `json:"steps"`
}

// TrendStep has whole percentages, as a [MatrixRow] does.
type TrendStep struct {
	Time     time.Time `json:"time"`
	Day      string    `json:"day" doc:"The date in time_zone."`
	Expected int32     `json:"expected"`
	Low      int32     `json:"low"`
	High     int32     `json:"high"`
	Verdict  string    `json:"verdict" enum:"needs_work,developing,secure,unknown"`
}

// overall returns nil if the student answered on fewer than two days.
func (p *Progress) overall() *OverallTrend {
	if len(p.Points) < 2 || math.IsNaN(float64(p.Points[0].Overall)) {
		return nil
	}
	trend := &OverallTrend{Direction: p.Direction}
	for _, point := range p.Points {
		trend.Steps = append(trend.Steps, OverallStep{point.Time, point.Day, percentage(point.Overall)})
	}
	return trend
}

// conceptTrends returns the trend on each of the concepts that have a verdict, and answers on more than one day.
func (p *Progress) conceptTrends() []ConceptTrend {
	if len(p.Points) == 0 {
		return nil
	}
	var trends []ConceptTrend
	for concept, verdict := range p.Points[len(p.Points)-1].Verdicts(0) {
		if steps, days := stepsOn(p.Points, concept); verdict != NoVerdict && days > 1 {
			trends = append(trends, ConceptTrend{p.Concepts[concept].ID, p.Directions[concept], steps})
		}
	}
	return trends
}

// stepsOn returns the steps of a [ConceptTrend], and at how many of them the student had answered more.
func stepsOn(points []TrendPoint, concept int) (steps []TrendStep, days int) {
	var evidence float32
	for i, point := range points {
		hasMore := point.Evidence.At(0, concept) > evidence
		evidence = point.Evidence.At(0, concept)
		if hasMore {
			days++
		}
		if hasMore || i == len(points)-1 {
			steps = append(steps, TrendStep{
				Time:     point.Time,
				Day:      point.Day,
				Expected: percentage(point.Expected.At(0, concept)),
				Low:      percentage(point.Low.At(0, concept)),
				High:     percentage(point.High.At(0, concept)),
				Verdict:  point.Verdict(0, concept).String(),
			})
		}
	}
	return steps, days
}
