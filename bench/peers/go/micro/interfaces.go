package main

import (
	"runtime"
	"sync"

	. "netpark/bench/peers/measure"
)

func init() {
	Register("plain-call", plainCall)
	Register("spawn-fibers", spawnFibers)
	Register("hold-fibers", releaseAll)
	Register("plain-rendezvous", plainRendezvous)
	Register("plain-feed", plainFeed)
	Register("plain-mutex", plainMutex)
}

// asAsked gives the calling goroutine a thread of its own, if the argument via is "thread". A
// task's twin, and a fiber's, is an ordinary goroutine.
func asAsked(run *Run) {
	if run.Text("via") == "thread" {
		runtime.LockOSThread()
	}
}

func plainCall(run *Run) {
	asAsked(run)
	answer := make(chan int, 1)
	sum := 0
	for range run.Count {
		go func() { answer <- 1 }()
		sum += <-answer
	}
	Require(sum == run.Count, "every task answered")
}

func spawnFibers(run *Run) {
	batch := run.Number("batch")
	var group sync.WaitGroup
	task := func() { group.Done() }
	for range run.Count / batch {
		group.Add(batch)
		for range batch {
			go task()
		}
		group.Wait()
	}
}

func plainRendezvous(run *Run) {
	ping, pong := make(chan int), make(chan int)
	go func() {
		asAsked(run)
		for number := range ping {
			pong <- number
		}
	}()
	asAsked(run)
	for number := range run.Count {
		ping <- number
		Require(<-pong == number, "the number came back")
	}
}

func plainFeed(run *Run) {
	channel := make(chan int, channelCapacity)
	go func() {
		asAsked(run)
		sendOnes(channel, run.Count)
		close(channel)
	}()
	sum := 0
	for item := range channel {
		sum += item
	}
	Require(sum == run.Count, "every item arrived")
}

func plainMutex(run *Run) {
	var lock sync.Mutex
	counter := 0
	sideBySide(contenders, func(int) {
		asAsked(run)
		for range run.Count / contenders {
			lock.Lock()
			counter++
			lock.Unlock()
		}
	})
	Require(counter == run.Count, "no increment was lost")
}
