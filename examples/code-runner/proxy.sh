#!/bin/sh
# proxy.sh PORT HOST:443,HOST:443... FOLDER: runs squid in the foreground, and lets jobs reach those hosts.
set -euf
configuration=$3/squid-$1.conf
{
  echo "http_port 127.0.0.1:$1"
  echo "acl allowed dstdomain -n $(echo "$2" | sed 's/:443//g; s/,/ /g')"
  cat "$(dirname "$0")/squid.conf"
} >"$configuration"

# squid leaves its shared memory behind when it is killed, so it gets a /dev/shm of its own.
# shellcheck disable=SC2016
exec unshare --mount sh -ec 'mount -n -t tmpfs -o size=16m tmpfs /dev/shm; exec /usr/sbin/squid -N -f "$0"' "$configuration"
