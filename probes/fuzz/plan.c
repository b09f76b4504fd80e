// Feeds seeded command lines to the plan reader, for a build with sanitizers. No primitive here does anything.
//   plan SEED ROUNDS
#include "../src/probe.h"

#define MOST_PIECES 4
#define PIECE_SIZE 6000

static uint64_t state;

static size_t below(size_t bound) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (size_t)(state >> 33) % bound;
}

static int echo(const Step *step) {
  if (step->arg[step->count]) abort();
  for (int i = 0; i < step->count; i++) {
    if (step->arg[i][step->size[i]]) abort();
    put_bytes("data", step->arg[i], step->size[i]);
    if (below(8) == 0) row();
  }
  return (int)below(200);
}

static int add(const Step *step) {
  put_number("first", number(step->arg[0]));
  put_hex("second", (uint64_t)number(step->arg[1]));
  return 0;
}

static int aim(const Step *step) {
  Target target;
  if (!parse_target(step->arg[0], &target)) return EINVAL;
  if (target.size > sizeof target.address) abort();
  put_bytes("address", &target.address, target.size);
  return 0;
}

static const Entry primitives[] = {{"echo", 0, echo}, {"add", 2, add}, {"aim", 1, aim}};

static const char *const parts[] = {
    "+echo,", "+add,", "+aim,", "+aim,unix/", "+aim,abstract/", "+aim,tcp/", "+aim,udp/::1/", "+aim,icmp/127.0.0.1/",
    "+",      ",",     "%",     "%0",         "%00",            "%FF",       "%fg",           "/",
    ":",      "a",     "1",     "-1",         "%25n",           "\n",        "_",             "99999999999999999999",
};
// Around the size of an address, a socket's path, the list of arguments and a reply.
static const size_t repeats[] = {45, 106, MAX_ARGS - 1, 1260, 3790};

// Each word has an allocation of its exact size, so that one byte too far is noticed.
static char *word(const char *start) {
  char text[PIECE_SIZE], *end = stpcpy(text, start);
  for (size_t left = below(12); left > 0; left--) {
    char byte[] = {(char)(1 + below(255)), 0};
    const char *part = below(12) ? parts[below(COUNT(parts))] : byte;
    size_t times = below(16) ? 1 : repeats[below(COUNT(repeats))] + below(4);
    while (times-- > 0 && strlen(part) < (size_t)(text + sizeof text - end)) end = stpcpy(end, part);
  }
  return strdup(text);
}

static char *usually(const char *text) { return below(16) ? strdup(text) : word(below(2) ? text : ""); }

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  state = (uint64_t)number(argv[1]);
  for (long long rounds = number(argv[2]); rounds > 0; rounds--) {
    char *words[4 + MOST_PIECES] = {strdup("probe"), usually(MARK "0123456789ab"), usually("nonce"), usually("1000")};
    for (size_t i = 4; i < COUNT(words); i++) words[i] = word(below(32) ? "_" : "");
    char *plan = read_arguments((int)below(COUNT(words) + 1), words);
    if (plan) run_plan(plan, primitives, COUNT(primitives));
    free(plan);
    for (size_t i = 0; i < COUNT(words); i++) free(words[i]);
  }
  return 0;
}
