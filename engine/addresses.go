package engine

import (
	"maps"
	"slices"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

const (
	addressesSetting = "addresses"
	// maxAddressBook is room for several hundred members.
	maxAddressBook = 256 << 10
	// maxAddresses is how many are kept for one device.
	maxAddresses = 16
)

// Members tell each other where everyone was last seen, so that they still meet where mDNS is blocked.

func (l *link) addressBook() protocol.AddressBook {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.addresses)
}

func (n *Node) loadAddresses() error {
	n.link.mu.Lock()
	defer n.link.mu.Unlock()
	return n.log.Setting(addressesSetting, &n.link.addresses)
}

func (n *Node) shareAddresses() {
	current := n.link.session.Load()
	if current == nil {
		return
	}
	book := n.link.addressBook()
	book[n.self] = current.transport.Addresses()
	for _, provider := range current.Providers(DeviceID{}) {
		go func() {
			// A member that misses this gets the book when the next link comes up.
			_ = converse(current.ctx, opener(provider, transport.ServiceMembership), func(stream transport.Stream) error {
				return sendFrame(stream, book)
			})
		}()
	}
}

func (n *Node) receiveAddresses(from DeviceID, stream transport.Stream) error {
	var book protocol.AddressBook
	if err := receiveFrame(stream, maxAddressBook, &book); err != nil {
		return err
	}
	moved, err := n.rememberAddresses(from, book)
	if current := n.link.session.Load(); current != nil {
		for device, addresses := range book {
			current.transport.AddAddresses(device, addresses)
		}
	}
	if moved {
		n.shareAddresses()
	}
	return err
}

// rememberAddresses believes a member about itself, and about others only where
// we know nothing. It reports whether the member itself has moved.
func (n *Node) rememberAddresses(from DeviceID, book protocol.AddressBook) (moved bool, err error) {
	delete(book, n.self)
	n.link.mu.Lock()
	changed := false
	for device, addresses := range book {
		addresses = addresses[:min(len(addresses), maxAddresses)]
		book[device] = addresses
		if known := n.link.addresses[device]; (device == from || known == nil) && !slices.Equal(known, addresses) {
			n.link.addresses[device], changed, moved = addresses, true, moved || device == from
		}
	}
	n.link.mu.Unlock()
	if changed {
		// One at a time, so that an older book never replaces a newer one.
		n.noting.Lock()
		defer n.noting.Unlock()
		err = n.log.SetSetting(addressesSetting, n.link.addressBook())
	}
	return moved, err
}
