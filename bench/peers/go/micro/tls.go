package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"os"

	"netpark/bench/peers/measure"
)

func init() {
	measure.Register("tls-handshake", tlsHandshake)
	measure.Register("tls-fresh-context", tlsFreshContext)
	measure.Register("tls-echo", tlsEcho)
	measure.Register("tls-file", tlsFile)
	measure.Register("tls-identities", func(run *measure.Run) { tlsServerConfig(run, run.Count) })
	measure.Register("tls-hold", tlsHold)
}

func tlsFileOf(run *measure.Run, which any) string {
	return fmt.Sprintf("%s/%s-%v.pem", run.Text("certificates"), run.Text("key"), which)
}

// With many names it looks each up in a map, where the default would try them in turn.
func tlsServerConfig(run *measure.Run, names int) *tls.Config {
	byName := map[string]*tls.Certificate{}
	for number := range names {
		file := tlsFileOf(run, number)
		identity := measure.Must(tls.LoadX509KeyPair(file, file))
		byName[fmt.Sprintf("host-%d.test", number)] = &identity
	}
	return &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		return byName[hello.ServerName], nil
	}}
}

func tlsClientConfig(run *measure.Run) *tls.Config {
	config := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "host-0.test"}
	config.RootCAs.AppendCertsFromPEM(measure.Must(os.ReadFile(tlsFileOf(run, "root"))))
	if run.Text("version") == "1.2" {
		config.MaxVersion = tls.VersionTLS12
	}
	if run.Number("resume") == 1 {
		config.ClientSessionCache = tls.NewLRUClientSessionCache(256)
	}
	return config
}

func tlsServe(run *measure.Run, session func(net.Conn)) string {
	config := tlsServerConfig(run, run.Number("names"))
	listener := measure.Must(tls.Listen("tcp", "127.0.0.1:0", config))
	go func() {
		for {
			conn := measure.Must(listener.Accept())
			go func() {
				defer conn.Close()
				session(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

func tlsGreet(conn net.Conn) { measure.Must(conn.Write([]byte("!"))) }

func tlsDialGreeted(address string, config *tls.Config) *tls.Conn {
	conn := measure.Must(tls.Dial("tcp", address, config))
	greeting := make([]byte, 1)
	measure.Must(io.ReadFull(conn, greeting))
	measure.Require(greeting[0] == '!', "the greeting arrives")
	return conn
}

func tlsHandshake(run *measure.Run) {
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
	measure.Require(resumed == (run.Number("resume") == 1), "it resumes as asked")
}

func tlsFreshContext(run *measure.Run) {
	measure.Check(os.Setenv("SSL_CERT_FILE", run.Text("roots")))
	address := tlsServe(run, tlsGreet)
	tlsDialGreeted(address, &tls.Config{ServerName: "host-0.test"}).Close()
	run.StartClock()
	for range run.Count {
		tlsDialGreeted(address, &tls.Config{ServerName: "host-0.test"}).Close()
	}
}

func tlsEcho(run *measure.Run) {
	sent := bytes.Repeat([]byte("x"), run.Number("size"))
	conn := measure.Must(tls.Dial("tcp", tlsServe(run, func(conn net.Conn) {
		for message := make([]byte, len(sent)); ; {
			if _, err := io.ReadFull(conn, message); err != nil {
				return
			}
			measure.Must(conn.Write(message))
		}
	}), tlsClientConfig(run)))
	received := make([]byte, len(sent))
	run.StartClock()
	for range run.Count {
		measure.Must(conn.Write(sent))
		measure.Must(io.ReadFull(conn, received))
		measure.Require(bytes.Equal(received, sent), "the echo is what was sent")
	}
}

func tlsFile(run *measure.Run) {
	file := measure.Must(os.Open(run.Text("file")))
	size := measure.Must(file.Stat()).Size()
	conn := measure.Must(tls.Dial("tcp", tlsServe(run, func(conn net.Conn) {
		for range run.Count {
			measure.Must(io.Copy(conn, io.NewSectionReader(file, 0, size)))
		}
	}), tlsClientConfig(run)))
	run.StartClock()
	received := measure.Must(io.Copy(io.Discard, conn))
	measure.Require(received == size*int64(run.Count), "every byte arrives")
}

func tlsHold(run *measure.Run) {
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
