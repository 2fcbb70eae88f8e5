package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/engine"
)

func (in *invocation) serve() *cobra.Command {
	var options HostOptions
	command := &cobra.Command{
		Use:   "serve",
		Short: "Keep every database in sync, without a window",
		Long:  "Keep every database in sync until interrupted. A line that starts with \"ready\" says that commands work.",
		Example: "  ddolt serve --name Office\n" +
			"  ddolt serve --no-mdns --listen /ip4/0.0.0.0/tcp/4737 --peer 192.168.1.20:4737",
		Args: takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			options.Dir = in.dir
			host, err := StartHost(command.Context(), options, slog.New(slog.NewTextHandler(in.Err, nil)))
			if err != nil {
				return err
			}
			open := 0
			for _, database := range host.Databases() {
				if database.Status != nil {
					open++
				}
			}
			info := host.Info()
			if info.Paused {
				in.note("This device is paused. \"ddolt resume\" reconnects it.")
			}
			if err = in.print("ready: %s serves %s on %s", info.Name, count(open, "database"), strings.Join(info.Addresses, " ")); err == nil {
				<-command.Context().Done()
			}
			return errors.Join(err, host.Close())
		},
	}
	options.bindServing(command.Flags())
	return command
}

func (in *invocation) sync() *cobra.Command {
	command := &cobra.Command{
		Use:     "sync DB",
		Short:   "Exchange changes once with every member that can be reached",
		Example: "  ddolt sync stock\n  ddolt sync stock --peer 192.168.1.20:4737",
		Args:    takes(1, 1),
	}
	applyNetwork := in.networkFlags(command.Flags())
	command.RunE = in.onDevice(func(ctx context.Context, device *app.Device, args []string) error {
		if err := applyNetwork(device); err != nil {
			return err
		}
		db, err := device.Database(args[0])
		if err != nil {
			return err
		}
		began := time.Now()
		if err := db.Sync(ctx); err != nil {
			return err
		}
		return in.printSynced(db.Status(), began)
	})
	return command
}

// printSynced goes by who was heard from, since a one-shot command is offline again by now.
func (in *invocation) printSynced(status engine.Status, began time.Time) error {
	var reached []string
	for _, member := range status.Members {
		switch {
		case member.Self:
		case member.Online || member.LastSeen.After(began):
			reached = append(reached, member.Name)
		default:
			in.note("%s is not in reach (last seen: %s).", member.Name, when(member.LastSeen))
		}
	}
	return in.print("Synced with %s", cmp.Or(strings.Join(reached, ", "), "nobody"))
}

func (in *invocation) pause() *cobra.Command {
	return in.pausing("pause", "Work offline until resume, even after a restart", true)
}

func (in *invocation) resume() *cobra.Command {
	return in.pausing("resume", "Reconnect at once", false)
}

func (in *invocation) pausing(verb, summary string, paused bool) *cobra.Command {
	return &cobra.Command{
		Use:     verb,
		Short:   summary,
		Example: "  ddolt " + verb,
		Args:    takes(0, 0),
		RunE:    in.onDevice(func(_ context.Context, device *app.Device, _ []string) error { return device.SetPaused(paused) }),
	}
}

func (in *invocation) showStatus() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "status DB",
		Short:   "Show how fresh a database is, and who has what",
		Example: "  ddolt status stock\n  ddolt status stock --json | jq -r .root",
		Args:    takes(1, 1),
		RunE: in.onDatabase(func(_ context.Context, db *app.Database, _ []string) error {
			status := db.Status()
			if asJSON {
				return in.printJSON(status)
			}
			text := fmt.Sprintf("%s: %s\nLast sync  %s\nEvents     %d (%d tentative, %d parked, %d only on this device)\nRoot       %s\nCommit     %s",
				status.Name, status.Summary, when(status.LastSync), status.Events, status.Tentative, status.Parked, status.Unshared, status.Root, status.Commit)
			for _, problem := range status.Problems {
				text += "\nProblem    " + problem.Message
			}
			if err := in.print("%s", text); err != nil {
				return err
			}
			return in.printMembers(status.Members)
		}),
	}
	bindJSON(command, &asJSON)
	return command
}
