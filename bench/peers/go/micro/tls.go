package main

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"os"

	. "netpark/bench/peers/measure"
)

func init() {
	Register("tls-handshake", tlsHandshake)
	Register("tls-fresh-context", tlsFreshContext)
	Register("tls-echo", tlsEcho)
	Register("tls-file", tlsFile)
	Register("tls-identities", func(run *Run) { tlsServerConfig(run, run.Count) })
	Register("tls-hold", tlsHold)
}

func tlsFileOf(run *Run, which any) string {
	return fmt.Sprintf("%s/%s-%v.pem", run.Text("certificates"), run.Text("key"), which)
}

// With many names it looks each up in a map, where the default would try them in turn.
func tlsServerConfig(run *Run, names int) *tls.Config {
	byName := map[string]*tls.Certificate{}
	for number := range names {
		file := tlsFileOf(run, number)
		identity := Must(tls.LoadX509KeyPair(file, file))
		byName[fmt.Sprintf("host-%d.test", number)] = &identity
	}
	return &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		return byName[hello.ServerName], nil
	}}
}

func tlsClientConfig(run *Run) *tls.Config {
	config := &tls.Config{RootCAs: rootsIn(tlsFileOf(run, "root")), ServerName: "host-0.test"}
	if run.Text("version") == "1.2" {
		config.MaxVersion = tls.VersionTLS12
	}
	if run.Number("resume") == 1 {
		config.ClientSessionCache = tls.NewLRUClientSessionCache(256)
	}
	return config
}

func tlsServe(run *Run, session func(net.Conn)) string {
	config := tlsServerConfig(run, run.Number("names"))
	listener := Must(tls.Listen("tcp", "127.0.0.1:0", config))
	go func() {
		for {
			conn := Must(listener.Accept())
			go func() {
				defer conn.Close()
				session(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

func tlsGreet(conn net.Conn) { Must(conn.Write([]byte("!"))) }

func tlsDialGreeted(address string, config *tls.Config) *tls.Conn {
	conn := Must(tls.Dial("tcp", address, config))
	greeting := make([]byte, 1)
	Must(io.ReadFull(conn, greeting))
	Require(greeting[0] == '!', "the greeting arrives")
	return conn
}

func tlsHandshake(run *Run) {
	address, config := tlsServe(run, tlsGreet), tlsClientConfig(run)
	tlsDialGreeted(address, config).Close()
	names := run.Number("names")
	run.StartClock()
	var conn *tls.Conn
	for done := range run.Count {
		config.ServerName = fmt.Sprintf("host-%d.test", done%names)
		conn = tlsDialGreeted(address, config)
		conn.Close()
	}
	resumed := conn.ConnectionState().DidResume
	Require(resumed == (run.Number("resume") == 1), "it resumes as asked")
}

func tlsFreshContext(run *Run) {
	Check(os.Setenv("SSL_CERT_FILE", run.Text("roots")))
	address := tlsServe(run, tlsGreet)
	tlsDialGreeted(address, &tls.Config{ServerName: "host-0.test"}).Close()
	run.StartClock()
	for range run.Count {
		tlsDialGreeted(address, &tls.Config{ServerName: "host-0.test"}).Close()
	}
}

func tlsEcho(run *Run) {
	sent := bytes.Repeat([]byte("x"), run.Number("size"))
	conn := Must(tls.Dial("tcp", tlsServe(run, func(conn net.Conn) {
		for message := make([]byte, len(sent)); ; {
			if _, err := io.ReadFull(conn, message); err != nil {
				return
			}
			Must(conn.Write(message))
		}
	}), tlsClientConfig(run)))
	received := make([]byte, len(sent))
	run.StartClock()
	for range run.Count {
		Must(conn.Write(sent))
		Must(io.ReadFull(conn, received))
		Require(bytes.Equal(received, sent), "the echo is what was sent")
	}
}

func tlsFile(run *Run) {
	file := Must(os.Open(run.Text("file")))
	size := Must(file.Stat()).Size()
	conn := Must(tls.Dial("tcp", tlsServe(run, func(conn net.Conn) {
		for range run.Count {
			Must(io.Copy(conn, io.NewSectionReader(file, 0, size)))
		}
	}), tlsClientConfig(run)))
	run.StartClock()
	Require(countBytes(conn) == int(size)*run.Count, "every byte arrives")
}

func tlsHold(run *Run) {
	address := tlsServe(run, func(conn net.Conn) {
		tlsGreet(conn)
		conn.Read(make([]byte, 1))
	})
	config := tlsClientConfig(run)
	run.StartClock()
	held := make([]*tls.Conn, run.Count)
	for place := range held {
		held[place] = tlsDialGreeted(address, config)
	}
	run.StopClock()
	for _, conn := range held {
		conn.Close()
	}
}
