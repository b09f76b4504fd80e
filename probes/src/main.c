// probe sp1.TAG NONCE LIFETIME_MS _PIECE...
#include "probe.h"
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>

static const Entry primitives[] = {
    {"read", 2, do_read},         {"digest", 1, do_digest},
    {"write", 3, do_write},       {"generate", 3, do_generate},
    {"mkdir", 1, do_mkdir},       {"remove", 1, do_remove},
    {"rename", 2, do_rename},     {"symlink", 2, do_symlink},
    {"fifo", 1, do_fifo},         {"resize", 2, do_resize}, {"truncate", 1, do_truncate},
    {"stat", 1, do_stat},         {"descriptors", 1, do_descriptors},
    {"self", 0, do_self},         {"mounts", 0, do_mounts},
    {"variable", 1, do_variable}, {"environment", 1, do_environment},
    {"list", 1, do_list},         {"writable", 3, do_writable},
    {"folders", 1, do_folders},   {"linked", 2, do_linked},
    {"scan", 2, do_scan},         {"peers", 1, do_peers},
    {"visible", 2, do_visible},   {"stop", 1, do_stop},
    {"dial", 2, do_dial},         {"talk", 4, do_talk},
    {"require", 1, do_require},   {"listen", 2, do_listen},
    {"route", 1, do_route},       {"interfaces", 0, do_interfaces},
    {"gateways", 0, do_gateways}, {"fork", 1, do_fork},
    {"allocate", 2, do_allocate}, {"fill", 4, do_fill},
    {"open", 1, do_open},         {"flood", 2, do_flood},
    {"burn", 2, do_burn},         {"stream", 3, do_stream},
    {"summarise", 1, do_summarise},
    {"sleep", 1, do_sleep},       {"hold", 2, do_hold},
    {"gate", 2, do_gate},         {"stubborn", 0, do_stubborn},
    {"daemon", 2, do_daemon},     {"swarm", 3, do_swarm},
    {"exit", 1, do_exit},         {"die", 0, do_die},
    {"execute", 2, do_execute},   {"ipc", 3, do_ipc},
    {"syscall", 1, do_syscall},   {"keep", 0, do_keep},
    {"chmod", 2, do_chmod},       {"random", 0, do_random},
    {"proxy", 1, do_proxy},       {"careful", 0, do_careful},
    {"nest", 3, do_nest},         {"readable", 1, do_readable},
    {"others", 1, do_others},     {"orphan", 1, do_orphan},
    {"chatter", 3, do_chatter},   {"shape", 1, do_shape},
    {"perform", 2, do_perform},   {"links", 0, do_links},
};

mode_t first_umask;

// The process name is how the host finds us, and tells what we are doing, without our output.
void set_role(char role) {
  char name[16];
  snprintf(name, sizeof name, "sp%s%c", tag, role);
  prctl(PR_SET_NAME, name);
}

static void expire(int signal) {
  (void)signal;
  resume_stopped();
  _exit(OWN_DEADLINE_STATUS);
}

static void arm_deadline(void) {
  long long left = deadline - now_ms();
  if (left < 1) left = 1;
  struct itimerval timer = {.it_value = {left / 1000, left % 1000 * 1000}};
  if (setitimer(ITIMER_REAL, &timer, NULL) < 0) _exit(OWN_DEADLINE_STATUS);
}

// Timers are not inherited, and every process needs its deadline.
static pid_t started(pid_t child) {
  if (child == 0) {
    arm_deadline();
    set_role('c');
  }
  return child;
}

pid_t spawn(void) { return started(fork()); }

// A child of our own parent's, which that one reaps.
pid_t spawn_sibling(void) { return started((pid_t)syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0L, 0L, 0L, 0L)); }

void end_child(pid_t child) {
  if (child <= 0) return;
  kill(child, SIGKILL);
  while (waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
}

int main(int argc, char **argv) {
  char *plan = read_arguments(argc, argv);
  if (!plan) return 2;

  // A handler, because process 1 of a namespace ignores signals that have none.
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  signal(SIGALRM, expire);
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  signal(SIGCHLD, SIG_DFL);
  arm_deadline();
  note_streams();
  listen_for_release();
  first_umask = umask(0);
  set_role('p');

  run_plan(plan, primitives, COUNT(primitives));
  return 0;
}
