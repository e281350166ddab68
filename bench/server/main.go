// Command server measures a real cogdiag server over loopback, with the load coming from the same machine.
//
//	go run ./bench/server routes        every route, on each --shape of bench/shapes.csv
//	go run ./bench/server load DIR      responses and diagnoses a second, and latency, with a model trained on DIR
//	go run ./bench/server stores DIR    the same on bbolt and on --postgres, and on that with ten times the students
//	go run ./bench/server memory DIR    memory under ten minutes of steady load
//	go run ./bench/server training DIR  latency at 200 diagnoses a second, idle and during a training
//	go run ./bench/server growth        how costs grow with each thing that a caller controls
//	go run ./bench/server greedy        twenty clients with the largest requests, under a cap on memory
//	go run ./bench/server next DIR      exercises chosen for information against random ones
//
// DIR is a standard folder. Each run has a store of its own in the temporary folder, whose disk decides the write rate.
package main

import (
	"log"
	"time"

	"github.com/spf13/pflag"
)

// The flags of every measurement.
var (
	program = pflag.String("cogdiag", "bin/cogdiag", "the `program` to measure, with its plugins beside it")
	// A training that nobody asked for would take the processor in the middle of a measurement.
	serveFlags = pflag.StringSlice("serve-flags", []string{"--auto-train=false"},
		"further `flags` of the server; 0.1.0 takes none")
	models = pflag.StringSlice("model", []string{"simplecd"},
		"with any settings, as in 'fuzzycdf-sigam sweeps=100'; routes takes several")
	database = pflag.String("postgres", "",
		"keep the store in the database at this `URL`; routes and stores then measure it beside bbolt")
	length = pflag.Duration("for", 0, "how long memory, greedy or each half of training lasts (default 10m, 1m, 10s)")
)

// The flags of routes.
var (
	shapes = pflag.StringSlice("shape",
		[]string{"class", "dense", "sparse", "long-histories", "many-concepts", "million"},
		"for routes, the shapes on which the first model is timed")
	modelShapes = pflag.StringSlice("model-shape", []string{"dense", "long-histories"},
		"for routes, those of the shapes on which the further models are timed")
	otherProgram = pflag.String("beside", "", "for routes, also time this `program`, such as an earlier release")
	quick        = pflag.Duration("quick", 10*time.Millisecond,
		"for routes, keep a request out of the table if it never takes this long")
	byProcessor = pflag.Bool("processor", false,
		"for routes, give the processor time of the server and its plugins, which a busy machine disturbs less")
)

// The flags of the other measurements.
var (
	students    = pflag.Int("students", 10_000, "how many students load, stores and memory store")
	timesAsMany = pflag.Int("times", 10, "for stores, how many times as many students its last store has")
	memoryCap   = pflag.Int("cap", 1024, "for growth and greedy, the `MiB` at which the server is killed")
	only        = pflag.StringSlice("only", nil, "for growth and greedy, only the requests of these names")
	training    = pflag.Bool("train", false, "for growth, also train on each dataset")
)

func main() {
	log.SetFlags(0)
	pflag.Parse()
	alone := map[string]func(){"routes": routes, "growth": growth, "greedy": greedy}
	if measure, ok := alone[pflag.Arg(0)]; ok {
		measure()
		return
	}
	if pflag.Arg(0) == "stores" && pflag.NArg() == 2 {
		compareStores(pflag.Arg(1))
		return
	}
	withFolder := map[string]func(*server, string){
		"load": load, "training": besideTraining, "memory": memory, "next": next,
	}
	measure, ok := withFolder[pflag.Arg(0)]
	if !ok || pflag.NArg() < 2 {
		log.Fatal("usage: server [flags] routes | growth | greedy | " +
			"load DIR | stores DIR | training DIR | memory DIR | next DIR")
	}
	s := start(chosenSetup())
	defer s.remove()
	measure(s, pflag.Arg(1))
}

// must panics, so that the server is still stopped.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(err error) { must(0, err) }
