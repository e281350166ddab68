package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strings"
)

// table keeps its rows and columns in the order in which they were first set.
type table struct {
	rows, columns []string
	cells         map[[2]string]string
}

func newTable() *table { return &table{cells: map[[2]string]string{}} }

func (t *table) set(row, column, cell string) {
	if !slices.Contains(t.rows, row) {
		t.rows = append(t.rows, row)
	}
	if !slices.Contains(t.columns, column) {
		t.columns = append(t.columns, column)
	}
	t.cells[[2]string{row, column}] = cell
}

// print writes the table as a section of Markdown.
func (t *table) print(title string) {
	fmt.Printf("\n## %s\n\n| Route | %s |\n|---|%s\n", title, strings.Join(t.columns, " | "), strings.Repeat("--:|", len(t.columns)))
	for _, row := range t.rows {
		fmt.Print("| ", row, " |")
		for _, column := range t.columns {
			fmt.Print(" ", t.cells[[2]string{row, column}], " |")
		}
		fmt.Println()
	}
}

func readCSV(path string) [][]string {
	file := must(os.Open(path))
	defer file.Close()
	return must(csv.NewReader(file).ReadAll())
}
