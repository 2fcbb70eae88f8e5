package replay

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// A table with no primary key holds a count of each distinct row, and an update
// shows as one row fewer and another row more.

// maxEditSearch bounds the search for what became of a keyless row that is gone.
const maxEditSearch = 1024

func (r *rowMerge) mergeCounts() {
	if r.updateRepeats() {
		return
	}
	var gone, added, rivals []*row
	if r.force {
		rivals = r.gainedRows(maxEditSearch)
	}
	for before, after := range r.rows() {
		authors := either(after, before)
		if r.kept(authors) {
			continue
		}
		v := r.versions(before, after)
		count := int64(v.current.copies()) + int64(after.copies()) - int64(before.copies())
		if after.copies() > before.copies() {
			if len(added) < maxEditSearch {
				added = append(added, v.next.row)
			}
			if clashes := r.checkWhole(v); len(clashes) > 0 {
				park(clashes[0])
			}
		}
		if count < 0 && len(gone) < maxEditSearch {
			gone = append(gone, &row{authors.cells, uint64(-count)})
		}
		var merged *row
		if count > 0 {
			merged = &row{either(v.next.row, v.old.row).cells, uint64(count)}
		}
		r.write(r.into, v.current, merged)
		if len(gone) > 0 && !r.force && (len(added) > 0 || !r.deletesRepeat()) {
			park(r.missing(gone[0]))
		}
	}
	if r.force {
		r.removeRivals(gone, added, rivals)
	} else if len(gone) > 0 {
		r.checkNotEdited(gone)
	}
}

func (r *rowMerge) comparable() bool {
	return r.before != nil && mapColumns(r.before.design, r.into.design).sameLayout()
}

// gainedRows lists the rows that the state has more of than the author had, among its first differences.
func (r *rowMerge) gainedRows(differences int) (gained []*row) {
	if !r.comparable() {
		return nil
	}
	for before, after := range r.into.changesFrom(r.before) {
		if differences--; differences < 0 {
			break
		}
		if after.copies() > before.copies() {
			gained = append(gained, &row{after.cells, after.copies() - before.copies()})
		}
	}
	return gained
}

// removeRivals lets a taken edit replace the other side's version of its row. That is
// the one new row that differs from the old only in columns that the author edited too.
func (r *rowMerge) removeRivals(gone, added, rivals []*row) {
	if len(added) == 0 {
		return
	}
	for _, authors := range gone {
		old := r.carry(r.mapping, authors).row
		edits := mapSlice(added, func(next *row) []int { return r.into.edited(old, next) })
		edit := slices.MinFunc(edits, func(a, b []int) int { return len(a) - len(b) })
		matches := slices.DeleteFunc(slices.Clone(rivals), func(rival *row) bool {
			return slices.ContainsFunc(r.into.edited(old, rival), func(position int) bool { return !slices.Contains(edit, position) })
		})
		if len(matches) != 1 || len(edit) == len(r.into.edited(nil, nil)) {
			continue
		}
		rivals = slices.DeleteFunc(rivals, func(rival *row) bool { return rival == matches[0] })
		current := r.into.get(matches[0])
		var rest *row
		if replaced := min(matches[0].count, authors.count); current.copies() > replaced {
			rest = &row{current.cells, current.count - replaced}
		}
		r.write(r.into, current, rest)
	}
}

func (r *rowMerge) missing(authors *row) *protocol.Clash {
	return r.clash(protocol.ClashCell, authors, nil, "%s was changed or deleted in two places", r.phrase(authors))
}

// checkNotEdited parks a delete of rows that are gone if the state has gained a
// row much like one of them: that is what an edit looks like, and the delete would miss it.
func (r *rowMerge) checkNotEdited(gone []*row) {
	if !r.comparable() {
		park(r.missing(gone[0]))
	}
	moved := mapSlice(gone, func(authors *row) *row { return r.carry(r.mapping, authors).row })
	for _, after := range r.gainedRows(maxEditSearch + len(gone)) {
		for i, old := range moved {
			if differing := len(r.into.edited(old, after)); 2*differing <= len(r.into.edited(nil, nil)) {
				park(r.clash(protocol.ClashRowEdited, gone[i], nil, "%s cannot be deleted, because it was changed", r.phrase(gone[i])))
			}
		}
	}
}

// updateRepeats reports whether the change only set columns to constants, in rows that the state has changed in just that way.
func (r *rowMerge) updateRepeats() bool {
	if len(r.hint.Literal) == 0 || r.change.additive() {
		return false
	}
	// With the constants blanked, an update removes the same rows as it adds.
	var balance uint64
	for before, after := range r.rows() {
		if r.versions(before, after).current.copies() != after.copies() {
			return false
		}
		blanked := either(after, before).clone()
		blanked.count = 0
		for _, c := range r.latest().columns {
			if c.Generated != "" || slices.Contains(r.hint.Literal, c.lower) {
				blanked.cells[c.position] = nil
			}
		}
		digest := sha256.Sum256(r.latest().valueOf(blanked))
		balance += binary.LittleEndian.Uint64(digest[:]) * (after.copies() - before.copies())
	}
	return balance == 0
}
