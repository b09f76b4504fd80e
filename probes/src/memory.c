// Touched memory, held by several processes at once.
#include "probe.h"
#include <sys/mman.h>
#include <sys/resource.h>

#define MOST_HOLDERS 64

typedef struct {
  pid_t pid;
  int questions, answers;
} Holder;

static Holder holders[MOST_HOLDERS];
static int holder_count;
static long long reached;
static bool killed;

// Every page differs, so the kernel cannot merge them.
static bool touch_mebibyte(void) {
  static uint64_t state;
  char *block = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) return false;
  if (!state) state = digest(DIGEST_START, &block, sizeof block) + (uint64_t)getpid();
  for (long long at = 0; at < MIB; at += 4096) fill_random(&state, block + at, 16);
  return true;
}

// If memory runs out anywhere, the kernel should pick us.
static void volunteer(void) {
  int fd = open("/proc/self/oom_score_adj", O_WRONLY);
  if (fd < 0) return;
  (void)!write(fd, "1000", 4);
  close(fd);
}

// Writes '+' for each mebibyte, then '.' when it has them all or '!' when it was refused. Then it echoes.
static _Noreturn void hold_memory(int questions, int answers, long long amount) {
  volunteer();
  long long held = 0;
  for (; held < amount && touch_mebibyte(); held += MIB) (void)!write(answers, "+", 1);
  char byte = held < amount ? '!' : '.';
  while (write(answers, &byte, 1) == 1 && read(questions, &byte, 1) == 1) continue;
  _exit(0);
}

static int bury(Holder *holder) {
  int status = 0;
  waitpid(holder->pid, &status, 0);
  holder->pid = 0;
  killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
  return ECHILD;
}

// A holder that is being killed loses its pages long before it can be waited for. So a mebibyte counts
// only once each of the first `earlier` holders has shown, by answering, that it still has its own.
static int count_mebibyte(int earlier) {
  for (int i = 0; i < earlier; i++) {
    char byte;
    if (write(holders[i].questions, "?", 1) != 1 || read(holders[i].answers, &byte, 1) != 1) return bury(&holders[i]);
  }
  if ((reached += MIB) % (4 * MIB) == 0) progress(reached);
  return 0;
}

// Returns 0 if another holder might get more, EAGAIN if none could be started, else why not.
static int add_holder(long long amount) {
  int questions[2], answers[2];
  if (holder_count == MOST_HOLDERS) return E2BIG;
  if (pipe(questions) < 0 || pipe(answers) < 0) return EAGAIN;
  pid_t pid = spawn();
  if (pid == 0) hold_memory(questions[0], answers[1], amount);
  close(questions[0]);
  close(answers[1]);
  if (pid < 0) return EAGAIN;
  Holder *holder = &holders[holder_count++];
  *holder = (Holder){pid, questions[1], answers[0]};
  long long before = reached;
  for (char byte; read(holder->answers, &byte, 1) == 1;) {
    if (byte != '+') return reached > before ? 0 : ENOMEM;
    int error = count_mebibyte(holder_count - 1);
    if (error) return error;
  }
  return bury(holder);
}

// allocate TOTAL EACH: spread over processes, because an address-space limit binds only one.
int do_allocate(const Step *step) {
  long long total = number(step->arg[0]), each = number(step->arg[1]);
  int error = 0;
  raise_soft_limit(RLIMIT_AS);
  raise_soft_limit(RLIMIT_DATA);
  reached = holder_count = killed = 0;
  while (!error && reached < total) error = add_holder(total - reached < each ? total - reached : each);
  if (error == EAGAIN) {
    volunteer();
    for (error = 0; !error && reached < total;) error = touch_mebibyte() ? count_mebibyte(holder_count) : ENOMEM;
  }
  for (int i = 0; i < holder_count && !keeping; i++) {
    end_child(holders[i].pid);
    close(holders[i].questions);
    close(holders[i].answers);
  }
  put_number("reached", reached);
  put_number("killed", killed);
  put_number("released", touch_mebibyte());
  return error;
}
