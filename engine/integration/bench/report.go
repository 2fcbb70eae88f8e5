package main

import (
	"fmt"
	"maps"
	"math"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
)

// figures holds measurements by name, then by column: a system, or a size in the growth workloads.
type figures map[string]map[string]float64

func (f figures) set(name, column string, value float64) {
	if f[name] == nil {
		f[name] = map[string]float64{}
	}
	f[name][column] = value
}

func (f figures) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(f)) {
		for _, column := range slices.Sorted(maps.Keys(f[name])) {
			parts = append(parts, fmt.Sprintf("%s[%s]=%s", name, column, number(f[name][column])))
		}
	}
	return strings.Join(parts, " ")
}

// number shows three significant digits, or all of a larger whole part.
func number(value float64) string {
	if value == 0 || math.IsInf(value, 0) || math.IsNaN(value) {
		return fmt.Sprint(value)
	}
	return strconv.FormatFloat(value, 'f', max(0, 2-int(math.Floor(math.Log10(math.Abs(value))))), 64)
}

// report is all that a run prints.
type report struct {
	Machine    string  `json:"machine"`
	Scale      float64 `json:"scale"`
	DiskEvents int     `json:"diskEvents"`
	Profiled   bool    `json:"profiled"`
	Figures    figures `json:"figures"`
}

// table sets the figures of its first column against those of the others.
type table struct {
	columns []column
	rows    []row
	notes   []string
}

type column struct{ name, title string }

type row struct {
	figure, title, unit string
	targets             []target
	// stated is cr-sqlite's figure over PouchDB's.
	stated float64
}

// target bounds a figure by a fixed value, or by a multiple of the figure in another column.
type target struct {
	atLeast bool
	bound   float64
	of      string
}

func (r report) markdown() string {
	var out strings.Builder
	for _, t := range r.tables() {
		out.WriteString(t.markdown(r.Figures))
	}
	out.WriteString(widthMarkdown(r.Figures))
	fmt.Fprintf(&out, "Machine: %s.\n", r.Machine)
	if r.Scale != 1 {
		fmt.Fprintf(&out, "\n**Sizes and durations were %g times those named, so this run does not show whether the targets are met.**\n", r.Scale)
	}
	if r.Profiled {
		out.WriteString("\n**Our peers ran with the CPU profiler on.**\n")
	}
	return out.String()
}

func (t table) markdown(f figures) string {
	rows := slices.DeleteFunc(slices.Clone(t.rows), func(r row) bool { return f[r.figure] == nil })
	if len(rows) == 0 {
		return ""
	}
	stated := slices.ContainsFunc(rows, func(r row) bool { return r.stated > 0 })
	header := []string{"Work"}
	for _, c := range t.columns {
		header = append(header, c.title)
	}
	for _, c := range t.columns[1:] {
		header = append(header, "÷ "+c.title)
	}
	header = append(header, "Target", "Met")
	if stated {
		header = append(header, "cr-sqlite ÷ PouchDB (stated)")
	}
	var out strings.Builder
	line := func(cells []string) { fmt.Fprintf(&out, "| %s |\n", strings.Join(cells, " | ")) }
	line(header)
	line(slices.Repeat([]string{"---"}, len(header)))
	for _, r := range rows {
		line(t.cells(r, f[r.figure])[:len(header)])
	}
	out.WriteString("\n")
	for _, note := range t.notes {
		fmt.Fprintf(&out, "- %s\n", note)
	}
	return out.String() + "\n"
}

func (t table) cells(r row, values map[string]float64) []string {
	show := func(present bool, text string) string {
		if present {
			return strings.TrimSpace(text)
		}
		return ""
	}
	cells := []string{r.title}
	for _, c := range t.columns {
		value, present := values[c.name]
		cells = append(cells, show(present, number(value)+" "+r.unit))
	}
	first, present := values[t.columns[0].name]
	for _, c := range t.columns[1:] {
		cells = append(cells, show(present && values[c.name] > 0, number(first/values[c.name])))
	}
	var targets []string
	for _, goal := range r.targets {
		targets = append(targets, t.describe(goal, r.unit))
	}
	return append(cells, strings.Join(targets, ", "), t.verdict(r, values), show(r.stated > 0, fmt.Sprint(r.stated)))
}

func (t table) describe(goal target, unit string) string {
	sign := "≤"
	if goal.atLeast {
		sign = "≥"
	}
	if i := slices.IndexFunc(t.columns, func(c column) bool { return c.name == goal.of }); i >= 0 {
		unit = "× " + t.columns[i].title
	}
	return strings.TrimSpace(fmt.Sprintf("%s %g %s", sign, goal.bound, unit))
}

// verdict says yes only if every figure that the targets need was measured.
func (t table) verdict(r row, values map[string]float64) string {
	if len(r.targets) == 0 {
		return ""
	}
	verdict := "yes"
	value, present := values[t.columns[0].name]
	for _, goal := range r.targets {
		bound := goal.bound
		base, compared := values[goal.of]
		if goal.of != "" {
			bound *= base
		}
		switch {
		case !present || goal.of != "" && !compared:
			verdict = "not measured"
		case goal.atLeast && value < bound, !goal.atLeast && value > bound:
			return "**no**"
		}
	}
	return verdict
}

// describeMachine leaves out whatever it cannot find out.
func describeMachine() string {
	parts := []string{fmt.Sprintf("%d cores", runtime.NumCPU())}
	if proc, err := procfs.NewDefaultFS(); err == nil {
		if cpus, err := proc.CPUInfo(); err == nil && len(cpus) > 0 {
			parts = append(parts, cpus[0].ModelName)
		}
		if memory, err := proc.Meminfo(); err == nil && memory.MemTotalBytes != nil {
			parts = append(parts, fmt.Sprintf("%.0f GB of memory", float64(*memory.MemTotalBytes)/1e9))
		}
		if load, err := proc.LoadAvg(); err == nil {
			parts = append(parts, fmt.Sprintf("load %.1f at the start", load.Load1))
		}
	}
	parts = append(parts, runtime.GOOS+"/"+runtime.GOARCH, runtime.Version())
	if version, err := exec.Command("node", "--version").Output(); err == nil {
		parts = append(parts, "Node "+strings.TrimSpace(string(version)))
	}
	return strings.Join(parts, ", ")
}
