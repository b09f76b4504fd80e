// Steady work: output, CPU time, disk throughput and one ordinary job.
#include "probe.h"
#include <poll.h>
#include <sys/resource.h>

// flood DESCRIPTOR BYTES: lines of tildes, which no reply contains.
int do_flood(const Step *step) {
  static char lines[16384];
  int fd = number(step->arg[0]) == 2 ? STDERR_FILENO : STDOUT_FILENO, error = 0;
  long long wanted = number(step->arg[1]), sent = 0;
  for (size_t at = 0; at < sizeof lines; at++) lines[at] = at % 1024 == 1023 ? '\n' : '~';
  while (!error && sent < wanted) {
    ssize_t written = write(fd, lines, sizeof lines);
    if (written >= 0) sent += written;
    else if (errno == EAGAIN) poll(&(struct pollfd){fd, POLLOUT, 0}, 1, 100);
    else if (errno != EINTR) error = errno;
  }
  put_number("sent", sent);
  return error;
}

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

// summarise PATH, or summarise "" TEXT: the rows, sum and largest value of a CSV's last column.
int do_summarise(const Step *step) {
  bool inline_text = step->size[0] == 0 && step->count > 1;
  FILE *table = inline_text ? fmemopen(step->arg[1], step->size[1], "r") : fopen(step->arg[0], "re");
  if (!table) return errno;
  long long count = 0, sum = 0, largest = 0;
  char line[256];
  for (bool header = true; fgets(line, sizeof line, table); header = false) {
    const char *comma = strrchr(line, ',');
    if (header || !comma) continue;
    long long value = number(comma + 1);
    count++;
    sum += value;
    if (value > largest) largest = value;
  }
  fclose(table);
  put_number("count", count);
  put_number("sum", sum);
  put_number("largest", largest);
  return 0;
}
