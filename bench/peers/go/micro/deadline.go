package main

import (
	"net"
	"time"
)

// deadline moves the read deadline of a live TCP connection.
func deadline(count int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require(err == nil, "listen")
	defer listener.Close()
	conn, err := net.Dial("tcp", listener.Addr().String())
	require(err == nil, "dial")
	defer conn.Close()

	for range count {
		conn.SetReadDeadline(time.Now().Add(30 * time.Second))
	}
}
