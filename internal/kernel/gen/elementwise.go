package main

import (
	"go/token"
	"go/types"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// interleaved is the number of vectors in flight in an elementwise loop.
const interleaved = 4

// A step is the part of its slices that an elementwise function handles at once.
type step struct {
	span
	position reg.Register
	slices   map[string]reg.Register
	scalars  map[string]Mem
	// first names the first slice, which gives the length and takes the result.
	first string
}

// get returns an argument. Loading it again is cheaper than holding it in registers.
func (s step) get(name string) vec {
	if scalar, ok := s.scalars[name]; ok {
		return broadcast(scalar)
	}
	return s.load(at(s.slices[name], s.position))
}

func (s step) set(v vec) { s.store(at(s.slices[s.first], s.position), v) }

// firstStep loads the arguments of the current function, which are slices and 32-bit scalars.
func firstStep(signature string) step {
	parsed, err := types.Eval(token.NewFileSet(), nil, token.NoPos, "func"+signature)
	if err != nil {
		panic(err)
	}
	params := parsed.Type.(*types.Signature).Params()
	s := step{
		position: integer(imm(0)),
		slices:   map[string]reg.Register{},
		scalars:  map[string]Mem{},
		first:    params.At(0).Name(),
	}
	for param := range params.Variables() {
		if _, ok := param.Type().(*types.Slice); ok {
			s.slices[param.Name()] = integer(base(param.Name()))
		} else {
			s.scalars[param.Name()] = number(param.Name())
		}
	}
	return s
}

// advancing returns the body of a loop that runs body on a span, and then moves past it.
func (s step) advancing(body func(step)) func(span) {
	return func(part span) {
		s.span = part
		body(s)
		ADDQ(imm(part.vectors*lanes), s.position)
	}
}

// mapping emits a function that sets its first argument to value.
func mapping(name, signature string, value func(step) vec) {
	function(name, signature, func() {
		s := firstStep(signature)
		left := integer(length(s.first))
		body := s.advancing(func(s step) { s.set(value(s)) })
		coverWide(left, []int{interleaved}, body)
		cover(left, []int{interleaved, 1}, body)
	})
}

// reduction emits a function that returns its terms, combined. Lanes past the end load as zero.
func reduction(name, signature string, combine func(...Op), terms func(step) vec) {
	function(name, signature, func() {
		totals := zeros(interleaved)
		s := firstStep(signature)
		cover(integer(length(s.first)), []int{interleaved, 1}, s.advancing(func(s step) {
			for i, term := range terms(s) {
				combine(term, totals[i], totals[i])
			}
		}))
		for _, total := range totals[1:] {
			combine(total, totals[0], totals[0])
		}
		VMOVSS(fold(combine, totals[0]), home(ReturnIndex(0)))
	})
}

const (
	oneInput  = "(dst, x []float32)"
	twoInputs = "(dst, a, b []float32)"
	signBit   = 1 << 31
)

func clamp(x, lo, hi vec) vec { return smaller(hi, larger(lo, x)) }

func arithmetic() {
	mapping("add", twoInputs, func(s step) vec { return add(s.get("a"), s.get("b")) })
	mapping("sub", twoInputs, func(s step) vec { return sub(s.get("a"), s.get("b")) })
	mapping("mul", twoInputs, func(s step) vec { return mul(s.get("a"), s.get("b")) })
	mapping("addProduct", twoInputs, func(s step) vec { return s.get("dst").addProduct(s.get("a"), s.get("b")) })
	mapping("addScaled", "(dst []float32, scale float32, x []float32)", func(s step) vec {
		return s.get("dst").addProduct(s.get("scale"), s.get("x"))
	})
	mapping("linear", "(dst, x []float32, scale, shift float32)", func(s step) vec {
		return s.get("x").timesPlus(s.get("scale"), s.get("shift"))
	})
	mapping("clamp", "(dst, x []float32, lo, hi float32)", func(s step) vec {
		return clamp(s.get("x"), s.get("lo"), s.get("hi"))
	})
	mapping("abs", oneInput, func(s step) vec { return and(s.get("x"), bits(signBit-1)) })
	mapping("sqrt", oneInput, func(s step) vec { return unary(VSQRTPS, s.get("x")) })
	// The approximate instruction gives different bits on different processors.
	mapping("rsqrt", oneInput, func(s step) vec { return div(constant(1), unary(VSQRTPS, s.get("x"))) })
	reduction("sum", "(x []float32) float32", VADDPS, func(s step) vec { return s.get("x") })
	reduction("dot", "(a, b []float32) float32", VADDPS, func(s step) vec { return mul(s.get("a"), s.get("b")) })
}

// checks emits functions whose result is negative unless 0 ≤ x ≤ limit throughout.
func checks() {
	outside := func(s step) vec {
		x := s.get("x")
		return or(x, subInt(s.get("limit"), x))
	}
	reduction("outside", "(x []int32, limit int32) int32", VORPS, outside)
	reduction("outsideEach", "(x, limit []int32) int32", VORPS, outside)
}

func dropout() {
	mapping("dropout", "(mask []float32, counter, key uint32, threshold int32, kept float32)", func(s step) vec {
		first := integer(s.position)
		ADDL(number("counter"), first.As32())
		lane := XMM()
		VMOVQ(first, lane)
		counter := broadcast(lane)[0]
		x := fresh(s.vectors, func(_ int, r Op) {
			VPADDD(laneNumbers, counter, r)
			VPADDD(bits(uint32(lanes))[0], counter, counter)
		})
		x = xor(mulInt(x, bits(0x9e3779b9)), s.get("key"))
		x = mulInt(xor(x, shift(VPSRLD, x, 16)), bits(0x85ebca6b))
		x = mulInt(xor(x, shift(VPSRLD, x, 13)), bits(0xc2b2ae35))
		draw := shift(VPSRLD, xor(x, shift(VPSRLD, x, 16)), 1)
		return choose(subInt(draw, s.get("threshold")), constant(0), s.get("kept"))
	})
}
