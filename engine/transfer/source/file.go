package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var extensions = map[string]Format{
	".csv": CSV, ".tsv": TSV, ".tab": TSV, ".xlsx": XLSX, ".xlsm": XLSX,
	".sqlite": SQLite, ".sqlite3": SQLite, ".db": SQLite, ".sql": Script,
}

// FormatOf tells a file's format by its extension.
func FormatOf(path string) (Format, error) {
	format, ok := extensions[strings.ToLower(filepath.Ext(path))]
	if !ok {
		return "", fmt.Errorf("%s: the name must end in .csv, .tsv, .xlsx, .sqlite, .db or .sql", filepath.Base(path))
	}
	return format, nil
}

// NameOf returns the name for a table that is called after its file.
func NameOf(path string) string {
	return cmp.Or(tidyName(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))), "imported")
}

// OpenFile opens a regular file that is not empty.
func OpenFile(path string) (*os.File, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("this is not a file")
	case info.Size() == 0:
		return nil, errors.New("the file is empty")
	}
	return os.Open(path)
}

// File is a file of tables that has been read once, to find what it holds.
type File struct {
	Format Format
	Tables []*Table
	// Notes tell what will not be carried over as it is.
	Notes []string

	opts    Options
	closers []io.Closer
}

// Open reads a file from end to end, and infers its tables. Progress is told what share has been read.
func Open(ctx context.Context, path string, opts Options, progress func(float64)) (*File, error) {
	format, err := FormatOf(path)
	if err != nil {
		return nil, err
	}
	if err := opts.check(); err != nil {
		return nil, err
	}
	file, err := OpenFile(path)
	if err != nil {
		return nil, err
	}
	f := &File{Format: format, Notes: []string{}, opts: opts, closers: []io.Closer{file}}
	if format == SQLite {
		err = f.readSQLite(ctx, file, progress)
	} else {
		err = f.readSheets(ctx, file, progress)
	}
	if err == nil {
		err = f.applyOptions()
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Close releases the file.
func (f *File) Close() (err error) {
	for _, closer := range slices.Backward(f.closers) {
		err = errors.Join(err, closer.Close())
	}
	return err
}

func (f *File) note(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

func (o Options) check() error {
	switch {
	case !slices.Contains([]Mode{"", Append, Update}, o.Mode):
		return fmt.Errorf("the mode is %q, and must be append or update", o.Mode)
	case !slices.Contains([]DateOrder{"", DayFirst, MonthFirst, YearFirst}, o.DateOrder):
		return fmt.Errorf("the date order is %q, and must be dmy, mdy or ymd", o.DateOrder)
	case !slices.Contains([]string{"", ".", ","}, o.Decimal):
		return fmt.Errorf("the decimal mark is %q, and must be a point or a comma", o.Decimal)
	}
	return nil
}

func (o Options) forTable(source string) TableOptions {
	for _, table := range o.Tables {
		if table.Source == source {
			return table
		}
	}
	return TableOptions{}
}

func (f *File) table(source string) *Table {
	for _, t := range f.Tables {
		if strings.EqualFold(t.Source, source) {
			return t
		}
	}
	return nil
}

func (f *File) applyOptions() error {
	if len(f.Tables) == 0 {
		return errors.New("the file holds no table")
	}
	for _, given := range f.opts.Tables {
		t := f.table(given.Source)
		if t == nil {
			return fmt.Errorf("the file has no table or sheet named %q", given.Source)
		}
		if err := t.override(given); err != nil {
			return err
		}
	}
	if f.opts.Table != "" {
		if err := f.chooseOne(f.opts.Table); err != nil {
			return err
		}
	}
	for _, t := range f.Chosen() {
		f.dropLooseEnds(t)
		t.fitRow()
	}
	return nil
}

// chooseOne gives a name to the only table. Of several, it keeps the one that has that name.
func (f *File) chooseOne(name string) error {
	chosen := f.Chosen()
	at := slices.IndexFunc(chosen, func(t *Table) bool { return len(chosen) == 1 || strings.EqualFold(t.Name, name) })
	if at < 0 && len(chosen) > 0 {
		return fmt.Errorf("the file holds %d tables, which cannot all be named %s: leave the name out, or give that of one, such as %s", len(chosen), name, chosen[0].Name)
	}
	for i, t := range chosen {
		if t.Skip = i != at; t.Skip {
			f.note("%s is left out, since only %s was asked for.", t.Name, name)
		} else {
			t.Name = name
		}
	}
	return nil
}

// Chosen returns the tables that are not skipped.
func (f *File) Chosen() []*Table {
	return slices.DeleteFunc(slices.Clone(f.Tables), func(t *Table) bool { return t.Skip })
}

// dropLooseEnds removes the constraints that mention something skipped.
func (f *File) dropLooseEnds(t *Table) {
	skipped := func(columns []*Column) bool {
		return slices.ContainsFunc(columns, func(c *Column) bool { return c.Skip })
	}
	if skipped(t.Key) {
		t.Key = nil
	}
	t.Indexes = slices.DeleteFunc(t.Indexes, func(index Index) bool { return skipped(index.Columns) })
	t.Checks = slices.DeleteFunc(t.Checks, func(check Check) bool { return skipped(check.Columns) })
	t.References = slices.DeleteFunc(t.References, func(r Reference) bool {
		loose := r.Parent.Skip || skipped(r.Columns) || skipped(r.ParentColumns)
		if loose {
			f.note("The foreign key from %s to %s is left out, since part of it is skipped.", t.Name, r.Parent.Name)
		}
		return loose
	})
}
