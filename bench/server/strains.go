package main

import (
	"fmt"
	"strconv"
	"strings"
)

// A strain makes one thing that a caller controls large, and keeps the rest small.
type strain struct {
	name string
	// size is the larger of the two at which it is tried.
	size int
	// cohort is a body for the routes that store nothing, changes one that edits a dataset, and files an upload, by
	// name. A strain has one of the three.
	cohort, changes func(n int) object
	files           func(n int) map[string]string
	// followedBy names a strain whose files are uploaded afterwards.
	followedBy string
}

// The small dataset that every strain starts from has these many of each, with the ids s0, e0, c0 and so on.
const baseStudents, baseExercises, baseConcepts = 40, 20, 4

func each[T any](n int, item func(i int) T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

func ids(prefix string, n int) []string {
	return each(n, func(i int) string { return fmt.Sprint(prefix, i) })
}

// fileOf returns a header and n rows.
func fileOf(header string, n int, row func(i int) string) string {
	return header + "\n" + strings.Join(each(n, row), "\n") + "\n"
}

// mark is a score that looks random enough.
func mark(i int) int { return i * 2654435761 >> 13 & 1 }

func baseFiles() map[string]string {
	return map[string]string{
		"exercises.csv": fileOf("exercise,concepts", baseExercises, func(i int) string { return fmt.Sprintf("e%d,c%d", i, i%baseConcepts) }),
		"responses.csv": answers(baseStudents*baseExercises, func(i int) string { return fmt.Sprintf("s%d,e%d", i/baseExercises, i%baseExercises) }),
	}
}

// answers returns a file of n responses, each of which starts with a student and an exercise.
func answers(n int, pair func(i int) string) string {
	return fileOf("student,exercise,score", n, func(i int) string { return fmt.Sprint(pair(i), ",", mark(i)) })
}

// answering returns the students of a cohort: only s0, who has answered e0 and these exercises.
func answering(exercises ...string) []object {
	responses := each(len(exercises), func(i int) object { return object{"exercise": exercises[i], "score": mark(i)} })
	return []object{{"id": "s0", "responses": append(responses, object{"exercise": "e0", "score": 1})}}
}

// newExercises returns x0, x1 and so on.
func newExercises(n int, tags func(i int) []string) []object {
	return each(n, func(i int) object { return object{"id": fmt.Sprint("x", i), "concepts": tags(i)} })
}

func ownTag(i int) []string   { return []string{fmt.Sprint("t", i)} }
func knownTag(int) []string   { return []string{"c0"} }
func manyTags(i int) []string { return ids(fmt.Sprint("t", i%50, "-"), 50) }

// mostTags gives each exercise as many as it may have, and no two the same.
func mostTags(i int) []string { return ids(fmt.Sprint("t", i, "-"), 100) }

func strategies(n int, tags func(i int) []string) []object {
	ways := each(n, func(i int) object { return object{"name": fmt.Sprint("way", i), "concepts": tags(i)} })
	return []object{{"id": "x0", "strategies": ways}}
}

func children(n int) []object {
	return each(n, func(i int) object { return object{"id": fmt.Sprint("t", i), "parent": "c0"} })
}

func studentsOnce(n int, exercise func(i int) string) []object {
	return each(n, func(i int) object {
		return object{"id": fmt.Sprint("s", i), "responses": []object{{"exercise": exercise(i), "score": mark(i)}}}
	})
}

func dayOf(i int) int { return 1_500_000_000 + i*3600 }

// gradebook returns a sheet with a row for each student and a column for each exercise, and the tags for it.
func gradebook(rows, columns int) map[string]string {
	sheet := fileOf("Student,"+strings.Join(ids("Q", columns), ","), rows, func(row int) string {
		return fmt.Sprint("s", row, strings.Join(each(columns, func(i int) string { return fmt.Sprint(",", mark(row*columns+i)) }), ""))
	})
	tags := fileOf("exercise,concepts", columns, func(i int) string { return fmt.Sprintf("Q%d,c%d", i, i%baseConcepts) })
	return map[string]string{"marks.csv": sheet, "exercises.csv": tags}
}

// word returns a name that no other number has.
func word(i int) string {
	return "A" + strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, strconv.Itoa(i)) + "o"
}

// sheetOfNames returns a gradebook whose students have no ids.
func sheetOfNames(n int, name func(i int) string) map[string]string {
	row := func(i int) string { return fmt.Sprint(name(i), ",", mark(i), ",", mark(i+n)) }
	return map[string]string{"names.csv": fileOf("Name,Q1,Q2", n, row)}
}

var strains = []strain{
	{name: "cohort-tags", size: 30_000, cohort: func(n int) object {
		return object{"students": answering("x0"), "exercises": newExercises(1, func(int) []string { return ids("t", n) })}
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
		return object{"students": studentsOnce(n, func(i int) string { return fmt.Sprint("x", i) }), "exercises": newExercises(n, ownTag)}
	}},
	{name: "cohort-attempts", size: 140_000, cohort: func(n int) object {
		attempts := each(n, func(i int) object { return object{"exercise": "e0", "score": mark(i), "time": dayOf(i / 2)} })
		return object{"students": []object{{"id": "s0", "responses": attempts}}}
	}},
	{name: "cohort-text", size: 1_000_000, cohort: func(n int) object {
		return object{"students": answering("x0"), "exercises": []object{{"id": "x0", "concepts": knownTag(0), "text": strings.Join(ids("", n), " ")}}}
	}},

	{name: "groups-of-one", size: 100_000, changes: func(n int) object {
		return object{"students": []object{{"id": "s0", "groups": ids("g", n)}}}
	}},
	{name: "groups", size: 100_000, changes: func(n int) object {
		return object{"students": each(n, func(i int) object { return object{"id": fmt.Sprint("s", i), "groups": []string{fmt.Sprint("g", i)}} })}
	}},
	{name: "tags", size: 30_000, changes: func(n int) object {
		return object{"exercises": newExercises(1, func(int) []string { return ids("t", n) })}
	}},
	{name: "strategies", size: 100_000, changes: func(n int) object { return object{"exercises": strategies(n, knownTag)} }},
	{name: "exercises", size: 100_000, changes: func(n int) object { return object{"exercises": newExercises(n, knownTag)} }},
	{name: "concepts", size: 40_000, changes: func(n int) object { return object{"exercises": newExercises(n, ownTag)} }},
	{name: "tree", size: 90_000, changes: func(n int) object { return object{"concepts": children(n)} }},
	{name: "untagged", size: 20_000, changes: func(n int) object {
		return object{"exercises": each(n, func(i int) object {
			return object{"id": fmt.Sprint("x", i), "text": fmt.Sprint("What is ", i, " squared?"), "concepts": ids(fmt.Sprint("t", i/20), i%2)}
		})}
	}},

	{name: "file-students", size: 200_000, files: func(n int) map[string]string {
		return map[string]string{"responses.csv": answers(n, func(i int) string { return fmt.Sprintf("s%d,e%d", i, i%baseExercises) })}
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
			"responses.csv": answers(2*n, func(i int) string { return fmt.Sprintf("s%d,x%d", i%2*(i/2%baseStudents), i/2) }),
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
		return map[string]string{"exercises.csv": fileOf("exercise,concept", n, func(i int) string { return fmt.Sprint("x0,t", i) })}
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
