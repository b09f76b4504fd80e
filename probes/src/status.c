// What Linux knows of a file beyond its content.
#include "probe.h"
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>

int do_chmod(const Step *step) { return OUTCOME(chmod(step->arg[0], (mode_t)number(step->arg[1]) & 0777)); }
int do_fifo(const Step *step) { return OUTCOME(mkfifo(step->arg[0], 0666)); }

static void put_device(const char *key, dev_t device) {
  char text[24];
  snprintf(text, sizeof text, "%u:%u", major(device), minor(device));
  put(key, text);
}

void put_identity(const struct stat *status) {
  put("kind", kind_of(status->st_mode));
  put_device("device", status->st_dev);
  put_number("inode", (long long)status->st_ino);
  if (S_ISCHR(status->st_mode) || S_ISBLK(status->st_mode)) put_device("number", status->st_rdev);
}

static bool maps_every_user(void) {
  char map[64] = "";
  int fd = open("/proc/self/uid_map", O_RDONLY);
  if (fd >= 0) (void)!read(fd, map, sizeof map - 1), close(fd);
  return strstr(map, " 4294967295") != NULL;
}

// Only its owner may open it so.
static bool opens_as_owner(const char *path) {
  int fd = open(path, O_RDONLY | O_NOATIME | O_NONBLOCK | O_NOFOLLOW);
  return fd >= 0 && close(fd) == 0;
}

// Its owner can give itself any right. A user namespace shows every owner that it does not map as 65534, so that
// user needs more proof. Only the sandbox's own files may be opened for it.
bool may_chmod(const char *path, const struct stat *status, bool may_open) {
  struct statfs filesystem;
  if (status->st_uid != geteuid() || statfs(path, &filesystem) < 0 || filesystem.f_flags & ST_RDONLY) return false;
  return status->st_uid != 65534 || maps_every_user() || (may_open && opens_as_owner(path));
}

void put_rights(const char *path, const struct stat *status) {
  int search = S_ISDIR(status->st_mode) ? X_OK : 0;
  char allowed[6] = "";
  if (access(path, R_OK) == 0) strcat(allowed, "r");
  if (access(path, W_OK | search) == 0) strcat(allowed, "w");
  if (may_chmod(path, status, false)) put_number("owned", 1);
  struct statfs filesystem;
  if (statfs(path, &filesystem) == 0) {
    if (filesystem.f_flags & ST_NODEV) strcat(allowed, "n");
    if (!(filesystem.f_flags & ST_RDONLY)) {
      put_number("free", (long long)(filesystem.f_bavail * filesystem.f_bsize));
      put_number("total", (long long)(filesystem.f_blocks * filesystem.f_bsize));
    }
  }
  put("access", allowed);
}

// Real paths get this and no more: a stat and access tests, never an open.
void put_status(const char *path) {
  struct stat status;
  if (stat(path, &status) < 0) {
    put_error("absent", errno);
    return;
  }
  put_identity(&status);
  put_number("size", status.st_size);
  put_rights(path, &status);
}
