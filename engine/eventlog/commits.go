package eventlog

import (
	"bytes"
	"cmp"
	"database/sql"
	"fmt"
	"iter"
	"math"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Reading history starts with a small page, as most peers are only a few commits behind.
const firstPage, largestPage = 8, 2048

const selectNodes = "SELECT position, id, node FROM commits "

func insertNodes(tx *sql.Tx, nodes []*core.Node) error {
	var lastStep protocol.Hash
	for _, node := range nodes {
		if _, err := tx.Exec("INSERT INTO commits (id, event, node) VALUES (?, (SELECT arrival FROM events WHERE id = ?), ?)",
			node.ID[:], node.Event[:], protocol.Encode(node)); err != nil {
			return err
		}
		if len(node.Parents) != 1 {
			continue
		}
		if node.Parents[0] != lastStep {
			if _, err := tx.Exec("UPDATE commits SET built_on = 1 WHERE id = ? AND +event IS NULL", node.Parents[0][:]); err != nil {
				return err
			}
		}
		lastStep = node.ID
	}
	return nil
}

type savedNode struct {
	*core.Node
	position int64
}

func scanNode(rows *sql.Rows) (savedNode, error) {
	var saved savedNode
	var id, encoded []byte
	if err := rows.Scan(&saved.position, &id, &encoded); err != nil {
		return savedNode{}, err
	}
	if err := protocol.Decode(encoded, &saved.Node); err != nil || saved.Node == nil || !bytes.Equal(saved.ID[:], id) {
		return savedNode{}, fmt.Errorf("the event log is damaged at commit %x", id)
	}
	return saved, nil
}

// Node returns nil for an unknown commit.
func (l *Log) Node(id protocol.Hash) (*core.Node, error) {
	saved, err := first(collect(l.db, scanNode, selectNodes+"WHERE id = ?", id[:]))
	return saved.Node, err
}

// StepOf returns the first commit that recorded an event, or nil.
func (l *Log) StepOf(entry *core.Entry) (*core.Node, error) {
	saved, err := first(collect(l.db, scanNode, selectNodes+"WHERE event = ? ORDER BY position LIMIT 1", entry.Arrival))
	return saved.Node, err
}

// Joins returns, for each join in the history of tip, the events of the steps that it merges.
func (l *Log) Joins(tip protocol.Hash) ([][]*core.Entry, error) {
	joins, err := collect(l.db, scanNode, selectNodes+"WHERE event IS NULL AND (built_on OR id = ?)", tip[:])
	if err != nil {
		return nil, err
	}
	sides := make([][]*core.Entry, len(joins))
	for i, join := range joins {
		for _, step := range join.Parents {
			last, err := collect(l.db, scanEntry, selectEntries+"JOIN commits c ON c.event = e.arrival WHERE c.id = ?", step[:])
			if err != nil {
				return nil, err
			}
			sides[i] = append(sides[i], last...)
		}
	}
	return sides, nil
}

// LotAfter returns a step that was saved at least size commits after the given
// steps and covers their events. It returns nil if there is none, or a step is unknown.
func (l *Log) LotAfter(steps []protocol.Hash, size int64) (*core.Node, error) {
	var covered core.Vector
	var after int64
	for _, id := range steps {
		saved, err := first(collect(l.db, scanNode, selectNodes+"WHERE id = ?", id[:]))
		if saved.Node == nil {
			return nil, err
		}
		covered, after = covered.Union(saved.Covered), max(after, saved.position)
	}
	// Steps that were made apart from the given ones do not cover them, and are passed a lot at a time.
	for {
		saved, err := first(collect(l.db, scanNode, selectNodes+"WHERE position >= ? AND +event IS NOT NULL ORDER BY position LIMIT 1", after+size))
		if saved.Node == nil || saved.Covered.Covers(covered) {
			return saved.Node, err
		}
		after = saved.position
	}
}

// NewestFirst yields the commits in the reverse order of saving, so children come before parents.
func (l *Log) NewestFirst() iter.Seq2[*core.Node, error] { return l.BackFrom(protocol.Hash{}) }

// BackFrom is NewestFirst that starts at a given commit, if that has been saved.
func (l *Log) BackFrom(from protocol.Hash) iter.Seq2[*core.Node, error] {
	return func(yield func(*core.Node, error) bool) {
		before, err := first(collect(l.db, scanValue[int64], "SELECT position + 1 FROM commits WHERE id = ?", from[:]))
		if err != nil {
			yield(nil, err)
			return
		}
		before = cmp.Or(before, math.MaxInt64)
		for size := firstPage; ; size = min(4*size, largestPage) {
			page, err := collect(l.db, scanNode, selectNodes+"WHERE position < ? ORDER BY position DESC LIMIT ?", before, size)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, saved := range page {
				if before = saved.position; !yield(saved.Node, nil) {
					return
				}
			}
			if len(page) < size {
				return
			}
		}
	}
}

// Samples returns the newest commit and those 1, 2, 4 and so on before it. A peer
// that knows any of them resends at most twice the history that the two do not share.
func (l *Log) Samples() ([]protocol.Hash, error) {
	return collect(l.db, func(rows *sql.Rows) (protocol.Hash, error) {
		var hash protocol.Hash
		id, err := scanValue[[]byte](rows)
		copy(hash[:], id)
		return hash, err
	}, `WITH RECURSIVE newest(position) AS (SELECT MAX(position) FROM commits),
		back(distance) AS (VALUES (0) UNION ALL SELECT MAX(1, 2 * distance) FROM back, newest WHERE distance < position)
		SELECT id FROM commits WHERE position IN (SELECT MAX(1, position - distance) FROM back, newest)`)
}
