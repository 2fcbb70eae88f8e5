package hints

import (
	"strings"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
)

// effect is what a foreign key does to its table when the parent is written.
type effect uint8

const (
	leavesChild effect = iota
	deletesChild
	changesChild
)

func acts(action doltdb.ForeignKeyReferentialAction) bool {
	return action == doltdb.ForeignKeyReferentialAction_Cascade ||
		action == doltdb.ForeignKeyReferentialAction_SetNull ||
		action == doltdb.ForeignKeyReferentialAction_SetDefault
}

func onDelete(key doltdb.ForeignKey) effect {
	switch {
	case key.OnDelete == doltdb.ForeignKeyReferentialAction_Cascade:
		return deletesChild
	case acts(key.OnDelete):
		return changesChild
	default:
		return leavesChild
	}
}

func onAnyChange(doltdb.ForeignKey) effect { return changesChild }

// cascade marks the tables that foreign keys change along with the target.
func (t target) cascade(first func(doltdb.ForeignKey) effect) error {
	type visit struct {
		table string
		how   effect
	}
	seen := map[visit]bool{}
	var follow func(parent string, effectOf func(doltdb.ForeignKey) effect) error
	follow = func(parent string, effectOf func(doltdb.ForeignKey) effect) error {
		keys, err := t.keys(parent)
		for _, key := range keys.Referring {
			child := visit{strings.ToLower(key.TableName.Name), effectOf(key)}
			if err != nil || (!acts(key.OnDelete) && !acts(key.OnUpdate)) || child.how == leavesChild || seen[child] {
				continue
			}
			seen[child] = true
			if child.how == deletesChild {
				t.set.table(child.table).deletes = true
				err = follow(child.table, onDelete)
			} else {
				t.set.table(child.table).opaque = true
				err = follow(child.table, onAnyChange)
			}
		}
		return err
	}
	return follow(t.name, first)
}
