// The folders that the runtime has opened for the module are its mounts.
#include "wasi.h"
#include <wasi/api.h>

// Rights say what the runtime would pass on, which is all that can be learnt without writing.
void put_status(const char *path) {
  struct stat status;
  if (stat(path, &status) < 0) {
    put_error("absent", errno);
    return;
  }
  put("kind", kind_of(status.st_mode));
  put_number("size", status.st_size);
  put("access", access(path, W_OK) == 0 ? "rw" : "r");
}

// Each is reported as a line of mountinfo.
int do_mounts(const Step *step) {
  (void)step;
  __wasi_prestat_t folder;
  for (int fd = 3; __wasi_fd_prestat_get((__wasi_fd_t)fd, &folder) == 0; fd++) {
    char name[256] = "", line[1200];
    size_t size = folder.u.dir.pr_name_len;
    if (size >= sizeof name || __wasi_fd_prestat_dir_name((__wasi_fd_t)fd, (uint8_t *)name, size)) return ENAMETOOLONG;
    const char *path = !strcmp(name, ".") ? "" : name + strspn(name, "/");
    int used = snprintf(line, sizeof line, "%d 0 0:%d / /", fd, fd);
    for (const char *at = path; *at; at++)
      used += snprintf(line + used, sizeof line - (size_t)used, strchr(" \t\n\\", *at) ? "\\%03o" : "%c", *at);
    snprintf(line + used, sizeof line - (size_t)used, " rw - wasi none rw");
    put("line", line);
    put_status(name);
    row();
  }
  return 0;
}

bool may_chmod(const char *path, const struct stat *status, bool may_open) {
  (void)may_open;
  (void)path;
  (void)status;
  return false;
}
