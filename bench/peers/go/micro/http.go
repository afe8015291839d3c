// The HTTP server and the HTTP client, each against a peer that only writes canned bytes and skips
// what it gets, so that neither can hide behind the other.

package main

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"

	. "netpark/bench/peers/measure"
)

func init() {
	Register("http-server", httpServer)
	Register("http-events", httpEvents)
	Register("http-client", httpClient)
}

// framedBody is the end of a head, and a body: in chunks of piece, or with its length if that is 0.
func framedBody(size, piece int) string {
	if piece == 0 {
		return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", size, strings.Repeat("x", size))
	}
	chunk := fmt.Sprintf("%x\r\n%s\r\n", piece, strings.Repeat("x", piece))
	return "Transfer-Encoding: chunked\r\n\r\n" + strings.Repeat(chunk, size/piece) + "0\r\n\r\n"
}

// A messageSkipper reads HTTP messages, and looks at as little of them as it can.
type messageSkipper struct{ head, body []byte }

func newMessageSkipper(headSize, bodySize int) *messageSkipper {
	return &messageSkipper{make([]byte, headSize), make([]byte, min(bodySize+4096, 256<<10))}
}

// skip gives a message's head, or nil at the end of the stream. Its body has least bytes or more.
func (skipper *messageSkipper) skip(conn net.Conn, least int) []byte {
	var head, rest []byte
	for filled, found := 0, false; !found; {
		count, _ := conn.Read(skipper.head[filled:])
		if count == 0 {
			return nil
		}
		filled += count
		head, rest, found = bytes.Cut(skipper.head[:filled], []byte("\r\n\r\n"))
	}
	skipped := len(rest)
	next := func() []byte {
		count, _ := conn.Read(skipper.body)
		Require(count > 0, "a body is cut off")
		skipped += count
		return skipper.body[:count]
	}
	if _, field, found := bytes.Cut(head, []byte("Content-Length: ")); found {
		digits, _, _ := bytes.Cut(field, []byte("\r"))
		for length := Must(strconv.Atoi(string(digits))); skipped < length; {
			next()
		}
	} else if bytes.Contains(head, []byte("chunked")) {
		for tail := ""; ; rest = next() {
			tail += string(rest[max(len(rest)-7, 0):])
			if strings.HasSuffix(tail, "\r\n0\r\n\r\n") {
				break
			}
		}
	}
	Require(skipped >= least, "a body is short")
	return head
}

// listenForHTTP also gives the client's TLS configuration, or nil.
func listenForHTTP(run *Run) (net.Listener, *tls.Config) {
	listener := listenLocally("tcp")
	if run.Number("tls") == 0 {
		return listener, nil
	}
	name := run.Text("folder") + "/certificate"
	identity := Must(tls.LoadX509KeyPair(name+".pem", name+".key"))
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{identity}}),
		&tls.Config{RootCAs: rootsIn(name + ".pem"), ClientSessionCache: tls.NewLRUClientSessionCache(0)}
}

func writePieces(to io.Writer, body []byte, piece int) {
	for done := 0; done < len(body); done += piece {
		Must(to.Write(body[done : done+piece]))
	}
}

// readBody takes -1 for a length that the message does not state.
func readBody(body io.Reader, length int64, run *Run, size int) {
	received := 0
	if run.Number("streamed") != 0 {
		received = countBytes(body)
	} else if length >= 0 {
		received = Must(io.ReadFull(body, make([]byte, length)))
	} else {
		received = len(Must(io.ReadAll(body)))
	}
	Require(received == size, "a body has the wrong size")
}

func routesFor(run *Run) *http.ServeMux {
	body := bytes.Repeat([]byte("x"), run.Number("down"))
	piece, up, fields := run.Number("piece"), run.Number("up"), run.Number("fields")
	routes := http.NewServeMux()
	text := func(pattern string, handler http.HandlerFunc) {
		routes.HandleFunc(pattern, func(response http.ResponseWriter, request *http.Request) {
			response.Header().Set("Content-Type", "text/plain; charset=utf-8")
			handler(response, request)
		})
	}
	routes.Handle("GET /files/", http.StripPrefix("/files", http.FileServer(http.Dir(run.Text("folder")))))
	text("GET /whole", func(response http.ResponseWriter, _ *http.Request) {
		response.Header().Set("Content-Length", strconv.Itoa(len(body)))
		response.Write(body)
	})
	text("GET /pieces", func(response http.ResponseWriter, _ *http.Request) {
		writePieces(response, body, piece)
	})
	text("POST /upload", func(response http.ResponseWriter, request *http.Request) {
		readBody(request.Body, request.ContentLength, run, up)
		io.WriteString(response, "ok")
	})
	text("GET /fields", func(response http.ResponseWriter, request *http.Request) {
		for number := 0; number < fields; number += fields / 10 {
			name := "X-Field-" + strconv.Itoa(number)
			response.Header().Set(name, request.Header[name][0])
		}
		io.WriteString(response, "ok")
	})
	text("GET /query", func(response http.ResponseWriter, request *http.Request) {
		query := request.URL.Query()
		for number := range 10 {
			io.WriteString(response, query["parameter"+strconv.Itoa(number)][0])
		}
	})
	for number := range run.Number("routes") {
		pattern := fmt.Sprintf("GET /api/kind%d/{user}/items/{item}", number)
		text(pattern, func(response http.ResponseWriter, request *http.Request) {
			io.WriteString(response, request.PathValue("user")+request.PathValue("item"))
		})
	}
	return routes
}

