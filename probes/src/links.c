// Every interface, with or without an address, and what it is plugged into.
#include "probe.h"
#include <linux/net_namespace.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <sys/syscall.h>

static struct rtattr *field_in(void *fields, int left, int type) {
  for (struct rtattr *field = fields; RTA_OK(field, left); field = RTA_NEXT(field, left))
    if ((field->rta_type & NLA_TYPE_MASK) == type) return field;
  return NULL;
}

static struct rtattr *field_below(struct rtattr *nest, int type) {
  return nest ? field_in(RTA_DATA(nest), (int)RTA_PAYLOAD(nest), type) : NULL;
}

static void put_field(const char *key, struct rtattr *field) {
  if (field) put_number(key, *(int *)RTA_DATA(field));
}

// Programs at the two tcx hooks, which netlink does not show. Only a probe on the host asks.
static bool has_programs(int index) {
  enum { QUERY = 16, INGRESS = 46, EGRESS = 47 };
  for (uint32_t hook = INGRESS; careful && hook <= EGRESS; hook++) {
    uint32_t query[16] = {(uint32_t)index, hook};
    if (syscall(SYS_bpf, QUERY, query, sizeof query) == 0 && query[6] > 0) return true;
  }
  return false;
}

static void report_link(struct nlmsghdr *message) {
  struct ifinfomsg *link = NLMSG_DATA(message);
#define FIELD(type) field_in(IFLA_RTA(link), (int)IFLA_PAYLOAD(message), type)
  struct rtattr *name = FIELD(IFLA_IFNAME), *type = field_below(FIELD(IFLA_LINKINFO), IFLA_INFO_KIND);
  struct rtattr *express = field_below(FIELD(IFLA_XDP), IFLA_XDP_ATTACHED);
  put("name", name ? RTA_DATA(name) : "");
  put("type", type ? RTA_DATA(type) : "");
  put_number("index", link->ifi_index);
  put_number("up", !!(link->ifi_flags & IFF_UP));
  put_number("loopback", !!(link->ifi_flags & IFF_LOOPBACK));
  put_field("peer", FIELD(IFLA_LINK));
  put_field("space", FIELD(IFLA_LINK_NETNSID));
  put_field("master", FIELD(IFLA_MASTER));
  if ((express && *(char *)RTA_DATA(express)) || has_programs(link->ifi_index)) put_number("hooked", link->ifi_index);
  row();
}

// A filter needs a queue to hang on.
static void report_queue(struct nlmsghdr *message) {
  struct tcmsg *queue = NLMSG_DATA(message);
  if (queue->tcm_parent != TC_H_INGRESS) return;
  put_number("hooked", queue->tcm_ifindex);
  row();
}

static void report_space(struct nlmsghdr *message) {
  int head = NLMSG_SPACE(sizeof(struct rtgenmsg));
  put_field("space", field_in((char *)message + head, (int)message->nlmsg_len - head, NETNSA_NSID));
}

// links [PID]: `hooked` names one on which a program or a filter may take packets past the firewall. The last `space` is
// the number by which the rows know that process's network namespace.
int do_links(const Step *step) {
  int error = ask_kernel(RTM_GETLINK, true, &(struct ifinfomsg){0}, sizeof(struct ifinfomsg), report_link);
  if (!error && careful) error = ask_kernel(RTM_GETQDISC, true, &(struct tcmsg){0}, sizeof(struct tcmsg), report_queue);
  if (error || !step->count) return error;
  struct {
    uint32_t family;
    struct rtattr field;
    uint32_t pid;
  } question = {0, {RTA_LENGTH(sizeof(uint32_t)), NETNSA_PID}, (uint32_t)number(step->arg[0])};
  return ask_kernel(RTM_GETNSID, false, &question, sizeof question, report_space);
}
