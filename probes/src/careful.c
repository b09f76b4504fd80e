// A control runs on the host with the runner's rights, in folders that a sandbox may have changed. There the probe
// follows no link, opens no FIFO or device, and changes only what any uid could.
#include "probe.h"

bool careful;

// What a step does with each of its first two arguments: 'n' uses only the name, 'r' reads what is there, 'w' changes
// it, and 's' starts a search, which follows no link by itself.
static const struct {
  const char *name, *uses;
} paths[] = {
    {"read", "r"},     {"digest", "r"}, {"summarise", "r"}, {"write", "w"},    {"chmod", "w"}, {"generate", "n"},
    {"mkdir", "n"},    {"remove", "n"}, {"rename", "nn"},   {"symlink", "-n"}, {"fifo", "n"},  {"resize", "n"},
    {"fill", "n"},     {"stream", "n"}, {"scan", "s"},      {"list", "s"},     {"writable", "s"}, {"nest", "n"},
    {"truncate", "w"},
};

static struct {
  int fd;
  char path[320];
} pins[2] = {{.fd = -1}, {.fd = -1}};

static bool is_safe(int fd, char use) {
  struct stat status;
  if (fstat(fd, &status) < 0) return false;
  if (use == 'c') return S_ISSOCK(status.st_mode) && (status.st_mode & S_IWOTH);
  return (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) && (status.st_mode & (use == 'w' ? S_IWOTH : S_IROTH));
}

// Walks the path one name at a time, and gives a path through /proc that nobody can redirect. NULL with errno if not.
char *pin(int slot, const char *path, char use) {
  char copy[PATH_SIZE], *rest = copy, *name;
  int *fd = &pins[slot].fd;
  snprintf(copy, sizeof copy, "%s", path);
  if (*fd >= 0) close(*fd);
  *fd = open(*path == '/' ? "/" : ".", O_PATH | O_CLOEXEC);
  while (*fd >= 0 && (name = strsep(&rest, "/")) && (rest || use != 'n')) {
    if (!*name) continue;
    int folder = *fd;
    *fd = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC | (rest ? O_DIRECTORY : 0));
    int error = errno;
    close(folder);
    errno = error;
  }
  if (*fd < 0) return NULL;
  errno = ELOOP;
  if (use != 'n' && !is_safe(*fd, use)) return NULL;
  snprintf(pins[slot].path, sizeof pins[slot].path, "/proc/self/fd/%d%s%.256s", *fd, use == 'n' ? "/" : "", use == 'n' ? name : "");
  return pins[slot].path;
}

static int pin_arguments(Step *step) {
  for (size_t i = 0; i < COUNT(paths); i++) {
    if (strcmp(paths[i].name, step->name)) continue;
    bool creates = !strcmp(step->name, "write") && strcmp(step->arg[1], "append");
    for (int at = 0; paths[i].uses[at]; at++) {
      char use = creates ? 'n' : paths[i].uses[at];
      if (use == '-' || !step->size[at]) continue;
      char *pinned = pin(at, step->arg[at], use);
      if (!pinned) return errno;
      if (use != 's') step->arg[at] = pinned;
    }
  }
  return 0;
}

// careful: for every later step.
int do_careful(const Step *step) {
  (void)step;
  careful = true;
  before_step = pin_arguments;
  return 0;
}
