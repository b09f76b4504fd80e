#!/bin/sh
# init.sh FOLDER CHECKOUT: systemd as the first process of its own namespaces and root, with only the units in FOLDER/units.
# The kernel's settings are read-only to it, and it gets a cgroup below ours.
set -eu
if [ $$ != 1 ]; then
  group=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)$(sed -n 's/^0:://p' /proc/self/cgroup)/systemd-under-test
  mkdir -p "$group" && echo $$ >"$group/cgroup.procs"
  exec unshare --mount --pid --uts --ipc --cgroup --fork --kill-child "$0" "$@"
fi
root=$1/root
mkdir "$root" && mount -t tmpfs -o mode=755 tmpfs "$root" && cd "$root"
mkdir -p usr etc/sandproof proc sys dev run tmp var/lib/sandproof var/tmp whole-proc units old ".$2"
for name in bin sbin lib lib64; do ln -s "usr/$name" "$name"; done
mount --bind -o ro /usr usr && mount -t tmpfs -o mode=755 tmpfs usr/local && mkdir usr/local/bin
ln -s "$2/dist/cli.js" usr/local/bin/sandproof
ln -s "$2/examples/production/sandproof-watch" "$3" usr/local/bin
mount --bind -o ro "$2" ".$2" && mount --bind "$1/units" units
mount --bind "$1/etc" etc/sandproof && mount --bind "$1/state" var/lib/sandproof && mount --bind "$1/run" run
mount -t proc proc proc && mount --bind -o ro proc/sys proc/sys
# bubblewrap may mount a /proc only where a whole one is visible.
mount -t proc proc whole-proc
mount -t sysfs -o ro sysfs sys && mount -t cgroup2 cgroup2 sys/fs/cgroup
mount -t tmpfs -o mode=755 tmpfs dev && mkdir dev/pts dev/shm && mount -t devpts -o newinstance devpts dev/pts
for name in null zero full random urandom tty; do cp -a "/dev/$name" dev; done
ln -s null dev/console
chmod 1777 tmp var/tmp
printf 'root:x:0:0::/root:/bin/sh\nsandproof:x:4321:4321::/var/lib/sandproof:/bin/sh\n' >etc/passwd
printf 'root:x:0:\nsandproof:x:4321:\n' >etc/group
echo 0123456789abcdef0123456789abcdef >etc/machine-id
pivot_root . old && umount -l /old
exec setpriv --bounding-set=-sys_module,-sys_time,-sys_boot,-sys_rawio,-syslog env -i container=test SYSTEMD_UNIT_PATH=/units \
  /lib/systemd/systemd --system --unit=timers.target
