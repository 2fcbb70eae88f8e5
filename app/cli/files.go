package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/engine/transfer"
)

// importFlags returns a function that gives the options once the flags are parsed.
func importFlags(flags *pflag.FlagSet) func() transfer.Options {
	var options transfer.Options
	flags.StringVar(&options.Table, "table", "", "put a file's only table in table `T` (default: named after the file)")
	flags.StringVar((*string)(&options.DateOrder), "date-order", "", "read dates such as 01/02/2024 in `ORDER`: dmy, mdy or ymd")
	flags.StringVar(&options.Decimal, "decimal", "", "read numbers such as 1.234 with `MARK` (. or ,) before the fraction")
	update := flags.Bool("update", false, "change the rows whose key is taken, instead of failing")
	return func() transfer.Options {
		if *update {
			options.Mode = transfer.Update
		}
		return options
	}
}

func (in *invocation) importFile() *cobra.Command {
	command := &cobra.Command{
		Use:   "import DB FILE",
		Short: "Import a CSV, TSV, xlsx, SQLite or MySQL script file",
		Long:  "Import a file as one change: all of it or nothing. Its extension gives the format.",
		Example: "  ddolt import stock items.csv\n  ddolt import stock counts.xlsx --table items --update\n" +
			"  ddolt import stock deliveries.csv --date-order dmy --decimal ,",
		Args: takes(2, 2),
	}
	readOptions := importFlags(command.Flags())
	command.RunE = in.onDatabase(func(ctx context.Context, db *app.Database, args []string) error {
		progress := in.progress("Importing")
		options := readOptions()
		options.Progress = progress.report
		report, err := db.Import(ctx, in.path(args[0]), options)
		progress.erase()
		if err != nil {
			return err
		}
		return in.printReport("Imported", report)
	})
	return command
}

func (in *invocation) export() *cobra.Command {
	var file string
	var options transfer.ExportOptions
	command := &cobra.Command{
		Use:   "export DB [TABLE] -o FILE",
		Short: "Export to a CSV, TSV, xlsx, SQLite or MySQL script file",
		Long:  "Export one table, a query's result, or the whole database. The file's extension gives the format.",
		Example: "  ddolt export stock -o stock.xlsx\n  ddolt export stock items -o items.csv\n" +
			"  ddolt export stock -q 'SELECT * FROM items WHERE quantity < 5' -o low.csv",
		Args: takes(1, 2),
		RunE: in.onDatabase(func(ctx context.Context, db *app.Database, tables []string) error {
			if options.Query != "" && len(tables) > 0 {
				return errors.New("give a table or -q, not both")
			}
			progress := in.progress("Exporting")
			options.Tables, options.Progress = tables, progress.report
			report, err := db.Export(ctx, in.path(file), options)
			progress.erase()
			if err != nil {
				return err
			}
			return in.printReport("Exported", report)
		}),
	}
	command.Flags().StringVarP(&file, "output", "o", "", "write to `FILE`")
	command.Flags().StringVarP(&options.Query, "query", "q", "", "export the result of `SQL`")
	cobra.CheckErr(command.MarkFlagRequired("output"))
	return command
}

func (in *invocation) printReport(verb string, report *transfer.Report) error {
	for _, note := range report.Notes {
		in.note("Note: %s", note)
	}
	lines := []string{fmt.Sprintf("%s %s in %s", verb, count(report.Rows, "row"), count(len(report.Tables), "table"))}
	for _, table := range report.Tables {
		lines = append(lines, fmt.Sprintf("  %s: %d", table.Name, table.Rows))
	}
	return in.print("%s", strings.Join(lines, "\n"))
}
