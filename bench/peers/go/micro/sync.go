package main

import (
	"sync"

	. "netpark/bench/peers/measure"
)

func init() {
	Register("rendezvous", rendezvous)
	Register("senders", senders)
	Register("select", selectOnFour)
	Register("mutex", mutex)
}

const (
	contenders      = 8
	channelCapacity = 128
)

func sendOnes(channel chan<- int, count int) {
	for range count {
		channel <- 1
	}
}

// rendezvous sends a number to another task and gets it back, over unbuffered channels.
func rendezvous(run *Run) {
	ping, pong := make(chan int), make(chan int)
	go func() {
		for number := range ping {
			pong <- number
		}
	}()
	for number := range run.Count {
		ping <- number
		Require(<-pong == number, "the number came back")
	}
	close(ping)
}

// senders receives from one buffered channel that many tasks fill.
func senders(run *Run) {
	channel := make(chan int, channelCapacity)
	for range contenders {
		go sendOnes(channel, run.Count/contenders)
	}
	sum := 0
	for range run.Count {
		sum += <-channel
	}
	Require(sum == run.Count, "every item arrived")
}

// selectOnFour receives from four buffered channels, each with its own sender.
func selectOnFour(run *Run) {
	var channels [4]chan int
	for i := range channels {
		channels[i] = make(chan int, channelCapacity)
		go sendOnes(channels[i], run.Count/len(channels))
	}
	sum := 0
	for range run.Count {
		select {
		case item := <-channels[0]:
			sum += item
		case item := <-channels[1]:
			sum += item
		case item := <-channels[2]:
			sum += item
		case item := <-channels[3]:
			sum += item
		}
	}
	Require(sum == run.Count, "every item arrived")
}

// mutex has many tasks increment one counter under one lock.
func mutex(run *Run) {
	var lock sync.Mutex
	var group sync.WaitGroup
	counter := 0
	group.Add(contenders)
	for range contenders {
		go func() {
			defer group.Done()
			for range run.Count / contenders {
				lock.Lock()
				counter++
				lock.Unlock()
			}
		}()
	}
	group.Wait()
	Require(counter == run.Count, "no increment was lost")
}
