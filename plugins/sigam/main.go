// The sigam plugin serves two models that aggregate an exercise's skills with the Sugeno integral:
//
//	eta = Sugeno(masteries; the exercise's measure)          P = (1 - slip) eta + guess (1 - eta)
//
// sigam (interaction.go) reads masteries and measure from the fusion core's vectors.
//
// fuzzycdf-sigam (fuzzycdf.go) is the SI-GAM paper's model. model.go has its equations and priors. A chain
// (chain.go) draws the exercises' and skills' parameters in turn with the students' (cohort.go), and all its
// arithmetic runs along vectors of students. Only posterior means are stored: to diagnose a student, the
// scorer weighs a fixed set of made-up students by how well they explain the answers (posterior.go).
//
// Both take their measures from the same settings (measures.go) and explain themselves alike (explain.go).
package main

import (
	"cogdiag/sdk/interaction"
	"cogdiag/sdk/server"
)

func main() { server.Serve(fuzzyCDF{}, interaction.New(sigam{})) }
