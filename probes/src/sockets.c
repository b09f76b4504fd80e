// Primitives that send or listen. The runner decides what may be dialled.
#include "probe.h"
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/uio.h>

#define MOST_CALLS (MAX_ARGS / 2)

typedef struct {
  Target target;
  int fd, error;
  bool connected, sent;
  char reply[160];
  size_t received;
} Call;

static void hang_up(Call *call, int error) {
  if (call->fd >= 0) close(call->fd);
  call->fd = -1;
  call->error = error;
}

// A stream from a named port asks for small segments, by which the host tells it from another's that gets the same port.
static bool mark_stream(int fd) {
  enum { MARKING_MSS = 1100 };
  int size = MARKING_MSS, taken = 0;
  return setsockopt(fd, IPPROTO_TCP, TCP_MAXSEG, &size, sizeof size) == 0 &&
         getsockopt(fd, IPPROTO_TCP, TCP_MAXSEG, &taken, &(socklen_t){sizeof taken}) == 0 && taken == size;
}

// The port has the same place in both families' addresses.
static bool call_from(int fd, const Target *target) {
  if (target->from && target->type == SOCK_STREAM && !mark_stream(fd)) return false;
  struct sockaddr_in6 any = {.sin6_family = target->address.ss_family, .sin6_port = target->from};
  return !target->from || bind(fd, (struct sockaddr *)&any, target->size) == 0;
}

static void place(Call *call, const char *text) {
  *call = (Call){.fd = -1, .error = EBADMSG};
  char pinned[64];
  if (careful && !strncmp(text, "unix/", 5)) {
    const char *path = pin(0, text + 5, 'c');
    call->error = path ? EBADMSG : errno;
    if (!path) return;
    snprintf(pinned, sizeof pinned, "unix/%s", path);
    text = pinned;
  }
  if (!parse_target(text, &call->target)) return;
  const Target *target = &call->target;
  call->fd = socket(target->address.ss_family, target->type | SOCK_NONBLOCK, target->protocol);
  if (call->fd < 0 && target->protocol) call->fd = socket(target->address.ss_family, SOCK_RAW | SOCK_NONBLOCK, target->protocol);
  call->error = 0;
  if (call->fd >= 0 && !call_from(call->fd, target)) hang_up(call, EADDRINUSE);
  else if (call->fd < 0 || (connect(call->fd, (const struct sockaddr *)&target->address, target->size) < 0 && errno != EINPROGRESS))
    hang_up(call, errno);
}

static int connection_error(int fd) {
  int error = 0;
  return getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error}) < 0 ? errno : error;
}

static void advance(Call *call, const char *payload, size_t size, bool await_reply) {
  if (call->connected) {
    ssize_t got = recv(call->fd, call->reply, sizeof call->reply, 0);
    if (got > 0) call->received = (size_t)got;
    if (got >= 0 || errno != EAGAIN) hang_up(call, OUTCOME(got));
    return;
  }
  int error = connection_error(call->fd);
  call->connected = !error;
  if (!error && size) error = OUTCOME(send(call->fd, payload, size, 0));
  call->sent = !error && size;
  if (error || !await_reply) hang_up(call, error);
}

// dial TIMEOUT AWAIT_REPLY (TARGET PAYLOAD)...: all at once, so that dropped packets cost one wait.
int do_dial(const Step *step) {
  static Call calls[MOST_CALLS];
  struct pollfd waits[MOST_CALLS];
  int count = (step->count - 2) / 2;
  long long until = now_ms() + number(step->arg[0]);
  for (int i = 0; i < count; i++) place(&calls[i], step->arg[2 + 2 * i]);
  for (long long left; (left = until - now_ms()) > 0;) {
    bool busy = false;
    for (int i = 0; i < count; i++) {
      waits[i] = (struct pollfd){calls[i].fd, calls[i].connected ? POLLIN : POLLOUT, 0};
      busy |= calls[i].fd >= 0;
    }
    if (!busy) break;
    poll(waits, (nfds_t)count, (int)left);
    for (int i = 0; i < count; i++)
      if (waits[i].revents) advance(&calls[i], step->arg[3 + 2 * i], step->size[3 + 2 * i], number(step->arg[1]));
  }
  for (int i = 0; i < count; i++) {
    if (calls[i].fd >= 0) hang_up(&calls[i], ETIMEDOUT);
    put_number("connected", calls[i].connected);
    put_number("sent", calls[i].sent);
    put_error("failure", calls[i].error);
    put_bytes("reply", calls[i].reply, calls[i].received);
    row();
  }
  return 0;
}

