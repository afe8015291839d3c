package main

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	. "netpark/bench/peers/measure"
)

func init() {
	Register("spawn", spawn)
	Register("spawn-batch", func(run *Run) { spawnInBatches(run, batchSize) })
	Register("fork-join", forkJoin)
	Register("sleepers", sleepers)
	Register("yields", yields)
	Register("limited-group", limitedGroup)
	Register("blocking-calls", blockingCalls)
	Register("cancel-all", cancelAll)
	Register("dump", dump)
}

const (
	batchSize    = 1000
	stepsPerLeaf = 20_000
)

// spawn starts a task and joins it, one at a time.
func spawn(run *Run) {
	var group sync.WaitGroup
	task := func() { group.Done() }
	for range run.Count {
		group.Add(1)
		go task()
		group.Wait()
	}
}

// spawnInBatches starts a batch of tasks, then joins them all.
func spawnInBatches(run *Run, size int) {
	var group sync.WaitGroup
	task := func() { group.Done() }
	for range run.Count / size {
		group.Add(size)
		for range size {
			go task()
		}
		group.Wait()
	}
}

// compute runs xorshift, which never turns a non-zero state into zero.
func compute(state uint64, steps int) uint64 {
	for range steps {
		state ^= state << 13
		state ^= state >> 7
		state ^= state << 17
	}
	return state
}

func computeTree(first, leaves int) uint64 {
	if leaves == 1 {
		return compute(uint64(first), stepsPerLeaf)
	}
	half := leaves / 2
	left := make(chan uint64, 1)
	go func() { left <- computeTree(first, half) }()
	right := computeTree(first+half, leaves-half)
	return <-left | right
}

// forkJoin halves the work until each task has one leaf to compute.
func forkJoin(run *Run) {
	Require(computeTree(1, run.Count) != 0, "the leaves were computed")
}

// sleepers says when all its tasks are asleep, then waits to be measured and killed.
func sleepers(run *Run) {
	var started atomic.Int64
	task := func() {
		started.Add(1)
		time.Sleep(time.Hour)
	}
	for range run.Count {
		go task()
	}
	for started.Load() < int64(run.Count) {
		runtime.Gosched()
	}
	fmt.Println("asleep")
	time.Sleep(time.Hour)
}

func yields(run *Run) {
	sideBySide(100, func(int) {
		for range run.Count / 100 {
			runtime.Gosched()
		}
	})
}

// limitedGroup does as errgroup does under SetLimit.
func limitedGroup(run *Run) {
	steps := run.Number("steps")
	places := make(chan struct{}, 16)
	var group sync.WaitGroup
	for seed := range run.Count {
		places <- struct{}{}
		group.Add(1)
		go func() {
			defer group.Done()
			Require(compute(uint64(seed+1), steps) != 0, "the work was done")
			<-places
		}()
	}
	group.Wait()
}

func blockingCalls(run *Run) {
	pause := syscall.NsecToTimespec(int64(run.Number("micros")) * 1000)
	callers := run.Number("callers")
	sideBySide(callers, func(int) {
		for range run.Count / callers {
			for syscall.Nanosleep(&pause, nil) == syscall.EINTR {
			}
		}
	})
}

func withSleepers(run *Run, act func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var asleep atomic.Int64
	sleepers := inBackground(func() {
		sideBySide(run.Count, func(int) {
			timer := time.NewTimer(time.Hour)
			defer timer.Stop()
			asleep.Add(1)
			select {
			case <-timer.C:
			case <-ctx.Done():
			}
		})
	})
	for asleep.Load() < int64(run.Count) {
		runtime.Gosched()
	}
	run.StartClock()
	act()
	cancel()
	<-sleepers
}

func cancelAll(run *Run) { withSleepers(run, func() {}) }

func dump(run *Run) {
	withSleepers(run, func() {
		Check(pprof.Lookup("goroutine").WriteTo(io.Discard, 1))
		run.StopClock()
	})
}
