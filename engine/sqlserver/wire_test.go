package sqlserver

import (
	"context"
	"database/sql"
	"io"
	"net"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"
	gormmysql "gorm.io/driver/mysql"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

const testPassword = "correct-horse"

// testPort serves two databases, shop and spare.
type testPort struct {
	*Listener
	t           *testing.T
	shop, spare *testHost
}

func newPort(t *testing.T) testPort {
	p := testPort{t: t, shop: newHost(t), spare: newNamedHost(t, "spare")}
	var err error
	p.Listener, err = Listen("127.0.0.1:0", "swarm", testPassword)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	p.Add("shop", p.shop.engine)
	p.Add("spare", p.spare.engine)
	return p
}

func (p testPort) open(login, database string) *sql.DB {
	config, err := mysql.ParseDSN(login + "@tcp(" + p.Addr().String() + ")/" + database + "?parseTime=true&multiStatements=true")
	require.NoError(p.t, err)
	config.Logger = &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	require.NoError(p.t, err)
	db := sql.OpenDB(connector)
	p.t.Cleanup(func() { require.NoError(p.t, db.Close()) })
	return db
}

func (p testPort) connect(database string) user {
	c, err := p.open("swarm:"+testPassword, database).Conn(p.t.Context())
	require.NoError(p.t, err)
	return user{p.t, c}
}

func requireNumber(t *testing.T, err error, number int) {
	t.Helper()
	var typed *mysql.MySQLError
	require.ErrorAs(t, err, &typed)
	require.EqualValues(t, number, typed.Number, typed.Message)
}

func (u user) failsOnWire(text string, number int) {
	u.t.Helper()
	_, err := u.query(text)
	requireNumber(u.t.(*testing.T), err, number)
}

func TestPortIsGuarded(t *testing.T) {
	for _, address := range []string{"0.0.0.0:0", ":0"} {
		_, err := Listen(address, "swarm", testPassword)
		require.ErrorContains(t, err, "this device only")
	}
	_, err := Listen("127.0.0.1:0", "swarm", "")
	require.ErrorContains(t, err, "password")
	p := newPort(t)
	for _, login := range []string{"swarm", "swarm:wrong", "root:" + testPassword} {
		requireNumber(t, p.open(login, "shop").Ping(), 1045)
	}
	requireNumber(t, p.open("swarm:"+testPassword, "absent").Ping(), 1049)
	p.connect("shop").failsOnWire("CALL dolt_reset('--hard')", 1227)
}

func TestDatabasesShareAPort(t *testing.T) {
	p := newPort(t)
	a := p.connect("")
	a.sees("SHOW DATABASES", "information_schema|shop|spare")
	a.sees("SHOW DATABASES LIKE 'sp%'", "spare")
	a.failsOnWire("CREATE TABLE t (id INT)", 1046)
	a.do("SET @kept = 5; USE spare; " + counters + "; USE shop; " + counters + ",(3,@kept)")
	a.sees("SELECT DATABASE(), n FROM t WHERE id = 3", "shop,5")
	a.do("UPDATE spare.t SET n = ?", 1)
	a.sees("SELECT SUM(n) FROM spare.t WHERE id > ?", "2", 0)
	a.sees("SHOW TABLES FROM spare", "t")
	a.failsOnWire("SELECT * FROM t JOIN spare.t other USING (id)", 1046)
	a.do("BEGIN; DELETE FROM t")
	a.failsOnWire("USE spare", 1227)
	a.failsOnWire("DELETE FROM spare.t", 1227)
	a.sees("ROLLBACK; SELECT COUNT(*) FROM t", "3")
	require.Len(t, p.shop.commits, 2)
	require.Len(t, p.spare.commits, 3)

	p.Remove("spare")
	_, err := a.query("SELECT 1")
	require.Error(t, err)
	p.connect("shop").sees("SHOW DATABASES", "information_schema|shop")
}

func TestWireValuesAndTransactions(t *testing.T) {
	p := newPort(t)
	a, b := p.connect("shop"), p.connect("shop")
	a.do(everyType + "; " + counters)
	a.do("INSERT INTO kinds VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,NULL)",
		-1, uint64(1<<64-1), true, 0.5, 0.1, "100", "é", []byte{0xff, 0}, "1962/2/18", time.Unix(1e9, 7e6), "-12:00:01", 1999, `{"a":[1]}`, "b", "a,b")
	want := p.shop.connect().get("SELECT * FROM kinds")
	a.sees("SELECT * FROM kinds", want)
	a.sees("WITH k AS (SELECT * FROM kinds WHERE i = ?) SELECT i FROM k UNION SELECT i FROM k LIMIT ?", "-1", -1, 5)
	a.sees("SELECT i, u, ok, m, s, b, d, dt, j, e FROM kinds WHERE i = ?", p.shop.connect().get("SELECT i, u, ok, m, s, b, d, dt, j, e FROM kinds"), -1)
	require.Len(t, a.get("SELECT REPEAT('x', 200000) FROM t, t other"), 4*200001-1)

	a.do("UPDATE t SET n = n - ? WHERE id = ?", 2, 1)
	require.Equal(t, "t +n", spellHints(p.shop.last().Hints))
	require.Equal(t, []string{"UPDATE t SET n = n - 2 WHERE id = 1"}, p.shop.last().Statements)
	a.do("BEGIN; UPDATE t SET n = 1")
	b.do("UPDATE t SET n = 2")
	a.failsOnWire("COMMIT", 1213)

	mysql.RegisterReaderHandler("rows", func() io.Reader { return strings.NewReader("7\t70\n8\t80\n") })
	a.do("LOAD DATA LOCAL INFILE 'Reader::rows' INTO TABLE t")
	b.sees("SELECT SUM(n) FROM t", "154")
	require.True(t, p.shop.last().Truncated)
}

func TestKillAndDisconnectStopAQuery(t *testing.T) {
	p := newPort(t)
	a, b, watcher := p.connect("shop"), p.connect("shop"), p.connect("shop")
	sleeping := func(want bool) {
		require.Eventually(t, func() bool {
			list, err := watcher.query("SHOW PROCESSLIST")
			return err == nil && strings.Contains(list, "SLEEP(1000)") == want
		}, time.Minute, 5*time.Millisecond)
	}
	id, failure := a.get("SELECT CONNECTION_ID()"), make(chan error)
	sleep := func(ctx context.Context, u user) {
		_, err := u.ExecContext(ctx, "SELECT SLEEP(1000)")
		failure <- err
	}
	go sleep(t.Context(), a)
	sleeping(true)
	watcher.do("KILL QUERY " + id)
	requireNumber(t, <-failure, 1317)
	a.sees("SELECT SLEEP(0.1)", "0")

	b.sees("SELECT GET_LOCK('migration', 0)", "1")
	ctx, hangUp := context.WithCancel(t.Context())
	go sleep(ctx, b)
	sleeping(true)
	hangUp()
	require.Error(t, <-failure)
	sleeping(false)
	a.sees("SELECT GET_LOCK('migration', 60)", "1")
}

func (p testPort) runTool(input, tool string, args ...string) string {
	p.t.Helper()
	if _, err := exec.LookPath(tool); err != nil {
		p.t.Skipf("%s is not installed", tool)
	}
	host, port, err := net.SplitHostPort(p.Addr().String())
	require.NoError(p.t, err)
	command := exec.CommandContext(p.t.Context(), tool, append([]string{"--no-defaults", "-h", host, "-P", port, "-u", "swarm", "-p" + testPassword}, args...)...)
	var complaints strings.Builder
	command.Stdin, command.Stderr = strings.NewReader(input), &complaints
	output, err := command.Output()
	require.NoError(p.t, err, "%s\n%s", complaints.String(), output)
	return string(output)
}

func TestMariaDBDumpAndRestore(t *testing.T) {
	p := newPort(t)
	p.spare.slot = 3
	p.runTool(everyType+`;
INSERT INTO kinds VALUES (1, 18446744073709551615, 1, 0.1, 0.1, 100, 'é😀\n''\\', x'ff005c27', '2020-02-03', '2020-02-03 04:05:06.007', '-12:00:01', 1999, '{"a":"é"}', 'b', 'a,b', 257);
INSERT INTO kinds (i) VALUES (2);
CREATE TABLE visit (id INT AUTO_INCREMENT PRIMARY KEY, site VARCHAR(9) UNIQUE, at TIMESTAMP DEFAULT CURRENT_TIMESTAMP, CHECK (site <> ''));
CREATE TABLE photo (name VARCHAR(9) PRIMARY KEY, visit INT, FOREIGN KEY (visit) REFERENCES visit(id));
CREATE VIEW sites AS SELECT site, COUNT(*) n FROM visit JOIN photo ON photo.visit = visit.id GROUP BY site;
DELIMITER //
CREATE TRIGGER cover AFTER INSERT ON visit FOR EACH ROW BEGIN INSERT INTO photo VALUES (NEW.site, NEW.id); END//
CREATE PROCEDURE go_to(IN place VARCHAR(9)) BEGIN INSERT INTO visit (site) VALUES (place); SELECT COUNT(*) FROM photo; END//
DELIMITER ;
CALL go_to('north');
`, "mariadb", "shop")
	p.shop.device(t, "shop", 7).connect().do("CALL go_to('south')")
	for _, options := range [][]string{{"shop"}, {"--single-transaction", "--routines", "shop"}} {
		dump := p.runTool("", "mariadb-dump", options...)
		require.NotContains(t, dump, "swarm_")
		p.runTool(dump, "mariadb", "spare")
		for _, query := range []string{"SELECT * FROM kinds", "SELECT * FROM visit", "SELECT * FROM photo", "SELECT * FROM sites ORDER BY site", "SHOW CREATE TABLE visit", "SHOW CREATE TABLE photo"} {
			require.Equal(t, p.shop.connect().get(query), p.spare.connect().get(query))
		}
	}
	require.Equal(t, "3\n", p.runTool("CALL go_to('west')", "mariadb", "-N", "spare"))
}

func TestGORM(t *testing.T) {
	type Order struct {
		ID         uint
		CustomerID uint
		Total      float64 `gorm:"type:decimal(9,2);check:total >= 0"`
	}
	type Customer struct {
		gorm.Model
		Name   string `gorm:"size:40;uniqueIndex"`
		Active bool   `gorm:"default:true"`
		Visits int
		Orders []Order
	}
	p := newPort(t)
	db, err := gorm.Open(gormmysql.New(gormmysql.Config{Conn: p.open("swarm:"+testPassword, "shop")}), &gorm.Config{Logger: logger.Discard, TranslateError: true})
	require.NoError(t, err)
	require.NoError(t, db.AutoMigrate(&Customer{}, &Order{}))
	migrated := len(p.shop.commits)
	require.NoError(t, db.AutoMigrate(&Customer{}, &Order{}))
	require.Len(t, p.shop.commits, migrated)

	ada := Customer{Name: "Ada", Orders: []Order{{Total: 1.5}, {Total: 2}}}
	require.NoError(t, db.Create(&ada).Error)
	require.ErrorIs(t, db.Create(&Customer{Name: "Ada"}).Error, gorm.ErrDuplicatedKey)
	require.NoError(t, db.Model(&ada).Update("visits", gorm.Expr("visits + ?", 2)).Error)
	var found Customer
	require.NoError(t, db.Preload("Orders").First(&found, "name = ?", "Ada").Error)
	require.Equal(t, []Order{{1, 1, 1.5}, {2, 1, 2}}, found.Orders)
	require.Equal(t, 2, found.Visits)
	require.NoError(t, db.Delete(&found).Error)
	require.ErrorIs(t, db.First(&found).Error, gorm.ErrRecordNotFound)
	require.NoError(t, db.Migrator().RenameColumn(&Customer{}, "visits", "calls"))
	require.NoError(t, db.Migrator().DropTable(&Order{}, &Customer{}))
}
