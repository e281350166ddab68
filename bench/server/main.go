// Command server measures a real cogdiag server over loopback, with the load coming from the same machine.
//
//	go run ./bench/server load DIR      responses and diagnoses a second, and latency, with a model trained on DIR
//	go run ./bench/server memory DIR    memory under ten minutes of steady load
//	go run ./bench/server next DIR      exercises chosen for information against random ones
//	go run ./bench/server class         the views of a class of 10,000 students by 700 concepts
//
// DIR is a standard folder. Each run has a store of its own in the temporary folder, whose disk decides the write rate.
package main

import (
	"flag"
	"log"
	"time"
)

var (
	program  = flag.String("cogdiag", "bin/cogdiag", "the `program` to measure, with its plugins beside it")
	students = flag.Int("students", 10_000, "how many students to store")
	length   = flag.Duration("for", 10*time.Minute, "how long the memory run lasts")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	measure, ok := map[string]func(*server, string){"load": load, "memory": memory, "next": next, "class": class}[flag.Arg(0)]
	if !ok || flag.NArg() < 2 && flag.Arg(0) != "class" {
		log.Fatal("usage: server [flags] load DIR | memory DIR | next DIR | class")
	}
	s := start()
	defer s.stop()
	measure(s, flag.Arg(1))
}

// must panics, so that the server is still stopped.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(err error) { must(0, err) }
