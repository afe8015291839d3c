package main

import "sync"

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
func rendezvous(count int) {
	ping, pong := make(chan int), make(chan int)
	go func() {
		for number := range ping {
			pong <- number
		}
	}()
	for number := range count {
		ping <- number
		require(<-pong == number, "the number came back")
	}
	close(ping)
}

// senders receives from one buffered channel that many tasks fill.
func senders(count int) {
	channel := make(chan int, channelCapacity)
	for range contenders {
		go sendOnes(channel, count/contenders)
	}
	sum := 0
	for range count {
		sum += <-channel
	}
	require(sum == count, "every item arrived")
}

// selectOnFour receives from four buffered channels, each with its own sender.
func selectOnFour(count int) {
	var channels [4]chan int
	for i := range channels {
		channels[i] = make(chan int, channelCapacity)
		go sendOnes(channels[i], count/len(channels))
	}
	sum := 0
	for range count {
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
	require(sum == count, "every item arrived")
}

// mutex has many tasks increment one counter under one lock.
func mutex(count int) {
	var lock sync.Mutex
	var group sync.WaitGroup
	counter := 0
	group.Add(contenders)
	for range contenders {
		go func() {
			defer group.Done()
			for range count / contenders {
				lock.Lock()
				counter++
				lock.Unlock()
			}
		}()
	}
	group.Wait()
	require(counter == count, "no increment was lost")
}