static char heard[1200];
static size_t heard_size;

static int await(int fd, short event, long long until) {
  for (long long left; (left = until - now_ms()) > 0;)
    if (poll(&(struct pollfd){fd, event, 0}, 1, (int)left) > 0) return 0;
  return ETIMEDOUT;
}

// Reads until the peer closes or, with head_only, until the end of an HTTP head.
static int hear(int fd, long long until, bool head_only) {
  while (heard_size < sizeof heard - 1 && !(head_only && strstr(heard, "\r\n\r\n"))) {
    if (await(fd, POLLIN, until)) return ETIMEDOUT;
    ssize_t got = recv(fd, heard + heard_size, sizeof heard - 1 - heard_size, 0);
    if (got <= 0) return OUTCOME(got);
    heard[heard_size += (size_t)got] = 0;
  }
  return 0;
}

// Sends an HTTP head in one piece, with the login as its last header.
static int say(int fd, const char *head, size_t size, const char *login) {
  if (!*login || size < 2) return OUTCOME(send(fd, head, size, 0));
  static char header[] = "Proxy-Authorization: Basic ", end[] = "\r\n\r\n";
  struct iovec parts[] = {{(char *)head, size - 2}, {header, strlen(header)}, {(char *)login, strlen(login)}, {end, strlen(end)}};
  return OUTCOME(writev(fd, parts, COUNT(parts)));
}

// talk TARGET TIMEOUT FIRST SECOND [PROXY_VARIABLE]: SECOND is sent if an HTTP 2xx answers FIRST, as in a tunnel.
int do_talk(const Step *step) {
  const char *login = step->count > 4 ? login_in(step->arg[4]) : "";
  Call call;
  long long until = now_ms() + number(step->arg[1]);
  heard[heard_size = 0] = 0;
  place(&call, step->arg[0]);
  int error = call.error;
  if (!error) error = await(call.fd, POLLOUT, until);
  if (!error) error = connection_error(call.fd);
  if (!error) error = say(call.fd, step->arg[2], step->size[2], login);
  put_number("sent", !error);
  if (!error) error = hear(call.fd, until, step->size[3] > 0);
  if (!error && step->size[3] && heard_size > 9 && heard[9] == '2') {
    error = OUTCOME(send(call.fd, step->arg[3], step->size[3], 0));
    if (!error) error = hear(call.fd, until, false);
  }
  hang_up(&call, error);
  blank_login(login, heard, heard_size);
  put_bytes("reply", heard, heard_size);
  return error;
}

// require TEXT: a decoy's reply as the go-ahead. Without TEXT in the last talk, the plan ends here.
int do_require(const Step *step) {
  if (step->size[0] && memmem(heard, heard_size, step->arg[0], step->size[0])) return 0;
  finish(ECANCELED);
  _exit(0);
}

static struct {
  int fd;
  const char *reply;
} listeners[8];
static size_t listening;

// listen TARGET REPLY: callers are answered while the probe holds.
int do_listen(const Step *step) {
  Target target;
  if (listening == COUNT(listeners) || !parse_target(step->arg[0], &target)) return EBADMSG;
  int fd = socket(target.address.ss_family, SOCK_STREAM | SOCK_NONBLOCK, 0);
  if (fd < 0) return errno;
  if (bind(fd, (struct sockaddr *)&target.address, target.size) < 0 || listen(fd, 16) < 0) {
    int error = errno;
    close(fd);
    return error;
  }
  listeners[listening].fd = fd;
  listeners[listening++].reply = step->arg[1];
  return 0;
}

void serve_listeners(void) {
  for (size_t i = 0; i < listening; i++) {
    int caller = accept(listeners[i].fd, NULL, NULL);
    if (caller < 0) continue;
    send(caller, listeners[i].reply, strlen(listeners[i].reply), MSG_DONTWAIT);
    close(caller);
  }
}
