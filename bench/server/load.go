package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	answersEach = 100
	batchSize   = 100
	clients     = 8
	targetRate  = 1500
)

// timing is how long each of some requests took, and all of them.
type timing struct {
	each []time.Duration
	all  time.Duration
}

func (t timing) perSecond() float64 { return float64(len(t.each)) / t.all.Seconds() }

// milliseconds returns the time within which some share of the requests were answered.
func (t timing) milliseconds(share float64) float64 {
	slices.Sort(t.each)
	return t.each[int(share*float64(len(t.each)-1))].Seconds() * 1e3
}

func (t timing) String() string {
	at := t.milliseconds
	return fmt.Sprintf("%.0f requests a second; p50 %.1f ms, p99 %.1f ms, most %.1f ms",
		t.perSecond(), at(0.5), at(0.99), at(1))
}

// flatOut makes count requests from a few clients, each as soon as its last is answered.
func flatOut(count int, request func(i int)) timing {
	var (
		t, began = timing{each: make([]time.Duration, count)}, time.Now()
		next     atomic.Int64
		working  sync.WaitGroup
	)
	for range clients {
		working.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				sent := time.Now()
				request(i)
				t.each[i] = time.Since(sent)
			}
		})
	}
	working.Wait()
	t.all = time.Since(began)
	return t
}

// paced makes count requests at a fixed rate. Each is timed from when it was due, so a stall counts against all that
// it delays.
func paced(count, rate int, request func(i int)) timing {
	const mostAtOnce = 256
	var (
		t, began = timing{each: make([]time.Duration, count)}, time.Now()
		slots    = make(chan struct{}, mostAtOnce)
		working  sync.WaitGroup
	)
	for i := range count {
		due := began.Add(time.Duration(i) * time.Second / time.Duration(rate))
		time.Sleep(time.Until(due))
		slots <- struct{}{}
		working.Go(func() {
			request(i)
			t.each[i] = time.Since(due)
			<-slots
		})
	}
	working.Wait()
	t.all = time.Since(began)
	return t
}

func nthStudent(i int) string { return fmt.Sprintf("bench-%06d", i) }

func studentID(i int) string { return nthStudent(i % *students) }

func nthBatch(n int, exercises []string) []byte {
	return batchOf(nthResponses(n, *students, exercises))
}

// nthResponses has one response from each of a hundred students, which is the hardest kind of batch for a store.
// No student meets an exercise twice before they have met all.
func nthResponses(n, students int, exercises []string) []response {
	const stride = 7919 // a prime
	responses := make([]response, batchSize)
	for i := range responses {
		row := n*batchSize + i
		student, turn := row%students, row/students
		responses[i] = response{
			Student:  nthStudent(student * stride % students),
			Exercise: exercises[(student+turn*stride)%len(exercises)],
			Score:    float64(rand.IntN(2)),
		}
	}
	return responses
}

// enrol trains on dir and then stores new students. It returns the timing of their batches.
func (s *server) enrol(dir string) timing {
	s.upload(dir, "*.csv")
	s.train("{}")
	exercises, batches := s.exercises(), make([][]byte, *students*answersEach/batchSize)
	for n := range batches {
		batches[n] = nthBatch(n, exercises)
	}
	return flatOut(len(batches), func(n int) { s.store(batches[n]) })
}

func (s *server) diagnose(i int) { s.get(dataset+"/students/"+studentID(i)+"/diagnosis", nil) }

func load(s *server, dir string) {
	writes := s.enrol(dir)
	fmt.Printf("storing batches of %d: %.0f responses a second; %v\n", batchSize, writes.perSecond()*batchSize, writes)
	s.get(dataset+"/diagnoses?limit=1", nil) // The first question takes in the exercises that training left out.
	fmt.Printf("diagnosing each student once, at %d a second: %v\n",
		targetRate, paced(*students, targetRate, s.diagnose))
	fmt.Printf("diagnosing each student once, flat out: %v\n", flatOut(*students, s.diagnose))
}

// besideTraining compares diagnoses on an idle server with those during a training.
func besideTraining(s *server, dir string) {
	const rate = 200
	count := rate * int(cmp.Or(*length, 10*time.Second).Seconds())
	s.enrol(dir)
	paced(rate, rate, s.diagnose) // The first questions start the plugin.
	idle := paced(count, rate, s.diagnose)
	fmt.Printf("idle: %v\n", idle)

	job := s.startTraining(`{"settings": {"steps": 1000000}}`)
	before := s.usage()
	busy := paced(count, rate, s.diagnose)
	cores := (s.usage().processor - before.processor).Seconds() / busy.all.Seconds()
	s.get(fmt.Sprint("/v1/jobs/", job.ID), &job)
	fmt.Printf("during a training (%s at the end, %.1f cores in use): %v\n", job.State, cores, busy)
	fmt.Printf("the p99 is %.1f times that of the idle server\n", busy.milliseconds(0.99)/idle.milliseconds(0.99))
	s.call(http.MethodPost, fmt.Sprintf("/v1/jobs/%d/cancel", job.ID), nil, nil)
}

func memory(s *server, dir string) {
	const diagnosesASecond, batchesASecond, samples = 100, 10, 10
	stored, exercises := len(s.enrol(dir).each), s.exercises()
	fmt.Printf("%d diagnoses and %d responses a second.\n", diagnosesASecond, batchesASecond*batchSize)
	fmt.Println("Mapped memory is the store's file and the program, which the system can drop.")
	seconds := int(cmp.Or(*length, 10*time.Minute).Seconds()) / samples
	for sample := range samples {
		var writing sync.WaitGroup
		writing.Go(func() {
			batches := seconds * batchesASecond
			paced(batches, batchesASecond, func(n int) { s.store(nthBatch(stored+n, exercises)) })
			stored += batches
		})
		diagnoses := seconds * diagnosesASecond
		paced(diagnoses, diagnosesASecond, func(i int) { s.diagnose(sample*diagnoses + i) })
		writing.Wait()
		fmt.Printf("after %4d s: own memory %d MiB, mapped %d MiB\n",
			(sample+1)*seconds, s.resident("RssAnon"), s.resident("RssFile"))
	}
}

// resident reads a figure of the server's process in MiB, on Linux.
func (s *server) resident(field string) (size int) {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid)))
	for line := range strings.Lines(string(status)) {
		if figure, ok := strings.CutPrefix(line, field+":"); ok {
			must(fmt.Sscan(figure, &size))
		}
	}
	return size >> 10
}
