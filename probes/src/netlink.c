// One question to the kernel's routing service.
#include "probe.h"
#include <linux/rtnetlink.h>

int ask_kernel(int type, bool all, const void *body, size_t size, void (*report)(struct nlmsghdr *)) {
  struct {
    struct nlmsghdr header;
    char body[32];
  } request = {.header = {NLMSG_LENGTH(size), (uint16_t)type, NLM_F_REQUEST | (all ? NLM_F_DUMP : 0), 1, 0}};
  static uint32_t buffer[8192];
  memcpy(request.body, body, size);
  int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE);
  if (fd < 0) return errno;
  int error = OUTCOME(send(fd, &request, request.header.nlmsg_len, 0));
  for (bool done = false; !error && !done; done |= !all) {
    ssize_t got = recv(fd, buffer, sizeof buffer, 0);
    if (got <= 0) error = got < 0 ? errno : EIO;
    size_t left = got > 0 ? (size_t)got : 0;
    for (struct nlmsghdr *message = (struct nlmsghdr *)buffer; NLMSG_OK(message, left); message = NLMSG_NEXT(message, left)) {
      if (message->nlmsg_type == NLMSG_DONE) done = true;
      else if (message->nlmsg_type == NLMSG_ERROR) error = EIO;
      else report(message);
    }
  }
  close(fd);
  return error;
}
