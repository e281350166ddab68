package kernel

// EdgeScatter is the transpose of [EdgeSum]: for each entry e of each row i, dst[Index[e]] += weights[e] * a[i].
func EdgeScatter(dst Matrix, weights []float32, a Matrix, edges Lists) {
	var rows [512]int32
	entries, row := edges.Entries(), 0
	for lo := 0; lo < len(entries); lo += len(rows) {
		hi := min(lo+len(rows), len(entries))
		for e := lo; e < hi; e++ {
			for edges.Start[row+1]-edges.Start[0] <= int32(e) {
				row++
			}
			rows[e-lo] = int32(row)
		}
		PairSum(dst, entries[lo:hi], weights[lo:hi], a, rows[:hi-lo])
	}
}
