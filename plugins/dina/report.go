package main

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"cogdiag/sdk"
	"cogdiag/sdk/fuzzy"
	"cogdiag/sdk/labels"
	"cogdiag/sdk/tensor"
)

const (
	// significanceLevel is the p value below which the report says that the model does not fit.
	significanceLevel = 0.05
	// maxProfilesShown is how many of the commonest profiles the report lists.
	maxProfilesShown = 32
)

// fitReport describes the maximum likelihood.
type fitReport struct {
	*em
	solution
	sdk.Report
	estimator estimator
	bank      *sdk.Bank
}

func (r *fitReport) write(ctx context.Context, students tensor.Lists) (sdk.Report, error) {
	errors, joint, err := r.standardErrors(ctx, r.step)
	if err != nil {
		return sdk.Report{}, err
	}
	posteriorSums, err := r.sumPosteriors(ctx, r.from)
	if err != nil {
		return sdk.Report{}, err
	}
	chances := r.chancesByClass(r.from, posteriorSums.checked)
	r.addLikelihood()
	r.addExercises(errors)
	if !r.estimator.isBinary() {
		r.addGroups(errors)
	}
	r.addItemFit(posteriorSums, chances)
	r.addAbsoluteFit(posteriorSums.fitPairs(students, chances))
	r.addClassification(posteriorSums)
	r.addProfiles()
	if !joint {
		r.Findings = append(r.Findings, "There are too many parameters for joint standard errors. "+
			"Each exercise's take all other parameters as known, and so run low.")
	}
	return r.Report, nil
}

func (r *fitReport) addFigure(name string, value float64) {
	r.Figures = append(r.Figures, sdk.Figure{Name: name, Value: value})
}

func (r *fitReport) addLikelihood() {
	ofExercises := r.firstParameters()[r.exercises()]
	// The literature counts a share for every profile, even those that no exercise tells apart.
	free := float64(ofExercises + len(r.classOf) - 1)
	students, deviance := floats.Sum(r.patterns.copies), -2*r.counts.logLikelihood
	r.addFigure("log_likelihood", r.counts.logLikelihood)
	r.addFigure("aic", deviance+2*free)
	r.addFigure("bic", deviance+math.Log(students)*free)
	r.addFigure("parameters", free)
	r.addFigure("distinguishable_profiles", float64(r.classes()))
	r.addFigure("iterations", float64(r.iterations))
	if needed := ofExercises + r.classes() - 1; students < float64(needed) {
		r.Warnings = append(r.Warnings, fmt.Sprintf("There are %.0f students for %d parameters, "+
			"so guess and slip are rough and diagnoses lean on the priors.", students, needed))
	}
}

// addExercises gives the chances of those with none and all of an exercise's conditions.
func (r *fitReport) addExercises(errors []float64) {
	table := sdk.Table{Name: "exercises", Label: "exercise", Columns: []string{"guess", "slip", "guess_se", "slip_se"}}
	for _, exercise := range labels.NaturalOrder(r.bank.Exercises) {
		id, all := r.bank.Exercises[exercise], r.groupsIn(exercise)-1
		chances := ofExercise(r.lattice, exercise, r.from.chances)
		errors := ofExercise(r.lattice, exercise, errors)
		values := []float64{chances[0], 1 - chances[all]}
		if errors[0] > 0 && errors[all] > 0 {
			values = append(values, errors[0], errors[all])
		}
		table.Rows = append(table.Rows, sdk.Row{Label: id, Values: values})
		if records := r.records(r.counts, exercise); reversed(records[0], records[all]) {
			r.Warnings = append(r.Warnings, fmt.Sprintf(
				"Exercise %q is answered rightly by %.0f%% of those who have the concepts for it "+
					"and %.0f%% of the others; check its key and its tags.",
				id, 100*records[all].rate(), 100*records[0].rate()))
		}
	}
	r.Tables = append(r.Tables, table)
}

// reversed reports whether those who meet a rule do worse than the others, by more than two standard errors.
func reversed(unmet, met record) bool {
	rate := unmet.plus(met).rate()
	return unmet.rate()-met.rate() > 2*math.Sqrt(rate*(1-rate)*(1/unmet.total()+1/met.total()))
}

// addGroups gives every parameter of G-DINA, as a chance and as the effect that the literature calls delta.
func (r *fitReport) addGroups(errors []float64) {
	table := sdk.Table{Name: "groups", Label: "group", Columns: []string{"chance", "effect", "answers", "chance_se"}}
	for _, exercise := range labels.NaturalOrder(r.bank.Exercises) {
		chances := ofExercise(r.lattice, exercise, r.from.chances)
		errors := ofExercise(r.lattice, exercise, errors)
		names := conceptNames(r.bank, exercise)
		effects := asTerms(chances)
		records := r.records(r.counts, exercise)
		for _, group := range subsetsInOrder(names) {
			// Sums of chances leave rounding noise where an effect is 0.
			effect := math.Round(effects[group]/minRate) * minRate
			values := []float64{chances[group], effect, records[group].total()}
			if errors[group] > 0 {
				values = append(values, errors[group])
			}
			label := groupLabel(r.bank.Exercises[exercise], int(group), names)
			table.Rows = append(table.Rows, sdk.Row{Label: label, Values: values})
		}
	}
	r.Tables = append(r.Tables, table)
}

