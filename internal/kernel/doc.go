// Package kernel holds the float32 loops that the models spend their time in. It knows no model.
//
// Data lives in a [Matrix], a strided view, and in [Lists], the rows of a sparse graph. The functions are
//
//   - dense products: [Affine], [MulAdd] and its transposed forms;
//   - products along edges and between pairs of rows: [EdgeDots], [EdgeSum], [EdgeScatter], [EdgeSoftmax],
//     [PairDots], [PairSum];
//   - elementwise arithmetic, activations and their gradients, where the destination may be an input;
//   - many small linear systems at once: [GaussianMoments];
//   - a step of a Kalman filter: [Project], [RankOne].
//
// The destination comes first. These neither allocate once warm nor start a goroutine: callers split
// the work with [Parallel]. Mismatched shapes and indexes out of range panic. Activations are accurate
// to about one part in a million, and pass NaN on.
//
// The result for a row, edge or element does not depend on its place in the batch,
// so work can be split anywhere without changing a bit.
//
// Each function runs assembly where the processor has AVX2. Where it also has AVX-512, the products, sums and
// elementwise functions use vectors twice as wide, and give the same bits. Elsewhere, or under the build tag purego,
// a twin in Go runs, which rounds differently; its inner loops are in octet.go. The program in gen writes the assembly.
package kernel

//go:generate go run -C gen . -out ../assembly_amd64.s -stubs ../assembly_amd64.go -pkg kernel
