package main

import (
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"sync"

	. "netpark/bench/peers/measure"
)

const streamBufferSize = 64 << 10

// sideBySide runs work for each index below count, all at once.
func sideBySide(count int, work func(index int)) {
	var group sync.WaitGroup
	group.Add(count)
	for index := range count {
		go func() {
			defer group.Done()
			work(index)
		}()
	}
	group.Wait()
}

// inBackground runs work, and gives a channel that closes at its end.
func inBackground(work func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	return done
}

// asAsked gives the calling goroutine a thread of its own, if the argument via is "thread". A
// task's twin, and a fiber's, is an ordinary goroutine.
func asAsked(run *Run) {
	if run.Has("via") && run.Text("via") == "thread" {
		runtime.LockOSThread()
	}
}

// listenLocally takes "tcp" or "unix".
func listenLocally(network string) net.Listener {
	if network == "unix" {
		return Must(net.Listen(network, fmt.Sprint("@go-micro-", os.Getpid())))
	}
	return Must(net.Listen(network, "127.0.0.1:0"))
}

func rootsIn(file string) *x509.CertPool {
	roots := x509.NewCertPool()
	Require(roots.AppendCertsFromPEM(Must(os.ReadFile(file))), "the roots are read")
	return roots
}

// countBytes reads to the end. io.Discard would read only 8 KB at a time.
func countBytes(from io.Reader) int {
	hidingReadFrom := struct{ io.Writer }{io.Discard}
	return int(Must(io.CopyBuffer(hidingReadFrom, from, make([]byte, streamBufferSize))))
}

// takeTurns reads a whole message in each turn, and answers with one.
func takeTurns(in io.Reader, out io.Writer, size, turns int, begins bool) {
	message := make([]byte, size)
	for range turns {
		if begins {
			Must(out.Write(message))
		}
		Must(io.ReadFull(in, message))
		if !begins {
			Must(out.Write(message))
		}
	}
}
