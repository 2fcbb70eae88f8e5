package main

import (
	"fmt"
	"strings"
)

func atMost(bound float64, of string) target  { return target{bound: bound, of: of} }
func atLeast(bound float64, of string) target { return target{atLeast: true, bound: bound, of: of} }
func under(bound float64) []target            { return []target{{bound: bound}} }

func (r report) tables() []table {
	return []table{r.comparison(), windowTable(), growthTable(), importTable()}
}

func (r report) comparison() table {
	visible := []target{atMost(0.2, dolt), atMost(0.5, pouchdb)}
	likeDolt := []target{atMost(1.1, dolt)}
	return table{
		columns: []column{{ours, "DoltSwarm"}, {dolt, "stock Dolt"}, {pouchdb, "PouchDB"}},
		rows: []row{
			{"latency.p50", "single-row write until visible on a peer, p50", "ms", visible, 0.32},
			{"latency.p99", "single-row write until visible on a peer, p99", "ms", visible, 0.32},
			{"throughput", "single-row transactions, 1 writer on each of 2 members", "/s", []target{atLeast(1, dolt), atLeast(1, pouchdb)}, 1.6},
			{"syncs", "disk syncs per transaction, 1 writer each", "", nil, 0},
			{"throughput8", "single-row transactions, 8 writers on each of 2 members", "/s", []target{atLeast(2, dolt), atLeast(2, pouchdb)}, 0},
			{"syncs8", "disk syncs per transaction, 8 writers each", "", under(1), 0},
			{"bulk", "10,000-row transaction until visible on a peer", "ms", []target{atMost(0.1, pouchdb)}, 0},
			{"join.time", "join until readable", "ms", []target{atMost(0.1, pouchdb)}, 0.27},
			{"join.disk", "disk after the join", "MB", []target{atMost(0.25, pouchdb)}, 1},
			{"heal", "heal of 1,000 + 1,000 offline transactions", "ms", []target{atMost(0.5, pouchdb)}, 0.06},
			{"write", "durable local write, p50", "ms", []target{atMost(1.5, dolt)}, 0},
			{"read.go.key", "read by key through Go, p50", "ms", likeDolt, 0},
			{"read.go.range", "read of 1,000 rows through Go, p50", "ms", likeDolt, 0},
			{"read.mysql.key", "read by key through the MySQL port, p50", "ms", likeDolt, 0},
			{"read.mysql.range", "read of 1,000 rows through the MySQL port, p50", "ms", likeDolt, 0},
			{"disk", fmt.Sprintf("disk after %d single-row transactions and garbage collection", r.DiskEvents), "MB", []target{atMost(1.25, dolt)}, 0},
			{"idle.cpu", "idle with 5 members: share of a core", "%", under(1), 0},
			{"idle.memory", "idle with 5 members: resident memory", "MB", under(200), 0},
			{"idle.traffic", "idle with 5 members: sent to each peer", "KB/s", under(1), 0},
		},
		notes: []string{
			"The table has 100,000 rows. Transactions count until they are visible on both members, over 10 s of writing with 1 writer and 5 s with 8.",
			"PouchDB 9 syncs live in batches of 1,000, and is given its faster direction. It does not sync a write to disk.",
			"Stock Dolt makes a commit of each transaction, and pulls the instant that a push to the file remote ends. " +
				"For transactions a second it pushes and pulls only once, at the end, which is its best case. Its local write is a plain autocommit.",
			"Disk syncs are those of both members together, counted under strace in a pass of their own. Idle figures are the worst member's, and traffic is TCP payload.",
			"cr-sqlite is not run here: its ratios were measured beside PouchDB elsewhere.",
		},
	}
}

func windowTable() table {
	return table{
		columns: []column{{measured, "measured"}},
		rows: []row{
			{"window.launch", "launch until the window is ready", "ms", under(1500), 0},
			{"window.table.open", "1,000,000 rows: open the table", "ms", under(300), 0},
			{"window.table.jump", "1,000,000 rows: the slowest of 5 jumps", "ms", under(300), 0},
			{"window.table.sort", "1,000,000 rows: sort by a column with no index, and jump to the middle", "ms", nil, 0},
			{"window.table.search", "1,000,000 rows: search every column", "ms", nil, 0},
			{"window.graph.open", "100,000 events: open the graph", "ms", under(300), 0},
			{"window.graph.jump", "100,000 events: the slowest of 5 jumps", "ms", under(300), 0},
			{"window.ddolt", "a ddolt query against a running node, p50", "ms", under(100), 0},
		},
		notes: []string{
			"Launch is of the real program under Xvfb, on a folder with the large table, until the start screen is drawn.",
			"Tables and graphs are timed through the window's calls into Go, just after a restart, without the drawing.",
		},
	}
}

