package docs_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/internal/netlab"
)

// patience bounds one command on a busy machine.
const patience = 2 * time.Minute

// stage is a LAN, and the data that the examples speak of. The desk and Van 2 share the database
// stock, which has a conflict. The desk also has shop and stockroom, and some files to import.
type stage struct {
	t     *testing.T
	ddolt string
	hosts []*netlab.Host
	// original is the folder that each scene copies.
	original string
	// These are ids in stock. The event is one that can be reverted.
	conflict, event, vanID string
}

// scene is one example's own copy of the stage's data.
type scene struct {
	*stage
	t           *testing.T
	root, files string
	desk, van   *computer
	computers   int
}

type computer struct {
	*netlab.Host
	home    string
	serving bool
}

const serveVan = "ddolt serve --name 'Van 2' --listen /ip4/0.0.0.0/tcp/4737"

func newStage(lab *netlab.Lab) *stage {
	t := lab.T()
	ddolt, err := filepath.Abs(cmp.Or(os.Getenv("DDOLT_BIN"), "../build/bin/ddolt"))
	require.NoError(t, err)
	if _, err := exec.LookPath(ddolt); err != nil {
		t.Skip("needs ddolt from make build, or $DDOLT_BIN")
	}
	st := &stage{t: t, ddolt: ddolt, original: t.TempDir()}
	for range 4 {
		st.hosts = append(st.hosts, lab.NewHost())
	}
	require.True(t, t.Run("setting the stage", func(t *testing.T) { st.scene(t, st.original).set() }))
	return st
}

func (st *stage) scene(t *testing.T, root string) *scene {
	s := &scene{stage: st, t: t, root: root, files: filepath.Join(root, "files")}
	s.desk, s.van = s.newComputer(), s.newComputer()
	return s
}

func (s *scene) set() {
	require.NoError(s.t, os.CopyFS(s.files, os.DirFS("testdata")))
	s.serve(s.desk, "ddolt serve --name Office")
	s.run(s.desk, `for db in stock shop stockroom; do ddolt create $db --from scene.sql; done
		ddolt export stock -o stock.xlsx
		ddolt export stock -q "SELECT 7 AS id, 9 AS quantity" -o counts.xlsx
		ddolt export stock -q "SELECT 'bolt' AS sku, 9 AS qty" -o stock-counts.xlsx`)
	s.serve(s.van, serveVan)
	s.run(s.van, "ddolt join "+s.run(s.desk, "ddolt invite stock")+" && ddolt pause")
	s.run(s.desk, `ddolt sql stock -q "UPDATE items SET name = 'Flat washer' WHERE id = 7"`)
	s.run(s.van, `ddolt sql stock -q "UPDATE items SET name = 'Split washer' WHERE id = 7"`)
	for _, at := range []*computer{s.desk, s.van} {
		s.run(at, `until ddolt status stock | grep '(0 tentative'; do sleep 0.1; done`)
	}
	s.run(s.van, "ddolt resume && ddolt sync stock")
	s.run(s.desk, `ddolt sql stock -q "UPDATE items SET quantity = 41 WHERE id = 1" && ddolt sync stock`)

	var conflicts, events []struct{ ID string }
	var status struct{ Device string }
	require.NoError(s.t, json.Unmarshal([]byte(s.run(s.desk, "ddolt conflicts stock --json")), &conflicts))
	require.NoError(s.t, json.Unmarshal([]byte(s.run(s.desk, "ddolt log stock --json")), &events))
	require.NoError(s.t, json.Unmarshal([]byte(s.run(s.van, "ddolt status stock --json")), &status))
	require.Len(s.t, conflicts, 1)
	s.conflict, s.event, s.vanID = conflicts[0].ID, events[0].ID, status.Device
}

// play runs an example as a subtest, with only Van 2 serving.
func (st *stage) play(name string, example func(*scene)) {
	st.t.Run(name, func(t *testing.T) {
		root := t.TempDir()
		require.NoError(t, os.CopyFS(root, os.DirFS(st.original)))
		s := st.scene(t, root)
		s.serve(s.van, serveVan)
		example(s)
	})
}

func (s *scene) newComputer() *computer {
	s.computers++
	return &computer{Host: s.hosts[s.computers-1], home: filepath.Join(s.root, fmt.Sprint("home", s.computers))}
}

func (s *scene) command(at *computer, script string) *exec.Cmd {
	cmd := at.Command("timeout", "--foreground", "--kill-after=5", fmt.Sprint(patience.Seconds()), "bash", "-euo", "pipefail", "-c", script)
	cmd.Dir, cmd.Stderr = s.files, s.t.Output()
	cmd.Env = []string{"HOME=" + at.home, "PATH=" + filepath.Dir(s.ddolt) + ":" + os.Getenv("PATH")}
	return cmd
}

// run requires a script to succeed, and gives its output.
func (s *scene) run(at *computer, script string) string {
	s.t.Helper()
	output, err := s.command(at, script).Output()
	s.t.Logf("$ %s\n%s", script, output)
	require.NoError(s.t, err)
	return strings.TrimSpace(string(output))
}

// serve leaves a serve command running until the scene ends.
func (s *scene) serve(at *computer, command string) {
	s.t.Helper()
	cmd := s.command(at, "exec "+command)
	output, err := cmd.StdoutPipe()
	require.NoError(s.t, err)
	require.NoError(s.t, cmd.Start())
	s.t.Cleanup(func() {
		require.NoError(s.t, cmd.Process.Signal(syscall.SIGTERM))
		require.NoError(s.t, cmd.Wait(), command)
	})
	line, _ := bufio.NewReader(output).ReadString('\n') // an early end shows below
	require.True(s.t, strings.HasPrefix(line, "ready"), "%s printed %q", command, line)
	at.serving = true
}

// mysqlVariables sets the parts of the address that mysql-url prints.
func (s *scene) mysqlVariables(at *computer) string {
	if !at.serving {
		s.serve(at, "ddolt serve")
	}
	address, err := url.Parse(s.run(at, "ddolt mysql-url stock"))
	require.NoError(s.t, err)
	password, _ := address.User.Password()
	return fmt.Sprintf("PORT=%s NAME=%s PASSWORD=%s; ", address.Port(), address.User.Username(), password)
}
