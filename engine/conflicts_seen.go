package engine

import (
	"context"
	"fmt"
	"reflect"
	"strings"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// seenToken names the data and the chain that a person was shown.
func seenToken(v *view, chain []core.Held) string {
	return v.state.Root.String() + "-" + chainToken(chain)
}

func chainToken(chain []core.Held) string {
	return fmt.Sprintf("%d-%s", len(chain), chain[len(chain)-1].Entry.ID.Short())
}

// checkSeen refuses a resolution if its chain has grown, or any of its rows has changed, since the person looked.
func (n *Node) checkSeen(ctx context.Context, v *view, chain []core.Held, token string) error {
	if token == "" || token == seenToken(v, chain) {
		return nil
	}
	var seen Hash
	root, events, _ := strings.Cut(token, "-")
	if seen.UnmarshalText([]byte(root)) != nil || events != chainToken(chain) {
		return ErrChanged
	}
	if missing, err := n.store.Missing(ctx, []Hash{seen}); err != nil {
		return err
	} else if len(missing) > 0 {
		return ErrChanged
	}
	for _, held := range chain {
		scope := append(v.targetChanges(held.Entry), &held.Entry.Change)
		for _, change := range scope {
			if same, err := n.sameRows(ctx, seen, v.state.Root, change); err != nil {
				return err
			} else if !same {
				return ErrChanged
			}
		}
	}
	return nil
}

// sameRows compares two states on every cell that a change touches, and on the whole of the rows that are shown.
func (n *Node) sameRows(ctx context.Context, a, b Hash, change *protocol.Change) (bool, error) {
	if agrees, err := n.store.Agrees(ctx, a, b, []*protocol.Change{change}); !agrees {
		return false, err
	}
	shownA, err := n.store.Compare(ctx, a, change, diffRows)
	if err != nil {
		return false, err
	}
	shownB, err := n.store.Compare(ctx, b, change, diffRows)
	return reflect.DeepEqual(shownA, shownB), err
}
