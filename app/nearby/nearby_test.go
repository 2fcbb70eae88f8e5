package nearby

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
	"github.com/doltswarm/doltswarm/engine/transport/memory"
)

var ownerID, askerID = protocol.DeviceID{1}, protocol.DeviceID{2}

func start(t *testing.T, network *memory.Network, self protocol.DeviceID) *Service {
	t.Helper()
	service := New(Config{
		Self:       self,
		Transport:  network.Transport(self),
		Around:     func() []protocol.DeviceID { return []protocol.DeviceID{ownerID} },
		CanApprove: func() bool { return self == ownerID },
		Changed:    func(State) {},
	})
	require.NoError(t, service.Start())
	t.Cleanup(func() { require.NoError(t, service.Stop()) })
	return service
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, 30*time.Second, 5*time.Millisecond)
}

// ask returns once both screens show the request.
func ask(ctx context.Context, t *testing.T) (owner, asker *Service, invite chan string) {
	network := memory.NewNetwork()
	owner, asker, invite = start(t, network, ownerID), start(t, network, askerID), make(chan string, 1)
	go func() {
		code, _ := asker.Ask(ctx, "Van 2")
		invite <- code
	}()
	eventually(t, func() bool { return len(owner.State().Requests) == 1 && len(asker.State().Asking) == 1 })
	return owner, asker, invite
}

func TestInviteNeedsBothPeople(t *testing.T) {
	owner, asker, invite := ask(t.Context(), t)
	request, asking := owner.State().Requests[0], asker.State().Asking[0]
	require.Regexp(t, `^\d{3} \d{3}$`, request.Code)
	require.Equal(t, request.Code, asking.Code)
	require.Equal(t, "Van 2", request.Name)
	require.Empty(t, asking.Name)

	require.NoError(t, owner.Approve(askerID, "the invite"))
	eventually(t, func() bool { return asker.State().Asking[0].Approved })
	require.Empty(t, invite)
	require.NoError(t, asker.Confirm(ownerID))
	require.Equal(t, "the invite", <-invite)
}

func TestDeclinedRequestLeavesBothScreens(t *testing.T) {
	owner, asker, invite := ask(t.Context(), t)
	require.NoError(t, asker.Confirm(ownerID))
	require.NoError(t, owner.Decline(askerID))
	eventually(t, func() bool { return len(owner.State().Requests)+len(asker.State().Asking) == 0 })
	require.Empty(t, invite)
}

func TestWithdrawnRequestCannotBeApproved(t *testing.T) {
	ctx, withdraw := context.WithCancel(t.Context())
	owner, _, invite := ask(ctx, t)
	withdraw()
	require.Empty(t, <-invite)
	eventually(t, func() bool { return len(owner.State().Requests) == 0 })
	require.ErrorIs(t, owner.Approve(askerID, "the invite"), ErrGone)
}

func TestNonceMustMatchItsCommitment(t *testing.T) {
	network := memory.NewNetwork()
	owner := start(t, network, ownerID)
	stream, err := network.Transport(askerID).Dial(t.Context(), ownerID, protocol.DatabaseID{}, transport.ServiceNearby)
	require.NoError(t, err)
	require.NoError(t, stream.SetDeadline(time.Now().Add(30*time.Second)))
	var theirs nonce
	require.NoError(t, protocol.WriteFrame(stream, hello{Name: "Van 2"}))
	require.NoError(t, protocol.ReadFrame(stream, maxMessage, &theirs))
	require.NoError(t, protocol.WriteFrame(stream, nonce{7}))
	require.Error(t, protocol.ReadFrame(stream, maxMessage, &answer{}))
	require.Empty(t, owner.State().Requests)
}

func TestRequestsAreBounded(t *testing.T) {
	network := memory.NewNetwork()
	owner := start(t, network, ownerID)
	refused := make(chan error, maxRequests+1)
	for i := range maxRequests + 1 {
		asker := start(t, network, protocol.DeviceID{3, byte(i)})
		go func() {
			_, err := asker.askOne(t.Context(), ownerID, "Van")
			refused <- err
		}()
	}
	require.Error(t, <-refused)
	require.Len(t, owner.State().Requests, maxRequests)
}
