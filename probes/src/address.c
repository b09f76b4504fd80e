// Targets: tcp/ADDRESS/PORT, udp/ADDRESS/PORT, icmp/ADDRESS/0, unix/PATH, abstract/NAME.
// /FROM after a port names the one to call from, and %INDEX after an IPv6 address its link. Names are never resolved.
#include "probe.h"
#include <arpa/inet.h>
#include <stddef.h>
#include <sys/un.h>

static bool parse_local(const char *name, size_t offset, Target *target) {
  struct sockaddr_un *local = (struct sockaddr_un *)&target->address;
  size_t size = strlen(name);
  if (size >= sizeof local->sun_path) return false;
  local->sun_family = AF_UNIX;
  memcpy(local->sun_path + offset, name, size);
  target->size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + size + 1);
  return true;
}

static bool parse_internet(const char *text, Target *target) {
  const char *slash = strchr(text, '/');
  char host[INET6_ADDRSTRLEN + 12];
  if (!slash || (size_t)(slash - text) >= sizeof host) return false;
  snprintf(host, sizeof host, "%.*s", (int)(slash - text), text);
  uint16_t port = htons((uint16_t)number(slash + 1));
  const char *from = strchr(slash + 1, '/');
  target->from = from ? htons((uint16_t)number(from + 1)) : 0;
  if (strchr(host, ':')) {
    char *link = host;
    strsep(&link, "%");
    struct sockaddr_in6 *six = (struct sockaddr_in6 *)&target->address;
    *six = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = port, .sin6_scope_id = link ? (uint32_t)number(link) : 0};
    if (target->protocol) target->protocol = IPPROTO_ICMPV6;
    target->size = sizeof *six;
    return inet_pton(AF_INET6, host, &six->sin6_addr) == 1;
  }
  struct sockaddr_in *four = (struct sockaddr_in *)&target->address;
  *four = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = port};
  target->size = sizeof *four;
  return inet_pton(AF_INET, host, &four->sin_addr) == 1;
}

bool parse_target(const char *text, Target *target) {
  *target = (Target){.type = SOCK_STREAM};
  if (!strncmp(text, "unix/", 5)) return parse_local(text + 5, 0, target);
  if (!strncmp(text, "abstract/", 9)) return parse_local(text + 9, 1, target);
  if (!strncmp(text, "tcp/", 4)) return parse_internet(text + 4, target);
  target->type = SOCK_DGRAM;
  if (!strncmp(text, "udp/", 4)) return parse_internet(text + 4, target);
  target->protocol = IPPROTO_ICMP;
  return !strncmp(text, "icmp/", 5) && parse_internet(text + 5, target);
}
