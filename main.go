// Command doltswarm is the DoltSwarm desktop app.
package main

import (
	"embed"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/app/cli"
	"github.com/doltswarm/doltswarm/app/desktop"
)

//go:embed all:frontend/dist
var embedded embed.FS

func main() {
	var options cli.HostOptions
	command := &cobra.Command{
		Use:          "doltswarm",
		Short:        "Share a SQL database between a few computers, with no server",
		Example:      "  doltswarm\n  doltswarm --dir ~/second-device --name 'Van 2'",
		Version:      app.Version,
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE: func(*cobra.Command, []string) error {
			assets, err := fs.Sub(embedded, "frontend/dist")
			if err != nil {
				return err
			}
			return desktop.Run(assets, options)
		},
	}
	cobra.MousetrapHelpText = "" // or cobra refuses a double click on Windows
	options.Bind(command.Flags())
	if command.Execute() != nil {
		os.Exit(1)
	}
}
