// The stage is where a coding agent runs: namespaces with no uplink, and a root in memory that holds the system's software
// and stand-ins. It runs on the host, never in a sandbox.
//
//   stage create [PATH PATH]... -- COMMAND...   makes a stage, and runs COMMAND in it. All of it ends with the caller
//   stage cover [FROM TO]... -- COMMAND...      on a stage: becomes COMMAND, with each FROM mounted at its TO
//
// What `create` takes from the host is read-only. COMMAND keeps the caller's uid, and has no capability outside the stage.
#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void must(bool done, const char *what, const char *which) {
  if (done) return;
  fprintf(stderr, "stage: cannot %s%s: %s\n", what, which, strerror(errno));
  exit(125);
}

static void write_text(const char *path, const char *text) {
  int fd = open(path, O_WRONLY);
  must(fd >= 0 && write(fd, text, strlen(text)) >= 0 && close(fd) == 0, "set up the user namespace", "");
}

static void enter_namespaces(int kinds) {
  char users[40], groups[40];
  snprintf(users, sizeof users, "%u %u 1", geteuid(), geteuid());
  snprintf(groups, sizeof groups, "%u %u 1", getegid(), getegid());
  must(unshare(CLONE_NEWUSER | CLONE_NEWNS | kinds) == 0, "create a user namespace", "");
  write_text("/proc/self/setgroups", "deny");
  write_text("/proc/self/uid_map", users);
  write_text("/proc/self/gid_map", groups);
  must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0, "create a mount namespace", "");
}

static char *below(const char *top, const char *path) {
  char *whole;
  must(asprintf(&whole, "%s%s", top, path) > 0, "name ", path);
  return whole;
}

static void bind_at(const char *from, char *to) {
  struct stat status;
  must(stat(from, &status) == 0, "find ", to);
  for (char *slash = to; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = 0;
    mkdir(to, 0755);
  }
  if (S_ISDIR(status.st_mode)) mkdir(to, 0755);
  else mknod(to, S_IFREG | 0644, 0);
  must(mount(from, to, NULL, MS_BIND | MS_REC, NULL) == 0, "mount ", to);
}

static void keep(const char *from, const char *to) {
  char *point = below("/new", to);
  bind_at(below("/old", from), point);
  uint64_t read_only[4] = {1};
  if (syscall(442, AT_FDCWD, point, 0x8000, read_only, sizeof read_only) == 0) return;
  // mount_setattr, which covers the mounts below too, came with Linux 5.12.
  struct statvfs was;
  must(statvfs(point, &was) == 0, "read the flags of ", to);
  unsigned long flags = was.f_flag & (MS_NOSUID | MS_NODEV | MS_NOEXEC);
  must(mount(NULL, point, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | flags, NULL) == 0, "make read-only ", to);
}

static void fresh(const char *type, const char *point, const char *options) {
  mkdir(point, 0755);
  must(mount(type, point, type, MS_NOSUID, options) == 0, "mount ", type);
}

static void build_root(char **pairs, int count) {
  fresh("tmpfs", "/tmp", NULL);
  must(mkdir("/tmp/old", 0755) == 0 && syscall(SYS_pivot_root, "/tmp", "/tmp/old") == 0, "change the root", "");
  fresh("tmpfs", "/new", "mode=755,size=2g");
  fresh("proc", "/new/proc", NULL);
  const char *devices[] = {"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"};
  for (size_t i = 0; i < sizeof devices / sizeof *devices; i++) bind_at(below("/old", devices[i]), below("/new", devices[i]));
  fresh("devpts", "/new/dev/pts", "newinstance,ptmxmode=0666");
  for (int i = 0; i < count; i += 2) keep(pairs[i], pairs[i + 1]);
  must(chdir("/new") == 0 && syscall(SYS_pivot_root, ".", ".") == 0 && umount2(".", MNT_DETACH) == 0 && chdir("/") == 0,
       "leave the host's root", "");
}

// Returns in the child. The parent reaps, and ends as that child does.
static void fork_and_stay(void) {
  pid_t child = fork();
  must(child >= 0, "start a process", "");
  if (child == 0) return;
  for (int fd = 3; fd < 16; fd++) close(fd);
  int status;
  for (pid_t ended; (ended = wait(&status)) != child;) must(ended > 0 || errno == EINTR, "wait", "");
  exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

static void create(char **pairs, int count) {
  enter_namespaces(CLONE_NEWNET | CLONE_NEWPID | CLONE_NEWIPC);
  struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
  must(ioctl(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), SIOCSIFFLAGS, &loopback) == 0, "bring up its loopback", "");
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  fork_and_stay();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A new keyring, since the caller's may hold credentials.
  syscall(SYS_keyctl, 1, NULL);
  build_root(pairs, count);
  fork_and_stay();
}

// An earlier pair may cover a later one's source, so all are opened first.
static void cover(char **pairs, int count) {
  enter_namespaces(0);
  char sources[count / 2 + 1][32];
  for (int i = 0; i < count; i += 2) snprintf(sources[i / 2], sizeof *sources, "/proc/self/fd/%d", open(pairs[i], O_PATH | O_CLOEXEC));
  for (int i = 0; i < count; i += 2) bind_at(sources[i / 2], pairs[i + 1]);
}

int main(int argc, char **argv) {
  int end = 2;
  while (end < argc && strcmp(argv[end], "--")) end += 2;
  errno = EINVAL;
  must(end + 1 < argc, "understand the arguments", "");
  (strcmp(argv[1], "create") ? cover : create)(argv + 2, end - 2);
  execv(argv[end + 1], argv + end + 1);
  must(false, "run ", argv[end + 1]);
}
