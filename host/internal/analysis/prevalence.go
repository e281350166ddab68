package analysis

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/listing"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/model"
)

const (
	// intervalReach is how many standard errors a 90% interval reaches to each side.
	intervalReach = 1.645
	// maxPeriods bounds the work of one comparison.
	maxPeriods = 24
	// leastForPrevalence is how many students must have answered on a concept for a prevalence to mean anything.
	leastForPrevalence = 5
)

// PrevalenceRequest says whom to compare.
type PrevalenceRequest struct {
	// Groups are compared with the first of them. With none, there are rows for everyone and for each group.
	Groups []string
	// Visible, unless it is empty, limits the groups that get rows without being named.
	Visible []string
	// Periods are each written FROM..TO, and are compared with the first. With none, the class's own is used.
	Periods []string
	// Zone is the school's, and nil means UTC.
	Zone *time.Location
}

// Prevalence is how many of a group have a concept in a period. Its figures are nil if it has a Reason.
type Prevalence struct {
	Group    string `json:"group" doc:"Empty for everyone."`
	Period   string `json:"period" doc:"As it was asked for, or empty."`
	Concept  string `json:"concept"`
	Name     string `json:"name,omitempty"`
	Students int    `json:"students" doc:"How many of the group answered on the concept in the period."`

	Share          *float64 `json:"prevalence" doc:"The share of the group who have the concept."`
	Low            *float64 `json:"low" doc:"With high, its 90% interval."`
	High           *float64 `json:"high"`
	ExpectedScore  *float64 `json:"expected_score" doc:"The group's mean."`
	Difference     *float64 `json:"difference" doc:"From the same group in the first period or, with one period, from the first of the groups that were named."`
	DifferenceLow  *float64 `json:"difference_low" doc:"With difference_high, its 90% interval."`
	DifferenceHigh *float64 `json:"difference_high"`

	Reason *message.Message `json:"reason,omitempty" doc:"Why there are no figures."`
}

// Prevalences estimates each group in each period with a prior of its own. The mean of its students' diagnoses would
// understate every difference, since each student is drawn toward the one prior that training found.
func Prevalences(ctx context.Context, class Class, request PrevalenceRequest) ([]Prevalence, error) {
	if !class.Model.HasOwnPriors() {
		return nil, message.Unsupported("no_prevalences", "model {model} does not say who has a concept and who lacks "+
			"it, so it gives no prevalences; train one that does, such as dina or gdina",
			class.Model.Model().Card.Model)
	}
	groups, err := request.groupsIn(class.Data)
	if err != nil {
		return nil, err
	}
	periods, err := request.parsePeriods()
	if err != nil {
		return nil, err
	}
	if class.Model, err = class.Model.Extend(ctx, class.Data); err != nil {
		return nil, err
	}
	all := []Prevalence{}
	var baseline []Prevalence
	for i, group := range groups {
		for j, period := range periods {
			part := class.ofGroup(group)
			if period.label != "" {
				if part, err = part.Within(Scope{Period: period.Period, Zone: request.Zone}); err != nil {
					return nil, err
				}
			}
			rows, err := prevalencesOf(ctx, part, Prevalence{Group: group, Period: period.label})
			if err != nil {
				return nil, err
			}
			comparesGroups := len(periods) == 1 && len(request.Groups) > 0
			if j > 0 || i > 0 && comparesGroups {
				for concept := range rows {
					rows[concept].compareWith(baseline[concept])
				}
			} else {
				baseline = rows
			}
			all = append(all, rows...)
		}
	}
	return all, nil
}

// groupsIn returns the groups that get rows, with "" for everyone.
func (r PrevalenceRequest) groupsIn(data *dataset.Dataset) ([]string, error) {
	known := slices.DeleteFunc(data.Groups(), func(group string) bool {
		return len(r.Visible) > 0 && !slices.Contains(r.Visible, group)
	})
	if len(r.Groups) == 0 {
		return append([]string{""}, known...), nil
	}
	for _, group := range r.Groups {
		if !slices.Contains(known, group) {
			return nil, message.Invalid("group", "group_not_in_data",
				"no student is in {group:q}; the groups are: {groups}", group, listing.Quoted(known))
		}
	}
	return r.Groups, nil
}

type labelledPeriod struct {
	dataset.Period
	label string
}

