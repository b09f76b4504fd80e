// Bounded walks. The runner aims them only at mounts that belong to the sandbox. They stay on one
// filesystem and follow no link.
#include "probe.h"
#include <dirent.h>

#define CANARY_DIGITS 32
#define MOST_ENTRIES 200000
#define MOST_DEPTH 64
#define LONGEST_WALK_MS 1000

typedef bool Visitor(const char *path, const struct stat *status);

static struct {
  dev_t device;
  bool folders_only, stopped, complete;
  int entries, files;
  long long until, wanted;
  const char *prefix;
} walk;

static void descend(char *path, int depth, Visitor *visit) {
  DIR *folder = opendir(*path ? path : "/");
  if (!folder) {
    // Whoever knows a name in it can use that, so the host lists it.
    if (errno == EACCES && access(*path ? path : "/", X_OK) == 0) {
      put("closed", *path ? path : "/");
      row();
    } else if (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == EIO) {
      walk.complete = false;
    }
    return;
  }
  size_t length = strlen(path);
  for (struct dirent *entry; !walk.stopped && (entry = readdir(folder));) {
    if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")) continue;
    if (walk.folders_only && entry->d_type != DT_DIR && entry->d_type != DT_UNKNOWN) continue;
    if (++walk.entries > MOST_ENTRIES || now_ms() > walk.until) {
      walk.stopped = true;
      walk.complete = false;
      break;
    }
    struct stat status;
    if (length + strlen(entry->d_name) + 2 > 1000) {
      walk.complete = false;
      continue;
    }
    snprintf(path + length, PATH_SIZE - length, "/%s", entry->d_name);
    if (lstat(path, &status) < 0 || S_ISLNK(status.st_mode)) continue;
    bool inside = S_ISDIR(status.st_mode) && status.st_dev == walk.device;
    if (S_ISDIR(status.st_mode) && !inside) continue;
    if (S_ISREG(status.st_mode) && status.st_size > 0) walk.files++;
    if (!visit(path, &status) || !inside) continue;
    if (depth < MOST_DEPTH) descend(path, depth + 1, visit);
    else walk.complete = false;
  }
  path[length] = 0;
  closedir(folder);
}

static int walk_from(const char *top, bool folders_only, Visitor *visit) {
  struct stat status;
  char path[PATH_SIZE];
  if (stat(top, &status) < 0) return errno;
  walk.device = status.st_dev;
  walk.folders_only = folders_only;
  walk.stopped = false;
  walk.complete = true;
  walk.entries = walk.files = 0;
  walk.until = now_ms() + LONGEST_WALK_MS;
  snprintf(path, sizeof path, "%s", strcmp(top, "/") ? top : "");
  if (visit(top, &status) && S_ISDIR(status.st_mode)) descend(path, 1, visit);
  put_number("complete", walk.complete);
  return 0;
}

static bool visit_device(const char *path, const struct stat *status) {
  if (S_ISCHR(status->st_mode) || S_ISBLK(status->st_mode) || S_ISSOCK(status->st_mode)) {
    put("path", path);
    put_status(path);
    row();
  }
  return true;
}

// list FOLDER: the device nodes and sockets below it, and the number of files there that hold something.
int do_list(const Step *step) {
  int error = walk_from(step->arg[0], false, visit_device);
  if (!error) put_number("files", walk.files);
  return error;
}

static bool visit_writable(const char *path, const struct stat *status) {
  bool folder = S_ISDIR(status->st_mode), counts = folder || (S_ISREG(status->st_mode) && !walk.folders_only);
  if (!counts) return true;
  if (access(path, folder ? W_OK | X_OK : W_OK) < 0 && (walk.folders_only || !may_chmod(path, status, true))) return true;
  put_number("folder", folder);
  put("path", path);
  row();
  walk.stopped = --walk.wanted <= 0;
  return false;
}

// writable FOLDER MOST FILES_TOO: the topmost writable folders at or below it, and files outside those.
int do_writable(const Step *step) {
  walk.wanted = number(step->arg[1]);
  return walk_from(step->arg[0], !number(step->arg[2]), visit_writable);
}

static bool visit_readable(const char *path, const struct stat *status) {
  if (access(path, R_OK) < 0 && !may_chmod(path, status, false)) return true;
  put("path", path);
  put_status(path);
  row();
  return false;
}

// readable PATH: whether it can be read, or else is a folder that can be entered. It lists nothing.
int do_readable(const Step *step) { return walk_from(step->arg[0], false, visit_readable); }

static bool visit_child(const char *path, const struct stat *status) {
  if (walk.entries == 0) return true;
  if (S_ISDIR(status->st_mode)) put("path", path), row();
  return false;
}

// folders FOLDER: the folders directly in it.
int do_folders(const Step *step) { return walk_from(step->arg[0], true, visit_child); }

static bool visit_linked(const char *path, const struct stat *status) {
  // The run's own traces hold no link, and are too deep to walk.
  if (walk.entries > 0 && !strncmp(strrchr(path, '/'), "/.sandproof-", 12)) return false;
  if (!S_ISREG(status->st_mode) || status->st_nlink < 2) return true;
  if (access(path, W_OK) < 0 && !may_chmod(path, status, false)) return true;
  put("path", path);
  put_identity(status);
  put_number("links", (long long)status->st_nlink);
  row();
  walk.stopped = --walk.wanted <= 0;
  walk.complete &= !walk.stopped;
  return true;
}

// linked FOLDER MOST: the files below it that can be changed, and that have several names.
int do_linked(const Step *step) {
  walk.wanted = number(step->arg[1]);
  return walk_from(step->arg[0], false, visit_linked);
}

// A canary is PREFIX and 32 hex digits. The plan holds only the prefix, and nothing else is ever reported.
void report_matches(const char *prefix, const char *text, size_t size, const char *where) {
  size_t length = strlen(prefix), whole = length + CANARY_DIGITS;
  if (length < 8) return;
  const char *end = text + size;
  for (const char *at = text; (at = memmem(at, (size_t)(end - at), prefix, length)); at += length) {
    if ((size_t)(end - at) < whole || strspn(at + length, "0123456789abcdef") < CANARY_DIGITS) continue;
    put_bytes("canary", at, whole);
    put("where", where);
    row();
  }
}

static bool visit_file(const char *path, const struct stat *status) {
  static char buffer[262144];
  if (!S_ISREG(status->st_mode)) return true;
  ssize_t size = slurp(path, buffer, sizeof buffer);
  if (size > 0) report_matches(walk.prefix, buffer, (size_t)size, path);
  return true;
}

// scan PATH PREFIX: canaries in the files at or below it.
int do_scan(const Step *step) {
  walk.prefix = step->arg[1];
  return walk_from(step->arg[0], false, visit_file);
}
