package main

import (
	"bytes"
	"crypto/rand"
	"crypto/subtle"
	_ "embed" // for bridgeScript
	"encoding/json"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"reflect"
	"sync"

	"github.com/doltswarm/doltswarm/app/api"
)

//go:embed bridge.js
var bridgeScript string

// bridge carries calls over POST, and events over server-sent events.
type bridge struct {
	assets  fs.FS
	token   string
	backend *api.Backend

	mutex sync.Mutex
	pages map[chan []byte]bool
}

func newBridge(assets fs.FS) *bridge {
	return &bridge{assets: assets, token: rand.Text(), pages: map[chan []byte]bool{}}
}

func (b *bridge) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", b.serveIndex)
	mux.HandleFunc("GET /bridge.js", b.serveScript)
	mux.HandleFunc("GET /events", b.serveEvents)
	mux.HandleFunc("POST /call/{method}", b.serveCall)
	mux.Handle("GET /", http.FileServerFS(b.assets))
	// Cookies ignore the port, so each host needs a name of its own.
	cookie := &http.Cookie{Name: "token-" + rand.Text(), Value: b.token, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode}
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := r.URL.Query().Get("token")
		if sent, err := r.Cookie(cookie.Name); err == nil {
			token = sent.Value
		}
		if subtle.ConstantTimeCompare([]byte(token), []byte(b.token)) != 1 {
			http.Error(w, "open the URL that browserhost printed", http.StatusForbidden)
			return
		}
		http.SetCookie(w, cookie)
		w.Header().Set("Content-Security-Policy", api.ContentSecurityPolicy)
		w.Header().Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	}))
}

// The handlers discard write errors, which only mean that the page has gone.

func (b *bridge) serveIndex(w http.ResponseWriter, _ *http.Request) {
	page, err := fs.ReadFile(b.assets, "index.html")
	if err != nil {
		http.Error(w, "build the frontend first: "+err.Error(), http.StatusNotFound)
		return
	}
	_, _ = w.Write(bytes.Replace(page, []byte("<head>"), []byte(`<head><script src="/bridge.js"></script>`), 1))
}

func (b *bridge) serveScript(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/javascript")
	script := "const METHODS = ["
	for method := range reflect.TypeOf(b.backend).Methods() {
		script += fmt.Sprintf("%q,", method.Name)
	}
	_, _ = fmt.Fprint(w, script, "];\n", bridgeScript)
}

func (b *bridge) serveCall(w http.ResponseWriter, r *http.Request) {
	var reply struct {
		Result any    `json:"result"`
		Error  string `json:"error,omitempty"`
	}
	var err error
	if reply.Result, err = b.call(r); err != nil {
		reply.Result, reply.Error = nil, err.Error()
	}
	_ = json.NewEncoder(w).Encode(reply)
}

// call is as strict about arguments as Wails is.
func (b *bridge) call(r *http.Request) (result any, err error) {
	var encoded []json.RawMessage
	if err := json.NewDecoder(r.Body).Decode(&encoded); err != nil {
		return nil, err
	}
	method := reflect.ValueOf(b.backend).MethodByName(r.PathValue("method"))
	if !method.IsValid() || method.Type().NumIn() != len(encoded) {
		return nil, fmt.Errorf("there is no method %s with %d arguments", r.PathValue("method"), len(encoded))
	}
	args := make([]reflect.Value, len(encoded))
	for i := range args {
		args[i] = reflect.New(method.Type().In(i)).Elem()
		if err := json.Unmarshal(encoded[i], args[i].Addr().Interface()); err != nil {
			return nil, fmt.Errorf("error parsing arguments: %w", err)
		}
	}
	for _, value := range method.Call(args) {
		if value.Type() == reflect.TypeFor[error]() {
			err, _ = value.Interface().(error)
		} else {
			result = value.Interface()
		}
	}
	return result, err
}

func (b *bridge) serveEvents(w http.ResponseWriter, r *http.Request) {
	queue := make(chan []byte, 4096)
	b.mutex.Lock()
	b.pages[queue] = true
	b.mutex.Unlock()
	defer func() {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		delete(b.pages, queue)
	}()
	w.Header().Set("Content-Type", "text/event-stream")
	for http.NewResponseController(w).Flush() == nil {
		select {
		case event := <-queue:
			_, _ = fmt.Fprintf(w, "data: %s\n\n", event)
		case <-r.Context().Done():
			return
		}
	}
}

func (b *bridge) Emit(name string, data any) {
	event, err := json.Marshal(map[string]any{"name": name, "data": data})
	if err != nil {
		slog.Error("cannot encode an event", "name", name, "error", err)
		return
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for queue := range b.pages {
		select {
		case queue <- event:
		default:
			slog.Error("a page has stopped reading events")
		}
	}
}

// Notify lets a test see desktop notifications, as an event that the frontend does not listen to.
func (b *bridge) Notify(title, body string) {
	b.Emit("notification", map[string]string{"title": title, "body": body})
}
