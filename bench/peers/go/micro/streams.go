package main

import (
	"bufio"
	"crypto/tls"
	"io"
	"net"
	"os"

	. "netpark/bench/peers/measure"
)

func init() {
	Register("round-trips", streamRoundTrips)
	Register("writes", streamWrites)
	Register("copied-writes", copiedWrites)
	Register("lines", func(run *Run) { streamLines(run, readNewLine) })
	Register("iostream-lines", func(run *Run) { streamLines(run, readOverLine) })
	Register("send-files", sendFiles)
}

func securedEnds(run *Run, near, far net.Conn) (net.Conn, net.Conn) {
	identity := Must(tls.LoadX509KeyPair(run.Text("cert"), run.Text("key")))
	server := tls.Server(far, &tls.Config{Certificates: []tls.Certificate{identity}})
	client := tls.Client(near, &tls.Config{RootCAs: rootsIn(run.Text("cert")), ServerName: "127.0.0.1"})
	accepting := inBackground(func() { Check(server.Handshake()) })
	Check(client.Handshake())
	<-accepting
	return client, server
}

func connectedEnds(run *Run) (net.Conn, net.Conn) {
	network := "tcp"
	switch run.Text("transport") {
	case "pipe":
		return net.Pipe()
	case "unix":
		network = "unix"
	}
	listener := listenLocally(network)
	defer listener.Close()
	near := Must(net.Dial(network, listener.Addr().String()))
	far := Must(listener.Accept())
	if run.Text("transport") == "tls" {
		return securedEnds(run, near, far)
	}
	return near, far
}

// discardExactly reads total bytes of a stream that stays open.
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
		takeTurns(ends[index], ends[index], size, run.Count/connections, index%2 == 0)
	})
}

func pourBetween(near, far net.Conn, run *Run) {
	size, count := run.Number("size"), run.Number("pieces")
	piece := make([]byte, size/count)
	run.StartClock()
	go func() {
		pieces := make(net.Buffers, count)
		_, isTLS := near.(*tls.Conn)
		var joined []byte
		for range run.Count {
			if count == 1 {
				Must(near.Write(piece))
				continue
			}
			if isTLS { // It has no gathering write, so each piece would be a record and a system call.
				joined = joined[:0]
				for range count {
					joined = append(joined, piece...)
				}
				Must(near.Write(joined))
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

// readNewLine gives a line that may be kept, as read_frame does.
func readNewLine(reader *bufio.Reader, _ []byte) []byte { return Must(reader.ReadBytes('\n')) }

// readOverLine reuses the last line's memory, as std::getline does.
func readOverLine(reader *bufio.Reader, last []byte) []byte {
	for line := last[:0]; ; {
		part, err := reader.ReadSlice('\n')
		line = append(line, part...)
		if err != bufio.ErrBufferFull {
			return Must(line, err)
		}
	}
}

func streamLines(run *Run, readLine func(reader *bufio.Reader, last []byte) []byte) {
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
	var received []byte
	for range run.Count {
		received = readLine(reader, received)
		Require(len(received) == len(line)+1, "a whole line")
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
