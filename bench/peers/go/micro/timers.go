package main

import (
	"net"
	"time"

	. "netpark/bench/peers/measure"
)

func init() {
	Register("deadline", deadline)
}

// deadline moves the read deadline of a live TCP connection.
func deadline(run *Run) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Require(err == nil, "listen")
	defer listener.Close()
	conn, err := net.Dial("tcp", listener.Addr().String())
	Require(err == nil, "dial")
	defer conn.Close()

	for range run.Count {
		conn.SetReadDeadline(time.Now().Add(30 * time.Second))
	}
}
