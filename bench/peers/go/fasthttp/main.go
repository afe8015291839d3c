// Command fasthttp serves bench-server's / with fasthttp.
package main

import (
	"fmt"
	"log"
	"net"

	"github.com/valyala/fasthttp"
)

func route(request *fasthttp.RequestCtx) {
	if !request.IsGet() || string(request.Path()) != "/" {
		request.NotFound()
		return
	}
	request.SetBodyString("Hello, World!")
}

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("listening on", listener.Addr())
	server := fasthttp.Server{Handler: route, NoDefaultServerHeader: true}
	log.Fatal(server.Serve(listener))
}
