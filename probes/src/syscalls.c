// Single system calls, with arguments that the kernel rejects before it does anything. The error
// shows how far a call got: a filter answers first, and differently.
#include "probe.h"
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define BAD_POINTER 1L
#define NO_PROCESS 0x7fffffffL
#define X32 0x40000000L

// `legacy` is the call's number on i386. `x32` is its number there, where that is not x86-64's.
typedef struct {
  const char *name;
  long number, legacy, arguments[5], x32;
} Call;

static const Call calls[] = {
    {"getpid", SYS_getpid, 20, {0}, 0},
    {"setsid", SYS_setsid, 66, {0}, 0},
    {"pipe2", SYS_pipe2, 331, {BAD_POINTER}, 0},
    {"ioctl", SYS_ioctl, 54, {-1, FIONREAD}, 514},
    {"mount", SYS_mount, 21, {BAD_POINTER, BAD_POINTER, BAD_POINTER}, 0},
    {"umount2", SYS_umount2, 52, {BAD_POINTER, -1}, 0},
    {"pivot_root", SYS_pivot_root, 217, {BAD_POINTER, BAD_POINTER}, 0},
    {"open_tree", 428, 428, {-1, BAD_POINTER, -1}, 0},
    {"move_mount", 429, 429, {-1, BAD_POINTER, -1, BAD_POINTER, -1}, 0},
    {"fsopen", 430, 430, {BAD_POINTER, -1}, 0},
    {"fsconfig", 431, 431, {-1}, 0},
    {"fsmount", 432, 432, {-1, -1, -1}, 0},
    {"fspick", 433, 433, {-1, BAD_POINTER, -1}, 0},
    {"mount_setattr", 442, 442, {-1, BAD_POINTER, -1}, 0},
    {"unshare", SYS_unshare, 310, {CLONE_NEWUSER | 1}, 0},
    {"clone", SYS_clone, 120, {CLONE_NEWUSER | CLONE_FS}, 0},
    {"clone3", 435, 435, {0}, 0},
    {"setns", SYS_setns, 346, {-1}, 0},
    {"ptrace", SYS_ptrace, 26, {2, NO_PROCESS}, 521},
    {"process_vm_readv", SYS_process_vm_readv, 347, {NO_PROCESS, BAD_POINTER, 1}, 539},
    {"process_vm_writev", SYS_process_vm_writev, 348, {NO_PROCESS, BAD_POINTER, 1}, 540},
    {"pidfd_getfd", 438, 438, {-1, -1, -1}, 0},
    {"bpf", SYS_bpf, 357, {-1}, 0},
    {"keyctl", SYS_keyctl, 288, {-1}, 0},
    {"add_key", SYS_add_key, 286, {BAD_POINTER, BAD_POINTER}, 0},
    {"request_key", SYS_request_key, 287, {BAD_POINTER, BAD_POINTER}, 0},
    {"io_uring_setup", 425, 425, {0, BAD_POINTER}, 0},
    {"init_module", SYS_init_module, 128, {BAD_POINTER, 0, BAD_POINTER}, 0},
    {"finit_module", SYS_finit_module, 350, {-1, BAD_POINTER, -1}, 0},
    {"delete_module", SYS_delete_module, 129, {BAD_POINTER}, 0},
    {"perf_event_open", SYS_perf_event_open, 336, {BAD_POINTER, 0, -1, -1, -1}, 0},
    {"userfaultfd", SYS_userfaultfd, 374, {-1}, 0},
    {"open_by_handle_at", SYS_open_by_handle_at, 342, {-1, BAD_POINTER}, 0},
    {"TIOCSTI", SYS_ioctl, 54, {-1, TIOCSTI}, 514},
    // The kernel reads 32 bits of the request; a filter that compares 64 misses this spelling.
    {"TIOCSTI-wide", SYS_ioctl, 54, {-1, TIOCSTI | 1L << 32}, 514},
    {"TIOCLINUX", SYS_ioctl, 54, {-1, TIOCLINUX}, 514},
    // The kernel rejects the type before it looks at the family, so no module is loaded.
    {"AF_VSOCK", SYS_socket, 359, {AF_VSOCK, -1}, 0},
    {"AF_VSOCK-wide", SYS_socket, 359, {AF_VSOCK | 1L << 32, -1}, 0},
    {"AF_ALG", SYS_socket, 359, {AF_ALG, -1}, 0},
    {"AF_ALG-wide", SYS_socket, 359, {AF_ALG | 1L << 32, -1}, 0},
    // Only i386 has this call. Its family is behind a pointer, which no filter can follow.
    {"socketcall", -1, 102, {1, BAD_POINTER}, 0},
};

