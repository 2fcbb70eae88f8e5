package main

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/app/api"
	"github.com/doltswarm/doltswarm/app/cells"
)

// The interfaces, by their titles.
const (
	viaWindow = "Window"
	viaDdolt  = "ddolt"
	viaGo     = "Go"
	viaMySQL  = "MySQL port"
)

var interfaces = []string{viaWindow, viaDdolt, viaGo, viaMySQL}

// attempt names one piece of work through one interface.
type attempt struct {
	Work, Via string
	Size      int
	// Ddolt is the program's path, and File a path without its extension.
	Ddolt, File string
}

// ways says how each interface does a piece of work. One that has no way of its own runs sql, if there is any.
type ways struct {
	sql    string
	window func(*api.Backend) (any, error)
	ddolt  []string
	inGo   func(context.Context, *app.Database) (any, error)

	// The answer must hold mark exactly marks times, and the query proof must then be true.
	mark  string
	marks int
	proof string
}

func (w ways) has(via string) bool {
	return w.sql != "" || via == viaWindow && w.window != nil || via == viaDdolt && w.ddolt != nil || via == viaGo && w.inGo != nil
}

// widthOperations let the window's backend be the first member of a cluster.
func (p *backendPeer) widthOperations() operations {
	asMember := func(ctx context.Context, req request, r *reply) error {
		database, err := p.host.Database(databaseName)
		if err != nil {
			return err
		}
		return (&oursPeer{node: database.Node}).operations()[req.Op](ctx, req, r)
	}
	return operations{
		"share": asMember, "history": asMember, "attempt": p.attempt,
		"finalize": func(context.Context, request, *reply) error {
			return poll(func() (bool, error) {
				return !slices.ContainsFunc(p.api.Databases(), func(db app.DatabaseInfo) bool { return db.Status == nil || db.Status.Tentative > 0 }), nil
			})
		},
	}
}

// attempt times a piece of work and then checks it. Text is the root that it left.
func (p *backendPeer) attempt(ctx context.Context, req request, r *reply) error {
	var a attempt
	if err := json.Unmarshal([]byte(req.Text), &a); err != nil {
		return err
	}
	database, err := p.host.Database(databaseName)
	if err != nil {
		return err
	}
	works := widthWorks()
	w := works[slices.IndexFunc(works, func(w work) bool { return w.name == a.Work })].ways(a)
	port, err := connectMySQL(database)
	if err != nil {
		return err
	}
	defer func() { _ = port.Close() }()

	var answer any
	r.Began = now()
	switch {
	case a.Via == viaWindow:
		answer, err = w.askWindow(p.api)
	case a.Via == viaDdolt:
		answer, err = w.runDdolt(ctx, a.Ddolt, p.dir)
	case a.Via == viaMySQL:
		answer, err = scanAll(ctx, port, w.sql)
	case w.inGo != nil:
		answer, err = w.inGo(ctx, database)
	default:
		answer, err = scanAll(ctx, p.db, w.sql)
	}
	r.Ended, r.Text = now(), database.Status().Root.String()
	if err == nil {
		err = w.check(ctx, p.db, answer)
	}
	if err != nil {
		return fmt.Errorf("%s at size %d through %s: %w", a.Work, a.Size, a.Via, err)
	}
	return nil
}

func connectMySQL(database *app.Database) (*sql.DB, error) {
	text, err := database.MySQLURL()
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(text)
	if err != nil {
		return nil, err
	}
	port, err := sql.Open("mysql", fmt.Sprintf("%s@tcp(%s)%s", address.User, address.Host, address.Path))
	if err != nil {
		return nil, err
	}
	return port, port.Ping()
}

// askWindow includes spelling the answer as JSON, in which the window gets it.
func (w ways) askWindow(window *api.Backend) (text []byte, err error) {
	var answer any
	if w.window != nil {
		answer, err = w.window(window)
	} else if run, failure := window.RunSQL("", databaseName, w.sql); run.Error != "" {
		err = errors.New(run.Error)
	} else {
		answer, err = run, failure
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(answer)
}

func (w ways) runDdolt(ctx context.Context, program, dir string) ([]byte, error) {
	args := w.ddolt
	if args == nil {
		args = []string{"sql", databaseName, "-r", "json"}
	}
	var complaint bytes.Buffer
	command := exec.CommandContext(ctx, program, append([]string{"--dir", dir}, args...)...)
	command.Stdin, command.Stderr = strings.NewReader(w.sql), &complaint
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %.500s", err, &complaint)
	}
	return output, nil
}

// scanAll runs the statements, which are parted by a semicolon and a line break, and returns the bytes of all values.
func scanAll(ctx context.Context, db *sql.DB, script string) (all []byte, err error) {
	for statement := range strings.SplitSeq(script, ";\n") {
		rows, err := db.QueryContext(ctx, statement)
		if err != nil {
			return nil, err
		}
		names, err := rows.Columns()
		values, targets := make([]sql.RawBytes, len(names)), make([]any, len(names))
		for i := range values {
			targets[i] = &values[i]
		}
		for err == nil && rows.Next() {
			err = rows.Scan(targets...)
			for _, value := range values {
				all = append(append(all, value...), ',')
			}
		}
		if err = errors.Join(err, rows.Err(), rows.Close()); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (w ways) check(ctx context.Context, db *sql.DB, answer any) (err error) {
	text, spelled := answer.([]byte)
	if !spelled {
		if text, err = json.Marshal(answer); err != nil {
			return err
		}
	}
	if found := bytes.Count(text, []byte(w.mark)); w.mark != "" && found != w.marks {
		return fmt.Errorf("the answer holds %.40q %d times, not %d: %.500q", w.mark, found, w.marks, text)
	}
	if w.proof == "" {
		return nil
	}
	rows, err := cells.All(ctx, db, w.proof)
	if err == nil && (len(rows) != 1 || cells.Value(rows[0][0]) != "1") {
		err = fmt.Errorf("this is not true: %.200s", w.proof)
	}
	return err
}
