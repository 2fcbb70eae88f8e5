package cli

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/app/cells"
	"github.com/doltswarm/doltswarm/app/console"
)

func (in *invocation) sql() *cobra.Command {
	var query, format string
	command := &cobra.Command{
		Use:   "sql DB",
		Short: "Run SQL",
		Long: "Run the statements in -q, or else those on standard input, in one connection.\n" +
			"It stops at the first error, and rolls back a transaction that was left open.",
		Example: "  ddolt sql stock -q 'UPDATE items SET quantity = quantity - 2 WHERE id = 7'\n" +
			"  ddolt sql stock -r csv -q 'SELECT * FROM items' > items.csv\n  ddolt sql stock < changes.sql",
		Args: takes(1, 1),
	}
	command.RunE = in.onDatabase(func(ctx context.Context, db *app.Database, _ []string) error {
		output := &sqlOutput{in: in, out: bufio.NewWriter(in.Out), format: resultFormats[format]}
		if output.format == nil {
			return fmt.Errorf("there is no result format %q: use table, csv or json", format)
		}
		script := in.In
		if command.Flags().Changed("query") {
			script = strings.NewReader(query)
		}
		session, err := console.Connect(ctx, db.DB())
		if err != nil {
			return err
		}
		defer session.Close()
		if err = session.Run(ctx, script, output); err == nil {
			err = session.Unsaved()
		}
		if session.InTransaction() {
			in.note("The transaction was not committed, so it has been rolled back.")
		}
		return err
	})
	command.Flags().StringVarP(&query, "query", "q", "", "run `SQL` instead of standard input")
	command.Flags().StringVarP(&format, "result-format", "r", "table", "print results as `FORMAT`: table, csv or json")
	return command
}

type sqlOutput struct {
	in     *invocation
	out    *bufio.Writer
	format resultFormat
}

func (o *sqlOutput) Rows(_ string, result *cells.Reader) error {
	if err := o.format(o.out, result); err != nil {
		return err
	}
	return o.out.Flush()
}

func (o *sqlOutput) Done(_ string, affected int64) error {
	if o.in.Terminal {
		o.in.note("OK, %s affected", count(affected, "row"))
	}
	return nil
}

func (in *invocation) mysqlURL() *cobra.Command {
	return &cobra.Command{
		Use:     "mysql-url DB",
		Short:   "Print the address and password for MySQL clients",
		Example: "  ddolt mysql-url stock",
		Args:    takes(1, 1),
		RunE: in.onDatabase(func(_ context.Context, db *app.Database, _ []string) error {
			url, err := db.MySQLURL()
			if err != nil {
				return err
			}
			if in.hosted == nil {
				in.note("This works while the window or \"ddolt serve\" is running.")
			}
			return in.print("%s", url)
		}),
	}
}
