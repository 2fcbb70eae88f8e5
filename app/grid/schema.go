package grid

import (
	"context"
	"fmt"
	"strings"

	"github.com/doltswarm/doltswarm/app/cells"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Schema lists the tables and views by name. It must not be changed.
type Schema []*Table

// Table is a table or a view.
type Table struct {
	Name    string    `json:"name"`
	View    bool      `json:"view"`
	Columns []*Column `json:"columns"`
	// Key lists the primary key's columns, if there is one.
	Key []string `json:"key"`
}

// Column is one column of a Table.
type Column struct {
	Name    string     `json:"name"`
	SQLType string     `json:"sqlType"`
	Kind    cells.Kind `json:"kind"`
	// Nullable, HasDefault and AutoIncrement each let a new row leave the column out.
	Nullable      bool `json:"nullable"`
	HasDefault    bool `json:"hasDefault"`
	AutoIncrement bool `json:"autoIncrement"`
	// Generated is set for a computed column.
	Generated bool         `json:"generated"`
	Design    ColumnDesign `json:"design"`

	index int
	// stored is Kind, except that for a link it is the kind of the value itself.
	stored      cells.Kind
	link        *link
	uniqueIndex string
	// These are clauses of the column's definition.
	collation, defaultValue, onUpdate, comment string
}

// link is a foreign key of one column.
type link struct {
	constraint string
	table      *Table
	column     *Column
}

// Table finds a table by name.
func (s Schema) Table(name string) (*Table, error) {
	for _, table := range s {
		if strings.EqualFold(table.Name, name) {
			return table, nil
		}
	}
	return nil, fmt.Errorf("there is no table named %q; someone may have renamed or deleted it", name)
}

func (t *Table) column(name string) (*Column, error) {
	for _, column := range t.Columns {
		if strings.EqualFold(column.Name, name) {
			return column, nil
		}
	}
	return nil, fmt.Errorf("%s has no column named %q; someone may have renamed or deleted it", t.Name, name)
}

// keyColumns are those that tell rows apart: all of them when there is no primary key.
func (t *Table) keyColumns() []*Column {
	if len(t.Key) == 0 {
		return t.Columns
	}
	columns := make([]*Column, len(t.Key))
	for i, name := range t.Key {
		columns[i], _ = t.column(name) // Key names only columns of t
	}
	return columns
}

// Schema describes every table and view.
func (g *Grid) Schema(ctx context.Context, at Snapshot) (Schema, error) {
	design, err := g.designs.get(ctx, question{about: at.Root()}, func() (protocol.Hash, error) { return at.Design(ctx) })
	if err != nil {
		return nil, err
	}
	return g.schemas.get(ctx, question{about: design}, func() (Schema, error) {
		reader := schemaReader{tables: map[string]*Table{}, definitions: map[string]string{}}
		return reader.read(ctx, at)
	})
}

func (g *Grid) table(ctx context.Context, at Snapshot, name string) (*Table, error) {
	schema, err := g.Schema(ctx, at)
	if err != nil {
		return nil, err
	}
	return schema.Table(name)
}
