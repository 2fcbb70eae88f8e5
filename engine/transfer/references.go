package transfer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
)

// orphanError says that a row refers to one that is not there.
type orphanError struct {
	table   string
	columns []string
	parent  string
	values  []string
}

func (e *orphanError) Error() string {
	return fmt.Sprintf("%s has %s in %s, and no row of %s has that: add the row to %[4]s, or correct the value",
		e.table, join(e.values, cell.Quote), strings.Join(e.columns, ", "), e.parent)
}

// checkReference looks for a row that breaks a foreign key, as rows go in unchecked so that their order does not matter.
func checkReference(ctx context.Context, conn *sql.Conn, child string, r *reference) error {
	var matches []string
	for i, name := range r.columns {
		matches = append(matches, "c."+quoteName(name)+" = p."+quoteName(r.parentColumns[i]))
	}
	query := fmt.Sprintf("SELECT %s FROM %s c LEFT JOIN %s p ON %s WHERE %s AND p.%s IS NULL LIMIT 1",
		join(r.columns, func(name string) string { return "c." + quoteName(name) }),
		quoteName(child), quoteName(r.parent), strings.Join(matches, " AND "),
		joinWith(" AND ", r.columns, func(name string) string { return "c." + quoteName(name) + " IS NOT NULL" }),
		quoteName(r.parentColumns[0]))
	orphan := &orphanError{table: child, columns: r.columns, parent: r.parent, values: make([]string, len(r.columns))}
	targets := make([]any, len(r.columns))
	for i := range targets {
		targets[i] = &orphan.values[i]
	}
	switch err := conn.QueryRowContext(ctx, query).Scan(targets...); {
	case err == nil:
		return orphan
	case errors.Is(err, sql.ErrNoRows):
		return nil
	default:
		return fmt.Errorf("checking the foreign key from %s to %s: %w", child, r.parent, err)
	}
}

// checkReferences checks the foreign keys from and to the tables that changed.
func checkReferences(ctx context.Context, conn *sql.Conn, tables catalog, changed func(name string) bool) error {
	for _, t := range tables {
		for _, r := range t.references {
			if changed(t.name) || changed(r.parent) {
				if err := checkReference(ctx, conn, t.name, r); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (r *reference) clause(quote func(string) string) string {
	return fmt.Sprintf("FOREIGN KEY (%s) REFERENCES %s (%s) ON DELETE %s ON UPDATE %s",
		join(r.columns, quote), quote(r.parent), join(r.parentColumns, quote), r.onDelete, r.onUpdate)
}

func (j *job) addReferences(ctx context.Context, conn *sql.Conn) error {
	for _, given := range j.References {
		r := &reference{
			parent: given.Parent.Name, columns: names(given.Columns), parentColumns: names(given.ParentColumns),
			onDelete: given.OnDelete, onUpdate: given.OnUpdate,
		}
		if err := checkReference(ctx, conn, j.Name, r); err != nil {
			return err
		}
		if _, err := conn.ExecContext(ctx, "ALTER TABLE "+quoteName(j.Name)+" ADD "+r.clause(quoteName)); err != nil {
			return fmt.Errorf("adding the foreign key from %s to %s: %w", j.Name, r.parent, err)
		}
	}
	return nil
}

// link adds the new tables' foreign keys, and checks all that the rows could have broken.
func link(ctx context.Context, conn *sql.Conn, jobs []*job, existing catalog) error {
	find := func(name string) int {
		return slices.IndexFunc(jobs, func(j *job) bool { return strings.EqualFold(j.Name, name) })
	}
	err := checkReferences(ctx, conn, existing, func(name string) bool { return find(name) >= 0 })
	for _, j := range jobs {
		if err == nil && j.into == nil {
			err = j.addReferences(ctx, conn)
		}
	}
	if orphan, ok := errors.AsType[*orphanError](err); ok && find(orphan.table) >= 0 {
		return jobs[find(orphan.table)].locate(ctx, orphan)
	}
	return err
}

// locate says where in the file a row that breaks a foreign key is.
func (j *job) locate(ctx context.Context, orphan *orphanError) error {
	columns, positions := j.Chosen(), j.positions(orphan.columns)
	if positions == nil {
		return orphan
	}
	for row, err := range j.Read(ctx, func(float64) {}) {
		if err != nil {
			break
		}
		if slices.EqualFunc(positions, orphan.values, func(at int, value string) bool { return cell.Spell(row.Values[at], columns[at].Type) == value }) {
			return fmt.Errorf("%s, column %s: %w", j.Place(row.Line), columns[positions[0]].Source, orphan)
		}
	}
	return orphan
}
