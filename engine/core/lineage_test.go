package core

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

func TestRemovalCoversUnconfirmedKeys(t *testing.T) {
	type step struct {
		author byte
		action protocol.MemberAction
		device byte
	}
	// Owner o admitted editor e. The key of e moved to f, and that of f to g.
	before := []step{{'o', protocol.Admit, 'o'}, {'o', protocol.Admit, 'e'}, {'e', protocol.Move, 'f'}, {'f', protocol.Move, 'g'}}
	for name, test := range map[string]struct {
		steps   []step
		members string
		refused int
	}{
		"heirs go too":                  {[]step{{'o', protocol.Remove, 'e'}}, "o", 0},
		"the origin stays":              {[]step{{'o', protocol.Remove, 'f'}}, "oe", 0},
		"a confirmed heir stays":        {[]step{{'o', protocol.Confirm, 'f'}, {'o', protocol.Remove, 'e'}}, "ofg", 0},
		"a role confirms":               {[]step{{'o', protocol.SetRole, 'g'}, {'o', protocol.Remove, 'e'}}, "og", 0},
		"an editor cannot confirm":      {[]step{{'f', protocol.Confirm, 'f'}, {'o', protocol.Remove, 'e'}}, "o", 1},
		"leaving spares the heirs":      {[]step{{'e', protocol.Remove, 'e'}}, "ofg", 0},
		"leaving hides no heir":         {[]step{{'f', protocol.Remove, 'f'}, {'o', protocol.Remove, 'e'}}, "o", 0},
		"a removed key cannot move":     {[]step{{'o', protocol.Remove, 'g'}, {'g', protocol.Move, 'h'}}, "oef", 1},
		"a move readmits nobody":        {[]step{{'o', protocol.Remove, 'g'}, {'f', protocol.Move, 'g'}}, "oef", 0},
		"an heir may remove its origin": {[]step{{'o', protocol.Move, 'p'}, {'p', protocol.Remove, 'o'}}, "efgp", 0},
	} {
		t.Run(name, func(t *testing.T) {
			var members Members
			refused := 0
			for i, step := range append(before, test.steps...) {
				change := &protocol.Membership{Action: step.action, Device: protocol.DeviceID{step.device}, Name: string(step.device), Role: protocol.Editor}
				event := &protocol.Event{Author: protocol.DeviceID{step.author}, HLC: protocol.HLC{Wall: int64(i + 1)}, Member: change}
				if i == 0 {
					event.Genesis, change.Role = &protocol.Genesis{}, protocol.Owner
				}
				if members.refusal(event) == "" {
					members = members.with(event)
				} else {
					refused++
				}
			}
			names := ""
			for _, member := range members.Current() {
				names += member.Name
			}
			require.Equal(t, test.members, names)
			require.Equal(t, test.refused, refused)
		})
	}
}
