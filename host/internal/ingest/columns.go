package ingest

import "path/filepath"

// ReadColumns reads a table that is no part of a dataset. It calls visit with each row's cells in the order of
// columns, which the file must all have. An error from visit is given the row's place.
func ReadColumns(path string, columns []string, visit func(cells []string) error) error {
	from := source{files: disk{}}
	return from.readTable(filepath.Clean(path), schema{columns: columns, required: len(columns)},
		func(row *table) error { return visit(row.cells) })
}
