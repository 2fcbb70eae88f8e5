package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime/pprof"
	"sync"
)

const (
	// peerVariable names the system when this program runs as a peer, and dirVariable its folder.
	peerVariable = "DOLTSWARM_BENCH_PEER"
	dirVariable  = "DOLTSWARM_BENCH_DIR"
	// replyFile is the descriptor for replies, so that nothing printed by a library gets among them.
	replyFile = 3
)

// operation serves one request. Its times are taken around it, unless it sets them itself.
type operation func(context.Context, request, *reply) error

type operations map[string]operation

// becomePeer serves requests and exits, if this process was started as a peer.
func becomePeer() {
	ops := processOperations()
	switch dir := os.Getenv(dirVariable); os.Getenv(peerVariable) {
	case ours:
		maps.Copy(ops, (&oursPeer{dir: dir}).operations())
	case dolt:
		maps.Copy(ops, (&doltPeer{dir: dir}).operations())
	case backend:
		maps.Copy(ops, (&backendPeer{dir: dir}).operations())
	default:
		return
	}
	if err := serve(ops, os.Stdin, os.NewFile(replyFile, "replies")); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// serve runs requests side by side until the input ends, as it does when the parent dies.
func serve(ops operations, in io.Reader, out io.Writer) error {
	var sending sync.Mutex
	requests, replies := json.NewDecoder(in), json.NewEncoder(out)
	for {
		var req request
		if err := requests.Decode(&req); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		go func() {
			answer := ops.run(req)
			sending.Lock()
			defer sending.Unlock()
			_ = replies.Encode(answer) // fails only once the parent is gone
		}()
	}
}

func (ops operations) run(req request) reply {
	op, known := ops[req.Op]
	if !known {
		return reply{Call: req.Call, Error: "this peer has no such operation"}
	}
	answer := reply{Call: req.Call, Began: now()}
	// The parent bounds every call. A context that can end would cost database/sql a goroutine per query.
	if err := op(context.Background(), req, &answer); err != nil {
		answer.Error = err.Error()
	}
	if answer.Ended == 0 {
		answer.Ended = now()
	}
	return answer
}

func processOperations() operations {
	var profile *os.File
	return operations{
		"hello": func(context.Context, request, *reply) error { return nil },
		"cpu": func(_ context.Context, _ request, r *reply) error {
			r.Number = int64(cpuTime())
			return nil
		},
		"sent": func(_ context.Context, _ request, r *reply) (err error) {
			r.Number, err = bytesSent()
			return err
		},
		"startProfile": func(_ context.Context, req request, _ *reply) (err error) {
			if profile, err = os.Create(req.Text); err != nil {
				return err
			}
			return pprof.StartCPUProfile(profile)
		},
		"stopProfile": func(context.Context, request, *reply) error {
			pprof.StopCPUProfile()
			return profile.Close()
		},
	}
}
