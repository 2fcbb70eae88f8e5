// Command ddolt is DoltSwarm's command line, and its node for machines without a screen.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/doltswarm/doltswarm/app/cli"
	"github.com/doltswarm/doltswarm/app/control"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)   // a second interrupt ends the process at once
	signal.Ignore(syscall.SIGPIPE) // a closed pipe is then an error, after which the folder is closed properly
	os.Exit(cli.Run(ctx, os.Args[1:], control.Stdio{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
