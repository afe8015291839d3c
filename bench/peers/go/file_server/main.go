// Command file_server answers each byte that a client sends with the whole of one file.
//
//	file_server --listen HOST:PORT --file PATH
package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"os"
)

// serve opens the file for each connection, since io.Copy's sendfile uses the file's position.
func serve(conn net.Conn, path string) {
	defer conn.Close()
	file, err := os.Open(path)
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	requests := bufio.NewReader(conn)
	for {
		if _, err := requests.ReadByte(); err != nil {
			return
		}
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			log.Fatal(err)
		}
		if _, err := io.Copy(conn, file); err != nil {
			return
		}
	}
}

func main() {
	address := flag.String("listen", "127.0.0.1:0", "where to listen")
	path := flag.String("file", "", "the file to send")
	flag.Parse()
	if _, err := os.Stat(*path); err != nil {
		log.Fatal(err)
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
		go serve(conn, *path)
	}
}
