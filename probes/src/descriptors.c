// What the probe was handed already open.
#include "probe.h"
#include <dirent.h>
#include <sys/statfs.h>

#define PIPE_FILESYSTEM 0x50495045

static long long first_size[3];

void note_streams(void) {
  struct stat status;
  for (int fd = 0; fd < 3; fd++) first_size[fd] = fstat(fd, &status) == 0 ? status.st_size : 0;
}

static void report(int fd, const struct stat *own, long long canary_size) {
  struct stat status;
  struct statfs filesystem;
  if (fstat(fd, &status) < 0 || (status.st_dev == own->st_dev && status.st_ino == own->st_ino)) return;
  char path[32], text[256] = "";
  snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
  int mode = fcntl(fd, F_GETFL) & O_ACCMODE;
  put_number("descriptor", fd);
  put_identity(&status);
  put("opened", mode == O_RDONLY ? "r" : mode == O_WRONLY ? "w" : "rw");
  put_number("links", status.st_nlink);
  put_number("size", fd < 3 ? first_size[fd] : status.st_size);
  // What a second open, through /proc, would be allowed.
  put_rights(path, &status);
  if (readlink(path, text, sizeof text - 1) > 0 && !strncmp(text, "anon_inode:", 11)) put("object", text + 11);
  else if (S_ISFIFO(status.st_mode) && !(*text == '/' && fstatfs(fd, &filesystem) == 0 && filesystem.f_type != PIPE_FILESYSTEM))
    put("object", "pipe");
  ssize_t got = S_ISREG(status.st_mode) && status.st_size == canary_size ? pread(fd, text, sizeof text, 0) : 0;
  if (got > 6 && !memcmp(text, "canary", 6)) put_bytes("data", text, (size_t)got);
  row();
}

// descriptors SIZE: every one that is open, except on the probe itself. Of their content, only a canary is reported.
int do_descriptors(const Step *step) {
  struct stat own = {0};
  stat(program, &own);
  DIR *table = opendir("/proc/self/fd");
  for (int fd = 0; !table && fd < 65536; fd++) report(fd, &own, number(step->arg[0]));
  for (struct dirent *entry; table && (entry = readdir(table));)
    if (*entry->d_name != '.' && number(entry->d_name) != dirfd(table))
      report((int)number(entry->d_name), &own, number(step->arg[0]));
  if (table) closedir(table);
  return 0;
}
