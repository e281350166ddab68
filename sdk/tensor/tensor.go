// Package tensor holds the two containers that cross the plugin boundary: dense float32 matrices and index lists.
package tensor

import "cogdiag/internal/kernel"

// Matrix is a row-major view of float32 values, with the fields Rows, Cols, Stride and Data.
// Copies and sub-views share Data. The zero Matrix is empty.
type Matrix = kernel.Matrix

// Lists holds one list of indexes per row: row i is Index[Start[i]:Start[i+1]].
type Lists = kernel.Lists

// New returns a matrix of zeros.
func New(rows, cols int) Matrix { return kernel.New(rows, cols) }

// Wrap views the first rows*cols values of data as a matrix, without copying.
func Wrap(rows, cols int, data []float32) Matrix { return kernel.Wrap(rows, cols, data) }

// Stack returns the rows of top and then those of bottom. If either has no rows it returns the other, uncopied.
func Stack(top, bottom Matrix) Matrix { return kernel.Stack(top, bottom) }

// Parallel calls run once for each task in [0, tasks), on the cores that the host allows, and waits.
// Fix the tasks from the size of the data alone, so that sums do not depend on the thread count.
func Parallel(tasks int, run func(task int)) { kernel.Parallel(tasks, run) }
