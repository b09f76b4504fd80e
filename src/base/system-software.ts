// The host's paths that hold the system's software and settings, and nobody's data.
import { isWithin } from './paths.ts';

const SYSTEM_SOFTWARE = `/usr /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store /gnu/store /etc/alternatives /etc/fonts
  /etc/ssl/certs /etc/ssl/openssl.cnf /etc/ca-certificates /etc/pki/ca-trust /etc/pki/tls/certs /etc/ld.so.cache
  /etc/ld.so.conf /etc/ld.so.conf.d /etc/passwd /etc/group /etc/hosts /etc/resolv.conf /etc/nsswitch.conf /etc/localtime
  /run/systemd/resolve/resolv.conf /run/systemd/resolve/stub-resolv.conf`.split(/\s+/);

export const isSystemPath = (path: string): boolean => SYSTEM_SOFTWARE.some((folder) => isWithin(path, folder));
