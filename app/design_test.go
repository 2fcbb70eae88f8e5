package app

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/app/cells"
	"github.com/doltswarm/doltswarm/app/grid"
	"github.com/doltswarm/doltswarm/engine"
)

func designs(t *testing.T, db *Database, name string) map[string]grid.ColumnDesign {
	t.Helper()
	schema, err := db.Schema(t.Context(), engine.EventCID{})
	require.NoError(t, err)
	table, err := schema.Table(name)
	require.NoError(t, err)
	all := map[string]grid.ColumnDesign{}
	for _, column := range table.Columns {
		all[column.Name] = column.Design
	}
	return all
}

func changeColumn(t *testing.T, db *Database, table, column string, change func(*grid.ColumnDesign)) error {
	t.Helper()
	design := designs(t, db, table)[column]
	change(&design)
	return db.Redesign(t.Context(), func(d grid.Designer) (grid.Plan, error) { return d.ChangeColumn(t.Context(), table, column, design) })
}

func TestDesignsReadBackAsGiven(t *testing.T) {
	db := create(t, open(t, t.TempDir()), shop...)
	const table = "odd ` table"
	columns := []grid.ColumnDesign{
		{Name: "note", Kind: cells.Text, Default: new(`it's a \`)},
		{Name: "code `", Kind: cells.Text, Unique: true},
		{Name: "count", Kind: cells.Integer, Required: true, Default: new("0")},
		{Name: "price", Kind: cells.Decimal, Scale: 2},
		{Name: "done", Kind: cells.Boolean, Default: new("1")},
		{Name: "day", Kind: cells.Date, Default: new("2024-02-29")},
		{Name: "size", Kind: cells.Choice, Choices: []string{"s, m", "it's"}, Default: new("it's")},
		{Name: "supplier", Kind: cells.Link, LinkTable: "supplier"},
		{Name: "parent", Kind: cells.Link, LinkTable: table},
	}
	require.NoError(t, db.Redesign(t.Context(), func(d grid.Designer) (grid.Plan, error) { return d.CreateTable(table, columns) }))
	edit(t, db, table, grid.Edit{Kind: grid.Insert})
	require.Equal(t, "1", keys(page(t, db, grid.RowQuery{Table: table, Limit: 9})))
	for _, column := range columns {
		column.Choices = append([]string{}, column.Choices...)
		require.Equal(t, column, designs(t, db, table)[column.Name])

		require.NoError(t, db.Redesign(t.Context(), func(d grid.Designer) (grid.Plan, error) { return d.DropColumn(table, column.Name) }), column.Name)
		require.NoError(t, db.Redesign(t.Context(), func(d grid.Designer) (grid.Plan, error) { return d.AddColumn(t.Context(), table, column) }), column.Name)
		require.Equal(t, column, designs(t, db, table)[column.Name])
	}
	require.ErrorContains(t, db.Redesign(t.Context(), func(d grid.Designer) (grid.Plan, error) { return d.DropTable("supplier") }), "links to supplier")
	require.NoError(t, db.Redesign(t.Context(), func(d grid.Designer) (grid.Plan, error) { return d.RenameTable(table, "plain") }))
	require.NoError(t, db.Redesign(t.Context(), func(d grid.Designer) (grid.Plan, error) { return d.DropTable("plain") }))
}

func TestChangingAColumnKeepsItsValuesOrRefuses(t *testing.T) {
	db := create(t, open(t, t.TempDir()), append(shop,
		"CREATE TABLE t (id INT PRIMARY KEY, amount TEXT, size TEXT, who INT, day TEXT, twice INT AS (id * 2) STORED, "+
			"seen TIMESTAMP(3) DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3) COMMENT 'kept')",
		"INSERT INTO t (id, amount, size, who, day) VALUES (1, '1.25', '2', 2, '2024-02-29'), (2, NULL, '1', 1, NULL)")...)
	change := func(column string, change func(*grid.ColumnDesign)) error {
		return changeColumn(t, db, "t", column, change)
	}

	require.ErrorContains(t, change("amount", func(d *grid.ColumnDesign) { d.Kind = cells.Integer }), "not a whole number")
	require.ErrorContains(t, change("amount", func(d *grid.ColumnDesign) { d.Required = true }), "fill them in")
	require.ErrorContains(t, change("size", func(d *grid.ColumnDesign) { d.Kind, d.Choices = cells.Choice, []string{"2", "x"} }), "not among")
	require.ErrorContains(t, change("twice", func(d *grid.ColumnDesign) { d.Kind = cells.Text }), "worked out")

	require.NoError(t, change("amount", func(d *grid.ColumnDesign) { d.Name, d.Kind, d.Scale = "price", cells.Decimal, 3 }))
	require.NoError(t, change("size", func(d *grid.ColumnDesign) { d.Kind, d.Choices = cells.Choice, []string{"2", "1"} }))
	require.NoError(t, change("size", func(d *grid.ColumnDesign) { d.Choices = []string{"0", "1", "2"} }))
	require.Equal(t, "2;1", query(t, db, "SELECT size FROM t"))
	require.NoError(t, change("size", func(d *grid.ColumnDesign) { d.Kind = cells.Integer }))
	require.NoError(t, change("day", func(d *grid.ColumnDesign) { d.Kind = cells.Date }))
	require.NoError(t, change("day", func(d *grid.ColumnDesign) { d.Kind = cells.Text }))
	require.NoError(t, change("who", func(d *grid.ColumnDesign) { d.Kind, d.LinkTable, d.Unique = cells.Link, "supplier", true }))
	require.NoError(t, change("who", func(d *grid.ColumnDesign) { d.Name, d.Unique, d.Required = "supplier", false, true }))
	require.Equal(t, cells.Link, designs(t, db, "t")["supplier"].Kind)
	require.NoError(t, change("supplier", func(d *grid.ColumnDesign) { d.Kind = cells.Integer }))
	require.NoError(t, change("seen", func(d *grid.ColumnDesign) { d.Required = true }))

	require.Equal(t, "1.250,2,2,2024-02-29,2;NULL,1,1,NULL,4", query(t, db, "SELECT price, size, supplier, day, twice FROM t"))
	require.Regexp(t, `timestamp\(3\) NOT NULL DEFAULT \(?CURRENT_TIMESTAMP\(3\)\)? ON UPDATE CURRENT_TIMESTAMP\(3\) COMMENT 'kept'`, query(t, db, "SHOW CREATE TABLE t"))
}

func TestNamesBecomeLinks(t *testing.T) {
	db := create(t, open(t, t.TempDir()), shop...)
	exec(t, db, "CREATE TABLE t (id INT PRIMARY KEY, who TEXT)", "INSERT INTO t VALUES (1, 'zinc ltd '), (2, 'Acme'), (3, '3'), (4, ''), (5, NULL), (6, 'Alder')")
	link := func(d *grid.ColumnDesign) { d.Kind, d.LinkTable = cells.Link, "supplier" }
	require.ErrorContains(t, changeColumn(t, db, "t", "who", link), "supplier has no row named “Alder”")
	exec(t, db, "INSERT INTO supplier VALUES (7, '', 'Alder'), (8, '', 'ALDER')")
	require.ErrorContains(t, changeColumn(t, db, "t", "who", link), "several rows named “Alder”")
	exec(t, db, "DELETE FROM supplier WHERE id = 8")
	require.NoError(t, changeColumn(t, db, "t", "who", link))
	require.Equal(t, "1;2;3;NULL;NULL;7", query(t, db, "SELECT who FROM t ORDER BY id"))
	require.Equal(t, "supplier", designs(t, db, "t")["who"].LinkTable)

	err := changeColumn(t, db, "supplier", "code", func(d *grid.ColumnDesign) { d.Kind = cells.Integer })
	require.ErrorContains(t, err, "code has “z” for Zinc Ltd, which is not a whole number")
}
