package designs

import (
	"slices"
	"strings"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

// Definitions are a database's views and triggers.
type Definitions struct {
	views    map[string]bool
	triggers []trigger
}

type trigger struct {
	sql.TriggerDefinition
	// These are empty if the trigger's text does not say.
	table, event string
}

// Source reads the views and triggers of the root in question.
type Source interface {
	AllViews(*sql.Context) ([]sql.ViewDefinition, error)
	GetTriggers(*sql.Context) ([]sql.TriggerDefinition, error)
}

// Definitions returns the root's views and triggers. It asks for a source only if they have changed.
func (r *Root) Definitions(ctx *sql.Context, open func() (Source, error)) (Definitions, error) {
	address, err := r.directory.Get(ctx, doltdb.SchemasTableName)
	if err != nil || address.IsEmpty() {
		return Definitions{}, err
	}
	if address != r.cache.definitionsAddress {
		source, err := open()
		if err != nil {
			return Definitions{}, err
		}
		found, err := readDefinitions(ctx, source)
		if err != nil {
			return Definitions{}, err
		}
		r.cache.definitionsAddress, r.cache.definitions = address, found
	}
	return r.cache.definitions, nil
}

func readDefinitions(ctx *sql.Context, source Source) (Definitions, error) {
	found := Definitions{views: map[string]bool{}}
	views, err := source.AllViews(ctx)
	if err != nil {
		return found, err
	}
	for _, view := range views {
		found.views[strings.ToLower(view.Name)] = true
	}
	triggers, err := source.GetTriggers(ctx)
	for _, definition := range triggers {
		next := trigger{TriggerDefinition: definition}
		tree, _ := ast.ParseWithOptions(ctx, definition.CreateStatement, sql.NewSqlModeFromString(definition.SqlMode).ParserOptions())
		if create, ok := tree.(*ast.DDL); ok && create.TriggerSpec != nil {
			next.table, next.event = create.Table.Name.String(), create.TriggerSpec.Event
		}
		found.triggers = append(found.triggers, next)
	}
	return found, err
}

// HasView reports whether there is a view of this name, in any case.
func (d Definitions) HasView(name string) bool { return d.views[strings.ToLower(name)] }

// TriggersOn returns the triggers that a write to these tables might fire.
func (d Definitions) TriggersOn(tables ...string) (found []sql.TriggerDefinition) {
	for _, t := range d.triggers {
		if t.table == "" || slices.ContainsFunc(tables, func(name string) bool { return strings.EqualFold(name, t.table) }) {
			found = append(found, t.TriggerDefinition)
		}
	}
	return found
}

// Fires reports whether a write to a table might fire a trigger.
func (d Definitions) Fires(write ast.Statement, table string) bool {
	var event string
	switch write := write.(type) {
	case *ast.Insert:
		if write.Action == ast.InsertStr && len(write.OnDup) == 0 {
			event = ast.InsertStr
		}
	case *ast.Update:
		event = ast.UpdateStr
	case *ast.Delete:
		event = ast.DeleteStr
	}
	return slices.ContainsFunc(d.triggers, func(t trigger) bool {
		return t.table == "" || (strings.EqualFold(t.table, table) && (event == "" || strings.EqualFold(t.event, event)))
	})
}