func cannedRequest(run *Run) []byte {
	method, end := "GET ", "\r\n"
	if up := run.Number("up"); up != 0 {
		method, end = "POST ", framedBody(up, run.Number("piece"))
	}
	request := []byte(method + run.Text("target") + " HTTP/1.1\r\nHost: h\r\n")
	if header := run.Text("header"); header != "" {
		request = append(request, header+"\r\n"...)
	}
	for number := range run.Number("fields") {
		request = fmt.Appendf(request, "X-Field-%d: %s\r\n", number, strings.Repeat("v", run.Number("field")))
	}
	return append(request, end...)
}

// httpServer answers one request after another.
func httpServer(run *Run) {
	listener, security := listenForHTTP(run)
	go http.Serve(listener, routesFor(run))
	connect := func() net.Conn {
		if security != nil {
			return Must(tls.Dial("tcp", listener.Addr().String(), security))
		}
		return Must(net.Dial("tcp", listener.Addr().String()))
	}
	request, status := cannedRequest(run), []byte("HTTP/1.1 "+run.Text("status"))
	down, reconnects := run.Number("down"), run.Text("header") == "Connection: close"

	conn, skipper := connect(), newMessageSkipper(128<<10, down)
	run.StartClock()
	for range run.Count {
		Must(conn.Write(request))
		Require(bytes.HasPrefix(skipper.skip(conn, down), status), "a wrong status")
		if reconnects {
			conn.Close()
			conn = connect()
		}
	}
}

// httpEvents sends events on one stream. It has the next always at hand, so it does not flush.
func httpEvents(run *Run) {
	data := strings.Repeat("x", run.Number("down"))
	listener := listenLocally("tcp")
	go http.Serve(listener, http.HandlerFunc(func(response http.ResponseWriter, _ *http.Request) {
		response.Header().Set("Content-Type", "text/event-stream")
		for done := range run.Count {
			Must(fmt.Fprintf(response, "event: tick\nid: %d\n", done))
			for _, line := range strings.Split(strings.ReplaceAll(data, "\r", "\n"), "\n") {
				Must(fmt.Fprintf(response, "data: %s\n", line))
			}
			Must(io.WriteString(response, "\n"))
		}
	}))

	conn := Must(net.Dial("tcp", listener.Addr().String()))
	Must(io.WriteString(conn, "GET / HTTP/1.1\r\nHost: h\r\nConnection: close\r\n\r\n"))
	received, _ := bufio.NewReaderSize(conn, 256<<10).Discard(1 << 62)
	Require(received > len(data)*run.Count, "events are missing")
}

func answerCanned(conn net.Conn, up int, reply []byte) {
	redirect := []byte("HTTP/1.1 302 Found\r\nLocation: /here\r\nTransfer-Encoding: chunked\r\n\r\n" +
		"5\r\nmoved\r\n0\r\n\r\n")
	defer conn.Close()
	for skipper := newMessageSkipper(min(up+1024, 128<<10), up); ; {
		if head := skipper.skip(conn, up); head == nil {
			return
		} else if bytes.HasPrefix(head, []byte("GET /moved")) {
			conn.Write(redirect)
		} else {
			conn.Write(reply)
		}
	}
}

func callHTTP(client *http.Client, run *Run, url string, body []byte) {
	method, source := "GET", io.Reader(nil)
	if len(body) != 0 {
		method, source = "POST", bytes.NewReader(body)
		if piece := run.Number("piece"); piece != 0 {
			reader, writer := io.Pipe()
			source = reader
			go func() {
				buffered := bufio.NewWriter(writer)
				writePieces(buffered, body, piece)
				writer.CloseWithError(buffered.Flush())
			}()
		}
	}
	response := Must(client.Do(Must(http.NewRequest(method, url, source))))
	defer response.Body.Close()
	Require(response.StatusCode == 200, "a wrong status")
	readBody(response.Body, response.ContentLength, run, run.Number("down"))
}

// httpClient makes calls from goroutines that share a client, with a connection kept for each.
func httpClient(run *Run) {
	listener, security := listenForHTTP(run)
	body, piece := bytes.Repeat([]byte("x"), run.Number("up")), run.Number("piece")
	if len(body) != 0 {
		piece = 0
	}
	reply := []byte("HTTP/1.1 200 OK\r\n" + framedBody(run.Number("down"), piece))
	go func() {
		for {
			go answerCanned(Must(listener.Accept()), len(body), reply)
		}
	}()

	url := "://" + listener.Addr().String() + run.Text("target")
	if security != nil {
		url = "s" + url
	}
	url = "http" + url
	callers := run.Number("callers")
	shared := &http.Client{Transport: &http.Transport{TLSClientConfig: security, MaxIdleConnsPerHost: callers}}
	callHTTP(shared, run, url, body)
	run.StartClock()
	sideBySide(callers, func(int) {
		for range run.Count / callers {
			callHTTP(shared, run, url, body)
		}
	})
}
