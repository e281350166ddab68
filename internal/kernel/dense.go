package kernel

// A product is cut so that a panel of b stays in the first-level cache and a block of a in the second.
const (
	blockDepth = 256
	blockRows  = 144
	// An operand of up to cachedFloats is read where it lies.
	cachedFloats = 4096
	// packedRows is the number of rows from which a compact copy of a panel pays.
	packedRows = 24
)

// The assembly takes a panel of two vectors across.
const narrowPanel, widePanel = 16, 32

// Affine sets dst = a b + bias, with bias added to every row. It may be nil.
// In this and the other products dst must not overlap a or b.
func Affine(dst, a, b Matrix, bias []float32) {
	require(bias == nil || len(bias) == dst.Cols, errShape)
	if bias == nil {
		s := borrowScratch()
		defer s.release()
		bias = sized(&s.floats, dst.Cols)
		clear(bias)
	}
	multiply(&dst, &Matrix{Rows: dst.Rows, Cols: dst.Cols, Data: bias}, plain(&a), plain(&b))
}

// MulAdd adds a b to dst.
func MulAdd(dst, a, b Matrix) { multiply(&dst, &dst, plain(&a), plain(&b)) }

// MulAddTransA adds aᵀ b to dst.
func MulAddTransA(dst, a, b Matrix) {
	if dst.Cols == 1 && dst.Stride == 1 {
		// A column is also a row, and rows fill the vectors: dstᵀ += bᵀ a.
		dst, a, b = Matrix{Rows: 1, Cols: dst.Rows, Stride: dst.Rows, Data: dst.Data}, b, a
	}
	multiply(&dst, &dst, transposed(&a), plain(&b))
}

// MulAddTransB adds a bᵀ to dst.
func MulAddTransB(dst, a, b Matrix) { multiply(&dst, &dst, plain(&a), transposed(&b)) }

// ColumnSums adds every row of x to dst.
func ColumnSums(dst []float32, x Matrix) {
	x.mustBe(x.Rows, len(dst))
	if !x.Empty() {
		mulRow(dst, dst, ones[:], 0, x.Data, x.Stride, x.Rows)
	}
}

// An operand is a matrix or its transpose: element (i, j) is data[i*stride+j*step], and stride or step is one.
type operand struct {
	data                     []float32
	rows, cols, stride, step int
}

func plain(m *Matrix) operand {
	m.mustBe(m.Rows, m.Cols)
	return operand{m.Data, m.Rows, m.Cols, m.Stride, 1}
}

func transposed(m *Matrix) operand {
	o := plain(m)
	return operand{o.data, o.cols, o.rows, o.step, o.stride}
}

// block returns the data from element (i, j) on, with its stride and step.
// Given a buffer, it returns a compact row-major copy of rows by cols elements instead.
func (o *operand) block(i, j, rows, cols int, buffer *[]float32) (data []float32, stride, step int) {
	data = o.data[i*o.stride+j*o.step:]
	if buffer == nil {
		return data, o.stride, o.step
	}
	packed := sized(buffer, rows*cols)
	switch {
	case o.step != 1:
		transpose(packed, cols, data, o.step, cols, rows)
	case cols == narrowPanel:
		for row := range rows {
			// Going through a value makes this a few moves and not a call.
			values := [narrowPanel]float32(data[row*o.stride:])
			*(*[narrowPanel]float32)(packed[row*narrowPanel:]) = values
		}
	default:
		for row := range rows {
			copy(packed[row*cols:][:cols], data[row*o.stride:])
		}
	}
	return packed, cols, 1
}

// multiply sets dst = start + a b. Start is dst itself, or one row with a stride of zero.
func multiply(dst, start *Matrix, a, b operand) {
	dst.mustBe(a.rows, b.cols)
	require(a.cols == b.rows, errShape)
	switch {
	case dst.Empty():
	case a.cols == 0:
		for i := range dst.Rows {
			copy(dst.Row(i), start.Row(i))
		}
	case dst.Cols == 1 && a.step == 1:
		multiplyColumn(dst, start, &a, &b)
	case dst.Rows == 1 && b.step == 1:
		mulRow(dst.Row(0), start.Data, a.data, a.step, b.data, b.stride, a.cols)
	case useAssembly:
		multiplyPanels(dst, start, &a, &b)
	default:
		multiplyStrips(dst, start, &a, &b)
	}
}

// multiplyColumn takes the dot product of each row of a with the one column of b.
func multiplyColumn(dst, start *Matrix, a, b *operand) {
	s := borrowScratch()
	defer s.release()
	column := b.data
	if b.stride != 1 {
		column, _, _ = b.block(0, 0, b.rows, 1, &s.panel)
	}
	dots := sized(&s.floats, dst.Rows)
	pairDots(dots, &Matrix{Cols: a.cols, Stride: a.stride, Data: a.data}, nil, &Matrix{Cols: a.cols, Data: column}, nil)
	if dst.Stride == 1 && start.Stride == 0 {
		// This is a network's last layer, which ends every prediction.
		Linear(dst.Data[:dst.Rows], dots, 1, start.Data[0])
		return
	}
	for i, dot := range dots {
		dst.Data[i*dst.Stride] = start.Data[i*start.Stride] + dot
	}
}

// multiplyPanels hands the assembly a panel of columns at a time.
func multiplyPanels(dst, start *Matrix, a, b *operand) {
	s := borrowScratch()
	defer s.release()
	panelCols := narrowPanel
	if useAVX512 {
		panelCols = widePanel
	}
	var aBuffer, bBuffer *[]float32
	if a.step*a.cols > 4*cachedFloats && a.step > 1 && dst.Cols > 4*panelCols {
		aBuffer = &s.floats
	}
	if b.step != 1 || b.stride*b.rows > cachedFloats && b.stride > widePanel && dst.Rows >= packedRows {
		bBuffer = &s.panel
	}
	for k := 0; k < a.cols; k += blockDepth {
		depth := min(blockDepth, a.cols-k)
		for i := 0; i < dst.Rows; i += blockRows {
			rows := min(blockRows, dst.Rows-i)
			aData, aStride, aStep := a.block(i, k, rows, depth, aBuffer)
			for j := 0; j < dst.Cols; j += panelCols {
				cols := min(panelCols, dst.Cols-j)
				bData, bStride, _ := b.block(k, j, depth, cols, bBuffer)
				mulPanelAsm(dst.Data[i*dst.Stride+j:], dst.Stride, start.Data[i*start.Stride+j:], start.Stride,
					aData, aStride, aStep, bData, bStride, rows, depth, cols)
			}
		}
		start = dst
	}
}

// mulRow sets the one row dst = start + a b, reading b where it lies.
func mulRow(dst, start, a []float32, aStep int, b []float32, bStride, depth int) {
	if useAssembly {
		mulRowAsm(dst, start, a, aStep, b, bStride, depth, len(dst))
		return
	}
	copy(dst, start)
	var weights [64]float32
	for k := 0; k < depth; k += len(weights) {
		rows := counting[:min(len(weights), depth-k)]
		for i := range rows {
			weights[i] = a[(k+i)*aStep]
		}
		addRows(dst, weights[:], b[k*bStride:], bStride, rows)
	}
}
