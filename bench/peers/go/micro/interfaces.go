package main

import . "netpark/bench/peers/measure"

func init() {
	Register("plain-call", plainCall)
	Register("spawn-fibers", func(run *Run) { spawnInBatches(run, run.Number("batch")) })
	Register("hold-fibers", releaseAll)
	Register("plain-rendezvous", rendezvous)
	Register("plain-feed", plainFeed)
	Register("plain-mutex", mutex)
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
