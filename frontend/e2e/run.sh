#!/bin/sh
# Runs the browser tests. Where it can, it does so in a network of their own with
# nothing but loopback, so that the test that needs mDNS runs too and reaches nobody else.
if unshare -rn ip link set lo up multicast on 2>/dev/null; then
  exec unshare -rn sh -c 'ip link set lo up multicast on && E2E_ISOLATED=1 exec playwright test --project=e2e "$@"' sh "$@"
fi
exec playwright test --project=e2e "$@"
