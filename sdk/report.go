package sdk

// Report is what a model says about a fit or an exercise. The host shows it without knowing what it means.
// Numbers must be finite: leave out a figure that has no value.
type Report struct {
	Figures []Figure `json:"figures,omitempty"`
	Tables  []Table  `json:"tables,omitempty"`
	// Findings and Warnings are plain sentences for a teacher or analyst.
	Findings []string `json:"findings,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// Figure is one named number.
type Figure struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// Table has a row of numbers per label.
type Table struct {
	Name string `json:"name"`
	// Label heads the column of labels, and Columns the numbers.
	Label   string   `json:"label"`
	Columns []string `json:"columns"`
	Rows    []Row    `json:"rows"`
}

// Row is one line of a [Table]. It may stop short of the last columns.
type Row struct {
	Label  string    `json:"label"`
	Values []float64 `json:"values"`
}
