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
	adds := false
	var gone []*row
	for before, after := range r.rows() {
		authors := either(after, before)
		if r.kept(authors) {
			continue
		}
		v := r.versions(before, after)
		count := int64(v.current.copies()) + int64(after.copies()) - int64(before.copies())
		if after.copies() > before.copies() {
			adds = true
			if clashes := r.checkWhole(v); len(clashes) > 0 {
				park(clashes[0])
			}
		}
		if count < 0 && len(gone) < maxEditSearch {
			gone = append(gone, authors)
		}
		var merged *row
		if count > 0 {
			merged = &row{either(v.next.row, v.old.row).cells, uint64(count)}
		}
		r.write(r.into, v.current, merged)
		if len(gone) > 0 && !r.force && (adds || !r.repeats(r.hint.PlainDeletes)) {
			park(r.missing(gone[0]))
		}
	}
	if len(gone) > 0 && !r.force {
		r.checkNotEdited(gone)
	}
}

func (r *rowMerge) missing(authors *row) *protocol.Clash {
	return r.clash(protocol.ClashRowDeleted, authors, nil, "%s was changed or deleted", r.phrase(authors))
}

// checkNotEdited parks a delete of rows that are gone if the state has gained a
// row much like one of them: that is what an edit looks like, and the delete would miss it.
func (r *rowMerge) checkNotEdited(gone []*row) {
	if r.before == nil || !linkDesigns(r.before.design, r.into.design).sameLayout() {
		park(r.missing(gone[0]))
	}
	moved := mapSlice(gone, func(authors *row) *row { return r.carry(r.link, authors).row })
	seen := 0
	for before, after := range r.into.changesFrom(r.before) {
		if seen++; seen > maxEditSearch+len(gone) {
			return
		}
		if after.copies() <= before.copies() {
			continue
		}
		for i, old := range moved {
			if differing := len(r.into.edited(old, after)); 2*differing <= len(r.into.edited(nil, nil)) {
				park(r.clash(protocol.ClashRowEdited, gone[i], nil, "%s cannot be deleted, because it was changed", r.phrase(gone[i])))
			}
		}
	}
}

// updateRepeats reports whether the change only set columns to constants, in rows that the state has changed in just that way.
func (r *rowMerge) updateRepeats() bool {
	if len(r.hint.Literal) == 0 || r.change.additive {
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
