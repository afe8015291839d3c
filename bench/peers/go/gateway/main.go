// Command gateway speaks the protocol of `netpark gateway`, as far as the benchmarks use it: JSON
// envelopes with ids, batches, a history to resume from, commands, event streams, tokens and NATS.
// It is made of net/http, encoding/json, gorilla/websocket, golang-jwt and nats.go.
package main

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/golang-jwt/jwt"
	"github.com/gorilla/websocket"
	"github.com/nats-io/nats.go"

	"netpark/bench/peers/serve"
)

const (
	epoch       = "5f3a9c01d2e4b687-"
	backlog     = 1024 // How many messages, or replays, a client may fall behind.
	maxBody     = 4 << 20
	historySize = 128 << 20
)

type message struct {
	Topic    string `json:"topic"`
	ID       string `json:"id"`
	Data     string `json:"data"`
	Encoding string `json:"encoding,omitempty"`
}

// An entry is what a client is sent.
type entry struct {
	sequence int
	json     []byte
	topic    string
}

func idOf(sequence int) string { return epoch + strconv.Itoa(sequence) }

func encode(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}

type client struct {
	outbox chan []*entry
	topics map[string]struct{}
}

func (c *client) send(entries ...*entry) {
	select {
	case c.outbox <- entries:
	default:
		log.Fatal("a subscriber has fallen behind")
	}
}

type topic struct {
	clients map[*client]struct{}
	history []*entry
}

type hub struct {
	mutex   sync.Mutex
	topics  map[string]*topic
	history []*entry
	bytes   int
	last    int
}

func (h *hub) topic(name string) *topic {
	if h.topics[name] == nil {
		h.topics[name] = &topic{}
	}
	return h.topics[name]
}

func (h *hub) dropIfUnused(name string) {
	if t := h.topics[name]; len(t.clients) == 0 && len(t.history) == 0 {
		delete(h.topics, name)
	}
}

func (h *hub) publish(m message) string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.last++
	m.ID = idOf(h.last)
	added := &entry{h.last, encode(m), m.Topic}
	t := h.topic(m.Topic)
	t.history, h.history = append(t.history, added), append(h.history, added)
	for c := range t.clients {
		c.send(added)
	}
	for h.bytes += len(added.json); h.bytes > historySize; h.history = h.history[1:] {
		oldest := h.history[0]
		h.bytes -= len(oldest.json)
		t := h.topics[oldest.topic]
		h.history[0], t.history[0], t.history = nil, nil, t.history[1:]
		h.dropIfUnused(oldest.topic)
	}
	return m.ID
}

func (h *hub) subscribe(c *client, names []string, since string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	start, err := strconv.Atoi(strings.TrimPrefix(since, epoch))
	if err != nil {
		start = h.last
	}
	bySequence := func(a, b *entry) int { return a.sequence - b.sequence }
	answer := encode(map[string]any{"subscribed": names, "id": idOf(start)})
	entries := []*entry{{sequence: start, json: answer}}
	for _, name := range names {
		t := h.topic(name)
		if t.clients == nil {
			t.clients = map[*client]struct{}{}
		}
		t.clients[c], c.topics[name] = struct{}{}, struct{}{}
		first, _ := slices.BinarySearchFunc(t.history, &entry{sequence: start + 1}, bySequence)
		entries = append(entries, t.history[first:]...)
	}
	slices.SortFunc(entries, bySequence)
	c.send(entries...)
}

func (h *hub) unsubscribe(c *client, name string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if _, has := c.topics[name]; has {
		delete(c.topics, name)
		delete(h.topics[name].clients, c)
		h.dropIfUnused(name)
	}
}

// A mirror publishes to a JetStream stream, and copies that into the hub.
type mirror struct {
	stream   nats.JetStreamContext
	progress sync.Cond
	last     uint64 // Under the lock of progress.
}

