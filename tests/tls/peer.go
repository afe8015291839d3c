// Command peer is the other end of with_go.cpp. It echoes on two connections, one after the other,
// and prints what each handshake agreed. A server first prints its port.
//
//	peer client|server ADDRESS ROOT_FILE IDENTITY_FILE 1.2|1.3
package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net"
	"os"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func echo(conn *tls.Conn) {
	defer conn.Close()
	must(io.Copy(conn, conn))
	state := conn.ConnectionState()
	fmt.Printf("%s %s %s resumed=%t\n", tls.CipherSuiteName(state.CipherSuite),
		state.NegotiatedProtocol, state.PeerCertificates[0].Subject.CommonName, state.DidResume)
}

func main() {
	role, address, rootFile, identityFile := os.Args[1], os.Args[2], os.Args[3], os.Args[4]
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(rootFile)))
	config := &tls.Config{
		Certificates:       []tls.Certificate{must(tls.LoadX509KeyPair(identityFile, identityFile))},
		RootCAs:            roots,
		ClientCAs:          roots,
		ClientAuth:         tls.RequireAndVerifyClientCert,
		ServerName:         "localhost",
		NextProtos:         []string{"echo"},
		MaxVersion:         map[string]uint16{"1.2": tls.VersionTLS12, "1.3": tls.VersionTLS13}[os.Args[5]],
		ClientSessionCache: tls.NewLRUClientSessionCache(1),
	}

	next := func() *tls.Conn { return must(tls.Dial("tcp", address, config)) }
	if role == "server" {
		listener := must(net.Listen("tcp", address))
		fmt.Println(listener.Addr().(*net.TCPAddr).Port)
		next = func() *tls.Conn { return tls.Server(must(listener.Accept()), config) }
	}
	echo(next())
	echo(next())
}
