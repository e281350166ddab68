package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// kalman emits the twins of Project and RankOne.
func kalman() {
	function("project", "(pull, mean, covariance, v, variance []float32, rows int) "+
		"(centre, fromX, fromV float32)", project)
	function("rankOne", "(mean, covariance, pull []float32, step, scale float32, rows int)", rankOne)
}

func project() {
	pull, mean, covariance := integer(base("pull")), integer(base("mean")), integer(base("covariance"))
	v, variance := integer(base("v")), integer(base("variance"))
	width, rows := integer(length("mean")), integer(number("rows"))
	centre, fromX, fromV := zeros(1), zeros(1), zeros(1)
	column := integer(imm(0))
	upTo(column, width, lanes, func() {
		sum := zeros(1)
		eachStride(at(covariance, column), width, rows, func(i reg.Register, element Mem) {
			sum.addProduct(broadcast(at(v, i)), vec{element})
		})
		oneVector.store(at(pull, column), sum)
		direction, x := oneVector.load(at(v, column)), oneVector.load(at(mean, column))
		centre.addProduct(x, direction)
		fromX.addProduct(sum, direction)
		fromV.addProduct(mul(x, x), vec{at(variance, column)})
	})

	// A stride of one more than the width walks down the diagonal.
	total := fold(VADDPS, fromV[0])
	eachStride(Mem{Base: covariance}, address(Mem{Base: width, Disp: 1}), rows, func(i reg.Register, element Mem) {
		diagonal := XMM()
		VMOVSS(element, diagonal)
		VFMADD231SS(at(variance, i), diagonal, total)
	})
	VMOVSS(fold(VADDPS, centre[0]), home(Return("centre")))
	VMOVSS(fold(VADDPS, fromX[0]), home(Return("fromX")))
	VMOVSS(total, home(Return("fromV")))
}

func rankOne() {
	mean, covariance, pull := integer(base("mean")), integer(base("covariance")), integer(base("pull"))
	width, rows := integer(length("mean")), integer(number("rows"))
	step, scale := broadcast(number("step")), broadcast(number("scale"))
	column := integer(imm(0))
	upTo(column, width, lanes, func() {
		part := oneVector.load(at(pull, column))
		oneVector.store(at(mean, column), oneVector.load(at(mean, column)).addProduct(step, part))
		scaled := mul(scale, part)
		eachStride(at(covariance, column), width, rows, func(i reg.Register, element Mem) {
			oneVector.store(element, oneVector.load(element).addProduct(broadcast(at(pull, i)), scaled))
		})
	})
}

// eachStride visits the elements that lie a stride apart, from first on.
func eachStride(first Mem, stride, rows reg.Register, visit func(i reg.Register, element Mem)) {
	element, i := address(first), integer(imm(0))
	upTo(i, rows, 1, func() {
		visit(i, Mem{Base: element})
		LEAQ(at(element, stride), element)
	})
}
