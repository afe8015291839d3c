// Command websocket has the twins of bench/netpark/micro/websocket.cpp, on gorilla/websocket.
package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"os"
	"runtime"
	"sync"
	"unicode/utf8"

	"github.com/gorilla/websocket"

	. "netpark/bench/peers/measure"
)

// A socket reuses one buffer, where ReadMessage would allocate for each message.
type socket struct {
	*websocket.Conn
	message bytes.Buffer
}

// read checks text, which the RFC demands and gorilla leaves to its caller.
func (s *socket) read() (kind int, message []byte, err error) {
	kind, reader, err := s.NextReader()
	if err != nil {
		return 0, nil, err
	}
	s.message.Reset()
	_, err = s.message.ReadFrom(reader)
	Require(kind != websocket.TextMessage || utf8.Valid(s.message.Bytes()), "text is UTF-8")
	return kind, s.message.Bytes(), err
}

func (s *socket) expect(payload []byte) {
	_, message, err := s.read()
	Check(err)
	Require(bytes.Equal(message, payload), "what arrives is what was sent")
}

func payloadOf(run *Run) (kind int, payload []byte) {
	payload = make([]byte, run.Number("size"))
	Must(io.ReadFull(Must(os.Open(run.Text("payload"))), payload))
	if run.Text("type") == "text" {
		return websocket.TextMessage, payload
	}
	return websocket.BinaryMessage, payload
}

// serve gives the function that dials the server.
func serve(run *Run, session func(*socket)) func() *socket {
	upgrader := websocket.Upgrader{EnableCompression: run.Number("compression") == 1}
	dialer := websocket.Dialer{EnableCompression: upgrader.EnableCompression}
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))
	if run.Text("scheme") == "wss" {
		prefix := run.Text("certificates") + "/ecdsa-"
		identity := Must(tls.LoadX509KeyPair(prefix+"0.pem", prefix+"0.pem"))
		listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{identity}})
		dialer.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		dialer.TLSClientConfig.RootCAs.AppendCertsFromPEM(Must(os.ReadFile(prefix + "root.pem")))
	}
	go http.Serve(listener, http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		conn := Must(upgrader.Upgrade(response, request, nil))
		defer conn.Close()
		session(&socket{Conn: conn})
	}))
	url := run.Text("scheme") + "://" + listener.Addr().String()
	return func() *socket {
		conn, _, err := dialer.Dial(url, nil)
		Check(err)
		return &socket{Conn: conn}
	}
}

func echoMessages(s *socket) {
	for {
		kind, message, err := s.read()
		if err != nil || s.WriteMessage(kind, message) != nil {
			return
		}
	}
}

func echo(run *Run) {
	kind, payload := payloadOf(run)
	client := serve(run, echoMessages)()
	if run.Text("client") == "thread" {
		runtime.LockOSThread()
	}
	run.StartClock()
	for done := 0; done < run.Count; done++ {
		Check(client.WriteMessage(kind, payload))
		client.expect(payload)
	}
}

func churn(run *Run) {
	kind, payload := payloadOf(run)
	dial := serve(run, echoMessages)
	goodbye := websocket.FormatCloseMessage(websocket.CloseNormalClosure, "")
	run.StartClock()
	for done := 0; done < run.Count; done++ {
		client := dial()
		Check(client.WriteMessage(kind, payload))
		client.expect(payload)
		Check(client.WriteMessage(websocket.CloseMessage, goodbye))
		_, _, err := client.read()
		Require(websocket.IsCloseError(err, websocket.CloseNormalClosure), "the close is answered")
		client.Close()
	}
}

func frames(run *Run) {
	_, payload := payloadOf(run)
	encoded := Must(os.ReadFile(run.Text("frames")))
	client := serve(run, echoMessages)()
	run.StartClock()
	for done := 0; done < run.Count; done++ {
		Must(client.UnderlyingConn().Write(encoded))
		client.expect(payload)
	}
}

// deliver has the speaker's goroutine write to all, which is fastest while none is slow.
func deliver(run *Run, memberCount int) {
	kind, payload := payloadOf(run)
	var lock sync.Mutex
	var room []*socket
	dial := serve(run, func(s *socket) {
		lock.Lock()
		room = append(room, s)
		Check(s.WriteMessage(websocket.TextMessage, []byte("joined")))
		lock.Unlock()
		for kind, message, err := s.read(); err == nil; kind, message, err = s.read() {
			prepared := Must(websocket.NewPreparedMessage(kind, message))
			lock.Lock()
			for _, member := range room {
				Check(member.WritePreparedMessage(prepared))
			}
			lock.Unlock()
		}
	})
	members := make([]*socket, memberCount)
	for place := range members {
		members[place] = dial()
		members[place].expect([]byte("joined"))
	}
	run.StartClock()
	for done := 0; done < run.Count; done += len(members) {
		Check(members[0].WriteMessage(kind, payload))
		for _, member := range members {
			member.expect(payload)
		}
	}
}

func main() {
	Register("websocket-echo", echo)
	Register("websocket-churn", churn)
	Register("websocket-frames", frames)
	Register("websocket-broadcast", func(run *Run) { deliver(run, run.Number("members")) })
	Register("websocket-crowd", func(run *Run) { deliver(run, run.Count) })
	Main()
}
