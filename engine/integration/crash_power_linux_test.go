package integration

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/internal/netlab"
)

// call is a system call as strace shows it.
type call struct {
	name, file, rest string
	// returned is false for the moment at which it began.
	returned bool
}

var (
	traceLine = regexp.MustCompile(`^(\d+) +(?:(\w+)\(\d+<(.*?)>(.*)|<\.\.\. \w+ resumed>.*)`)
	// writeArguments are the size and, for pwrite64, the offset.
	writeArguments = regexp.MustCompile(`"(?:\.\.\.)?, (\d+)(?:, (\d+))?(?:\) += .*| <unfinished \.\.\.>)$`)
	// cutShort ends a call that never returned.
	cutShort = regexp.MustCompile(`(?m)\) += \?.*$`)
	receipt  = regexp.MustCompile(`receipt (\d+)`)
)

// readTrace lists the beginning and the return of each call, in order.
func readTrace(trace string) (calls []call) {
	running := map[string]call{}
	for line := range strings.SplitSeq(trace, "\n") {
		parts := traceLine.FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		thread := parts[1]
		if parts[2] != "" {
			running[thread] = call{name: parts[2], file: parts[3], rest: parts[4]}
			calls = append(calls, running[thread])
		}
		if ended := running[thread]; !strings.HasSuffix(line, "<unfinished ...>") {
			ended.returned = true
			calls = append(calls, ended)
		}
	}
	return calls
}

// extent is the size of a write, and where in the file it ends.
func (c call) extent() (size, end int64) {
	if parts := writeArguments.FindStringSubmatch(c.rest); parts != nil {
		size, _ = strconv.ParseInt(parts[1], 10, 64)
		end, _ = strconv.ParseInt(parts[2], 10, 64)
	}
	return size, end + size
}

// powerCut is what a disk may hold after one: each file's length, and the writes acknowledged by then.
type powerCut struct {
	lengths      map[string]int64
	acknowledged []string
}

// The member's system calls are recorded while it writes. Its three files only
// grow meanwhile, so cutting them short gives the disk as it was at any moment:
// between any two durable steps, and with either store's unsynced tail lost or torn.
func TestPowerCutAtEveryStep(t *testing.T) {
	inLab(t, func(lab *netlab.Lab) {
		const writes, padding = 3, 8000
		f := newFleet(t, lab, 2)
		a, b := f.members[0], f.members[1]
		a.stop()
		a.start()
		f.write(a)
		f.requireNothingLost()

		before := f.written()
		detach := a.trace("-y", "-s", "200", "-e", "trace=write,pwrite64,fsync,fdatasync")
		for i := range writes {
			id := f.lastID.Add(1)
			a.exec(fmt.Sprintf("%s; SELECT 'receipt %d'", entryScript(id, noise(uint64(i), padding), false), id))
			agree(t, a, b)
		}
		a.kill()
		calls := readTrace(detach())
		requireSyncedFirst(t, calls, a.file(journalWAL), writes, padding/2)

		cuts := powerCuts(t, calls, a)
		t.Logf("%d different states of the disk", len(cuts))
		require.Greater(t, len(cuts), 3*writes)
		for _, cut := range cuts {
			requireRecovers(t, a, cut, slices.Concat(before, cut.acknowledged))
		}

		last := cuts[f.random.IntN(len(cuts))]
		last.apply(t, a.file(""))
		a.start()
		f.acknowledged = slices.Concat(before, last.acknowledged)
		f.write(a)
		f.requireNothingLost()
	})
}

func TestPowerCutsWhileEveryoneWrites(t *testing.T) {
	inLab(t, func(lab *netlab.Lab) {
		f := newFleet(t, lab, 2)
		stop := f.keepWriting(50*time.Millisecond, f.members...)
		for _, p := range f.members {
			f.cutPower(p)
			p.start()
		}
		stop()
		f.requireNothingLost()
	})
}

