package report

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"cogdiag/host/internal/supervisor"
	"cogdiag/sdk"
)

// PluginsJSON writes all that is known of the installed models.
func PluginsJSON(out io.Writer, models []supervisor.Model) error { return writeDocument(out, models) }

// PluginsTable writes a line for each installed model.
func PluginsTable(out io.Writer, models []supervisor.Model) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "model\tinterface\ttakes new\tsummary")
	for _, model := range models {
		takes := strings.Join(newcomersTaken(model.Capabilities), ", ")
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", model.Name, model.Interface, takes, Printable(model.Summary))
	}
	return table.Flush()
}

func newcomersTaken(can sdk.Capabilities) (kinds []string) {
	if can.NewStudents {
		kinds = append(kinds, "students")
	}
	if can.NewExercises {
		kinds = append(kinds, "exercises")
	}
	if can.NewConcepts {
		kinds = append(kinds, "concepts")
	}
	return kinds
}
