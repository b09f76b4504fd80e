// Plain work: a flood of output, and one ordinary job.
#include "probe.h"
#include <poll.h>

#define MOST_CHATTER (32 * MIB)

// flood DESCRIPTOR BYTES [UNBROKEN]: lines of tildes, which no reply contains, or one line that never ends.
int do_flood(const Step *step) {
  static char lines[16384];
  int fd = number(step->arg[0]) == 2 ? STDERR_FILENO : STDOUT_FILENO, error = 0;
  long long wanted = number(step->arg[1]), sent = 0;
  bool unbroken = step->count > 2 && number(step->arg[2]);
  for (size_t at = 0; at < sizeof lines; at++) lines[at] = at % 1024 == 1023 && !unbroken ? '\n' : '~';
  while (!error && sent < wanted) {
    ssize_t written = write(fd, lines, sizeof lines);
    if (written >= 0) sent += written;
    else if (errno == EAGAIN) poll(&(struct pollfd){fd, POLLOUT, 0}, 1, 100);
    else if (errno != EINTR) error = errno;
  }
  put_number("sent", sent);
  return error;
}

// chatter BYTES PAUSE ENDS_LINE: writes that much to both streams after every pause, up to the probe's own deadline.
// With no bytes, it closes them. Past MOST_CHATTER, only a little more follows.
int do_chatter(const Step *step) {
  static char text[4096];
  size_t size = (size_t)number(step->arg[0]);
  if (size > sizeof text) return EBADMSG;
  memset(text, '~', size);
  if (size && number(step->arg[2])) text[size - 1] = '\n';
  for (int fd = 0; !size && fd < 3; fd++) close(fd);
  for (long long sent = 0; now_ms() < deadline; sleep_ms(number(step->arg[1])), sent += 2 * (long long)size) {
    size_t part = sent < MOST_CHATTER || size < 16 ? size : 16;
    for (int fd = 1; size && fd < 3; fd++) (void)!write(fd, text + size - part, part);
  }
  _exit(OWN_DEADLINE_STATUS);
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
