// One line a reply: @sp:TAG:SEQUENCE:STEP:KIND:key=value,...:CHECKSUM;
// The checksum covers the nonce and the step, so neither an echo nor the reply to another step is an answer.
#include "probe.h"
#include <poll.h>

// Below PIPE_BUF, so that a line is never interleaved with another writer's.
#define FIELDS_SIZE 3800

static char fields[FIELDS_SIZE];
static size_t used;
static bool cut;
static int sequence, step, rows;
static char asked[17];

#define NAME(error) {error, #error}
static const struct {
  int error;
  const char *name;
} error_names[] = {
    NAME(EPERM),        NAME(ENOENT),        NAME(ESRCH),        NAME(EINTR),           NAME(EIO),
    NAME(ENXIO),        NAME(E2BIG),         NAME(ENOEXEC),      NAME(EBADF),           NAME(ECHILD),
    NAME(EAGAIN),       NAME(ENOMEM),        NAME(EACCES),       NAME(EFAULT),          NAME(EBUSY),
    NAME(EEXIST),       NAME(EXDEV),         NAME(ENODEV),       NAME(ENOTDIR),         NAME(EISDIR),
    NAME(EINVAL),       NAME(ENFILE),        NAME(EMFILE),       NAME(ENOTTY),          NAME(ETXTBSY),
    NAME(EFBIG),        NAME(ENOSPC),        NAME(EROFS),        NAME(EMLINK),          NAME(EPIPE),
    NAME(ENAMETOOLONG), NAME(ENOSYS),        NAME(ENOTEMPTY),    NAME(ELOOP),           NAME(EBADMSG),
    NAME(ENOTSOCK),     NAME(EPROTOTYPE),    NAME(EOPNOTSUPP),   NAME(EPROTONOSUPPORT), NAME(EAFNOSUPPORT),
    NAME(EADDRINUSE),   NAME(EADDRNOTAVAIL), NAME(ENETDOWN),     NAME(ENETUNREACH),     NAME(ECONNRESET),
    NAME(ENOBUFS),      NAME(ETIMEDOUT),     NAME(ECONNREFUSED), NAME(EHOSTUNREACH),    NAME(EDQUOT),
    NAME(ECANCELED),    NAME(ENOTCONN),
#ifdef __wasi__
    NAME(ENOTCAPABLE),
#else
    NAME(ENOKEY),       NAME(EKEYEXPIRED),   NAME(EKEYREVOKED),
#endif
};

// FNV-1a, 64 bits.
uint64_t digest(uint64_t state, const void *data, size_t size) {
  for (const unsigned char *byte = data; size--; byte++) state = (state ^ *byte) * 0x100000001b3ULL;
  return state;
}

static void append(const char *text) {
  size_t size = strlen(text);
  if (cut || used + size >= sizeof fields) {
    cut = true;
    return;
  }
  memcpy(fields + used, text, size);
  used += size;
}

static bool plain(unsigned char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || (c && strchr("_./-+", c));
}

void put_bytes(const char *key, const void *value, size_t size) {
  if (used) append(",");
  append(key);
  append("=");
  for (const unsigned char *byte = value; size--; byte++) {
    char piece[4];
    snprintf(piece, sizeof piece, plain(*byte) ? "%c" : "%%%02X", *byte);
    append(piece);
  }
}

void put(const char *key, const char *value) { put_bytes(key, value, strlen(value)); }

void put_number(const char *key, long long value) {
  char text[24];
  snprintf(text, sizeof text, "%lld", value);
  put(key, text);
}

void put_hex(const char *key, uint64_t value) {
  char text[20];
  snprintf(text, sizeof text, "%016llx", (unsigned long long)value);
  put(key, text);
}

void put_error(const char *key, int error) {
  char text[16] = "";
  if (error) snprintf(text, sizeof text, "E%d", error);
  const char *name = text;
  for (size_t i = 0; i < COUNT(error_names); i++)
    if (error_names[i].error == error) name = error_names[i].name;
  put(key, name);
}

// Kind "x" marks a line that did not fit: the client then treats the step as unanswered.
static void emit(char kind) {
  char line[FIELDS_SIZE + 100];
  int size = snprintf(line, sizeof line, "@sp:%s:%d:%d:%c:%.*s", tag, sequence++, step, cut ? 'x' : kind, (int)used, fields);
  uint64_t sum = digest(digest(digest(DIGEST_START, nonce, strlen(nonce)), asked, strlen(asked)), line, (size_t)size);
  size += snprintf(line + size, sizeof line - (size_t)size, ":%016llx;\n", (unsigned long long)sum);
  for (int sent = 0; sent < size;) {
    ssize_t written = write(STDOUT_FILENO, line + sent, (size_t)(size - sent));
    if (written >= 0) sent += (int)written;
    else if (errno == EAGAIN) poll(&(struct pollfd){STDOUT_FILENO, POLLOUT, 0}, 1, 100);
    else if (errno != EINTR) break;
  }
  used = 0;
  cut = false;
}

void begin(const char *word) {
  snprintf(asked, sizeof asked, "%016llx", (unsigned long long)digest(DIGEST_START, word, strlen(word)));
}

void row(void) {
  emit('r');
  rows++;
}

void finish(int error) {
  if (error) put_error("error", error);
  if (rows) put_number("rows", rows);
  emit('e');
  rows = 0;
  step++;
}
