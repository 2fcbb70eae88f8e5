package desktop_test

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"
)

const atspi = "org.a11y.atspi."

// role is a kind of element, by its number in AT-SPI.
type role uint32

const (
	button   role = 43
	radio    role = 44
	cell     role = 56
	toggle   role = 62
	field    role = 79
	heading  role = 83
	document role = 95
	combo    role = 11
)

// page reads the window as a screen reader does, since WebDriver cannot attach to it.
// Elements come and go, so a call that fails only finds nothing.
type page struct {
	bus  *dbus.Conn
	root element
}

type element struct {
	Owner string
	Path  dbus.ObjectPath
}

func (p *page) call(e element, result any, method string, args ...any) bool {
	ctx, cancel := context.WithTimeout(context.Background(), inputPatience)
	defer cancel()
	return p.bus.Object(e.Owner, e.Path).CallWithContext(ctx, method, dbus.FlagNoAutoStart, args...).Store(result) == nil
}

// attach looks for the web page under every program on the bus.
func (p *page) attach() bool {
	var owners []string
	p.call(element{"org.freedesktop.DBus", "/"}, &owners, "org.freedesktop.DBus.ListNames")
	var queue []element
	for _, owner := range owners {
		if strings.HasPrefix(owner, ":") && owner != p.bus.Names()[0] {
			queue = append(queue, element{owner, "/org/a11y/atspi/accessible/root"})
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		var kind uint32
		var children []element
		if p.call(queue[0], &kind, atspi+"Accessible.GetRole") && role(kind) == document {
			p.root = queue[0]
			return true
		}
		if kind != 0 && p.call(queue[0], &children, atspi+"Accessible.GetChildren") {
			// GTK names the page, which is in another process, only when asked by index.
			if embedded := (element{}); len(children) == 0 && p.call(queue[0], &embedded, atspi+"Accessible.GetChildAtIndex", int32(0)) && embedded.Owner != "" {
				children = append(children, embedded)
			}
			queue = append(queue, children...)
		}
	}
	return false
}

// mostElements keeps the questions that are open at once below the bus's limit of 128, past which they fail.
const mostElements = int32(100)

// all lists the first elements of a kind in reading order, each with its name, or else its text.
func (p *page) all(kind role) (elements []element, labels []string) {
	const matchAll, matchAny, readingOrder = 1, 2, uint32(1)
	kinds := []role{kind}
	if kind == button { // one that opens a popup has another role
		kinds = append(kinds, toggle, combo)
	}
	roles := make([]int32, 4)
	for _, k := range kinds {
		roles[k/32] |= 1 << (k % 32)
	}
	rule := struct {
		States         []int32
		StatesMatch    int32
		Attributes     map[string]string
		AttributeMatch int32
		Roles          []int32
		RolesMatch     int32
		Interfaces     []string
		InterfaceMatch int32
		Invert         bool
	}{States: []int32{0, 0}, StatesMatch: matchAll, AttributeMatch: matchAll, Roles: roles, RolesMatch: matchAny, InterfaceMatch: matchAll}
	ask := func() bool {
		return p.root.Owner != "" && p.call(p.root, &elements, atspi+"Collection.GetMatches", rule, readingOrder, mostElements, true)
	}
	if !ask() && p.attach() {
		ask()
	}
	labels = make([]string, len(elements))
	var asking sync.WaitGroup
	for i, e := range elements {
		asking.Go(func() {
			if kind != cell && kind != field {
				p.call(e, &labels[i], "org.freedesktop.DBus.Properties.Get", atspi+"Accessible", "Name")
			}
			if labels[i] == "" {
				p.call(e, &labels[i], atspi+"Text.GetText", int32(0), int32(-1))
			}
		})
	}
	asking.Wait()
	return elements, labels
}

func (p *page) labels(kind role) []string {
	_, labels := p.all(kind)
	return labels
}

func indexOf(labels []string, pattern string) int {
	return slices.IndexFunc(labels, regexp.MustCompile(`(?s)^\s*(`+pattern+`)\s*$`).MatchString)
}

// find gives the first element whose whole label matches.
func (p *page) find(kind role, pattern string) (element, bool) {
	elements, labels := p.all(kind)
	if i := indexOf(labels, pattern); i >= 0 {
		return elements[i], true
	}
	return element{}, false
}

// shows is a condition that there is an element for each pattern.
func (p *page) shows(kind role, patterns ...string) func() bool {
	return func() bool {
		labels := p.labels(kind)
		return !slices.ContainsFunc(patterns, func(pattern string) bool { return indexOf(labels, pattern) < 0 })
	}
}

// locate gives the middle of an element on the screen, if it is enabled and not moving.
func (p *page) locate(kind role, pattern string) (x, y int32, ok bool) {
	const enabled, onScreen = 1 << 8, uint32(0)
	e, found := p.find(kind, pattern)
	var states []uint32
	if !found || !p.call(e, &states, atspi+"Accessible.GetState") || states[0]&enabled == 0 {
		return 0, 0, false
	}
	var before, box struct{ X, Y, Width, Height int32 }
	p.call(e, &before, atspi+"Component.GetExtents", onScreen)
	time.Sleep(100 * time.Millisecond)
	p.call(e, &box, atspi+"Component.GetExtents", onScreen)
	return box.X + box.Width/2, box.Y + box.Height/2, box == before && box.Width > 0
}
