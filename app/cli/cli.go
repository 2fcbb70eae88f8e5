// Package cli is the ddolt command. Each command is written once, against an
// open device. When another process has the data folder, the whole command
// line is sent there, and runs through this same package.
package cli

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/app/control"
)

// Exit statuses, besides 0.
const (
	statusFailed      = 1
	statusInterrupted = 130
)

// invocation is one run of a command line.
type invocation struct {
	control.Request
	control.Stdio
	dir string
	// hosted is set when the command line came through the control channel.
	hosted *app.Device
	// status is the exit status of a command line that was sent on.
	status int
}

// Run runs a command line and returns its exit status.
func Run(ctx context.Context, args []string, stdio control.Stdio) int {
	workDir, _ := os.Getwd() // without one, only absolute paths can work anyway
	errorFile, isFile := stdio.Err.(*os.File)
	stdio.In = &interruptible{ctx: ctx, source: stdio.In}
	in := &invocation{
		Request: control.Request{Args: args, WorkDir: workDir, Terminal: isFile && term.IsTerminal(int(errorFile.Fd()))},
		Stdio:   stdio,
	}
	return in.run(ctx)
}

func (in *invocation) run(ctx context.Context) int {
	root := in.rootCommand()
	root.SetArgs(append([]string{}, in.Args...)) // nil would mean the process's own
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return in.status
	case ctx.Err() != nil:
		in.note("ddolt: interrupted")
		return statusInterrupted
	case !errors.Is(err, syscall.EPIPE):
		in.note("ddolt: %v", err)
	}
	return statusFailed
}

func (in *invocation) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "ddolt",
		Short: "Share a SQL database between a few computers, with no server",
		Long: "ddolt shares a SQL database between a few computers on a LAN, with no server.\n\n" +
			"A command talks to the window or \"ddolt serve\" if one has the data folder open.\n" +
			"Otherwise it opens the folder itself, and only join, sync, leave and a repair use the network.",
		Example:       "  ddolt create stock --from stock.xlsx\n  ddolt serve &\n  ddolt invite stock\n  ddolt join CODE    # on the other computer",
		Version:       app.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(in.Out)
	root.SetErr(in.Err)
	bindDir(root.PersistentFlags(), &in.dir)
	root.SetFlagErrorFunc(usageError)
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Databases:", []*cobra.Command{in.create(), in.list(), in.rename(), in.leave(), in.delete(), in.backup(), in.restore(), in.check()}},
		{"Data:", []*cobra.Command{in.sql(), in.mysqlURL(), in.importFile(), in.export()}},
		{"Sharing:", []*cobra.Command{in.serve(), in.invite(), in.join(), in.members(), in.remove(), in.confirm(), in.pause(), in.resume(), in.sync()}},
		{"Review:", []*cobra.Command{in.showStatus(), in.log(), in.revert(), in.conflicts(), in.resolve()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			in.completeDatabase(command)
			root.AddCommand(command)
		}
	}
	// Cobra's own two commands come without examples.
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		command.Example = cmp.Or(command.Example, builtInExamples[command.Name()])
	}
	return root
}

var builtInExamples = map[string]string{"help": "  ddolt help import", "completion": "  source <(ddolt completion bash)"}

type runner = func(*cobra.Command, []string) error

// onDevice runs work wherever the data folder is, or can be, open.
func (in *invocation) onDevice(work func(ctx context.Context, device *app.Device, args []string) error) runner {
	return func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		if in.hosted != nil {
			return work(ctx, in.hosted, args)
		}
		log := slog.New(slog.NewTextHandler(in.Err, &slog.HandlerOptions{Level: slog.LevelWarn}))
		device, client, err := reach(ctx, in.dir, log)
		if err != nil {
			return err
		}
		if client != nil {
			in.status, err = client.Run(ctx, in.Request, in.Stdio)
			return errors.Join(err, client.Close())
		}
		return errors.Join(work(ctx, device, args), device.Close())
	}
}

// onDatabase is onDevice for a command whose first argument names a database. work gets the others.
func (in *invocation) onDatabase(work func(ctx context.Context, db *app.Database, args []string) error) runner {
	return in.onDevice(func(ctx context.Context, device *app.Device, args []string) error {
		db, err := device.Database(args[0])
		if err != nil {
			return err
		}
		return work(ctx, db, args[1:])
	})
}

// path resolves a file name as the user's shell would, in whichever process the command runs.
func (in *invocation) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return in.WorkDir + string(filepath.Separator) + name // Join would undo ".." before links are followed
}
