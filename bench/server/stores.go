package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// newDatabaseStore makes a schema in the database of --postgres.
func newDatabaseStore(string) (location string, remove func()) {
	schema := "bench_" + strings.ToLower(rand.Text())
	parsed := must(url.Parse(*database))
	options := parsed.Query()
	options.Set("search_path", schema)
	parsed.RawQuery = options.Encode()
	return parsed.String(), func() {
		ctx := context.Background()
		conn := must(pgx.Connect(ctx, *database))
		defer conn.Close(ctx)
		must(conn.Exec(ctx, "DROP SCHEMA IF EXISTS "+schema+" CASCADE"))
	}
}

// filledStore is a server with students who each have answersEach responses, and what has been measured on it.
type filledStore struct {
	*server
	students  int
	exercises []string
	stored    timing
	// rates has the diagnoses a second of each round, and alone has the time of each that had the server to itself.
	rates []float64
	alone timing
}

// compareStores measures bbolt beside PostgreSQL, and PostgreSQL with ten times as many students. The servers take
// turns at diagnosing, so that a change in the machine's speed falls on all alike.
func compareStores(dir string) {
	if *database == "" {
		log.Fatal("stores needs --postgres URL")
	}
	var compared []*filledStore
	for i, with := range []setup{fileSetup(), databaseSetup(), databaseSetup()} {
		f := &filledStore{server: start(with), students: *students}
		defer f.remove()
		if i == 2 {
			f.students *= *timesAsMany
		}
		f.fill(dir)
		compared = append(compared, f)
	}
	const rounds = 5
	for round := range rounds {
		for _, f := range compared {
			f.diagnoseRound(round)
		}
	}
	fmt.Println("| Store | Responses | Stored a second | With events and times | Diagnoses a second | One alone, ms |")
	fmt.Println("|---|---|---|---|---|---|")
	for _, f := range compared {
		slices.Sort(f.rates)
		fmt.Printf("| %s | %d | %.0f | %.0f | %.0f | %.2f |\n", f.setup.name, f.students*answersEach,
			f.stored.perSecond()*batchSize, f.storeIdentified().perSecond()*batchSize,
			f.rates[rounds/2], f.alone.milliseconds(0.5))
	}
}

func (f *filledStore) fill(dir string) {
	f.upload(dir, "*.csv")
	f.train(string(trainingOf((*models)[0])))
	f.exercises = f.server.exercises()
	// Each store is timed on about as many responses, which are its last.
	earlier := answersEach - max(1, answersEach**students/f.students)
	f.storeInBursts(earlier)
	first := earlier * f.students / batchSize
	batches := make([][]byte, f.students*answersEach/batchSize-first)
	for n := range batches {
		batches[n] = batchOf(nthResponses(first+n, f.students, f.exercises))
	}
	log.Printf("%s: storing %d responses", f.setup.name, len(batches)*batchSize)
	f.stored = flatOut(len(batches), func(n int) { f.store(batches[n]) })
	log.Printf("%s: %v", f.setup.name, f.stored)
	f.get(dataset+"/diagnoses?limit=1", nil) // The first question takes in the exercises that training left out.
}

// storeInBursts gives each student their first responses ten at a time, which is quicker than one at a time. A history
// still arrives in parts, far apart, so it lies as scattered on the disk.
func (f *filledStore) storeInBursts(count int) {
	const burst = 10
	batchesPerTurn := f.students / batchSize
	for first := 0; first < count; first += burst {
		flatOut(batchesPerTurn, func(n int) {
			var responses []response
			for turn := first; turn < min(first+burst, count); turn++ {
				responses = append(responses, nthResponses(turn*batchesPerTurn+n, f.students, f.exercises)...)
			}
			f.store(batchOf(responses))
		})
	}
}

// diagnoseRound asks for students from all over the dataset, none of whom an earlier round has asked for.
func (f *filledStore) diagnoseRound(round int) {
	const together, alone, stride = 1600, 400, 7919
	diagnose := func(i int) {
		student := (round*(together+alone) + i) * stride % f.students
		f.get(dataset+"/students/"+nthStudent(student)+"/diagnosis", nil)
	}
	log.Printf("%s: diagnosing among %d students", f.setup.name, f.students)
	f.rates = append(f.rates, flatOut(together, diagnose).perSecond())
	for i := range alone {
		began := time.Now()
		diagnose(together + i)
		f.alone.each = append(f.alone.each, time.Since(began))
	}
}

// storeIdentified sends responses that each have an event and a time, which must be looked for among the stored ones.
func (f *filledStore) storeIdentified() timing {
	const count = 1500
	batches, first := make([][]byte, count), time.Date(2026, time.September, 1, 9, 0, 0, 0, time.UTC)
	for n := range batches {
		var identified []object
		for _, r := range nthResponses(n, f.students, f.exercises) {
			identified = append(identified, object{
				"student": r.Student, "exercise": r.Exercise, "score": r.Score,
				"event": rand.Text(), "time": first.Add(time.Duration(n) * time.Second),
			})
		}
		batches[n] = object{"responses": identified}.encode()
	}
	log.Printf("%s: storing %d responses with events and times", f.setup.name, count*batchSize)
	return flatOut(count, func(n int) { f.store(batches[n]) })
}
