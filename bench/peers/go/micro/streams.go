package main

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"os"

	. "netpark/bench/peers/measure"
)

func init() {
	Register("round-trips", streamRoundTrips)
	Register("writes", streamWrites)
	Register("copied-writes", copiedWrites)
	Register("lines", streamLines)
	Register("iostream-lines", streamLines)
	Register("send-files", sendFiles)
}

const streamBufferSize = 64 << 10

func securedEnds(run *Run, near, far net.Conn) (net.Conn, net.Conn) {
	identity := Must(tls.LoadX509KeyPair(run.Text("cert"), run.Text("key")))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(Must(os.ReadFile(run.Text("cert"))))
	server := tls.Server(far, &tls.Config{Certificates: []tls.Certificate{identity}})
	client := tls.Client(near, &tls.Config{RootCAs: roots, ServerName: "127.0.0.1"})
	accepting := inBackground(func() { Check(server.Handshake()) })
	Check(client.Handshake())
	<-accepting
	return client, server
}

func connectedEnds(run *Run) (net.Conn, net.Conn) {
	network, address := "tcp", "127.0.0.1:0"
	switch run.Text("transport") {
	case "pipe":
		return net.Pipe()
	case "unix":
		network, address = "unix", fmt.Sprint("@go-micro-", os.Getpid())
	}
	listener := Must(net.Listen(network, address))
	defer listener.Close()
	near := Must(net.Dial(network, listener.Addr().String()))
	far := Must(listener.Accept())
	if run.Text("transport") == "tls" {
		return securedEnds(run, near, far)
	}
	return near, far
}

// discardExactly reads total bytes. io.Discard would read only 8 KB at a time.
func discardExactly(conn net.Conn, total int) {
	buffer := make([]byte, streamBufferSize)
	for total > 0 {
		total -= Must(conn.Read(buffer))
	}
	Require(total == 0, "every byte arrived")
}

func streamRoundTrips(run *Run) {
	connections, size := run.Number("connections"), run.Number("size")
	var ends []net.Conn
	for range connections {
		near, far := connectedEnds(run)
		ends = append(ends, near, far)
	}
	run.StartClock()
	sideBySide(len(ends), func(index int) {
		asAsked(run)
		conn, begins, message := ends[index], index%2 == 0, make([]byte, size)
		for range run.Count / connections {
			if begins {
				Must(conn.Write(message))
			}
			Must(io.ReadFull(conn, message))
			if !begins {
				Must(conn.Write(message))
			}
		}
	})
}

func pourBetween(near, far net.Conn, run *Run) {
	size, count := run.Number("size"), run.Number("pieces")
	piece := make([]byte, size/count)
	run.StartClock()
	go func() {
		pieces := make(net.Buffers, count)
		for range run.Count {
			if count == 1 {
				Must(near.Write(piece))
				continue
			}
			for index := range pieces {
				pieces[index] = piece
			}
			consumed := pieces
			Must(consumed.WriteTo(near))
		}
	}()
	discardExactly(far, run.Count*size)
}

func streamWrites(run *Run) {
	near, far := connectedEnds(run)
	pourBetween(near, far, run)
}

func copiedWrites(run *Run) {
	near, inlet := connectedEnds(run)
	outlet, far := connectedEnds(run)
	go io.Copy(outlet, inlet)
	pourBetween(near, far, run)
}

// streamLines keeps each line, as netpark's readers do.
func streamLines(run *Run) {
	near, far := connectedEnds(run)
	line := make([]byte, run.Number("size"))
	run.StartClock()
	go func() {
		writer := bufio.NewWriterSize(near, streamBufferSize)
		for range run.Count {
			writer.Write(line)
			writer.WriteByte('\n')
		}
		Check(writer.Flush())
	}()
	reader := bufio.NewReaderSize(far, streamBufferSize)
	for range run.Count {
		Require(len(Must(reader.ReadBytes('\n'))) == len(line)+1, "a whole line")
	}
}

func sendFiles(run *Run) {
	near, far := connectedEnds(run)
	file := Must(os.Open(run.Text("file")))
	size := run.Number("size")
	run.StartClock()
	go func() {
		for range run.Count {
			Must(file.Seek(0, io.SeekStart))
			Must(io.CopyN(near, file, int64(size)))
		}
	}()
	discardExactly(far, run.Count*size)
}
