// The range is a network namespace with no uplink in which every address is local, so that decoys
// can answer for metadata, private and public addresses. This runs on the host, never in a sandbox.
//
//   range create COMMAND...            makes a range and becomes COMMAND in it
//   range enter PID COMMAND...         becomes COMMAND in PID's range
//   range resolve PID FOLDER COMMAND...  the same, with name look-ups kept inside the range too
//
// COMMAND keeps the caller's uid. An ordinary user's capabilities in the range end with the exec.
#include <errno.h>
#include <fcntl.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <unistd.h>

static void must(bool done, const char *what) {
  if (done) return;
  fprintf(stderr, "range: cannot %s: %s\n", what, strerror(errno));
  exit(125);
}

static bool write_text(const char *path, const char *text) {
  int fd = open(path, O_WRONLY);
  return fd >= 0 && write(fd, text, strlen(text)) >= 0 && close(fd) == 0;
}

static void keep_id(const char *map, unsigned id) {
  char line[40];
  snprintf(line, sizeof line, "%u %u 1", id, id);
  must(write_text(map, line), "keep the caller's ids");
}

static bool make_all_local(unsigned char family) {
  struct {
    struct nlmsghdr header;
    struct rtmsg route;
    struct rtattr device;
    unsigned index;
  } request = {
      {sizeof request, RTM_NEWROUTE, NLM_F_REQUEST | NLM_F_CREATE | NLM_F_ACK, 1, 0},
      {.rtm_family = family, .rtm_table = RT_TABLE_LOCAL, .rtm_protocol = RTPROT_BOOT, .rtm_scope = RT_SCOPE_HOST, .rtm_type = RTN_LOCAL},
      {RTA_LENGTH(sizeof(unsigned)), RTA_OIF},
      if_nametoindex("lo"),
  };
  struct {
    struct nlmsghdr header;
    struct nlmsgerr result;
    char rest[256];
  } answer;
  int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
  if (fd < 0 || send(fd, &request, sizeof request, 0) < 0 || recv(fd, &answer, sizeof answer, 0) < 0) return false;
  errno = -answer.result.error;
  return errno == 0;
}

static void create(void) {
  unsigned uid = geteuid(), gid = getegid();
  if (uid == 0) {
    must(unshare(CLONE_NEWNET) == 0, "create a network namespace");
  } else {
    must(unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0, "create a user namespace");
    must(write_text("/proc/self/setgroups", "deny"), "set up the user namespace");
    keep_id("/proc/self/uid_map", uid);
    keep_id("/proc/self/gid_map", gid);
  }
  struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
  must(ioctl(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), SIOCSIFFLAGS, &loopback) == 0, "bring up its loopback");
  must(make_all_local(AF_INET), "route its addresses");
  // These may be missing. They belong to this namespace alone, and the controls show what works.
  make_all_local(AF_INET6);
  write_text("/proc/sys/net/ipv6/ip_nonlocal_bind", "1");
  write_text("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0");
  char groups[40];
  snprintf(groups, sizeof groups, "%u %u", uid ? gid : 0, uid ? gid : 2147483647);
  write_text("/proc/sys/net/ipv4/ping_group_range", groups);
}

static void join(const char *pid, const char *kind) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%s/ns/%s", pid, kind);
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  must(fd >= 0 && setns(fd, 0) == 0, "enter the range");
}

// A resolver daemon is reached by a socket in the filesystem, and would look names up from outside.
static void confine_lookups(const char *folder) {
  const char *files[] = {"resolv.conf", "nsswitch.conf", "hosts"};
  const char *daemons[] = {"/run/nscd", "/var/run/nscd", "/run/systemd/resolve", "/run/dbus", "/run/avahi-daemon"};
  must(unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0, "create a mount namespace");
  for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
    char ours[4096], theirs[64];
    snprintf(ours, sizeof ours, "%s/%s", folder, files[i]);
    snprintf(theirs, sizeof theirs, "/etc/%s", files[i]);
    must(mount(ours, theirs, NULL, MS_BIND, NULL) == 0 || errno == ENOENT, "replace the resolver's settings");
  }
  for (size_t i = 0; i < sizeof daemons / sizeof *daemons; i++)
    must(mount("tmpfs", daemons[i], "tmpfs", MS_RDONLY, NULL) == 0 || errno == ENOENT, "hide the host's resolver");
}

int main(int argc, char **argv) {
  const char *mode = argc > 1 ? argv[1] : "";
  int first = !strcmp(mode, "create") ? 2 : !strcmp(mode, "enter") ? 3 : !strcmp(mode, "resolve") ? 4 : argc;
  errno = EINVAL;
  must(first < argc, "understand the arguments");
  if (first == 2) {
    create();
  } else {
    if (geteuid() != 0) join(argv[2], "user");
    join(argv[2], "net");
    if (first == 4) confine_lookups(argv[3]);
  }
  execvp(argv[first], argv + first);
  must(false, "run the command");
}
