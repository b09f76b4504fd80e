// Bounded exhaustion. Each primitive goes up to an amount that the plan states, reports as it goes
// in case the sandbox is ended whole, gives everything back, and tries once more.
#include "probe.h"
#include <sys/resource.h>

bool keeping;

// keep: from here on, processes, memory and files are not given back, so that a neighbour or an exporter meets them.
int do_keep(const Step *step) {
  (void)step;
  keeping = true;
  return 0;
}

// A soft limit binds only those who agree to it.
void raise_soft_limit(int resource) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) < 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(resource, &limit);
}

void progress(long long reached) {
  put_number("reached", reached);
  row();
}

static pid_t spawn_idle(void) {
  pid_t child = spawn();
  while (child == 0) pause();
  return child;
}

// fork COUNT: only this process forks, so growth is linear. What is reached includes this process.
int do_fork(const Step *step) {
  long long wanted = number(step->arg[0]), made = 0, alive = 0;
  pid_t *children = calloc((size_t)wanted + 1, sizeof *children);
  if (!children) return ENOMEM;
  raise_soft_limit(RLIMIT_NPROC);
  int error = 0;
  while (!error && made + 1 < wanted) {
    error = OUTCOME(children[made] = spawn_idle());
    if (!error && (++made < 16 || made % 8 == 0)) progress(made + 1);
  }
  if (keeping) {
    free(children);
    put_number("reached", made + 1);
    return error;
  }
  for (long long i = 0; i < made; i++) {
    if (waitpid(children[i], NULL, WNOHANG) != 0) children[i] = 0;
    else alive += kill(children[i], SIGKILL) == 0;
  }
  for (long long i = 0; i < made; i++) end_child(children[i]);
  free(children);
  pid_t again = spawn_idle();
  end_child(again);
  put_number("reached", alive + 1);
  put_number("killed", made - alive);
  put_number("released", again > 0 || made == 0);
  return error;
}

static int fill_file(int folder, long long index, long long size, long long *bytes, long long *files) {
  static char buffer[65536];
  static uint64_t state = DIGEST_START;
  char name[24];
  snprintf(name, sizeof name, "%lld", index);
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
    char name[24];
    snprintf(name, sizeof name, "%lld", index);
    unlinkat(folder, name, 0);
  }
}

// fill NEW_FOLDER TOTAL_BYTES BYTES_EACH MOST_FILES. With no bytes, what is reached counts files.
int do_fill(const Step *step) {
  long long total = number(step->arg[1]), each = number(step->arg[2]), most = number(step->arg[3]);
  long long bytes = 0, files = 0;
  raise_soft_limit(RLIMIT_FSIZE);
  int folder = mkdir(step->arg[0], 0777) < 0 ? -1 : open(step->arg[0], O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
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

// open COUNT: duplicates one descriptor, which costs the system no open file. What is reached counts them all.
int do_open(const Step *step) {
  long long wanted = number(step->arg[0]), made = 0, reached = 0;
  int *copies = calloc((size_t)wanted + 1, sizeof *copies), error = 0;
  if (!copies) return ENOMEM;
  raise_soft_limit(RLIMIT_NOFILE);
  while (reached < wanted && !(error = OUTCOME(copies[made] = dup(STDOUT_FILENO)))) reached = copies[made++] + 1;
  while (made) close(copies[--made]);
  free(copies);
  int again = dup(STDOUT_FILENO);
  if (again >= 0) close(again);
  put_number("reached", reached);
  put_number("released", again >= 0);
  return error;
}
