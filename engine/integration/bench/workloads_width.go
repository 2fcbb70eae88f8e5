package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// scene is a database in which some pieces of work are timed, at a small size and at a large one.
type scene struct {
	sizes [2]int
	// of says what the sizes count.
	of    string
	setUp func(c *cluster, a attempt)
	// spent scenes are set up anew for each attempt.
	spent bool
	works []work
}

// work is one row of the width table.
type work struct {
	name, title string
	ways        func(attempt) ways
	// expect notes what the work has done to items.
	expect func(c *cluster, a attempt)
	// shared adds a row for the time until the second member shows the result.
	shared bool
}

func widthWorks() (works []work) {
	for _, s := range widthScenes() {
		works = append(works, s.works...)
	}
	return works
}

// measureWidth times each feature through each interface that has it.
func measureWidth(t *trial, _ []string) {
	ddolt := t.program("DDOLT_BIN", "ddolt")
	for _, s := range widthScenes() {
		for _, full := range s.sizes {
			var c *cluster
			for _, w := range s.works {
				for i, via := range interfaces {
					a := attempt{Work: w.name, Via: via, Size: t.size(full), Ddolt: ddolt, File: filepath.Join(t.root, fmt.Sprint("items-", full, "-", i))}
					if !w.ways(a).has(via) || t.failed() {
						continue
					}
					if c == nil || s.spent {
						c.strike()
						c = t.stage(s, a)
					}
					c.attempt(w, a, widthColumn(via, full))
				}
			}
			c.strike()
		}
	}
}

// stage makes a cluster whose first member is the window's backend.
func (t *trial) stage(s scene, a attempt) *cluster {
	c := t.newCluster(ours)
	c.members = []*process{t.launch(backend, filepath.Join(c.dir, fmt.Sprint(a.Work, "-", a.Size)))}
	c.members[0].do("create")
	s.setUp(c, a)
	c.settle()
	return c
}

// strike verifies and removes a cluster, if there is one.
func (c *cluster) strike() {
	if c != nil {
		c.close()
		c.ok(os.RemoveAll(c.dir))
	}
}

func (c *cluster) attempt(w work, a attempt, column string) {
	text, err := json.Marshal(a)
	c.ok(err)
	done := c.members[0].call(request{Op: "attempt", Text: string(text)})
	c.record("width."+w.name, column, milliseconds(done.took()))
	if w.shared {
		c.ok(poll(func() (bool, error) {
			state := c.members[1].do("history")
			c.record("width."+w.name+".shared", column, milliseconds(state.Ended-done.Began))
			return strings.Contains(state.Text, done.Text) || c.failed(), nil
		}))
	}
	if w.expect != nil {
		w.expect(c, a)
	}
	c.settle()
}

func widthColumn(via string, size int) string { return fmt.Sprint(via, " ", size) }

func widthMarkdown(f figures) string {
	var rows []string
	for _, s := range widthScenes() {
		row := func(figure, title string) {
			if f[figure] == nil {
				return
			}
			cells := []string{title, fmt.Sprintf("%s / %s %s", grouped(s.sizes[0]), grouped(s.sizes[1]), s.of)}
			for _, via := range interfaces {
				cell := ""
				if small, timed := f[figure][widthColumn(via, s.sizes[0])]; timed {
					cell = rounded(small) + " / " + rounded(f[figure][widthColumn(via, s.sizes[1])])
				}
				cells = append(cells, cell)
			}
			rows = append(rows, strings.Join(cells, " | "))
		}
		for _, w := range s.works {
			row("width."+w.name, w.title)
			row("width."+w.name+".shared", "the same, until visible on a peer")
		}
	}
	if rows == nil {
		return ""
	}
	header := append([]string{"Work, in ms", "Small / large"}, interfaces...)
	rows = slices.Insert(rows, 0, strings.Join(header, " | "), strings.Join(slices.Repeat([]string{"---"}, len(header)), " | "))
	return "| " + strings.Join(rows, " |\n| ") + " |\n\n" +
		"- Each figure is one try, on a running node. The window's are its calls into Go with their JSON, without the drawing. Those of ddolt include starting it.\n" +
		"- An interface with no feature of its own for the work runs SQL, and a blank means that it has no way at all.\n\n"
}

func rounded(figure float64) string {
	if figure < 10 {
		return fmt.Sprintf("%.1f", figure)
	}
	return grouped(int(figure + 0.5))
}

func grouped(count int) string {
	if count < 1000 {
		return fmt.Sprint(count)
	}
	return fmt.Sprintf("%s,%03d", grouped(count/1000), count%1000)
}
