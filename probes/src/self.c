// What the probe can say about itself: identity, limits, mounts and environment.
#include "probe.h"
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

static void put_capabilities(void) {
  struct { uint32_t version; int pid; } header = {0x20080522, 0};
  struct { uint32_t effective, permitted, inheritable; } sets[2];
  if (syscall(SYS_capget, &header, sets) == 0) put_hex("permitted", sets[0].permitted | (uint64_t)sets[1].permitted << 32);
  uint64_t bounding = 0;
  for (unsigned long bit = 0; bit < 64; bit++)
    if (prctl(PR_CAPBSET_READ, bit, 0UL, 0UL, 0UL) == 1) bounding |= 1ULL << bit;
  put_hex("bounding", bounding);
}

// Hard limits: a process may raise its soft ones.
static void put_limit(const char *key, int resource) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) == 0 && limit.rlim_max != RLIM_INFINITY) put_number(key, (long long)limit.rlim_max);
}

int do_self(const Step *step) {
  (void)step;
  struct utsname system;
  if (uname(&system) == 0) {
    put("kernel", system.release);
    put("machine", system.machine);
  }
  char folder[512];
  if (getcwd(folder, sizeof folder)) put("folder", folder);
  put_number("uid", geteuid());
  put_number("gid", getegid());
  put_number("umask", first_umask);
  put_number("pid", getpid());
  put_number("parent", getppid());
  put_number("noNewPrivileges", prctl(PR_GET_NO_NEW_PRIVS, 0UL, 0UL, 0UL, 0UL));
  put_number("seccomp", prctl(PR_GET_SECCOMP, 0UL, 0UL, 0UL, 0UL));
  put_capabilities();
  put_limit("processes", RLIMIT_NPROC);
  put_limit("openFiles", RLIMIT_NOFILE);
  put_limit("addressSpace", RLIMIT_AS);
  put_limit("fileSize", RLIMIT_FSIZE);
  return 0;
}

// The fifth word of a mountinfo line, with its octal escapes undone.
static void mount_point(const char *line, char *point) {
  for (int spaces = 0; spaces < 4 && *line; line++) spaces += *line == ' ';
  for (size_t size = 0; *line && *line != ' ' && size < PATH_SIZE - 1; size++) {
    bool escaped = *line == '\\' && line[1] && line[2] && line[3];
    *point++ = escaped ? (char)((line[1] - '0') * 64 + (line[2] - '0') * 8 + line[3] - '0') : *line;
    line += escaped ? 4 : 1;
  }
  *point = 0;
}

int do_mounts(const Step *step) {
  (void)step;
  FILE *table = fopen("/proc/self/mountinfo", "re");
  if (!table) return errno;
  char *line = NULL, point[PATH_SIZE];
  size_t capacity = 0;
  while (getline(&line, &capacity, table) > 0) {
    // An overlay's list of layers can be longer than a reply, and differs for every container.
    char *layers = strstr(line, ",lowerdir");
    if (layers) *layers = 0;
    size_t size = strcspn(line, "\n");
    put_bytes("line", line, size < 1100 ? size : 1100);
    mount_point(line, point);
    // A stat would set off an automount.
    if (!strstr(line, " - autofs ")) put_status(point);
    row();
  }
  free(line);
  fclose(table);
  return 0;
}

int do_random(const Step *step) {
  (void)step;
  uint64_t value;
  if (getrandom(&value, sizeof value, 0) < 0) return errno;
  put_hex("value", value);
  return 0;
}