func (r *fitReport) addItemFit(c *posteriorSums, chances tensor.Matrix) {
	table := sdk.Table{Name: "item_fit", Label: "exercise", Columns: []string{"rmsea", "answers"}}
	ids := make([]string, len(c.checked))
	for place, exercise := range c.checked {
		ids[place] = r.bank.Exercises[exercise]
	}
	var sum float64
	for _, place := range labels.NaturalOrder(ids) {
		rmsea := c.rmsea(place, chances.Row(place), r.from.shares)
		sum += rmsea
		values := []float64{rmsea, r.answersTo(c.checked[place]).total()}
		table.Rows = append(table.Rows, sdk.Row{Label: ids[place], Values: values})
	}
	r.addFigure("mean_rmsea", sum/float64(len(ids)))
	r.Tables = append(r.Tables, table)
	if len(ids) < r.exercises() {
		r.Findings = append(r.Findings, fmt.Sprintf("Fit is measured on the %d most answered exercises.", len(ids)))
	}
}

func (r *fitReport) addAbsoluteFit(fit pairFit) {
	if fit.pairs == 0 {
		const finding = "Absolute fit is not measured, " +
			"as no two exercises have varied answers from the same %d students."
		r.Findings = append(r.Findings, fmt.Sprintf(finding, leastInPair))
		return
	}
	r.addFigure("srmsr", math.Sqrt(fit.squaredGaps/float64(fit.pairs)))
	r.addFigure("madcor", fit.absoluteGaps/float64(fit.pairs))
	r.addFigure("max_x2", fit.largestChiSquare)
	r.addFigure("max_x2_p", fit.significance())
	if fit.significance() < significanceLevel {
		r.Findings = append(r.Findings, fmt.Sprintf("The model does not account for how the answers to %q and %q go "+
			"together, beyond chance. An srmsr under 0.05 means that such gaps are small on the whole.",
			r.bank.Exercises[fit.worst[0]], r.bank.Exercises[fit.worst[1]]))
	}
}

func (r *fitReport) addClassification(c *posteriorSums) {
	whole := c.classifyProfiles(r.lattice, r.counts.classes)
	r.addFigure("profile_accuracy", whole.accuracy)
	r.addFigure("profile_consistency", whole.consistency)
	table := sdk.Table{Name: "concepts", Label: "concept", Columns: []string{"prevalence", "accuracy", "consistency"}}
	names := allConceptNames(r.bank)
	for _, concept := range labels.NaturalOrder(names) {
		prevalence, result := c.classifyConcept(r.lattice, r.counts.classes, concept)
		values := []float64{prevalence, result.accuracy, result.consistency}
		table.Rows = append(table.Rows, sdk.Row{Label: names[concept], Values: values})
	}
	r.Tables = append(r.Tables, table)
}

// addProfiles lists the commonest classes, each by its first profile, with how many profiles it stands for.
func (r *fitReport) addProfiles() {
	table := sdk.Table{Name: "profiles", Label: "concepts", Columns: []string{"share", "profiles_alike"}}
	names, sizes := allConceptNames(r.bank), r.sizes()
	var shown []profile
	for _, class := range tensor.Largest(toMatrix(r.from.shares, 1).Data, min(maxProfilesShown, r.classes())) {
		shown = append(shown, r.example[class])
	}
	labels.SortSets(shown, names)
	for _, p := range shown {
		values := []float64{r.from.shares[r.classOf[p]], sizes[r.classOf[p]]}
		table.Rows = append(table.Rows, sdk.Row{Label: labels.OfSet(p, names), Values: values})
	}
	r.Tables = append(r.Tables, table)
}

func allConceptNames(bank *sdk.Bank) (names []string) {
	for _, id := range bank.Concepts {
		names = append(names, cmp.Or(id, untaggedName))
	}
	return names
}

const untaggedName = "(untagged)"

// conceptNames returns those of an exercise's tags.
func conceptNames(bank *sdk.Bank, exercise int) (names []string) {
	for _, concept := range bank.Tags.Row(exercise) {
		names = append(names, cmp.Or(bank.Concepts[concept], untaggedName))
	}
	return names
}

func groupLabel(exercise string, group int, names []string) string {
	return exercise + " " + labels.OfSet(fuzzy.Set(group), names)
}

func subsetsInOrder(names []string) (sets []fuzzy.Set) {
	for set := range fuzzy.Set(1) << len(names) {
		sets = append(sets, set)
	}
	labels.SortSets(sets, names)
	return sets
}
