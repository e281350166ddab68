package main

import (
	"fmt"
	"strconv"
	"strings"
)

// This file makes up requests and files of any size.

// The small dataset that every dimension starts from has these many of each, with the ids s0, e0, c0 and so on.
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
		"exercises.csv": tagsFile("e", baseExercises, baseConcepts),
		"responses.csv": answers(baseStudents*baseExercises, func(i int) string {
			return fmt.Sprintf("s%d,e%d", i/baseExercises, i%baseExercises)
		}),
	}
}

// tagsFile returns a file that deals some exercises, whose ids start with prefix, out to the concepts c0, c1 and so on.
func tagsFile(prefix string, exercises, concepts int) string {
	row := func(i int) string { return fmt.Sprintf("%s%d,c%d", prefix, i, i%concepts) }
	return fileOf("exercise,concepts", exercises, row)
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
		marks := each(columns, func(i int) string { return fmt.Sprint(mark(row*columns + i)) })
		return fmt.Sprint("s", row, ",", strings.Join(marks, ","))
	})
	tags := tagsFile("Q", columns, baseConcepts)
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
