package transfer

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const stockTable = `CREATE TABLE stock (id INT AUTO_INCREMENT PRIMARY KEY, sku VARCHAR(9) COLLATE utf8mb4_0900_ai_ci UNIQUE, name VARCHAR(9),
	qty INT NOT NULL DEFAULT 1 CHECK (qty >= 0), twice INT AS (2 * qty) STORED, price DECIMAL(6,2), kind ENUM('2','1','b') NOT NULL DEFAULT 'b',
	weight FLOAT, made DATE, note TEXT, data JSON, photo BLOB, changed TIMESTAMP NULL ON UPDATE CURRENT_TIMESTAMP, KEY (price))`

// A trigger that does nothing makes an import go row by row.
func TestUpdateByJoinEqualsRowByRow(t *testing.T) {
	joined, plain := newDatabase(t), newDatabase(t)
	for _, d := range []*database{joined, plain} {
		d.run(stockTable)
	}
	plain.run("CREATE TRIGGER idle BEFORE DELETE ON stock FOR EACH ROW SET @deleted = 1")
	random, succeeded := rand.New(rand.NewPCG(1, 2)), 0
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	for round := range 90 {
		if round%6 == 0 {
			for _, d := range []*database{joined, plain} {
				d.run("TRUNCATE stock; INSERT INTO stock (sku, name, qty) VALUES ('s1', 'n1', 1), ('S2', 'n2', 2), ('s3', 'n3', 3), (NULL, 'n3', 4), ('s5', NULL, 5)")
			}
		}
		key, header := pick("id", "sku", "name"), []string{}
		for _, name := range []string{"sku", "name", "qty", "price", "kind", "weight", "made", "note", "data", "photo"} {
			if name != key && random.IntN(3) == 0 {
				header = append(header, name)
			}
		}
		lines := []string{strings.Join(append(header, key), ",")}
		for _, n := range random.Perm(9)[:4] {
			values := map[string]string{
				"id": pick(fmt.Sprint(n+1), fmt.Sprint(n+1), fmt.Sprint(n+1), ""), "sku": pick(fmt.Sprint("s", n), fmt.Sprint("S", n), fmt.Sprint("S", n), "s7", ""),
				"name": fmt.Sprint("n", n), "qty": fmt.Sprint(random.IntN(20) - 1), "price": pick("1.25", "3", ""), "kind": pick("1", "2", "b"),
				"weight": pick("0.1", ""), "made": pick("2024-02-29", ""), "note": pick("é", `""`, ""), "data": pick(`"[1, ""a""]"`, ""), "photo": pick(`\x00ff`, ""),
			}
			lines = append(lines, joinWith(",", append(header, key), func(name string) string { return values[name] }))
		}
		file := strings.Join(lines, "\n")
		path, opts := textFile(t, "stock.csv", file), Options{Mode: Update, Tables: []TableOptions{{Source: "stock", HeaderLine: 1, Key: []string{key}}}}
		_, errJoined := Import(t.Context(), joined.draft.Conn(), path, opts)
		_, errPlain := Import(t.Context(), plain.draft.Conn(), path, opts)
		if strings.Contains(fmt.Sprint(errPlain), "duplicate unique key") {
			require.ErrorContains(t, errJoined, "duplicate unique key", file) // at either line of the two
		} else {
			require.Equal(t, fmt.Sprint(errPlain), fmt.Sprint(errJoined), file)
		}
		const all = "SELECT id, sku, name, qty, twice, price, kind, weight, made, note, data, HEX(photo), changed IS NULL FROM stock"
		require.Equal(t, plain.query(all), joined.query(all), file)
		require.Equal(t, "stock", joined.query("SHOW TABLES"))
		if errPlain == nil {
			succeeded++
		}
	}
	assert.Greater(t, succeeded, 30)
}

func TestAnUpdateOfWholeRowsRunsTheUpdateTriggers(t *testing.T) {
	d := newDatabase(t)
	d.run(`CREATE TABLE t (id INT PRIMARY KEY, name TEXT); INSERT INTO t VALUES (1, 'old');
		CREATE TRIGGER added BEFORE INSERT ON t FOR EACH ROW SET NEW.name = CONCAT('added ', NEW.name);
		CREATE TRIGGER edited BEFORE UPDATE ON t FOR EACH ROW SET NEW.name = CONCAT('edited ', NEW.name)`)
	d.load(textFile(t, "t.csv", "id,name\n1,bolt\n2,nut\n"), Options{Mode: Update})
	assert.Equal(t, "1|edited bolt\n2|added nut", d.query("SELECT * FROM t"))
}

func TestNoRowOfAnUpdateOverwritesAnother(t *testing.T) {
	d := newDatabase(t)
	d.run(stockTable)
	d.load(textFile(t, "stock.csv", "id,name\n,first\n1,second\n"), Options{Mode: Update})
	assert.Equal(t, "1|second\n2|first", d.query("SELECT id, name FROM stock"))
	d.refuse(textFile(t, "stock.csv", "sku,qty\nab,1\nÁB,2\n"), Options{Mode: Update}, "line 3, column sku: the key 'ÁB' is also at line 2")
}

func TestALongUpdateNamesTheLineAtFault(t *testing.T) {
	d := newDatabase(t)
	d.run("CREATE TABLE t (id INT PRIMARY KEY, qty INT CHECK (qty >= 0), note TEXT)")
	var file strings.Builder
	file.WriteString("id,qty\n")
	for id := range 10_002 {
		fmt.Fprintf(&file, "%d,2\n", id)
	}
	d.refuse(textFile(t, "t.csv", file.String()+"-1,-1\n"), Options{Mode: Update}, "line 10004: Check constraint")
	d.load(textFile(t, "t.csv", file.String()), Options{Mode: Update})
	assert.Equal(t, "10002|20004", d.query("SELECT COUNT(*), SUM(qty) FROM t"))
}
