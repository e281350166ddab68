// Package nn computes with matrices and remembers how, so that gradients follow from the forward pass.
//
// Every operation is a method of a [Tape], takes and returns a [Var], and changes none of its inputs:
//
//	t := nn.NewTape()
//	t.Reset(nn.Training, seed)
//	weight := nn.Variable(w)
//	loss := t.CrossEntropy(t.Linear(nn.Constant(x), weight, nil), scores, weights)
//	t.Backward() // weight.Gradient() is now d loss / d w
//
// [Tape.Blocks] and [Tape.Total] run a function over blocks of rows on all cores, small enough to stay in
// cache. Their results do not depend on the number of threads.
//
// To add an operation, take its result from [Tape.NewVar] and give its backward pass to [Tape.OnBackward].
// [CheckGradient] compares any of it with finite differences.
//
// A tape belongs to one goroutine. It owns the memory of every Var that it returns, and reuses it after Reset.
// Operations panic on shapes that do not agree.
package nn