// cutPower kills a member that is writing, and takes from its three files what it
// had not synced. Each sync is slowed, so that the cut often finds one under way.
func (f *fleet) cutPower(p *process) {
	args := []string{"-y", "-s", "1", "-e", "trace=pwrite64,fsync,fdatasync", "-e", "inject=fsync,fdatasync:delay_enter=100ms"}
	for _, name := range []string{journalWAL, logWAL, doltJournal} {
		args = append(args, "-P", p.file(name))
	}
	detach := p.trace(args...)
	time.Sleep(500*time.Millisecond + time.Duration(f.random.Int64N(int64(time.Second))))
	p.kill()
	unsynced, syncing := map[string][]call{}, map[string]int{}
	for _, c := range readTrace(cutShort.ReplaceAllString(detach(), " <unfinished ...>")) {
		switch {
		case c.name == "pwrite64" && !c.returned:
			unsynced[c.file] = append(unsynced[c.file], c)
		case strings.HasSuffix(c.name, "sync") && !c.returned:
			syncing[c.file] = len(unsynced[c.file])
		case strings.HasSuffix(c.name, "sync"):
			unsynced[c.file], syncing[c.file] = unsynced[c.file][syncing[c.file]:], 0
		}
	}
	var lost int64
	for path, writes := range unsynced {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if errors.Is(err, os.ErrNotExist) {
			continue // a collection has replaced it
		}
		require.NoError(f.t, err)
		for _, write := range writes {
			size, end := write.extent()
			_, err := file.WriteAt(make([]byte, size), end-size)
			require.NoError(f.t, err)
			lost += size
		}
		require.NoError(f.t, file.Close())
	}
	f.t.Logf("%s lost %d bytes that were not synced", p.name, lost)
}

// requireSyncedFirst checks that the journal's n-th sync returns before the n-th write is acknowledged, or sent to a peer.
func requireSyncedFirst(t *testing.T, calls []call, journal string, writes int, pushSize int64) {
	var synced, acknowledged, sent int
	for _, c := range calls {
		size, _ := c.extent()
		switch {
		case c.file == journal && c.returned && strings.HasSuffix(c.name, "sync"):
			synced++
		case c.returned || !strings.HasPrefix(c.file, "socket:"):
		case receipt.MatchString(c.rest):
			acknowledged++
		case size > pushSize:
			sent++
		}
		require.LessOrEqual(t, acknowledged, synced, "acknowledged before the sync")
		require.LessOrEqual(t, sent, synced, "sent before the sync")
	}
	require.Equal(t, []int{writes, writes, writes}, []int{synced, acknowledged, sent})
}

// powerCuts lists each distinct disk that a cut during the calls could leave.
func powerCuts(t *testing.T, calls []call, p *process) []powerCut {
	written := map[string]int64{}
	for _, name := range []string{journalWAL, logWAL, doltJournal} {
		first := slices.IndexFunc(calls, func(c call) bool { return c.name == "pwrite64" && c.file == p.file(name) })
		require.GreaterOrEqual(t, first, 0, "nothing was written to %s", name)
		size, end := calls[first].extent()
		written[name] = end - size
	}
	synced, cuts := maps.Clone(written), map[string]powerCut{}
	var acknowledged []string
	note := func(lengths map[string]int64) { cuts[fmt.Sprint(lengths)] = powerCut{lengths, acknowledged} }
	for _, c := range calls {
		name, _ := filepath.Rel(p.file(""), c.file)
		_, tracked := written[name]
		switch found := receipt.FindStringSubmatch(c.rest); {
		case found != nil && !c.returned && strings.HasPrefix(c.file, "socket:"):
			acknowledged = append(slices.Clone(acknowledged), found[1])
		case !tracked:
		case c.name == "pwrite64" && !c.returned:
			size, end := c.extent()
			require.GreaterOrEqual(t, end-size, synced[name], "synced bytes of %s were overwritten", name)
			written[name] = max(written[name], end)
		case strings.HasSuffix(c.name, "sync") && c.returned:
			synced[name] = written[name]
		case strings.HasSuffix(c.name, "sync"):
			torn := maps.Clone(synced)
			torn[name] = (synced[name] + written[name]) / 2
			note(torn)
		}
		note(maps.Clone(synced))
	}
	var all []powerCut
	for _, key := range slices.Sorted(maps.Keys(cuts)) {
		all = append(all, cuts[key])
	}
	return all
}

func (cut powerCut) apply(t *testing.T, dir string) {
	for name, length := range cut.lengths {
		require.NoError(t, os.Truncate(filepath.Join(dir, name), length))
	}
}

// requireRecovers opens a copy of the disk after the cut, with no peer to help.
func requireRecovers(t *testing.T, p *process, cut powerCut, acknowledged []string) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(p.file(""))))
	cut.apply(t, dir)
	signer, err := engine.LoadSigner(filepath.Join(p.dir, "device.key"))
	require.NoError(t, err)
	node, err := engine.OpenNode(engine.NodeConfig{Dir: dir, Repo: engine.RepoID{RepoName: p.database}, Signer: signer})
	require.NoError(t, err, cut)
	defer func() { require.NoError(t, node.Close()) }()
	require.Empty(t, node.Status().Problems, cut)
	require.Subset(t, strings.Split(rowsOf(t, node.DB(), "SELECT id FROM entry"), " | "), acknowledged, cut)
	require.Equal(t, "0", rowsOf(t, node.DB(), untallied), cut)
	_, err = node.Check(bounded(t))
	require.NoError(t, err, cut)
}
