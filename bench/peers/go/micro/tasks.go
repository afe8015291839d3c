package main

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	. "netpark/bench/peers/measure"
)

func init() {
	Register("spawn", spawn)
	Register("spawn-batch", spawnBatch)
	Register("fork-join", forkJoin)
	Register("sleepers", sleepers)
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

// spawnBatch starts a batch of tasks, then joins them all.
func spawnBatch(run *Run) {
	var group sync.WaitGroup
	task := func() { group.Done() }
	for range run.Count / batchSize {
		group.Add(batchSize)
		for range batchSize {
			go task()
		}
		group.Wait()
	}
}

// compute runs xorshift, which never turns a non-zero state into zero.
func compute(state uint64) uint64 {
	for range stepsPerLeaf {
		state ^= state << 13
		state ^= state >> 7
		state ^= state << 17
	}
	return state
}

func computeTree(first, leaves int) uint64 {
	if leaves == 1 {
		return compute(uint64(first))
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
