#!/bin/sh
# proxy.sh PORT HOST:443,HOST:443... FOLDER: runs squid in the foreground, and lets jobs reach those hosts.
set -euf
configuration=$3/squid-$1.conf
hosts=$(echo "$2" | sed 's/:443//g; s/,/ /g')
# squid wants a certificate even to read the name in a handshake. It presents it only with a refusal.
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=proxy \
  -keyout "$configuration.key" -out "$configuration.pem" 2>/dev/null
{
  echo "http_port 127.0.0.1:$1 ssl-bump generate-host-certificates=off tls-cert=$configuration.pem tls-key=$configuration.key"
  echo "acl allowed dstdomain -n $hosts"
  echo "acl named ssl::server_name --client-requested $hosts"
  cat "$(dirname "$0")/squid.conf"
} >"$configuration"

# squid leaves its shared memory behind when it is killed, so it gets a /dev/shm of its own.
# shellcheck disable=SC2016
exec unshare --mount sh -ec 'mount -n -t tmpfs -o size=16m tmpfs /dev/shm; exec /usr/sbin/squid -N -f "$0"' "$configuration"
