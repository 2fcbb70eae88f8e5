package eventlog

import (
	"database/sql"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Rewind deletes the events after the first count and the commits saved after
// tip, and saves settings, all or none.
func (l *Log) Rewind(count uint64, tip protocol.Hash, settings map[string]any) error {
	return transact(l.db, func(tx *sql.Tx) error {
		if _, err := tx.Exec(`DELETE FROM events WHERE arrival > ?;
			DELETE FROM touches WHERE arrival > ?;
			DELETE FROM commits WHERE position > (SELECT position FROM commits WHERE id = ?);
			UPDATE commits SET built_on = 0 WHERE id = ?`, count, count, tip[:], tip[:]); err != nil {
			return err
		}
		return saveSettings(tx, settings)
	})
}
