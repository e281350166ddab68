package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// family lists a process and its descendants, on Linux.
func family(pid int) []int {
	all := []int{pid}
	for _, path := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))) {
		children, _ := os.ReadFile(path) // The thread may have ended.
		for child := range strings.FieldsSeq(string(children)) {
			all = append(all, family(must(strconv.Atoi(child)))...)
		}
	}
	return all
}

// usage is what the server takes, with its plugins and its worker.
type usage struct {
	processor time.Duration
	// mebibytes leaves out mapped files, which the system can drop.
	mebibytes int
}

func usageOf(pids []int) (total usage) {
	const tick = 10 * time.Millisecond
	for _, pid := range pids {
		process, err := procfs.NewProc(pid)
		if err != nil {
			continue
		}
		const forkedOnly = 0x40 // Until it starts its own program, a child shows its parent's memory.
		stat, err := process.Stat()
		if err != nil || stat.Flags&forkedOnly != 0 {
			continue
		}
		endedChildren := tick * time.Duration(stat.CUTime+stat.CSTime)
		total.processor += processorTime(pid) + endedChildren
		if pages, err := process.Statm(); err == nil {
			total.mebibytes += int(pages.Resident-pages.Shared) * os.Getpagesize() >> 20
		}
	}
	return total
}

// processorTime reads a process's own clock, which is far finer than the ticks of /proc. It is 0 for one that has gone.
func processorTime(pid int) time.Duration {
	// This is how clock_getcpuclockid(3) names the clock.
	const schedulerClock = 2
	clock := int32(^pid<<3 | schedulerClock)
	var spent unix.Timespec
	_ = unix.ClockGettime(clock, &spent)
	return time.Duration(spent.Nano())
}

func (s *server) usage() usage { return usageOf(family(s.process.Process.Pid)) }

// during returns the processor time that the server takes while do runs, and the most memory that it holds. Like a
// container, it kills a server that passes the cap.
func (s *server) during(do func()) usage {
	before, done := s.usage(), make(chan struct{})
	go func() {
		defer close(done)
		do()
	}()
	for peak := before.mebibytes; ; {
		select {
		case <-done:
			after := s.usage()
			return usage{after.processor - before.processor, max(peak, after.mebibytes)}
		case <-time.After(10 * time.Millisecond):
		}
		if peak = max(peak, s.usage().mebibytes); peak > *memoryCap {
			_ = s.process.Process.Kill()
		}
	}
}
