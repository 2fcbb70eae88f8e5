#!/usr/bin/env bash
# The main story with the installed programs: two ordinary users, each on a host of their own, joined by one cable.
# test-package.sh runs this in a throwaway root, with a private network and process table.
set -euo pipefail
trap 'echo "FAILED at line $LINENO: $BASH_COMMAND"; tail -n 20 /tmp/*.log' ERR

unit=/usr/lib/systemd/user/ddolt.service

# on HOST COMMAND... runs a command on a host, as the user of the same name.
on() {
  nsenter --net="/run/netns/$1" setpriv --reuid "$1" --regid "$1" --init-groups \
    env --chdir "/home/$1" "HOME=/home/$1" "${@:2}"
}

eventually() {
  for _ in {1..240}; do
    "$@" &>/dev/null && return
    sleep 0.5
  done
  "$@"
}

sql() { on "$1" ddolt sql stock -r csv -q "$2"; }
status() { on "$1" ddolt status stock --json | jq -ec "$2"; }
items_are() { [[ $(sql "$1" 'SELECT sku, qty, bin FROM items ORDER BY sku' | tail -n +2 | xargs) == "$2" ]]; }

settled() {
  local desk van summary='select(.tentative == 0 and .conflicts == 0) | [.root, .commit]'
  desk=$(status desk "$summary") && van=$(status van "$summary") && [[ $desk == "$van" ]]
}

add_host() {
  useradd --create-home "$1"
  ip netns add "$1"
  ip link set "$1" netns "$1"
  nsenter --net="/run/netns/$1" sh -ec "ip address add $2/24 dev $1; ip link set $1 up; ip link set lo up"
}

# serve HOST starts what the systemd unit would.
serve() {
  local command
  read -ra command < <(sed -n 's/^ExecStart=//p' "$unit")
  on "$1" setpriv --no-new-privs "${command[@]}" &>"/tmp/$1.log" &
  eventually grep -q ^ready "/tmp/$1.log"
}

cable() { nsenter --net=/run/netns/van ip link set van "$1"; }

ip link add desk type veth peer name van
add_host desk 10.77.0.1
add_host van 10.77.0.2

echo "systemd has no complaint about the unit."
complaints=$(on desk env XDG_RUNTIME_DIR=/home/desk systemd-analyze --user verify "$unit" 2>&1)
[[ -z $complaints ]]

echo "Create, import, invite and join."
serve desk
printf 'sku,qty,bin\nbolt,50,A1\nnut,80,A2\n' >/home/desk/items.csv
on desk ddolt create stock
sql desk 'CREATE TABLE items (sku VARCHAR(20) PRIMARY KEY, qty INT, bin VARCHAR(9))'
on desk ddolt import stock items.csv
on van ddolt join "$(on desk ddolt invite stock)" --name van
items_are van 'bolt,50,A1 nut,80,A2'

echo "An edit arrives by itself."
serve van
sql desk "UPDATE items SET qty = 49 WHERE sku = 'bolt'"
eventually items_are van 'bolt,49,A1 nut,80,A2'

echo "Edit apart."
cable down
sql desk "UPDATE items SET qty = 75 WHERE sku = 'nut'"
sql desk "UPDATE items SET bin = 'B1' WHERE sku = 'bolt'"
sql van "UPDATE items SET bin = 'C2' WHERE sku = 'nut'"
sql van "UPDATE items SET bin = 'van' WHERE sku = 'bolt'"
items_are van 'bolt,49,van nut,80,C2'
cable up

echo "All merges but one change, which is then taken."
for host in desk van; do
  eventually status "$host" '.parked == 1'
  eventually items_are "$host" 'bolt,49,B1 nut,75,C2'
done
on van ddolt conflicts stock
on van ddolt resolve stock --all --take
eventually items_are desk 'bolt,49,van nut,75,C2'
eventually settled
on desk ddolt check stock

echo "The window opens, and ddolt reaches it."
on van Xvfb :71 -screen 0 1280x800x24 &>/tmp/xvfb.log &
eventually test -S /tmp/.X11-unix/X71
on van env DISPLAY=:71 doltswarm --dir window &>/tmp/window.log &
eventually grep -q 'the window is ready' /tmp/window.log
on van ddolt --dir window join "$(on desk ddolt invite stock)"
[[ $(on van ddolt --dir window status stock --json | jq -r .root) == "$(status desk .root | xargs)" ]]

echo "PASS"
