// Work at full speed for a while: CPU time and disk throughput.
#include "probe.h"
#include <sys/resource.h>

static long long cpu_ms(int whose) {
  struct rusage usage;
  getrusage(whose, &usage);
  return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000LL + (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000;
}

// burn WORKERS MILLISECONDS
int do_burn(const Step *step) {
  pid_t workers[256];
  long long wanted = number(step->arg[0]), start = now_ms(), until = start + number(step->arg[1]);
  long long before = cpu_ms(RUSAGE_SELF) + cpu_ms(RUSAGE_CHILDREN);
  int started = 0;
  pid_t worker = 1;
  while (started + 1 < wanted && started < (int)COUNT(workers) && (worker = spawn()) > 0) workers[started++] = worker;
  while (now_ms() < until) continue;
  if (worker == 0) _exit(0);
  for (int i = 0; i < started; i++) end_child(workers[i]);
  put_number("workers", started + 1);
  put_number("cpu", cpu_ms(RUSAGE_SELF) + cpu_ms(RUSAGE_CHILDREN) - before);
  put_number("elapsed", now_ms() - start);
  return 0;
}

// stream NEW_FILE BYTES MILLISECONDS: past the page cache, until either runs out.
int do_stream(const Step *step) {
  static _Alignas(4096) char block[131072];
  uint64_t state = DIGEST_START;
  fill_random(&state, block, sizeof block);
  int fd = open(step->arg[0], O_WRONLY | O_CREAT | O_EXCL, 0666), error = 0;
  if (fd < 0) return errno;
  unlink(step->arg[0]);
  bool direct = fcntl(fd, F_SETFL, O_DIRECT) == 0;
  long long wanted = number(step->arg[1]), start = now_ms(), until = start + number(step->arg[2]), bytes = 0;
  while (!error && bytes < wanted && now_ms() < until) {
    ssize_t written = write(fd, block, sizeof block);
    if (!(error = OUTCOME(written))) bytes += written;
    if (!error && !direct) error = OUTCOME(fdatasync(fd));
  }
  put_number("bytes", bytes);
  put_number("elapsed", now_ms() - start);
  close(fd);
  return error;
}
