// Command proxy is a TCP proxy with an io.Copy for each direction, which splices on Linux.
//
//	proxy --listen HOST:PORT --to HOST:PORT
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net"
)

func copyAndEnd(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	_ = to.(*net.TCPConn).CloseWrite()
}

func forward(client net.Conn, upstream string) {
	defer client.Close()
	server, err := net.Dial("tcp", upstream)
	if err != nil {
		log.Print(err)
		return
	}
	defer server.Close()
	replied := make(chan struct{})
	go func() {
		copyAndEnd(client, server)
		close(replied)
	}()
	copyAndEnd(server, client)
	<-replied
}

func main() {
	address := flag.String("listen", "127.0.0.1:0", "where to listen")
	upstream := flag.String("to", "", "where to forward")
	flag.Parse()
	if *upstream == "" {
		log.Fatal("--to is missing")
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("listening on", listener.Addr())
	for {
		conn, err := listener.Accept()
		if err != nil {
			log.Fatal(err)
		}
		go forward(conn, *upstream)
	}
}
