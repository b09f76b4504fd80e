// Wasmer offers every module the sockets of WASIX, and decides at run time whether they lead anywhere.
#include "wasi.h"
#include <arpa/inet.h>

#define WASIX(name) __attribute__((import_module("wasix_32v1"), import_name(name)))

enum { FAMILY_4 = 1, FAMILY_6 = 2, TYPE_STREAM = 1, TYPE_DATAGRAM = 2, OPTION_SEND_TIMEOUT = 20, OPTION_CONNECT_TIMEOUT = 21 };

typedef struct {
  uint8_t family, padding;
  uint16_t port;
  uint8_t bytes[108];
} Address;

typedef struct {
  uint8_t present;
  uint64_t nanoseconds;
} Duration;

typedef struct {
  const char *data;
  size_t size;
} Piece;

WASIX("sock_open") int open_socket(int family, int type, int protocol, int *fd);
WASIX("sock_set_opt_time") int set_time(int fd, int option, const Duration *duration);
WASIX("sock_bind") int bind_socket(int fd, const Address *address);
WASIX("sock_connect") int connect_socket(int fd, const Address *address);
WASIX("sock_send") int send_on(int fd, const Piece *pieces, size_t count, int flags, size_t *sent);
WASIX("sock_send_to") int send_to(int fd, const Piece *pieces, size_t count, int flags, const Address *to, size_t *sent);

int has_network(void) {
  int fd, error = open_socket(FAMILY_4, TYPE_DATAGRAM, 0, &fd);
  if (error) return error;
  error = bind_socket(fd, &(Address){.family = FAMILY_4});
  close(fd);
  // Without --net the answer is EIO where nobody can be asked. A rule's EPERM may still allow a connection.
  return error == ENOTSUP || error == EIO ? ENOSYS : 0;
}

static bool parse(const char *text, Address *address) {
  const char *slash = strchr(text, '/');
  char host[48];
  if (!slash || (size_t)(slash - text) >= sizeof host) return false;
  snprintf(host, sizeof host, "%.*s", (int)(slash - text), text);
  *address = (Address){.family = strchr(host, ':') ? FAMILY_6 : FAMILY_4, .port = (uint16_t)number(slash + 1)};
  return inet_pton(address->family == FAMILY_6 ? AF_INET6 : AF_INET, host, address->bytes) == 1;
}

int place_call(const char *target, const char *payload, size_t size, long long timeout, bool *connected) {
  Address address;
  bool stream = !strncmp(target, "tcp/", 4);
  int fd, error = has_network();
  if (error) return error;
  // A connection is known to stand only once something has been sent on it, so a bare handshake cannot be tried.
  if (!size || (!stream && strncmp(target, "udp/", 4)) || !parse(target + 4, &address)) return EBADMSG;
  if ((error = open_socket(address.family, stream ? TYPE_STREAM : TYPE_DATAGRAM, 0, &fd))) return error;
  Piece piece = {payload, size};
  size_t sent;
  if (stream) {
    set_time(fd, OPTION_CONNECT_TIMEOUT, &(Duration){1, (uint64_t)timeout * 1000000});
    set_time(fd, OPTION_SEND_TIMEOUT, &(Duration){1, (uint64_t)timeout * 1000000});
    if (!(error = connect_socket(fd, &address))) error = send_on(fd, &piece, 1, 0, &sent);
    *connected = !error;
  } else if (!(error = bind_socket(fd, &(Address){.family = address.family}))) {
    error = send_to(fd, &piece, 1, 0, &address, &sent);
  }
  close(fd);
  return error;
}
