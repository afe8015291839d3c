// Command nethttp serves bench-server's / and /spin with net/http.
package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"time"
)

// Naming the type spares net/http from sniffing it.
var plainText = []string{"text/plain"}

func hello(response http.ResponseWriter, _ *http.Request) {
	response.Header()["Content-Type"] = plainText
	io.WriteString(response, "Hello, World!")
}

func spin(response http.ResponseWriter, request *http.Request) {
	milliseconds, err := strconv.Atoi(request.URL.Query().Get("ms"))
	if err != nil {
		http.Error(response, err.Error(), http.StatusBadRequest)
		return
	}
	for start := time.Now(); time.Since(start) < time.Duration(milliseconds)*time.Millisecond; {
	}
}

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("listening on", listener.Addr())
	http.HandleFunc("GET /{$}", hello)
	http.HandleFunc("GET /spin", spin)
	log.Fatal(http.Serve(listener, nil))
}
