// Package desktop is the one adapter to Wails: it shows the frontend in a
// native window and binds package api to it.
package desktop

import (
	"context"
	_ "embed" // for stayHere
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/options/linux"
	"github.com/wailsapp/wails/v2/pkg/runtime"
	"golang.org/x/term"

	"github.com/doltswarm/doltswarm/app/api"
	"github.com/doltswarm/doltswarm/app/cli"
)

const title = "DoltSwarm"

//go:embed stayhere.js
var stayHere string

// window is the program's one window, and the device behind it.
type window struct {
	options cli.HostOptions
	began   time.Time
	// life ends when the window has closed.
	life context.Context
	// runtime is the context that Wails's functions need.
	runtime context.Context
	backend *api.Backend

	// started is closed once host or failure is set.
	started chan struct{}
	host    *cli.Host
	failure error
}

// Run opens the data folder and shows it until the window is closed.
func Run(assets fs.FS, hostOptions cli.HostOptions) error {
	life, end := context.WithCancel(context.Background())
	defer end()
	w := &window{options: hostOptions, began: time.Now(), life: life, backend: &api.Backend{}, started: make(chan struct{})}
	starting := make(chan struct{})
	err := wails.Run(&options.App{
		Title: title, Width: 1280, Height: 800, MinWidth: 800, MinHeight: 520,
		AssetServer: &assetserver.Options{Assets: assets, Middleware: w.guard},
		Menu:        w.menus(),
		Bind:        []any{w.backend},
		// The device opens here and not earlier, since "wails build" runs the program just to list its bindings.
		OnStartup: func(ctx context.Context) {
			close(starting)
			w.start(ctx)
		},
		OnDomReady:  func(ctx context.Context) { runtime.WindowExecJS(ctx, stayHere) },
		DragAndDrop: &options.DragAndDrop{DisableWebViewDrop: true}, // a dropped file would replace the page
		Linux:       &linux.Options{ProgramName: "doltswarm", WebviewGpuPolicy: linux.WebviewGpuPolicyNever},
	})
	end()
	select {
	case <-starting:
		<-w.started
	default:
		return err
	}
	if w.failure != nil {
		return w.failure
	}
	return errors.Join(err, w.host.Close())
}

func (w *window) start(ctx context.Context) {
	w.runtime = ctx
	w.options.Observer = api.Observer(w)
	go w.keepPanicsRecoverable()
	if w.host, w.failure = cli.StartHost(w.life, w.options, slog.Default()); w.failure == nil {
		*w.backend = *api.New(w.life, w.host.Device, w, w)
	}
	close(w.started)
	if w.failure != nil {
		w.explainAndQuit()
	}
}

// explainAndQuit shows why the folder cannot be opened to someone who started the program without a terminal.
func (w *window) explainAndQuit() {
	const readingTime = 8 * time.Second
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		slog.Error("cannot start", "error", w.failure)
		time.AfterFunc(readingTime, func() { os.Exit(1) }) // Quit would wait for the dialog
		w.message(runtime.ErrorDialog, "DoltSwarm cannot start", w.failure.Error())
	}
	runtime.Quit(w.runtime)
}

// guard sets the content security policy, and holds the page back until there is a device for it to talk to.
func (w *window) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		<-w.started
		if w.failure != nil {
			response.WriteHeader(http.StatusNoContent)
			return
		}
		response.Header().Set("Content-Security-Policy", api.ContentSecurityPolicy)
		next.ServeHTTP(response, request)
	})
}

// keepPanicsRecoverable undoes the signal handlers that WebKit installs at
// times of its own choosing. Under them a nil dereference in a merge would end
// the process instead of parking the change.
func (w *window) keepPanicsRecoverable() {
	for {
		runtime.ResetSignalHandlers()
		select {
		case <-w.life.Done():
			return
		case <-time.After(time.Second):
		}
	}
}
