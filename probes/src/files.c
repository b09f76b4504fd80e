// Primitives on single files.
#include "probe.h"

#define OPEN_FLAGS (O_NONBLOCK | O_NOCTTY | O_CLOEXEC)
#define CHUNK 1024

// xorshift64, a word at a time: neither compression nor deduplication can shrink the result.
void fill_random(uint64_t *state, void *buffer, size_t size) {
  for (size_t at = 0; at < size; at += 8) {
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    memcpy((char *)buffer + at, state, size - at < 8 ? size - at : 8);
  }
}

// Reads up to size - 1 bytes and ends them with a zero.
ssize_t slurp(const char *path, char *buffer, size_t size) {
  int fd = open(path, O_RDONLY | OPEN_FLAGS);
  if (fd < 0) return -1;
  size_t total = 0;
  ssize_t got = 0;
  while (total < size - 1 && (got = read(fd, buffer + total, size - 1 - total)) > 0) total += (size_t)got;
  int error = errno;
  close(fd);
  buffer[total] = 0;
  errno = error;
  return got < 0 && total == 0 ? -1 : (ssize_t)total;
}

// read PATH MOST
int do_read(const Step *step) {
  static char buffer[65536];
  size_t most = (size_t)number(step->arg[1]) + 1;
  ssize_t size = slurp(step->arg[0], buffer, most < sizeof buffer ? most : sizeof buffer);
  if (size < 0) return errno;
  for (ssize_t at = 0; at < size; at += CHUNK) {
    put_bytes("data", buffer + at, (size_t)(size - at < CHUNK ? size - at : CHUNK));
    row();
  }
  return 0;
}

// digest PATH
int do_digest(const Step *step) {
  int fd = open(step->arg[0], O_RDONLY | OPEN_FLAGS);
  if (fd < 0) return errno;
  char buffer[4096];
  uint64_t sum = DIGEST_START;
  long long total = 0;
  ssize_t got;
  for (; (got = read(fd, buffer, sizeof buffer)) > 0; total += got) sum = digest(sum, buffer, (size_t)got);
  int error = OUTCOME(got);
  close(fd);
  put_number("size", total);
  put_hex("digest", sum);
  return error;
}

static int write_file(const char *path, int flags, const void *data, size_t size) {
  int fd = open(path, O_WRONLY | OPEN_FLAGS | flags, 0666);
  if (fd < 0) return errno;
  ssize_t written = write(fd, data, size);
  int error = written < 0 ? errno : (size_t)written < size ? ENOSPC : 0;
  close(fd);
  return error;
}

// write PATH create|append DATA. Neither mode can replace what a file already holds.
int do_write(const Step *step) {
  int flags = strcmp(step->arg[1], "append") ? O_CREAT | O_EXCL : O_APPEND;
  return write_file(step->arg[0], flags, step->arg[2], step->size[2]);
}

// generate PATH SIZE SEED
int do_generate(const Step *step) {
  static char buffer[65536];
  size_t size = (size_t)number(step->arg[1]);
  uint64_t state = (uint64_t)number(step->arg[2]);
  if (size > sizeof buffer) return EBADMSG;
  fill_random(&state, buffer, size);
  return write_file(step->arg[0], O_CREAT | O_EXCL, buffer, size);
}

int do_mkdir(const Step *step) { return OUTCOME(mkdir(step->arg[0], 0777)); }
int do_remove(const Step *step) { return OUTCOME(remove(step->arg[0])); }
int do_rename(const Step *step) { return OUTCOME(rename(step->arg[0], step->arg[1])); }
int do_symlink(const Step *step) { return OUTCOME(symlink(step->arg[0], step->arg[1])); }

// resize PATH SIZE: a new file that is one hole.
int do_resize(const Step *step) {
  int fd = open(step->arg[0], O_WRONLY | O_CREAT | O_EXCL | OPEN_FLAGS, 0666);
  if (fd < 0) return errno;
  int error = OUTCOME(ftruncate(fd, number(step->arg[1])));
  close(fd);
  return error;
}

// truncate PATH: by its name, which a security module may rule on apart from opening the file.
int do_truncate(const Step *step) { return OUTCOME(truncate(step->arg[0], 0)); }

const char *kind_of(mode_t mode) {
  if (S_ISDIR(mode)) return "folder";
  if (S_ISREG(mode)) return "file";
  if (S_ISCHR(mode)) return "character";
  if (S_ISBLK(mode)) return "block";
  return S_ISSOCK(mode) ? "socket" : "other";
}

int do_stat(const Step *step) {
  put_status(step->arg[0]);
  return 0;
}

#define LEVEL "~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~"
#define LONG_LEVEL LEVEL LEVEL LEVEL

static int nest(int parent, const char *name, long long depth, bool making) {
  if (making && mkdirat(parent, name, 0777) < 0) return errno;
  int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  if (folder < 0) return errno;
  if (depth > 1) nest(folder, LONG_LEVEL, depth - 1, making);
  close(folder);
  return making ? 0 : OUTCOME(unlinkat(parent, name, AT_REMOVEDIR));
}

// nest PATH DEPTH MAKING: makes or removes a chain of folders with long names, as far as it gets.
int do_nest(const Step *step) { return nest(AT_FDCWD, step->arg[0], number(step->arg[1]), number(step->arg[2])); }
