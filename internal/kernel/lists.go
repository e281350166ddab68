package kernel

// Lists holds one list of indexes per row, end to end (compressed sparse rows).
// An entry is named by its position in Index, so values that go with entries live in parallel slices.
// The zero Lists has no rows.
type Lists struct {
	// Start has one more element than there are rows: row i is Index[Start[i]:Start[i+1]].
	Start []int32
	Index []int32
}

// Len returns the number of rows.
func (l Lists) Len() int { return max(len(l.Start)-1, 0) }

// Span returns the positions of row i's first entry and of the one after its last.
func (l Lists) Span(i int) (lo, hi int) { return int(l.Start[i]), int(l.Start[i+1]) }

// Row returns a view of row i.
func (l Lists) Row(i int) []int32 { return l.Index[l.Start[i]:l.Start[i+1]:l.Start[i+1]] }

// Entries returns the part of Index that belongs to the rows of l. It panics unless those rows are in order.
func (l Lists) Entries() []int32 {
	if l.Len() == 0 {
		return nil
	}
	starts, ends := l.Start[:l.Len()], l.Start[1:]
	var signs int32
	if useAssembly {
		signs = outsideEachAsm(starts, ends)
	} else {
		for i, start := range starts {
			signs |= start | (ends[i] - start)
		}
	}
	first, end := starts[0], ends[len(ends)-1]
	require(signs >= 0 && end >= 0 && int(end) <= len(l.Index), errIndex)
	return l.Index[first:end]
}

// Append adds a row.
func (l *Lists) Append(row ...int32) {
	if len(l.Start) == 0 {
		l.Start = append(l.Start, 0)
	}
	l.Index = append(l.Index, row...)
	l.Start = append(l.Start, int32(len(l.Index)))
}

// RowRange returns a view of rows lo to hi-1. It keeps the whole of Index, so entries keep their positions.
func (l Lists) RowRange(lo, hi int) Lists {
	if lo == hi {
		return Lists{}
	}
	return Lists{Start: l.Start[lo : hi+1 : hi+1], Index: l.Index}
}

// Transpose returns, for each of cols indexes, the rows that list it in ascending order,
// and for each entry of the result its position in l.
func (l Lists) Transpose(cols int) (transposed Lists, origin []int32) {
	// This is a counting sort. start[col+1] is first where col's entries begin, and moves to where they end.
	start := make([]int32, cols+2)
	for i := range l.Len() {
		for _, col := range l.Row(i) {
			start[col+2]++
		}
	}
	for col := range cols {
		start[col+2] += start[col+1]
	}
	index, origin := make([]int32, start[cols+1]), make([]int32, start[cols+1])
	for i := range l.Len() {
		for entry := l.Start[i]; entry < l.Start[i+1]; entry++ {
			next := &start[l.Index[entry]+1]
			index[*next], origin[*next] = int32(i), entry
			*next++
		}
	}
	return Lists{Start: start[:cols+1], Index: index}, origin
}

// Blocks cuts the rows into blocks of at most maxRows rows, ending each once it has maxEntries entries.
// It returns where each block begins, and then the number of rows.
func (l Lists) Blocks(maxRows, maxEntries int) []int {
	bounds := []int{0}
	for end, first := 1, 0; end <= l.Len(); end++ {
		if end == l.Len() || end-first == maxRows || int(l.Start[end]-l.Start[first]) >= maxEntries {
			bounds = append(bounds, end)
			first = end
		}
	}
	return bounds
}

// Group lists, for each key in [0, groups), the positions in keys that hold it, in ascending order.
func Group(keys []int32, groups int) Lists {
	grouped, _ := Lists{Start: Count(len(keys) + 1), Index: keys}.Transpose(groups)
	return grouped
}

// TakeRows returns a copy of the given rows, in that order, and for each of its entries the position in l.
func (l Lists) TakeRows(rows []int32) (taken Lists, origin []int32) {
	taken.Start = make([]int32, len(rows)+1)
	for i, row := range rows {
		taken.Start[i+1] = taken.Start[i] + l.Start[row+1] - l.Start[row]
	}
	origin = make([]int32, 0, taken.Start[len(rows)])
	for _, row := range rows {
		for entry := l.Start[row]; entry < l.Start[row+1]; entry++ {
			origin = append(origin, entry)
		}
	}
	taken.Index = Pick(l.Index, origin)
	return taken, origin
}

// Lengths returns the number of entries in each row.
func (l Lists) Lengths() []int32 {
	lengths := make([]int32, l.Len())
	for i := range lengths {
		lengths[i] = l.Start[i+1] - l.Start[i]
	}
	return lengths
}
