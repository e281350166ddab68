package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func activations() {
	zero, one := constant(0), constant(1)
	mapping("exp", oneInput, func(s step) vec { return exp(s.get("x")) })
	mapping("log", oneInput, logarithm)
	mapping("roughLog", oneInput, func(s step) vec {
		x := s.get("x")
		n := shift(VPSRAD, subInt(x, constant(math.Sqrt2/2)), 23)
		rest := sub(subInt(x, shift(VPSLLD, n, 23)), constant(1))
		result := mul(polynomial(rest, -0.14230565, 0.22325772, -0.2548736, 0.33224187, -0.49984401, 1.0000144), rest)
		return result.addProduct(unary(VCVTDQ2PS, n), constant(math.Ln2))
	})
	mapping("sigmoid", oneInput, func(s step) vec {
		return div(one, add(exp(xor(s.get("x"), bits(signBit))), one))
	})
	// A ratio of polynomials, fitted for the least greatest relative error (1e-7) up to where tanh levels off.
	mapping("tanh", oneInput, func(s step) vec {
		x := clamp(s.get("x"), constant(-7.5), constant(7.5))
		square := mul(x, x)
		above := mul(x, polynomial(square, 1.19935745e-5, 3.00215976e-3, 0.129729293, 1))
		return div(above, polynomial(square, 2.64295586e-7, 2.45963394e-4, 2.40236758e-2, 0.463062154, 1))
	})
	mapping("elu", oneInput, func(s step) vec {
		return add(expm1(smaller(zero, s.get("x"))), larger(zero, s.get("x")))
	})
	mapping("softplus", oneInput, func(s step) vec {
		return add(log1p(exp(or(s.get("x"), bits(signBit)))), larger(zero, s.get("x")))
	})
	mapping("prelu", "(dst, x []float32, slope float32)", func(s step) vec {
		x := s.get("x")
		return larger(zero, x).addProduct(s.get("slope"), smaller(zero, x))
	})

	backward := func(name string, slope func(y vec) vec) {
		mapping(name, "(dx, dy, y []float32)", func(s step) vec {
			return slope(s.get("y")).timesPlus(s.get("dy"), s.get("dx"))
		})
	}
	backward("tanhBackward", func(y vec) vec { return mul(sub(one, y), add(y, one)) })
	backward("sigmoidBackward", func(y vec) vec { return mul(sub(one, y), y) })
	backward("eluBackward", func(y vec) vec { return add(smaller(zero, y), one) })
	backward("absBackward", func(x vec) vec { return choose(isLess(x, zero), constant(-1), one) })
	reduction("preluBackward", "(dx, dy, x []float32, slope float32) float32", VADDPS, func(s step) vec {
		terms := mul(smaller(zero, s.get("x")), s.get("dy"))
		for i := range terms {
			// One vector at a time, because the totals and terms hold half of the registers.
			part := span{1, s.mask}
			place := func(name string) Mem { return at(s.slices[name], s.position).Offset(i * vectorBytes) }
			slope := choose(isLess(zero, part.load(place("x"))), one, s.get("slope"))
			part.store(place("dx"), slope.timesPlus(part.load(place("dy")), part.operand(place("dx"))))
		}
		return terms
	})
}

// splitExp returns power and rest such that eˣ = power (1 + rest) 2^(127-bias). Its Go twin explains the constants.
func splitExp(x vec, bias float32) (power, rest vec) {
	const ln2High, ln2Low = 355.0 / 512, math.Ln2 - 355.0/512
	rounder := constant(3<<22 + bias)
	shifted := copies(len(x), rounder).addProduct(x, constant(math.Log2E))
	whole := sub(shifted, rounder)
	r := x.addProduct(whole, constant(-ln2High)).addProduct(whole, constant(-ln2Low))
	return shift(VPSLLD, shifted, 23), mul(polynomial(r, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 1.0/2, 1), r)
}

func exp(x vec) vec {
	half, rest := splitExp(clamp(x, constant(-87.5), constant(89)), 126)
	return mul(add(add(rest, rest), constant(2)), half)
}

// expm1 returns eˣ - 1, accurate near zero too. It levels off beyond ±20, where its callers have.
func expm1(x vec) vec {
	power, rest := splitExp(clamp(x, constant(-20), constant(20)), 127)
	return rest.timesPlus(power, sub(power, constant(1)))
}

// log1p returns ln(1 + x) = 2 atanh(x/(x + 2)), for x from -1/2 to 1.
func log1p(x vec) vec {
	ratio := div(x, add(x, constant(2)))
	// The tiny term keeps the square from being denormal.
	square := copies(len(x), constant(1e-20)).addProduct(ratio, ratio)
	return mul(polynomial(square, 2.0/11, 2.0/9, 2.0/7, 2.0/5, 2.0/3, 2), ratio)
}

// logarithm splits x into 2ⁿ m, with m within a factor of √2 of one.
func logarithm(s step) vec {
	zero, infinity := constant(0), constant(float32(math.Inf(1)))
	// Denormal numbers are scaled up first.
	split := func() (normal, n vec) {
		x := s.get("x")
		normal = mul(x, choose(isLess(x, constant(0x1p-126)), constant(0x1p24), constant(1)))
		return normal, shift(VPSRAD, subInt(normal, constant(math.Sqrt2/2)), 23)
	}
	normal, n := split()
	result := log1p(sub(subInt(normal, shift(VPSLLD, n, 23)), constant(1)))
	// There are not enough registers to keep n.
	_, n = split()
	n = addInt(n, and(isLess(s.get("x"), constant(0x1p-126)), bits(1<<32-24)))
	result.addProduct(unary(VCVTDQ2PS, n), constant(math.Ln2))

	x := s.get("x")
	result = choose(isLess(x, infinity), result, x)
	result = or(result, isLess(x, zero)) // All ones is a NaN.
	return choose(isEqual(x, zero), constant(float32(math.Inf(-1))), result)
}