const subjects = "topic."

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func newMirror(url string, h *hub) *mirror {
	m := &mirror{progress: sync.Cond{L: &sync.Mutex{}}}
	m.stream = must(must(nats.Connect(url)).JetStream())
	must(m.stream.AddStream(&nats.StreamConfig{Name: "go", Subjects: []string{subjects + "*"}, MaxBytes: historySize}))
	must(m.stream.Subscribe(subjects+"*", func(stored *nats.Msg) {
		name := must(base64.RawURLEncoding.DecodeString(stored.Subject[len(subjects):]))
		h.publish(message{Topic: string(name), Data: string(stored.Data)})
		m.progress.L.Lock()
		m.last++
		m.progress.L.Unlock()
		m.progress.Broadcast()
	}, nats.OrderedConsumer()))
	return m
}

// publish returns once the stream and the hub both have the messages.
func (m *mirror) publish(batch []message) (ids []string) {
	var answers []nats.PubAckFuture
	for _, each := range batch {
		subject := subjects + base64.RawURLEncoding.EncodeToString([]byte(each.Topic))
		answers = append(answers, must(m.stream.PublishAsync(subject, []byte(each.Data))))
	}
	var sequence uint64
	for _, answer := range answers {
		select {
		case stored := <-answer.Ok():
			sequence = stored.Sequence
			ids = append(ids, idOf(int(sequence)))
		case err := <-answer.Err():
			log.Fatal(err)
		}
	}
	m.progress.L.Lock()
	defer m.progress.L.Unlock()
	for m.last < sequence {
		m.progress.Wait()
	}
	return ids
}

type claims struct {
	jwt.StandardClaims
	Subscribe []string `json:"subscribe"`
	Publish   []string `json:"publish"`
}

func allows(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		return pattern == name || isPrefix && strings.HasPrefix(name, prefix)
	})
}

type gateway struct {
	hub
	parser *jwt.Parser
	key    any     // With none, it asks for no token.
	mirror *mirror // With none, it stands alone.
}

func (g *gateway) publishAll(batch ...message) []string {
	if g.mirror != nil {
		return g.mirror.publish(batch)
	}
	ids := make([]string, len(batch))
	for index, m := range batch {
		ids[index] = g.publish(m)
	}
	return ids
}

var errForbidden = errors.New("the token does not allow it")

func (g *gateway) admit(request *http.Request) (grant claims, err error) {
	if g.key == nil {
		return claims{Subscribe: []string{"*"}, Publish: []string{"*"}}, nil
	}
	token := strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ")
	_, err = g.parser.ParseWithClaims(token, &grant, func(*jwt.Token) (any, error) { return g.key, nil })
	return grant, err
}

func (g *gateway) post(response http.ResponseWriter, request *http.Request, grant claims, name string) error {
	body, err := io.ReadAll(http.MaxBytesReader(response, request.Body, maxBody))
	var batch []message
	switch {
	case err != nil:
	case name == "":
		err = json.Unmarshal(body, &batch)
	case utf8.Valid(body):
		batch = []message{{Topic: name, Data: string(body)}}
	default:
		batch = []message{{Topic: name, Data: base64.StdEncoding.EncodeToString(body), Encoding: "base64"}}
	}
	if slices.ContainsFunc(batch, func(m message) bool { return !allows(grant.Publish, m.Topic) }) {
		err = errForbidden
	}
	if err != nil {
		return err
	}
	ids := g.publishAll(batch...)
	response.Header().Set("Content-Type", "application/json")
	if name == "" {
		return json.NewEncoder(response).Encode(map[string][]string{"ids": ids})
	}
	return json.NewEncoder(response).Encode(map[string]string{"id": ids[0]})
}

func streamEvents(response http.ResponseWriter, request *http.Request, c *client) {
	response.Header().Set("Content-Type", "text/event-stream")
	response.Header().Set("Transfer-Encoding", "identity")
	out := bufio.NewWriter(response)
	for {
		select {
		case entries := <-c.outbox:
			for _, e := range entries {
				if e.topic == "" {
					fmt.Fprintf(out, "id: %s%d\n\n", epoch, e.sequence)
				} else {
					fmt.Fprintf(out, "id: %s%d\ndata: %s\n\n", epoch, e.sequence, e.json)
				}
			}
			out.Flush()
			response.(http.Flusher).Flush()
		case <-request.Context().Done():
			return
		}
	}
}

