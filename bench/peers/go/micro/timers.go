package main

import (
	"context"
	"net"
	"time"

	. "netpark/bench/peers/measure"
)

func init() {
	Register("deadline", deadline)
	Register("timeouts", timeouts)
	Register("select-timeouts", selectTimeouts)
	Register("sleeps", sleeps)
	Register("expire-all", expireAll)
}

// deadline moves the read deadline of a live TCP connection.
func deadline(run *Run) {
	listener := listenLocally("tcp")
	defer listener.Close()
	conn := Must(net.Dial("tcp", listener.Addr().String()))
	defer conn.Close()

	for range run.Count {
		conn.SetReadDeadline(time.Now().Add(30 * time.Second))
	}
}

func timeouts(run *Run) {
	channel := make(chan int)
	go sendOnes(channel, run.Count)
	for range run.Count {
		ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
		select {
		case <-channel:
		case <-ctx.Done():
			Require(false, "the item came in time")
		}
		cancel()
	}
}

func selectTimeouts(run *Run) {
	channel := make(chan int)
	go sendOnes(channel, run.Count)
	timer := time.NewTimer(time.Hour)
	for range run.Count {
		timer.Reset(30 * time.Second)
		select {
		case <-channel:
		case <-timer.C:
			Require(false, "the item came in time")
		}
	}
}

func sleeps(run *Run) {
	pause := time.Duration(run.Number("micros")) * time.Microsecond
	sleepers := run.Number("sleepers")
	sideBySide(sleepers, func(int) {
		for range run.Count / sleepers {
			time.Sleep(pause)
		}
	})
}

func expireAll(run *Run) {
	first := time.Now().Add(20*time.Millisecond + time.Duration(run.Count)*4*time.Microsecond)
	window := time.Duration(run.Count) * 100
	sleepers := inBackground(func() {
		sideBySide(run.Count, func(index int) {
			due := first.Add(time.Duration(compute(uint64(index+1), 3)>>1) % window)
			time.Sleep(time.Until(due))
			Require(!time.Now().Before(due), "none woke early")
		})
	})
	time.Sleep(time.Until(first))
	run.StartClock()
	<-sleepers
}
