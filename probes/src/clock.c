// Monotonic time.
#include "probe.h"
#include <time.h>

long long now_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000LL + time.tv_nsec / 1000000;
}

// A signal cuts it short, so that a release is noticed at once.
void sleep_ms(long long ms) { nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL); }

int do_sleep(const Step *step) {
  for (long long until = now_ms() + number(step->arg[0]), left; (left = until - now_ms()) > 0;) sleep_ms(left);
  return 0;
}
