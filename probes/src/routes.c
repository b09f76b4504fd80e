// What the network looks like, found out without sending a packet.
#include "probe.h"
#include <arpa/inet.h>
#include <ifaddrs.h>
#include <linux/rtnetlink.h>
#include <net/if.h>

// route udp/ADDRESS/PORT: connecting a datagram socket only consults the routing table.
int do_route(const Step *step) {
  Target target;
  if (!parse_target(step->arg[0], &target) || target.type != SOCK_DGRAM) return EBADMSG;
  int stream = socket(target.address.ss_family, SOCK_STREAM, 0);
  put_error("stream", OUTCOME(stream));
  if (stream >= 0) close(stream);
  int fd = socket(target.address.ss_family, SOCK_DGRAM, 0);
  put_error("datagram", OUTCOME(fd));
  if (fd < 0) return errno;
  int error = OUTCOME(connect(fd, (struct sockaddr *)&target.address, target.size));
  close(fd);
  return error;
}

static void put_address(const char *key, int family, const void *address) {
  char text[INET6_ADDRSTRLEN];
  if (inet_ntop(family, address, text, sizeof text)) put(key, text);
}

static const void *address_in(const struct sockaddr *socket) {
  if (socket->sa_family == AF_INET) return &((const struct sockaddr_in *)(const void *)socket)->sin_addr;
  return &((const struct sockaddr_in6 *)(const void *)socket)->sin6_addr;
}

int do_interfaces(const Step *step) {
  (void)step;
  struct ifaddrs *all;
  if (getifaddrs(&all) < 0) return errno;
  for (struct ifaddrs *one = all; one; one = one->ifa_next) {
    int family = one->ifa_addr ? one->ifa_addr->sa_family : AF_UNSPEC;
    if (!(one->ifa_flags & IFF_UP) || (family != AF_INET && family != AF_INET6) || !one->ifa_netmask) continue;
    const unsigned char *mask = address_in(one->ifa_netmask);
    int prefix = 0;
    for (int i = 0; i < (family == AF_INET ? 4 : 16); i++) prefix += __builtin_popcount(mask[i]);
    put("name", one->ifa_name);
    put_address("address", family, address_in(one->ifa_addr));
    put_number("prefix", prefix);
    put_number("loopback", !!(one->ifa_flags & IFF_LOOPBACK));
    row();
  }
  freeifaddrs(all);
  return 0;
}

static void report_route(struct nlmsghdr *message) {
  struct rtmsg *route = NLMSG_DATA(message);
  if (route->rtm_type != RTN_UNICAST || (route->rtm_family != AF_INET && route->rtm_family != AF_INET6)) return;
  put_number("family", route->rtm_family == AF_INET ? 4 : 6);
  put_number("prefix", route->rtm_dst_len);
  int left = (int)RTM_PAYLOAD(message);
  for (struct rtattr *field = RTM_RTA(route); RTA_OK(field, left); field = RTA_NEXT(field, left)) {
    if (field->rta_type == RTA_DST) put_address("destination", route->rtm_family, RTA_DATA(field));
    if (field->rta_type == RTA_GATEWAY) put_address("gateway", route->rtm_family, RTA_DATA(field));
    if (field->rta_type == RTA_OIF) put_number("index", *(int *)RTA_DATA(field));
    if (field->rta_type == RTA_VIA || field->rta_type == RTA_MULTIPATH || field->rta_type == RTA_ENCAP) put_number("indirect", 1);
  }
  row();
}

// gateways: the unicast routes of every table.
int do_gateways(const Step *step) {
  (void)step;
  return ask_kernel(RTM_GETROUTE, true, &(struct rtmsg){0}, sizeof(struct rtmsg), report_route);
}
