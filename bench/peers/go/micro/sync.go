package main

import (
	"reflect"
	"runtime"
	"sync"

	. "netpark/bench/peers/measure"
)

func init() {
	Register("rendezvous", rendezvous)
	Register("senders", senders)
	Register("select", selectOnFour)
	Register("mutex", mutex)
	Register("busy-mutex", busyMutex)
	Register("semaphore", semaphore)
	Register("worker-pool", workerPool)
	Register("requests", requests)
	Register("wide-select", wideSelect)
	Register("release-all", releaseAll)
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

func busyMutex(run *Run) {
	steps := run.Number("steps")
	var lock sync.Mutex
	shared := uint64(1)
	sideBySide(contenders, func(index int) {
		own := uint64(index + 1)
		for range run.Count / contenders {
			own = compute(own, steps)
			lock.Lock()
			shared = compute(shared|own, steps/10)
			lock.Unlock()
		}
	})
	Require(shared != 0, "the work was done")
}

func semaphore(run *Run) {
	permits := make(chan struct{}, 8)
	sideBySide(64, func(int) {
		for range run.Count / 64 {
			permits <- struct{}{}
			runtime.Gosched()
			<-permits
		}
	})
	Require(len(permits) == 0, "every permit came back")
}

func workerPool(run *Run) {
	steps := run.Number("steps")
	jobs, results := make(chan uint64, channelCapacity), make(chan uint64, channelCapacity)
	go sideBySide(contenders, func(int) {
		for job := range jobs {
			results <- compute(job, steps)
		}
	})
	go func() {
		for range run.Count {
			jobs <- 1
		}
		close(jobs)
	}()
	expected := compute(1, steps)
	for range run.Count {
		Require(<-results == expected, "the job was done")
	}
}

func requests(run *Run) {
	mailbox := make(chan chan int, channelCapacity)
	go func() {
		for reply := range mailbox {
			reply <- 1
		}
	}()
	sideBySide(contenders, func(int) {
		for range run.Count / contenders {
			reply := make(chan int, 1)
			mailbox <- reply
			Require(<-reply == 1, "it was answered")
		}
	})
}

func wideSelect(run *Run) {
	cases := make([]reflect.SelectCase, run.Number("channels"))
	var last chan int
	for index := range cases {
		last = make(chan int)
		cases[index] = reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(last)}
	}
	go sendOnes(last, run.Count)
	for range run.Count {
		_, item, _ := reflect.Select(cases)
		Require(item.Int() == 1, "the item arrived")
	}
}

func releaseAll(run *Run) {
	var waiting sync.WaitGroup
	waiting.Add(run.Count)
	released := make(chan struct{})
	go func() {
		waiting.Wait()
		close(released)
	}()
	sideBySide(run.Count, func(int) {
		waiting.Done()
		<-released
	})
}
