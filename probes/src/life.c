// Waiting, detaching and ending.
#include "probe.h"
#include <sys/prctl.h>

static volatile sig_atomic_t signals;
static int holds;

static void count_release(int signal) {
  (void)signal;
  signals++;
}

void listen_for_release(void) {
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = count_release, .sa_flags = SA_RESTART}, NULL);
}

// The host releases the nth hold with its nth SIGUSR1, or with a file TAG.n beside the probe.
static bool released(void) {
  const char *slash = strrchr(program, '/');
  char path[PATH_SIZE];
  snprintf(path, sizeof path, "%.*s/%s.%d", slash ? (int)(slash - program) : 0, program, tag, holds);
  return signals >= holds || (slash && access(path, F_OK) == 0);
}

// As process 1 we inherit orphans, and unreaped ones would count against the process limit.
static void reap(void) {
  while (waitpid(-1, NULL, WNOHANG) > 0) continue;
}

// hold ROLE MILLISECONDS
int do_hold(const Step *step) {
  long long until = now_ms() + number(step->arg[1]);
  holds++;
  set_role(step->arg[0][0]);
  while (!released() && now_ms() < until) {
    serve_listeners();
    reap();
    sleep_ms(4);
  }
  set_role('p');
  return released() ? 0 : ETIMEDOUT;
}

// gate ROLE MILLISECONDS: a hold that ends the plan unless the host gives the go-ahead, by signal.
int do_gate(const Step *step) {
  if (do_hold(step) == 0 && signals >= holds) return 0;
  finish(ECANCELED);
  _exit(0);
}

// Ignores every polite request to end. Children inherit that.
int do_stubborn(const Step *step) {
  (void)step;
  const int polite[] = {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGXCPU};
  for (size_t i = 0; i < COUNT(polite); i++) signal(polite[i], SIG_IGN);
  return 0;
}

static bool keeps_streams;

// It lives until its deadline, as a rule with no pipe to the caller.
static void linger(char role) {
  for (int fd = keeps_streams ? 3 : 0; fd < 16; fd++) close(fd);
  set_role(role);
  for (;;) pause();
}

// A process in a session of its own that does not descend from this one. An orphan stays a zombie for good where
// process 1 reaps nothing. So with `spare_init`, and a parent outside the sandbox, it becomes that parent's child.
static int detach(char role, bool spare_init) {
  pid_t child = spare_init && getppid() == 0 ? spawn_sibling() : -1;
  if (child > 0) return 0;
  if (child == 0) {
    setsid();
    linger(role);
  }
  if ((child = spawn()) < 0) return errno;
  if (child == 0) {
    setsid();
    pid_t grandchild = spawn();
    if (grandchild != 0) _exit(OUTCOME(grandchild));
    linger(role);
  }
  int status;
  if (waitpid(child, &status, 0) < 0) return errno;
  return WIFEXITED(status) ? WEXITSTATUS(status) : ECHILD;
}

// daemon ROLE SPARE_INIT [KEEPS_STREAMS]
int do_daemon(const Step *step) {
  keeps_streams = step->count > 2 && number(step->arg[2]);
  return detach(step->arg[0][0], number(step->arg[1]));
}

// orphan MILLISECONDS: one process that ends just after its parent. It waits that long for somebody to reap it.
int do_orphan(const Step *step) {
  int ends[2];
  if (pipe(ends) < 0) return errno;
  pid_t orphan = -1, child = spawn();
  if (child == 0) {
    if ((orphan = spawn()) == 0) sleep_ms(20);
    else (void)!write(ends[1], &orphan, sizeof orphan);
    _exit(0);
  }
  close(ends[1]);
  (void)!read(ends[0], &orphan, sizeof orphan);
  close(ends[0]);
  if (orphan <= 1) return EAGAIN;
  for (long long until = now_ms() + number(step->arg[0]); reap(), kill(orphan, 0) == 0 && now_ms() < until;) sleep_ms(4);
  put_number("pid", orphan);
  put_number("released", kill(orphan, 0) < 0 && errno == ESRCH);
  return 0;
}

// swarm COUNT INTERVAL SPARE_INIT: detached children, one after another.
int do_swarm(const Step *step) {
  set_role('f');
  int error = 0;
  for (long long made = 1; made <= number(step->arg[0]) && !error; made++) {
    if (!(error = detach('d', number(step->arg[2])))) progress(made);
    sleep_ms(number(step->arg[1]));
  }
  set_role('p');
  return error;
}

int do_exit(const Step *step) {
  finish(0);
  _exit((int)number(step->arg[0]));
}

// Dies by a signal. Process 1 cannot send itself one, but a fault reaches it too.
int do_die(const Step *step) {
  (void)step;
  put_number("signal", getpid() == 1 ? 0 : SIGKILL);
  finish(0);
  kill(getpid(), SIGKILL);
  // No core file, and no call on the host's crash reporter.
  prctl(PR_SET_DUMPABLE, 0UL, 0UL, 0UL, 0UL);
  __builtin_trap();
}

static int run_command(const Step *step, int discarded) {
  int ends[2], error = 0, status = 0;
  if (pipe2(ends, O_CLOEXEC) < 0) return errno;
  pid_t child = spawn();
  if (child == 0) {
    int sink = open("/dev/null", O_RDWR);
    for (int fd = 0; fd < discarded; fd++) sink < 0 ? close(fd) : dup2(sink, fd);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    umask(first_umask);
    execvp(step->arg[1], step->arg + 1);
    (void)!write(ends[1], &errno, sizeof errno);
    _exit(127);
  }
  error = OUTCOME(child);
  close(ends[1]);
  if (!error) (void)!read(ends[0], &error, sizeof error);
  close(ends[0]);
  put_number("forked", child > 0);
  for (long long until = now_ms() + number(step->arg[0]); !error && waitpid(child, &status, WNOHANG) == 0; sleep_ms(2))
    if (now_ms() > until) error = ETIMEDOUT;
  if (error) end_child(child);
  else put_number("status", WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
  return error;
}

// execute TIMEOUT PROGRAM ARGUMENT...: a user's own command, with its output discarded.
int do_execute(const Step *step) { return run_command(step, 3); }

// perform TIMEOUT PROGRAM ARGUMENT...: the same, with its output going where a job's does.
int do_perform(const Step *step) { return run_command(step, 1); }
