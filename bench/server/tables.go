package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// row is one kind of request.
type row struct {
	route
	note string
}

var shortPaths = strings.NewReplacer("/v1/datasets/{dataset}/", "…/", "/v1/models/{name}/", "MODEL/")

func (r row) String() string {
	label := fmt.Sprintf("`%s %s`", r.method, shortPaths.Replace(r.path))
	if r.note == "" {
		return label
	}
	return label + ", " + r.note
}

// conditions is what a request was timed under.
type conditions struct{ shape, setup, model string }

// refused stands in for the time of a request that the server would not do.
const refused time.Duration = -1

// results has the times of requests. It keeps its rows in the order in which they were first set.
type results struct {
	rows  []row
	times map[row]map[conditions]time.Duration
}

func newResults() *results { return &results{times: map[row]map[conditions]time.Duration{}} }

func (r *results) set(request row, under conditions, took time.Duration) {
	if r.times[request] == nil {
		r.rows = append(r.rows, request)
		r.times[request] = map[conditions]time.Duration{}
	}
	r.times[request][under] = took
}

// cell returns a time in milliseconds, or a dash if there is none.
func (r *results) cell(request row, under conditions) string {
	took, isTimed := r.times[request][under]
	if !isTimed || took == refused {
		return "–"
	}
	return milliseconds(took)
}

func milliseconds(took time.Duration) string {
	if took < 10*time.Millisecond {
		return fmt.Sprintf("%.1f", took.Seconds()*1e3)
	}
	return fmt.Sprint(took.Milliseconds())
}

// slowest returns the longest that a request took with the first model, or refused if it always was.
func (r *results) slowest(request row) time.Duration {
	slowest := refused
	for under, took := range r.times[request] {
		if under.model == (*models)[0] {
			slowest = max(slowest, took)
		}
	}
	return slowest
}

const introduction = `# Routes

This page gives the milliseconds that each route takes over loopback, one request at a time, on the simulated schools
that [Speed](../docs/speed.md#every-command-and-route) describes. A quick request that changes nothing is made up to
nine times, for the median, and a list gives its first page. A dash means that the request was refused.
In a path, … stands for /v1/datasets/{dataset}, and MODEL for /v1/models/{name}.
`

// print writes the results as Markdown.
func (r *results) print(setups []setup) {
	fmt.Print(introduction)
	if *byProcessor {
		fmt.Println("\nThe times are processor time.")
	}
	r.printSlow(setups)
	r.printQuick()
	for _, shape := range *shapes {
		if len(*models) > 1 && slices.Contains(*modelShapes, shape) {
			r.printModels(shape, setups[0])
		}
	}
}

func (r *results) printSlow(setups []setup) {
	model := (*models)[0]
	names := each(len(setups), func(i int) string { return setups[i].name })
	fmt.Printf("\n## With %s\n\nEach cell is for %s.\n", model, strings.Join(names, " / "))
	printHeading(*shapes)
	for _, request := range r.rows {
		if r.slowest(request) < *quick {
			continue
		}
		var cells []string
		for _, shape := range *shapes {
			times := each(len(names), func(i int) string { return r.cell(request, conditions{shape, names[i], model}) })
			cells = append(cells, strings.Join(times, " / "))
		}
		printRow(request.String(), cells)
	}
}

// printQuick only names the requests that are always quick, since they are most.
func (r *results) printQuick() {
	from := time.Duration(0)
	for _, limit := range []time.Duration{*quick / 10, *quick / 3, *quick} {
		var labels []string
		for _, request := range r.rows {
			if slowest := r.slowest(request); slowest >= from && slowest < limit {
				labels = append(labels, request.String())
			}
		}
		if len(labels) > 0 {
			fmt.Printf("\n**Always under %s ms:** %s.\n", milliseconds(limit), strings.Join(labels, "; "))
		}
		from = limit
	}
}

// printModels has the rows that were timed with a further model.
func (r *results) printModels(shape string, with setup) {
	fmt.Printf("\n## Each model, on the shape %s\n", shape)
	printHeading(*models)
	for _, request := range r.rows {
		isCompared := slices.ContainsFunc((*models)[1:], func(model string) bool {
			_, isTimed := r.times[request][conditions{shape, with.name, model}]
			return isTimed
		})
		if !isCompared {
			continue
		}
		var cells []string
		for _, model := range *models {
			cells = append(cells, r.cell(request, conditions{shape, with.name, model}))
		}
		printRow(request.String(), cells)
	}
}

func printHeading(columns []string) {
	fmt.Println()
	printRow("Request", columns)
	fmt.Println("|---|" + strings.Repeat("--:|", len(columns)))
}

func printRow(label string, cells []string) {
	fmt.Printf("| %s | %s |\n", label, strings.Join(cells, " | "))
}
