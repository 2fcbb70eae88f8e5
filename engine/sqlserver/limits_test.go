package sqlserver

import "testing"

func TestSafeUpdates(t *testing.T) {
	a := newHost(t).connect()
	a.do(counters + `; CREATE TABLE seen (id INT PRIMARY KEY, n INT);
		CREATE TRIGGER g AFTER UPDATE ON t FOR EACH ROW UPDATE seen SET n = 1 WHERE id = 1; SET sql_safe_updates = 1`)
	for _, text := range []string{"DELETE FROM t", "DELETE FROM seen", "UPDATE t SET n = 0", "DELETE FROM t WHERE n > 0", "UPDATE t SET n = 0 WHERE 1 = 1"} {
		a.fails(text, numberUnsafeUpdate)
	}
	a.sees("UPDATE t SET n = 5 WHERE id > 1; DELETE FROM t WHERE n > 5 LIMIT 1; UPDATE t SET n = n + 1 WHERE id = 2; SELECT * FROM t", "2,6")
	a.sees("SET sql_safe_updates = 0; DELETE FROM t; SELECT COUNT(*) FROM t", "0")
}

func TestMaxExecutionTime(t *testing.T) {
	a := newHost(t).connect()
	a.do("SET max_execution_time = 20")
	a.fails("SELECT COUNT(*) FROM swarm_events", numberTimedOut)
	a.sees("SET max_execution_time = 0; SELECT SLEEP(0.03)", "0")
}