func (g *gateway) obeyCommands(conn *websocket.Conn, c *client, grant claims) {
	defer conn.Close()
	go func() {
		for entries := range c.outbox {
			for _, e := range entries {
				conn.WriteMessage(websocket.TextMessage, e.json)
			}
		}
	}()
	for {
		var command struct {
			Subscribe, Unsubscribe []string
			Publish, Data, Since   string
		}
		switch err := conn.ReadJSON(&command); {
		case err != nil:
			return
		case command.Subscribe != nil && allowsAll(grant.Subscribe, command.Subscribe):
			g.subscribe(c, command.Subscribe, command.Since)
		case command.Unsubscribe != nil:
			for _, name := range command.Unsubscribe {
				g.unsubscribe(c, name)
			}
			c.send(&entry{json: encode(map[string][]string{"unsubscribed": command.Unsubscribe})})
		case command.Publish != "" && allows(grant.Publish, command.Publish):
			id := g.publishAll(message{Topic: command.Publish, Data: command.Data})[0]
			c.send(&entry{json: encode(map[string]string{"published": id})})
		default:
			return
		}
	}
}

func allowsAll(patterns, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !allows(patterns, name) })
}

func (g *gateway) get(response http.ResponseWriter, request *http.Request, grant claims, list string) error {
	names := strings.FieldsFunc(list, func(letter rune) bool { return letter == ',' })
	if !allowsAll(grant.Subscribe, names) {
		return errForbidden
	}
	c := &client{make(chan []*entry, backlog), map[string]struct{}{}}
	g.subscribe(c, names, request.URL.Query().Get("since"))
	if !websocket.IsWebSocketUpgrade(request) {
		streamEvents(response, request, c)
	} else if conn, err := new(websocket.Upgrader).Upgrade(response, request, nil); err == nil {
		g.obeyCommands(conn, c, grant)
	}
	for name := range c.topics {
		g.unsubscribe(c, name)
	}
	close(c.outbox)
	return nil
}

func (g *gateway) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	names := strings.TrimPrefix(strings.TrimPrefix(request.URL.Path, "/topics"), "/")
	grant, err := g.admit(request)
	if err == nil && request.Method == http.MethodPost {
		err = g.post(response, request, grant, names)
	} else if err == nil {
		err = g.get(response, request, grant, names)
	}
	if err != nil {
		http.Error(response, err.Error(), http.StatusBadRequest)
	}
}

func loadKey(algorithm, path string) (any, error) {
	text, err := os.ReadFile(path)
	switch {
	case err != nil:
		return nil, err
	case strings.HasPrefix(algorithm, "RS"):
		return jwt.ParseRSAPublicKeyFromPEM(text)
	case strings.HasPrefix(algorithm, "ES"):
		return jwt.ParseECPublicKeyFromPEM(text)
	}
	return text, nil
}

func main() {
	algorithm := flag.String("algorithm", "HS256", "of tokens")
	keyFile := flag.String("key-file", "", "a secret, or a public key")
	certificate := flag.String("tls-cert", "", "a certificate chain")
	tlsKey := flag.String("tls-key", "", "its key")
	broker := flag.String("nats", "", "a server with JetStream")
	flag.Parse()

	g := &gateway{hub: hub{topics: map[string]*topic{}}, parser: jwt.NewParser(jwt.WithValidMethods([]string{*algorithm}))}
	if *keyFile != "" {
		g.key = must(loadKey(*algorithm, *keyFile))
	}
	if *broker != "" {
		g.mirror = newMirror(*broker, &g.hub)
	}
	listener := serve.Listen(serve.AnyPort)
	if *certificate != "" {
		log.Fatal(http.ServeTLS(listener, g, *certificate, *tlsKey))
	}
	log.Fatal(http.Serve(listener, g))
}
