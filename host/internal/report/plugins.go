package report

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"cogdiag/host/internal/supervisor"
)

// PluginsJSON writes all that is known of the installed models.
func PluginsJSON(out io.Writer, models []supervisor.Model) error { return writeDocument(out, models) }

// PluginsTable writes a line for each installed model.
func PluginsTable(out io.Writer, models []supervisor.Model) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "model\tinterface\ttakes new\tsummary")
	for _, model := range models {
		var takes []string
		for i, can := range []bool{model.Capabilities.NewStudents, model.Capabilities.NewExercises, model.Capabilities.NewConcepts} {
			if can {
				takes = append(takes, []string{"students", "exercises", "concepts"}[i])
			}
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", model.Name, model.Interface, strings.Join(takes, ", "), Printable(model.Summary))
	}
	return table.Flush()
}
