package replay

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// outline spells each named part of a design, without the tags that may differ between devices.
func (d *design) outline() map[string]string {
	parts := map[string]string{
		"key":   strings.ToLower(fmt.Sprintf("%q", d.names(d.key))),
		"table": fmt.Sprint(d.schema.GetCollation(), d.schema.GetComment()),
	}
	for _, c := range d.columns {
		parts[partName("column", c.Name)] = definition(c)
	}
	for _, x := range d.indexes {
		parts[partName("index", x.Name())] = spellIndex(x, d.names(x.columns()))
	}
	for _, c := range d.checks {
		parts[partName("check", c.Name())] = spellCheck(c)
	}
	return parts
}

func partName(kind, name string) string { return kind + " " + strings.ToLower(name) }

// differingParts names the parts in which two designs differ.
func differingParts(a, b *design) []string {
	before, after := a.outline(), b.outline()
	for source, position := range mapColumns(a, b).forward {
		if position < 0 {
			before[partName("column", a.columns[source].Name)] = "removed"
		}
	}
	all := maps.Clone(before)
	maps.Copy(all, after)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return before[name] == after[name] })
}

// covers reports whether current is the design that was wanted, at most with further indexes and checks.
func covers(current, wanted *design) bool {
	parts := wanted.outline()
	return len(current.columns) == len(wanted.columns) &&
		!slices.ContainsFunc(differingParts(current, wanted), func(name string) bool { return parts[name] != "" })
}

// indexable reports whether an index that was made for one type of a field works for another.
func indexable(x *index, field int, was, now sql.Type) bool {
	switch {
	case was.Equals(now):
		return true
	case x.IsSpatial() || x.IsVector() || types.IsJSON(now) || types.IsGeometry(now):
		return false
	case x.prefix(field) > 0:
		text, ok := now.(sql.StringType)
		return ok && int64(x.prefix(field)) <= text.MaxCharacterLength()
	default:
		return !types.IsTextBlob(now)
	}
}
