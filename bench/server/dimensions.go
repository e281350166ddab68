package main

import (
	"fmt"
	"strings"
)

// A dimension is one thing that a caller controls. It is made large while the rest stay small.
type dimension struct {
	name string
	// size is the larger of the two at which it is tried.
	size int
	// cohort is a body for the routes that store nothing, changes one that edits a dataset, and files an upload, by
	// name. A dimension has one of the three.
	cohort, changes func(n int) object
	files           func(n int) map[string]string
	// followedBy names a dimension whose files are uploaded afterwards.
	followedBy string
}

var dimensions = []dimension{
	{name: "cohort-tags", size: 30_000, cohort: func(n int) object {
		exercises := newExercises(1, func(int) []string { return ids("t", n) })
		return object{"students": answering("x0"), "exercises": exercises}
	}},
	{name: "cohort-tagged-exercises", size: 10_000, cohort: func(n int) object {
		return object{"students": answering(ids("x", n)...), "exercises": newExercises(n, manyTags)}
	}},
	{name: "cohort-most-tags", size: 1_000, cohort: func(n int) object {
		return object{"students": answering(ids("x", n)...), "exercises": newExercises(n, mostTags)}
	}},
	{name: "cohort-strategies", size: 100_000, cohort: func(n int) object {
		return object{"students": answering("x0"), "exercises": strategies(n, knownTag)}
	}},
	{name: "cohort-exercises", size: 10_000, cohort: func(n int) object {
		return object{"students": answering(ids("x", n)...), "exercises": newExercises(n, knownTag)}
	}},
	{name: "cohort-concepts", size: 10_000, cohort: func(n int) object {
		return object{"students": answering(ids("x", n)...), "exercises": newExercises(n, ownTag)}
	}},
	{name: "cohort-tree", size: 10_000, cohort: func(n int) object {
		return object{"students": answering(), "concepts": children(n)}
	}},
	{name: "cohort-students", size: 60_000, cohort: func(n int) object {
		return object{"students": studentsOnce(n, func(int) string { return "e0" })}
	}},
	{name: "cohort-students-and-concepts", size: 10_000, cohort: func(n int) object {
		students := studentsOnce(n, func(i int) string { return fmt.Sprint("x", i) })
		return object{"students": students, "exercises": newExercises(n, ownTag)}
	}},
	{name: "cohort-attempts", size: 140_000, cohort: func(n int) object {
		attempts := each(n, func(i int) object {
			return object{"exercise": "e0", "score": mark(i), "time": dayOf(i / 2)}
		})
		return object{"students": []object{{"id": "s0", "responses": attempts}}}
	}},
	{name: "cohort-text", size: 1_000_000, cohort: func(n int) object {
		exercise := object{"id": "x0", "concepts": knownTag(0), "text": strings.Join(ids("", n), " ")}
		return object{"students": answering("x0"), "exercises": []object{exercise}}
	}},

	{name: "groups-of-one", size: 100_000, changes: func(n int) object {
		return object{"students": []object{{"id": "s0", "groups": ids("g", n)}}}
	}},
	{name: "groups", size: 100_000, changes: func(n int) object {
		inOwnGroup := func(i int) object {
			return object{"id": fmt.Sprint("s", i), "groups": []string{fmt.Sprint("g", i)}}
		}
		return object{"students": each(n, inOwnGroup)}
	}},
	{name: "tags", size: 30_000, changes: func(n int) object {
		return object{"exercises": newExercises(1, func(int) []string { return ids("t", n) })}
	}},
	{name: "strategies", size: 100_000, changes: func(n int) object {
		return object{"exercises": strategies(n, knownTag)}
	}},
	{name: "exercises", size: 100_000, changes: func(n int) object {
		return object{"exercises": newExercises(n, knownTag)}
	}},
	{name: "concepts", size: 40_000, changes: func(n int) object {
		return object{"exercises": newExercises(n, ownTag)}
	}},
	{name: "tree", size: 90_000, changes: func(n int) object { return object{"concepts": children(n)} }},
	{name: "untagged", size: 20_000, changes: func(n int) object {
		return object{"exercises": each(n, func(i int) object {
			tags := ids(fmt.Sprint("t", i/20), i%2)
			return object{"id": fmt.Sprint("x", i), "text": fmt.Sprint("What is ", i, " squared?"), "concepts": tags}
		})}
	}},

	{name: "file-students", size: 200_000, files: func(n int) map[string]string {
		pair := func(i int) string { return fmt.Sprintf("s%d,e%d", i, i%baseExercises) }
		return map[string]string{"responses.csv": answers(n, pair)}
	}},
	{name: "file-attempts", size: 100_000, files: func(n int) map[string]string {
		row := func(i int) string { return fmt.Sprintf("s0,e0,%d,%d", mark(i), dayOf(i)) }
		return map[string]string{"responses.csv": fileOf("student,exercise,score,time", n, row)}
	}},
	{name: "file-repeats", size: 100_000, files: func(n int) map[string]string {
		return map[string]string{"responses.csv": answers(n, func(int) string { return "s0,e0" })}
	}},
	{name: "file-concepts", size: 10_000, files: func(n int) map[string]string {
		return map[string]string{
			"responses.csv": answers(2*n, func(i int) string {
				return fmt.Sprintf("s%d,x%d", i%2*(i/2%baseStudents), i/2)
			}),
			"exercises.csv": fileOf("exercise,concepts", n, func(i int) string { return fmt.Sprintf("x%d,t%d", i, i) }),
		}
	}},
	{name: "file-groups", size: 100_000, files: func(n int) map[string]string {
		row := func(i int) string { return fmt.Sprintf("s%d,g%d|all", i, i) }
		return map[string]string{"students.csv": fileOf("student,groups", n, row)}
	}},
	{name: "file-strategies", size: 100_000, files: func(n int) map[string]string {
		row := func(i int) string { return fmt.Sprintf("e0,way%d,c%d", i, i%baseConcepts) }
		files := baseFiles()
		files["strategies.csv"] = fileOf("exercise,strategy,concepts", n, row)
		return files
	}},
	{name: "file-tag-rows", size: 90_000, files: func(n int) map[string]string {
		row := func(i int) string { return fmt.Sprint("x0,t", i) }
		return map[string]string{"exercises.csv": fileOf("exercise,concept", n, row)}
	}},
	{name: "file-names", size: 50_000, followedBy: "file-surname", files: func(n int) map[string]string {
		return sheetOfNames(n, func(i int) string { return word(i) + " " + word(i*7+n) })
	}},
	{name: "file-surname", size: 50_000, followedBy: "file-names", files: func(n int) map[string]string {
		return sheetOfNames(n, func(i int) string { return word(i) + " Smith" })
	}},
	{name: "file-namesakes", size: 50_000, files: func(n int) map[string]string {
		return sheetOfNames(n, func(int) string { return "Ann Smith" })
	}},
	{name: "file-sheets", size: 300, files: func(n int) map[string]string {
		files := map[string]string{}
		for sheet := range n {
			row := func(i int) string {
				return fmt.Sprintf("s%d,%d,%d,%d", i, mark(i+sheet), mark(i*sheet), sheet*7%(i+2)%2)
			}
			files[fmt.Sprint("quiz ", word(sheet), ".csv")] = fileOf("Student,Q1,Q2,Q3", baseStudents, row)
		}
		return files
	}},
	{name: "file-columns", size: 16_000, files: func(n int) map[string]string { return gradebook(3, n) }},
	{name: "file-rows", size: 100_000, files: func(n int) map[string]string { return gradebook(n, 3) }},
}
