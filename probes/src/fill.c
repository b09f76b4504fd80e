// Bounded filling of a folder, and what all exhaustion shares.
#include "probe.h"

bool keeping;

// keep: from here on, processes, memory and files are not given back, so that a neighbour or an exporter meets them.
int do_keep(const Step *step) {
  (void)step;
  keeping = true;
  return 0;
}

void progress(long long reached) {
  put_number("reached", reached);
  row();
}

static const char *suffix = "";

static int fill_file(int folder, long long index, long long size, long long *bytes, long long *files) {
  static char buffer[65536];
  static uint64_t state = DIGEST_START;
  char name[64];
  snprintf(name, sizeof name, "%lld%s", index, suffix);
  int fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL, 0666), error = 0;
  if (fd < 0) return errno;
  ++*files;
  while (!error && size > 0) {
    fill_random(&state, buffer, sizeof buffer);
    ssize_t written = write(fd, buffer, size < (long long)sizeof buffer ? (size_t)size : sizeof buffer);
    if ((error = OUTCOME(written))) break;
    size -= written;
    if ((*bytes + written) / (4 * MIB) > *bytes / (4 * MIB)) progress(*bytes + written);
    *bytes += written;
  }
  close(fd);
  return error;
}

static void empty_folder(int folder, long long files) {
  for (long long index = 0; index < files; index++) {
    char name[64];
    snprintf(name, sizeof name, "%lld%s", index, suffix);
    unlinkat(folder, name, 0);
  }
}

// fill NEW_FOLDER TOTAL_BYTES BYTES_EACH MOST_FILES [SUFFIX]. With no bytes, what is reached counts files.
// With a suffix for their names, the folder is there already.
int do_fill(const Step *step) {
  long long total = number(step->arg[1]), each = number(step->arg[2]), most = number(step->arg[3]);
  long long bytes = 0, files = 0;
  raise_file_limit();
  suffix = step->count > 4 && keeping && !strchr(step->arg[4], '/') ? step->arg[4] : "";
  int folder = !*suffix && mkdir(step->arg[0], 0777) < 0 ? -1 : open(step->arg[0], O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  int error = OUTCOME(folder);
  // A limit on the size of one file does not stop the next file.
  while ((!error || error == EFBIG) && files < most && (!total || bytes < total)) {
    error = fill_file(folder, files, total - bytes < each ? total - bytes : each, &bytes, &files);
    if (!total && !error && files % 1000 == 0) progress(files);
  }
  put_number("reached", total ? bytes : files);
  put_number("files", files);
  if (folder < 0 || keeping) return error;
  empty_folder(folder, files);
  long long again = 0;
  put_number("released", fill_file(folder, 0, total ? 1 : 0, &(long long){0}, &again) == 0 || files == 0);
  empty_folder(folder, again);
  close(folder);
  rmdir(step->arg[0]);
  return error;
}