func (r PrevalenceRequest) parsePeriods() ([]labelledPeriod, error) {
	if len(r.Periods) > maxPeriods {
		return nil, message.Invalid("period", "too_many_periods",
			"there are more than {most}; ask for fewer", maxPeriods)
	}
	periods := make([]labelledPeriod, max(len(r.Periods), 1))
	for i, text := range r.Periods {
		from, to, isSpan := strings.Cut(text, "..")
		if !isSpan {
			to = from
		}
		period, err := dataset.ParsePeriodIn(strings.TrimSpace(from), strings.TrimSpace(to), r.Zone)
		if err != nil || !period.AsOf.IsZero() && period.Since.After(period.AsOf) {
			return nil, message.Invalid("period", "not_a_period",
				"{text:q} is not a period; write one day, or the first and the last "+
					"as in 2026-09-01..2026-09-30, where either may be left out", text)
		}
		periods[i] = labelledPeriod{period, text}
	}
	return periods, nil
}

// ofGroup returns the class with only a group's students, or with all for "".
func (c Class) ofGroup(group string) Class {
	c.Filter.Students, c.Filter.Groups = nil, nil
	if group == "" {
		return c
	}
	var members []int32
	for i, student := range c.Data.Students {
		if slices.Contains(student.Groups, group) {
			members = append(members, int32(i))
		}
	}
	c.Data = c.Data.OfStudents(members)
	return c
}

// prevalencesOf returns a copy of blank for each of the class's concepts, filled in.
func prevalencesOf(ctx context.Context, class Class, blank Prevalence) ([]Prevalence, error) {
	var rows []Prevalence
	for _, concept := range class.concepts() {
		blank.Concept, blank.Name, blank.Reason = concept.ID, concept.Name, tooFewForPrevalence()
		rows = append(rows, blank)
	}
	class.Filter.OwnPrior = true
	return rows, class.Model.Diagnose(ctx, class.Data, class.Filter, func(d *model.Diagnoses) error {
		for concept := range rows {
			rows[concept].estimate(d, concept)
		}
		return nil
	})
}

func tooFewForPrevalence() *message.Message {
	return new(message.New("too_few_for_prevalence", "under {least} students answered on it", leastForPrevalence))
}

func (p *Prevalence) estimate(d *model.Diagnoses, concept int) {
	var sum, squares, expected float64
	for student := range d.Students {
		mastery := float64(d.Mastery.At(student, concept))
		sum += mastery
		squares += mastery * mastery
		expected += float64(d.Expected.At(student, concept))
		if d.Evidence.At(student, concept) > 0 {
			p.Students++
		}
	}
	if slices.Contains(d.Parents, int32(concept)) {
		p.Reason = new(message.New("topic_has_no_prevalence", "it sums up other concepts"))
		return
	}
	if p.Students < leastForPrevalence {
		return
	}
	students := float64(len(d.Students))
	share := sum / students
	// The answers tell as much as would so many students whose mastery was plain to see. That is the information in
	// the likelihood, so it falls as the masteries crowd around their mean.
	const tiny = 1e-6
	informative := max(squares-sum*share, tiny) / max(share*(1-share), tiny)
	// Where nearly all are alike there is no spread to go by, and the answers are worth at least a few students.
	informative = max(informative, float64(p.Students)*math.Pow(math.Abs(2*share-1), 8)/4)
	low, high := wilsonInterval(share, informative)
	p.Share, p.Low, p.High = optionalFigure(float32(share)), optionalFigure(float32(low)), optionalFigure(float32(high))
	p.ExpectedScore, p.Reason = optionalFigure(float32(expected/students)), nil
}

// wilsonInterval is the 90% score interval for a share of some students.
func wilsonInterval(share, students float64) (low, high float64) {
	const z2 = intervalReach * intervalReach
	centre := (students*share + z2/2) / (students + z2)
	reach := intervalReach * math.Sqrt(students*share*(1-share)+z2/4) / (students + z2)
	return max(centre-reach, 0), min(centre+reach, 1)
}

// compareWith sets the difference, with Newcombe's interval. That takes the two to be independent, so it is on the
// wide side for the same students in two periods.
func (p *Prevalence) compareWith(base Prevalence) {
	if p.Share == nil || base.Share == nil {
		return
	}
	difference := *p.Share - *base.Share
	p.Difference = optionalFigure(float32(difference))
	p.DifferenceLow = optionalFigure(float32(difference - math.Hypot(*p.Share-*p.Low, *base.High-*base.Share)))
	p.DifferenceHigh = optionalFigure(float32(difference + math.Hypot(*p.High-*p.Share, *base.Share-*base.Low)))
}