func growthTable() table {
	flat := []target{atMost(1.5, reference)}
	rows := []row{
		{"healing.1", "heal of 1 + 1 transactions, against writing them", "ms", nil, 0},
		{"healing.500", "heal of 500 + 500, against writing them", "ms", nil, 0},
		{"healing.5000", "heal of 5,000 + 5,000, against writing them", "ms", []target{atMost(1, reference)}, 0},
		{"healing.growth", "heal of 5,000 + 5,000 against 500 + 500, each beyond 1 + 1", "ms", []target{atMost(12, reference)}, 0},
		{"healing.stall", "worst local write during the heal of 5,000 + 5,000, against 500 + 500", "ms", under(50), 0},
	}
	for _, grown := range []struct{ name, title string }{
		{"events", "100,000 events against 10,000"},
		{"rows", "1,000,000 rows against 100,000"},
		{"conflicts", "1,000 conflicts open against none"},
	} {
		rows = append(rows,
			row{grown.name + ".start", grown.title + ": start-up", "ms", flat, 0},
			row{grown.name + ".write", grown.title + ": local write, p50", "ms", flat, 0},
			row{grown.name + ".status", grown.title + ": Status", "µs", flat, 0},
			row{grown.name + ".memory", grown.title + ": resident memory", "MB", flat, 0})
	}
	rows = append(rows,
		row{"conflicts.list", "list 1,000 conflicts", "ms", nil, 0},
		row{"conflicts.resolve", "resolve 1,000 conflicts", "ms", nil, 0},
		row{"events.readable", "100,000 events: join until readable", "ms", nil, 0},
		row{"events.join", "100,000 events: join until the history is there", "ms", nil, 0},
		row{"events.joiner", "100,000 events: the joiner's peak memory", "MB", nil, 0})
	for _, call := range freshnessCalls {
		title := "100,000 events: " + strings.Replace(call, "Ever", " since the beginning", 1) + ", for a table and a row"
		rows = append(rows, row{"events." + call, title, "ms", under(1), 0})
	}
	rows = append(rows,
		row{"events.page", "100,000 events: a page of Events, the slowest of first, middle and last", "ms", under(300), 0},
		row{"largejoin.speed", "join of 1 GB", "MB/s", []target{{atLeast: true, bound: 60}}, 0},
		row{"largejoin.memory", "join of 1 GB: the joiner's peak memory", "MB", nil, 0},
		row{"largejoin.source", "join of 1 GB: the inviter's peak memory", "MB", nil, 0})
	for _, members := range memberCounts[1:] {
		rows = append(rows,
			row{fmt.Sprint("members.latency.", members), fmt.Sprintf("%d members against 2: write until visible on all, p50", members), "ms", nil, 0},
			row{fmt.Sprint("members.messages.", members), fmt.Sprintf("%d members against 2: pushes and requests per write", members), "", nil, 0},
			row{fmt.Sprint("members.events.", members), fmt.Sprintf("%d members against 2: pushed bytes per write and receiving member", members), "KB", nil, 0},
			row{fmt.Sprint("members.heartbeats.", members), fmt.Sprintf("%d members against 2: heartbeats of each member", members), "/s", under(50), 0},
			row{fmt.Sprint("members.bytes.", members), fmt.Sprintf("%d members against 2: all TCP bytes per write and receiving member", members), "KB", nil, 0})
	}
	return table{
		columns: []column{{measured, "measured"}, {reference, "reference"}},
		rows:    rows,
		notes: []string{
			"Each heal has a unique key, a foreign key, a check and one conflict, and ends when both members read each other's last write. " +
				"Both keep writing meanwhile, 10 ms apart.",
			"Flat is taken to mean within 1.5 times. Start-up runs from opening the folder to the first read. Memory is read after a restart and some writes.",
			"Bytes are the TCP payload that all members send, heartbeats included. All members share this machine's cores.",
		},
	}
}

func importTable() table {
	return table{
		columns: []column{{ours, "DoltSwarm"}, {dolt, "stock Dolt"}},
		rows: []row{
			{"import.time", "import of a 1,000,000-row CSV file", "s", []target{atMost(1, dolt)}, 0},
			{"import.memory", "the import's peak memory", "MB", under(500), 0},
		},
		notes: []string{"DoltSwarm infers the table from the file. Stock Dolt is given the table, and runs LOAD DATA with autocommit."},
	}
}
