package kernel

// multiplyStrips is the twin of multiplyPanels. It copies b into strips one octet wide, which a row of a runs down.
func multiplyStrips(dst, start *Matrix, a, b *operand) {
	s := borrowScratch()
	defer s.release()
	var aBuffer *[]float32
	if a.step != 1 {
		aBuffer = &s.floats
	}
	for k := 0; k < a.cols; k += blockDepth {
		depth := min(blockDepth, a.cols-k)
		strip := sized(&s.panel, depth*lanes)
		for i := 0; i < dst.Rows; i += blockRows {
			rows := min(blockRows, dst.Rows-i)
			aData, aStride, _ := a.block(i, k, rows, depth, aBuffer)
			for j := 0; j < dst.Cols; j += lanes {
				cols := min(lanes, dst.Cols-j)
				b.copyStrip(strip, k, j, cols)
				mulStripRows(dst.Data[i*dst.Stride+j:], dst.Stride, start.Data[i*start.Stride+j:], start.Stride,
					aData, aStride, octets(strip), rows, cols)
			}
		}
		start = dst
	}
}

// copyStrip fills the octets of strip with cols columns from element (i, j) on, and zeros after them.
func (o *operand) copyStrip(strip []float32, i, j, cols int) {
	data, rows := o.data[i*o.stride+j*o.step:], octets(strip)
	if cols < lanes {
		clear(strip)
	}
	switch {
	case o.step != 1:
		transpose(strip, lanes, data, o.step, cols, len(rows))
	case cols == lanes:
		for k := range rows {
			values := octet(data[k*o.stride:]) // As in block, this spares a call.
			rows[k] = values
		}
	default:
		for k := range rows {
			copy(rows[k][:cols], data[k*o.stride:])
		}
	}
}

// mulStripRows sets dst = start + a strip, for up to an octet of columns.
func mulStripRows(
	dst []float32, dstStride int, start []float32, startStride int,
	a []float32, aStride int, strip []octet, rows, cols int,
) {
	if cols == lanes {
		for i := range rows {
			mulStrip((*octet)(dst[i*dstStride:]), (*octet)(start[i*startStride:]), a[i*aStride:], strip)
		}
		return
	}
	var sums octet
	for i := range rows {
		copy(sums[:cols], start[i*startStride:])
		mulStrip(&sums, &sums, a[i*aStride:], strip)
		copy(dst[i*dstStride:], sums[:cols])
	}
}
