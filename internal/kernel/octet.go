package kernel

import "unsafe"

// The inner loops of the Go twins. The compiler neither vectorises nor unrolls, so these go through arrays of
// eight, which need no bounds checks and which arm64 loads in pairs, and keep their sums in separate variables.
// Cutting slices to one length before a loop is what lets the compiler drop the checks inside it.

// An octet is to the Go twins what a vector is to the assembly.
type octet = [lanes]float32

// octets views the whole octets at the start of x.
func octets(x []float32) []octet { return regroup[octet](x, lanes) }

// fours views the whole groups of four at the start of x.
func fours[T any](x []T) [][4]T { return regroup[[4]T](x, 4) }

// regroup views x as arrays of size elements. It is unsafe.Slice without the checks, which cost as much as a short row.
func regroup[Array, T any](x []T, size uint) []Array {
	count := uint(len(x)) / size
	header := x[:count:count]
	return *(*[]Array)(unsafe.Pointer(&header))
}

// mulStrip sets dst = start + Σ a[k] strip[k], in order of k.
func mulStrip(dst, start *octet, a []float32, strip []octet) {
	s0, s1, s2, s3, s4, s5, s6, s7 := start[0], start[1], start[2], start[3], start[4], start[5], start[6], start[7]
	add := func(w float32, v *octet) {
		s0, s1, s2, s3 = s0+w*v[0], s1+w*v[1], s2+w*v[2], s3+w*v[3]
		s4, s5, s6, s7 = s4+w*v[4], s5+w*v[5], s6+w*v[6], s7+w*v[7]
	}
	a = a[:len(strip)]
	rows := fours(strip)
	weights := fours(a)[:len(rows)]
	for k := range rows {
		w, v := &weights[k], &rows[k]
		add(w[0], &v[0])
		add(w[1], &v[1])
		add(w[2], &v[2])
		add(w[3], &v[3])
	}
	for k := 4 * len(rows); k < len(strip); k++ {
		add(a[k], &strip[k])
	}
	dst[0], dst[1], dst[2], dst[3], dst[4], dst[5], dst[6], dst[7] = s0, s1, s2, s3, s4, s5, s6, s7
}

// addRows adds weights[k] times row rows[k] of x to dst, in order of k.
func addRows(dst, weights, x []float32, stride int, rows []int32) {
	row := func(k int) []float32 { return x[int(rows[k])*stride:][:len(dst)] }
	k := 0
	for ; k+4 <= len(rows); k += 4 {
		addFour(dst, (*[4]float32)(weights[k:]), row(k), row(k+1), row(k+2), row(k+3))
	}
	for ; k < len(rows); k++ {
		addScaled(dst, weights[k], row(k))
	}
}

// addFour adds four weighted rows in one pass over dst.
func addFour(dst []float32, weights *[4]float32, x0, x1, x2, x3 []float32) {
	w0, w1, w2, w3 := weights[0], weights[1], weights[2], weights[3]
	x0, x1, x2, x3 = x0[:len(dst)], x1[:len(dst)], x2[:len(dst)], x3[:len(dst)]
	whole := octets(dst)
	o0, o1, o2, o3 := octets(x0)[:len(whole)], octets(x1)[:len(whole)], octets(x2)[:len(whole)], octets(x3)[:len(whole)]
	for i := range whole {
		d, v0, v1, v2, v3 := &whole[i], &o0[i], &o1[i], &o2[i], &o3[i]
		sum := func(j int) float32 { return d[j] + w0*v0[j] + w1*v1[j] + w2*v2[j] + w3*v3[j] }
		d[0], d[1] = sum(0), sum(1)
		d[2], d[3] = sum(2), sum(3)
		d[4], d[5] = sum(4), sum(5)
		d[6], d[7] = sum(6), sum(7)
	}
	for j := len(whole) * lanes; j < len(dst); j++ {
		dst[j] = dst[j] + w0*x0[j] + w1*x1[j] + w2*x2[j] + w3*x3[j]
	}
}

