// Package analysis turns a model and some students' answers into what a teacher is told. Commands, routes and the
// printed report all call it, so each rule is here once. It reads no store and writes no output.
//
// A question is about a [Class]: a model, the students' answers, and the dataset's settings.
//
//	class := analysis.Class{Model: snapshot, Bank: bank, Data: data, Settings: bank.Settings}
//	for batch, err := range analysis.Diagnose(ctx, class) { ... batch.Verdict(student, concept) ... }
//
//	results, err := analysis.ResultsOf(ctx, class)
//	plan, err := analysis.PlanFor(results)
//
// [Diagnose] gives each student a [Verdict] and a [Standing] on each concept, by the rule in verdict.go and the marks
// in marks.go. Every list and count is made from those, and none has a threshold of its own:
//
//	matrix.go        students by concepts, compactly
//	progress.go      one student's diagnosis over time
//	practice.go      what to set them next, and homework.go what their page offers
//	portrait.go      their page: verdicts, progress, practice, and the answers of answers.go
//	own_progress.go  the page that they see themselves
//	class_report.go  the class's and the students' pages, for a report that needs no server
//
// A question about a whole class starts from its [ClassResults], which a server keeps between questions:
//
//	summary.go       the count of each verdict, by concept
//	needs.go         who needs work on a concept
//	plan.go          what to teach next, with the groups of groups.go and the questions of missed.go
//	difficulty.go    each exercise's figures, with what assessment.go makes of them
//	exercise.go      a close look at one exercise
//	impact.go        the verdicts that another version of the model would change
//
// [Class.Within] limits any of these to a quiz or to dates.
// [Prevalences] compares groups and periods. [SuggestTags] proposes concepts for exercises that have none, and [Audit]
// checks those that have.
package analysis