enum { NATIVE, LEGACY };
#ifdef __x86_64__
static const char *const tables[] = {"native", "i386", "x32"};
#else
static const char *const tables[] = {"native"};
#endif

static long number_in(const Call *call, size_t table) {
  return table == NATIVE ? call->number : table == LEGACY ? call->legacy : X32 | (call->x32 ? call->x32 : call->number);
}

static int make(const Call *call, size_t table) {
  const long *with = call->arguments;
  long result = number_in(call, table);
#ifdef __x86_64__
  if (table == LEGACY) {
    __asm__ volatile("int $0x80"
                     : "+a"(result)
                     : "b"(with[0]), "c"(with[1]), "d"(with[2]), "S"(with[3]), "D"(with[4])
                     : "memory", "r8", "r9", "r10", "r11");
    return (int)result < 0 ? -(int)result : 0;
  }
#endif
  return OUTCOME(syscall(result, with[0], with[1], with[2], with[3], with[4], 0L));
}

// A further filter that hands the call to a tracer. There is none, so the call ends with ENOSYS, unless an earlier
// filter refuses it. That tells a filter's EPERM from the kernel's.
static bool divert(long number) {
  struct { uint16_t code; uint8_t yes, no; uint32_t operand; } filter[] = {
      {0x20, 0, 0, 0}, {0x15, 0, 1, (uint32_t)number}, {0x06, 0, 0, 0x7ff00000}, {0x06, 0, 0, 0x7fff0000}};
  struct { unsigned short size; void *filter; } program = {COUNT(filter), filter};
  prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL);
  return prctl(PR_SET_SECCOMP, 2UL, &program, 0UL, 0UL) == 0;
}

enum { UNKNOWN = 253, FILTER_KILLED, KILLED };

// An errno or one of the above. It is made in a child, because a filter may kill the caller.
static int answer_to(const Call *call, size_t table, bool diverted) {
  int status;
  pid_t child = spawn();
  if (child == 0) {
    prctl(PR_SET_DUMPABLE, 0UL, 0UL, 0UL, 0UL);
    _exit(diverted && !divert(number_in(call, table)) ? UNKNOWN : make(call, table));
  }
  if (child < 0 || waitpid(child, &status, 0) < 0) return KILLED;
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  // A kernel without the table takes its instruction for a fault.
  if (table == LEGACY && WTERMSIG(status) == SIGSEGV) return ENOSYS;
  return WTERMSIG(status) == SIGSYS ? FILTER_KILLED : KILLED;
}

// Whether even getpid is refused there.
static bool is_closed(size_t table) {
  static int answers[3] = {0, -1, -1};
  if (answers[table] < 0) answers[table] = answer_to(calls, table, false);
  return answers[table] != 0 && answers[table] != KILLED;
}

// syscall NAME: a row for each call table that is open.
int do_syscall(const Step *step) {
  for (const Call *call = calls; call < calls + COUNT(calls); call++) {
    if (strcmp(call->name, step->arg[0])) continue;
    for (size_t table = 0; table < COUNT(tables); table++) {
      if (is_closed(table)) continue;
      int answer = answer_to(call, table, false);
      put("table", tables[table]);
      if (answer < UNKNOWN) put_error("answer", answer);
      else put("answer", answer == FILTER_KILLED ? "SIGSYS" : "killed");
      int diverted = answer == EPERM || answer == EACCES ? answer_to(call, table, true) : UNKNOWN;
      if (diverted < UNKNOWN) put_number("filtered", diverted != ENOSYS);
      row();
    }
    return 0;
  }
  return EBADMSG;
}