// addScaled adds w x to dst.
func addScaled(dst []float32, w float32, x []float32) {
	x = x[:len(dst)]
	whole := octets(dst)
	from := octets(x)[:len(whole)]
	for i := range whole {
		d, v := &whole[i], &from[i]
		d[0], d[1], d[2], d[3] = d[0]+w*v[0], d[1]+w*v[1], d[2]+w*v[2], d[3]+w*v[3]
		d[4], d[5], d[6], d[7] = d[4]+w*v[4], d[5]+w*v[5], d[6]+w*v[6], d[7]+w*v[7]
	}
	for j := len(whole) * lanes; j < len(dst); j++ {
		dst[j] += w * x[j]
	}
}

// addTimes adds w x to dst, lane by lane.
func addTimes(dst []octet, w *octet, x []octet) {
	w0, w1, w2, w3, w4, w5, w6, w7 := w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]
	x = x[:len(dst)]
	for i := range dst {
		d, v := &dst[i], &x[i]
		d[0], d[1], d[2], d[3] = d[0]+w0*v[0], d[1]+w1*v[1], d[2]+w2*v[2], d[3]+w3*v[3]
		d[4], d[5], d[6], d[7] = d[4]+w4*v[4], d[5]+w5*v[5], d[6]+w6*v[6], d[7]+w7*v[7]
	}
}

// dotFour takes the dot products of a with four rows, which share its loads and wait for memory together.
func dotFour(dots *[4]float32, a, b0, b1, b2, b3 []float32) {
	b0, b1, b2, b3 = b0[:len(a)], b1[:len(a)], b2[:len(a)], b3[:len(a)]
	var s0, s1, s2, s3 float32
	whole := octets(a)
	o0, o1, o2, o3 := octets(b0)[:len(whole)], octets(b1)[:len(whole)], octets(b2)[:len(whole)], octets(b3)[:len(whole)]
	for i := range whole {
		u, v0, v1, v2, v3 := &whole[i], &o0[i], &o1[i], &o2[i], &o3[i]
		add := func(j int) { s0, s1, s2, s3 = s0+u[j]*v0[j], s1+u[j]*v1[j], s2+u[j]*v2[j], s3+u[j]*v3[j] }
		add(0)
		add(1)
		add(2)
		add(3)
		add(4)
		add(5)
		add(6)
		add(7)
	}
	for j := len(whole) * lanes; j < len(a); j++ {
		s0, s1, s2, s3 = s0+a[j]*b0[j], s1+a[j]*b1[j], s2+a[j]*b2[j], s3+a[j]*b3[j]
	}
	dots[0], dots[1], dots[2], dots[3] = s0, s1, s2, s3
}

// dotTwo takes two dot products. It adds in the order of dotFour, so a pair's neighbours do not change its result.
func dotTwo(a0, b0, a1, b1 []float32) (s0, s1 float32) {
	b0, a1, b1 = b0[:len(a0)], a1[:len(a0)], b1[:len(a0)]
	whole := octets(a0)
	o0, left, o1 := octets(b0)[:len(whole)], octets(a1)[:len(whole)], octets(b1)[:len(whole)]
	for i := range whole {
		u0, v0, u1, v1 := &whole[i], &o0[i], &left[i], &o1[i]
		add := func(j int) { s0, s1 = s0+u0[j]*v0[j], s1+u1[j]*v1[j] }
		add(0)
		add(1)
		add(2)
		add(3)
		add(4)
		add(5)
		add(6)
		add(7)
	}
	for j := len(whole) * lanes; j < len(a0); j++ {
		s0, s1 = s0+a0[j]*b0[j], s1+a1[j]*b1[j]
	}
	return s0, s1
}

// dot returns Σ a b.
func dot(a, b []float32) float32 {
	b = b[:len(a)]
	var s0, s1, s2, s3 float32
	left := octets(a)
	right := octets(b)[:len(left)]
	for i := range left {
		u, v := &left[i], &right[i]
		s0, s1, s2, s3 = s0+u[0]*v[0], s1+u[1]*v[1], s2+u[2]*v[2], s3+u[3]*v[3]
		s0, s1, s2, s3 = s0+u[4]*v[4], s1+u[5]*v[5], s2+u[6]*v[6], s3+u[7]*v[7]
	}
	for j := len(left) * lanes; j < len(a); j++ {
		s0 += a[j] * b[j]
	}
	return (s0 + s1) + (s2 + s3)
}
