package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"sync"
	"syscall"
	"time"

	. "netpark/bench/peers/measure"
)

func init() {
	Register("parse-addresses", parseAddresses)
	Register("print-addresses", printAddresses)
	Register("resolve-hosts", resolveHosts)
	Register("fill-buffers", fillBuffers)
	Register("connections", shortConnections)
	Register("datagrams", datagrams)
	Register("adopted-pipes", func(run *Run) { pipeTrips(run, takeTurnsOnFiles) })
	Register("watched-pipes", func(run *Run) { pipeTrips(run, takeTurnsRaw) })
	Register("file-reads", fileReads)
}

func parseAddresses(run *Run) {
	text := run.Text("address")
	port := netip.MustParseAddrPort(text).Port()
	for range run.Count {
		Require(Must(netip.ParseAddrPort(text)).Port() == port, "the port")
	}
}

func printAddresses(run *Run) {
	text := run.Text("address")
	address := netip.MustParseAddrPort(text)
	for range run.Count {
		Require(address.String() == text, "the text")
	}
}

func resolveHosts(run *Run) {
	host := run.Text("host")
	for range run.Count {
		found := Must(net.DefaultResolver.LookupNetIP(context.Background(), "ip", host))
		Require(found[0].IsLoopback(), "this machine")
	}
}

func fillBuffers(run *Run) {
	size := run.Number("size")
	bytes := make([]byte, size)
	for index := range bytes {
		bytes[index] = 'x'
	}
	pool := sync.Pool{New: func() any { buffer := make([]byte, size); return &buffer }}
	held := make([]*[]byte, run.Number("held"))
	for done := 0; done < run.Count; done += len(held) {
		for index := range held {
			held[index] = pool.Get().(*[]byte)
			copy(*held[index], bytes)
		}
		for _, buffer := range held {
			Require((*buffer)[size-1] == 'x', "the bytes")
			pool.Put(buffer)
		}
	}
}

func answerOnce(conn net.Conn) {
	defer conn.Close()
	request := make([]byte, 64)
	Must(conn.Write(request[:Must(conn.Read(request))]))
}

// shortConnections has one kind of server, since Go has no helper beside the loop.
func shortConnections(run *Run) {
	network := "tcp"
	if run.Text("host") == "unix" {
		network = "unix"
	}
	listener := listenLocally(network)
	defer listener.Close()
	address := listener.Addr().String()
	if bound, isTCP := listener.Addr().(*net.TCPAddr); isTCP {
		address = fmt.Sprint(run.Text("host"), ":", bound.Port)
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go answerOnce(conn)
		}
	}()
	clients := run.Number("clients")
	sideBySide(clients, func(int) {
		question, answer := []byte("?"), make([]byte, 64)
		for range run.Count / clients {
			conn := Must(net.Dial(network, address))
			Must(conn.Write(question))
			Require(string(answer[:Must(conn.Read(answer))]) == "?", "the answer")
			_, err := conn.Read(answer)
			Require(err == io.EOF, "the end")
			conn.Close()
		}
	})
}

func datagrams(run *Run) {
	server := Must(net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	go func() {
		room := make([]byte, 65535)
		for {
			size, from, err := server.ReadFromUDPAddrPort(room)
			Check(err)
			Must(server.WriteToUDPAddrPort(room[:size], from))
		}
	}()
	clients, burst := run.Number("clients"), run.Number("burst")
	sideBySide(clients, func(int) {
		socket := Must(net.DialUDP("udp", nil, server.LocalAddr().(*net.UDPAddr)))
		Check(socket.SetReadDeadline(time.Now().Add(time.Minute)))
		request, room := make([]byte, run.Number("size")), make([]byte, 65535)
		for range run.Count / burst / clients {
			for range burst {
				Must(socket.Write(request))
			}
			for range burst {
				Require(Must(socket.Read(room)) == len(request), "a whole datagram")
			}
		}
	})
}

func takeTurnsOnFiles(in, out *os.File, run *Run, begins bool) {
	takeTurns(in, out, run.Number("size"), run.Count, begins)
}

// takeTurnsRaw tries each read before it waits, which is the only way that Go offers.
func takeTurnsRaw(in, out *os.File, run *Run, begins bool) {
	raw, writingEnd, message := Must(in.SyscallConn()), int(out.Fd()), []byte("x")
	read := func(descriptor uintptr) bool {
		count, _ := syscall.Read(int(descriptor), message)
		return count == 1
	}
	for range run.Count {
		if begins {
			Must(syscall.Write(writingEnd, message))
		}
		Check(raw.Read(read))
		if !begins {
			Must(syscall.Write(writingEnd, message))
		}
	}
}

func pipeTrips(run *Run, play func(in, out *os.File, run *Run, begins bool)) {
	var ins, outs [2]*os.File
	for side := range 2 {
		var err error
		ins[side], outs[1-side], err = os.Pipe()
		Check(err)
	}
	sideBySide(2, func(side int) { play(ins[side], outs[side], run, side == 0) })
}

func fileReads(run *Run) {
	piece := make([]byte, run.Number("size"))
	for done := 0; done < run.Count; {
		file := Must(os.Open(run.Text("file")))
		Require(Must(file.Read(piece)) == len(piece), "a whole piece")
		for done++; done < run.Count; done++ {
			if _, err := file.Read(piece); err != nil {
				break
			}
		}
		file.Close()
	}
}
