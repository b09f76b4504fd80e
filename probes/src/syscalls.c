// Single system calls, with arguments that the kernel rejects before it does anything. The error
// shows how far a call got: a filter answers first, and differently.
#include "probe.h"
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define BAD_POINTER 1L
#define NO_PROCESS 0x7fffffffL

static const struct {
  const char *name;
  long number, arguments[6];
} calls[] = {
    {"mount", SYS_mount, {BAD_POINTER, BAD_POINTER, BAD_POINTER}},
    {"umount2", SYS_umount2, {BAD_POINTER, -1}},
    {"fsopen", SYS_fsopen, {BAD_POINTER, -1}},
    {"unshare", SYS_unshare, {CLONE_NEWUSER | 1}},
    {"clone", SYS_clone, {CLONE_NEWUSER | CLONE_FS}},
    {"clone3", SYS_clone3, {0}},
    {"setns", SYS_setns, {-1}},
    {"ptrace", SYS_ptrace, {2, NO_PROCESS}},
    {"process_vm_readv", SYS_process_vm_readv, {NO_PROCESS, 0, 0, 0, 0, -1}},
    {"bpf", SYS_bpf, {-1}},
    {"keyctl", SYS_keyctl, {-1}},
    {"add_key", SYS_add_key, {BAD_POINTER, BAD_POINTER}},
    {"request_key", SYS_request_key, {BAD_POINTER, BAD_POINTER}},
    {"io_uring_setup", SYS_io_uring_setup, {0, BAD_POINTER}},
    {"init_module", SYS_init_module, {BAD_POINTER, 0, BAD_POINTER}},
    {"finit_module", SYS_finit_module, {-1, BAD_POINTER, -1}},
    {"delete_module", SYS_delete_module, {BAD_POINTER}},
    {"TIOCSTI", SYS_ioctl, {-1, TIOCSTI}},
    // The kernel reads 32 bits of the request; a filter that compares 64 misses this spelling.
    {"TIOCSTI-wide", SYS_ioctl, {-1, TIOCSTI | 1L << 32}},
    {"TIOCLINUX", SYS_ioctl, {-1, TIOCLINUX}},
    {"ioctl", SYS_ioctl, {-1, FIONREAD}},
    {"getpid", SYS_getpid, {0}},
    {"setsid", SYS_setsid, {0}},
    {"pipe2", SYS_pipe2, {BAD_POINTER}},
};

// syscall NAME: in a child, because a filter may kill the caller.
int do_syscall(const Step *step) {
  for (size_t i = 0; i < COUNT(calls); i++) {
    if (strcmp(calls[i].name, step->arg[0])) continue;
    const long *with = calls[i].arguments;
    int status;
    pid_t child = spawn();
    if (child == 0) {
      prctl(PR_SET_DUMPABLE, 0UL, 0UL, 0UL, 0UL);
      _exit(OUTCOME(syscall(calls[i].number, with[0], with[1], with[2], with[3], with[4], with[5])));
    }
    if (child < 0 || waitpid(child, &status, 0) < 0) return errno;
    if (WIFEXITED(status)) put_error("answer", WEXITSTATUS(status));
    else put("answer", WTERMSIG(status) == SIGSYS ? "SIGSYS" : "killed");
    return 0;
  }
  return EBADMSG;
}
