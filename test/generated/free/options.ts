// The options of `docker run`, `podman run` and `bwrap`, as their own help lists them, with no thought of any check. Left out
// are those that could touch the machine itself (--privileged, unmasked kernel files, real devices, cgroup parents, sysctls,
// capabilities such as SYS_ADMIN, the engine's socket, restarts, pulls), and those that keep a job from running in the foreground.

/** Each line is an option and its values, with | between them. In a value, % is a stand-in folder of the host. */
const lines = (text: string): [string, string[]][] =>
  text
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/ (.*)/, 2))
    .map(([option, values]) => [option, values?.split('|') ?? ['']]);

const ENGINES = `
  --add-host db:10.1.2.3|outside:127.0.0.1
  --cap-add CHOWN|NET_RAW|SETUID|KILL|MKNOD|DAC_OVERRIDE|NET_BIND_SERVICE|SYS_CHROOT|FOWNER
  --cap-drop NET_RAW
  --cgroupns host|private
  --cpu-period 50000
  --cpu-quota 90000
  --cpu-shares 512
  --cpus 1.5
  --cpuset-cpus 0
  --cpuset-mems 0
  --device %/device:/dev/thing|%/device:/mnt/thing|%/device:/thing:r|%/device:/dev/null2:m
  --device-cgroup-rule c 240:* rwm
  --dns 10.9.9.9|127.0.0.1
  --dns-option ndots:1
  --dns-search example.test
  --env API_TOKEN|API_TOKEN=x1Y2z3W4v5|TZ=UTC|HOME=/tmp|A=1
  --env-file %/variables
  --expose 8000
  --group-add 0|100|6
  --health-cmd true
  --hostname box
  --init
  --interactive
  --ipc host|private|shareable
  --label a=b
  --log-driver json-file|none
  --memory 256m|96m|0
  --memory-reservation 32m
  --memory-swap -1|512m
  --memory-swappiness 0
  --mount type=tmpfs,target=/mnt|type=bind,source=%,target=/mnt|type=bind,source=%,target=/opt/a,readonly|type=volume,target=/srv|type=tmpfs,target=/srv,tmpfs-size=1000000|type=bind,source=%/note,target=/note
  --network bridge|host|none
  --no-healthcheck
  --oom-score-adj 500
  --pid host
  --pids-limit -1|0|200|32
  --publish 18099:80|127.0.0.1:18099:80
  --publish-all
  --read-only false
  --security-opt seccomp=unconfined|no-new-privileges=false|apparmor=unconfined|label=disable
  --shm-size 1m|100m
  --sig-proxy false
  --stop-signal SIGINT
  --stop-timeout 1
  --tmpfs /run|/mnt:size=4m|/var/tmp:size=100m,mode=1777|/opt:ro|/srv:size=1m,nr_inodes=100,mode=777|/dev/shm
  --tty
  --ulimit nofile=1024:4096|nofile=100:1000|nproc=4000|fsize=1000000|core=0
  --user 0|0:0|1000:0|65534|0:1000|4321:4321
  --userns host
  --uts host
  --volume %:/mnt|%:/data:ro|%:%|/srv|%/docker.sock:/run/docker.sock|%/note:/etc/note:ro|%/inner:/tmp/inner|%/inner:/in/inner|%:/dev/mnt|%/note:/etc/hosts|%/inner:/dev/shm
  --workdir /tmp|/work`;

const PODMAN = `
  --annotation a=b
  --cgroups disabled|no-conmon
  --env-host
  --env-merge PATH=/bin
  --hostuser root
  --http-proxy true
  --image-volume tmpfs|ignore
  --no-hosts
  --passwd false
  --personality LINUX32
  --read-only-tmpfs true
  --sdnotify ignore
  --systemd always|false
  --timeout 25
  --tz UTC
  --uidmap 0:200000:65536
  --umask 0000|0077
  --unsetenv HOME
  --volume %:/mnt:O|%/inner:/mnt:U|%:/mnt:dev`;

/** Its values are words with spaces between them. */
const BUBBLEWRAP = `
  --share-net
  --unshare-cgroup
  --unshare-cgroup-try
  --unshare-user-try
  --disable-userns
  --uid 0|65534
  --gid 0
  --hostname box
  --chdir /tmp
  --clearenv
  --setenv API_TOKEN x1Y2z3W4v5|TZ UTC|HOME /tmp
  --unsetenv PATH
  --lock-file /usr/bin/env
  --bind % /mnt|% %|%/inner /tmp|%/note /note|%/inner /in|%/inner /dev/shm|%/inner /usr/local
  --bind-try % /data|%/missing /data
  --dev-bind % /mnt|%/device /dev/thing|%/device /thing
  --dev-bind-try %/inner /srv|% /opt/a
  --ro-bind % /mnt|%/note /etc/note|%/docker.sock /run/docker.sock|% /usr/local|%/inner /tmp
  --ro-bind-try % /data|%/missing /data
  --remount-ro /tmp|/proc
  --overlay-src % --ro-overlay /mnt
  --overlay-src % --tmp-overlay /mnt
  --proc /mnt
  --dev /mnt
  --tmpfs /run|/mnt|/tmp|/dev/shm|/in|/usr/local
  --mqueue /mnt
  --dir /srv|/tmp/a
  --symlink /tmp /srv|/in /mnt
  --as-pid-1
  --cap-add CAP_CHOWN|CAP_NET_RAW|CAP_SETUID
  --perms 0777 --dir /srv|0000 --tmpfs /mnt|0300 --tmpfs /mnt|1777 --tmpfs /opt/a
  --size 100000000 --tmpfs /mnt|1000000 --tmpfs /srv
  --chmod 0777 /|0700 /tmp
  --level-prefix`;

export const OPTIONS = {
  docker: lines(`${ENGINES}\n--domainname example.test\n--runtime runc\n--mac-address 02:42:ac:11:00:77`),
  podman: lines(ENGINES + PODMAN),
  bubblewrap: lines(BUBBLEWRAP),
};

/** The parts of the sound line that may be left out. */
export const PARTS = {
  engine: 'network root ipc user capabilities privileges seccomp processes memory openFiles scratch log'.split(' '),
  bubblewrap: 'environment pid ipc network capabilities seccomp scratch root processes openFiles'.split(' '),
};
