// WASI preview 1 has no call that makes a socket.
#include "wasi.h"

int has_network(void) { return ENOSYS; }

int place_call(const char *target, const char *payload, size_t size, long long timeout, bool *connected) {
  (void)target, (void)payload, (void)size, (void)timeout, (void)connected;
  return ENOSYS;
}
