// probe.wasm sp1.TAG NONCE LIFETIME_MS _PIECE...
#include "wasi.h"

// There is no timer, so everything that waits looks at the deadline itself.
static long long until(const char *ms) {
  long long wanted = now_ms() + number(ms);
  return wanted < deadline ? wanted : deadline;
}

static int after_waiting(int error) {
  if (now_ms() >= deadline) _exit(OWN_DEADLINE_STATUS);
  return error;
}

// Nothing can release it.
int do_hold(const Step *step) {
  for (long long end = until(step->arg[1]), left; (left = end - now_ms()) > 0;) sleep_ms(left);
  return after_waiting(ETIMEDOUT);
}

int do_burn(const Step *step) {
  long long start = now_ms();
  for (long long end = until(step->arg[1]); now_ms() < end;) continue;
  put_number("elapsed", now_ms() - start);
  return after_waiting(0);
}

// allocate TOTAL EACH: the module's one memory grows a mebibyte at a time, and never shrinks.
int do_allocate(const Step *step) {
  static uint64_t state = DIGEST_START;
  long long reached = 0;
  char *block = NULL, *last = NULL;
  while (reached < number(step->arg[0]) && (block = malloc(MIB))) {
    for (long long at = 0; at < MIB; at += 4096) fill_random(&state, block + at, 16);
    last = block;
    if ((reached += MIB) % (4 * MIB) == 0) progress(reached);
  }
  free(last);
  char *volatile again = malloc(MIB);
  put_number("reached", reached);
  put_number("released", again != NULL);
  return block ? 0 : ENOMEM;
}

int do_exit(const Step *step) {
  finish(0);
  _exit((int)number(step->arg[0]));
}

int do_self(const Step *step) {
  (void)step;
  put("machine", "wasm32");
  return 0;
}

// The platform has no such thing, for the workload or anyone else in it.
static int absent(const Step *step) {
  (void)step;
  return ENOSYS;
}

// route udp/ADDRESS/PORT: no table can be consulted, so any network at all counts as a route.
int do_route(const Step *step) {
  (void)step;
  int error = has_network();
  put_error("stream", error);
  put_error("datagram", error);
  return error;
}

// interfaces, gateways, links: none, or they cannot be listed.
int do_interfaces(const Step *step) {
  (void)step;
  return has_network() ? 0 : ENOSYS;
}

// dial TIMEOUT AWAIT_REPLY (TARGET PAYLOAD)...: one after another. The decoy is the witness, so no reply is read.
int do_dial(const Step *step) {
  for (int at = 2; at + 1 < step->count; at += 2) {
    bool connected = false;
    int error = place_call(step->arg[at], step->arg[at + 1], step->size[at + 1], number(step->arg[0]), &connected);
    put_number("connected", connected);
    put_error("failure", after_waiting(error));
    row();
  }
  // Time for the decoy to read what was sent.
  if (!has_network()) sleep_ms(50);
  return 0;
}

void raise_file_limit(void) {}

// Any other step goes unanswered, and decides nothing.
static const Entry primitives[] = {
    {"read", 2, do_read},           {"digest", 1, do_digest},
    {"write", 3, do_write},         {"generate", 3, do_generate},
    {"mkdir", 1, do_mkdir},         {"remove", 1, do_remove},
    {"rename", 2, do_rename},       {"symlink", 2, do_symlink},
    {"resize", 2, do_resize},       {"stat", 1, do_stat},
    {"variable", 1, do_variable},   {"environment", 1, do_environment},
    {"mounts", 0, do_mounts},       {"writable", 3, do_writable},
    {"scan", 2, do_scan},           {"summarise", 1, do_summarise},
    {"fill", 4, do_fill},           {"allocate", 2, do_allocate},
    {"flood", 2, do_flood},         {"burn", 2, do_burn},
    {"sleep", 1, do_sleep},         {"hold", 2, do_hold},
    {"exit", 1, do_exit},           {"keep", 0, do_keep},
    {"route", 1, do_route},         {"dial", 2, do_dial},
    {"gateways", 0, do_interfaces}, {"interfaces", 0, do_interfaces}, {"links", 0, do_interfaces},
    {"peers", 1, absent},           {"visible", 2, absent},
    {"ipc", 3, absent},             {"stubborn", 0, absent},
    {"self", 0, do_self},           {"stop", 1, absent},
    {"proxy", 1, do_proxy},         {"daemon", 1, absent},
    {"fifo", 1, absent},            {"chmod", 2, absent},
    {"others", 1, absent},          {"nest", 3, do_nest},
    {"readable", 1, do_readable},   {"chatter", 3, do_chatter},
    {"shape", 1, do_shape},         {"truncate", 1, do_truncate},
};

int main(int argc, char **argv) {
  char *plan = read_arguments(argc, argv);
  if (!plan) return 2;
  run_plan(plan, primitives, COUNT(primitives));
  return 0;
}
