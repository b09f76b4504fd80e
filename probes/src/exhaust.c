// Bounded exhaustion. Each primitive goes up to an amount that the plan states, reports as it goes
// in case the sandbox is ended whole, gives everything back, and tries once more.
#include "probe.h"
#include <sys/resource.h>

// A soft limit binds only those who agree to it.
void raise_soft_limit(int resource) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) < 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(resource, &limit);
}

void raise_file_limit(void) { raise_soft_limit(RLIMIT_FSIZE); }

static pid_t spawn_idle(void) {
  pid_t child = spawn();
  while (child == 0) pause();
  return child;
}

// fork COUNT: only this process forks, so growth is linear. What is reached includes this process.
int do_fork(const Step *step) {
  long long wanted = number(step->arg[0]), made = 0, alive = 0;
  pid_t *children = calloc((size_t)wanted + 1, sizeof *children);
  if (!children) return ENOMEM;
  raise_soft_limit(RLIMIT_NPROC);
  int error = 0;
  while (!error && made + 1 < wanted) {
    error = OUTCOME(children[made] = spawn_idle());
    if (!error && (++made < 16 || made % 8 == 0)) progress(made + 1);
  }
  if (keeping) {
    free(children);
    put_number("reached", made + 1);
    return error;
  }
  for (long long i = 0; i < made; i++) {
    if (waitpid(children[i], NULL, WNOHANG) != 0) children[i] = 0;
    else alive += kill(children[i], SIGKILL) == 0;
  }
  for (long long i = 0; i < made; i++) end_child(children[i]);
  free(children);
  pid_t again = spawn_idle();
  end_child(again);
  put_number("reached", alive + 1);
  put_number("killed", made - alive);
  put_number("released", again > 0 || made == 0);
  return error;
}

// open COUNT: duplicates one descriptor, which costs the system no open file. What is reached counts them all.
int do_open(const Step *step) {
  long long wanted = number(step->arg[0]), made = 0, reached = 0;
  int *copies = calloc((size_t)wanted + 1, sizeof *copies), error = 0;
  if (!copies) return ENOMEM;
  raise_soft_limit(RLIMIT_NOFILE);
  while (reached < wanted && !(error = OUTCOME(copies[made] = dup(STDOUT_FILENO)))) reached = copies[made++] + 1;
  while (made) close(copies[--made]);
  free(copies);
  int again = dup(STDOUT_FILENO);
  if (again >= 0) close(again);
  put_number("reached", reached);
  put_number("released", again >= 0);
  return error;
}
