// The probe runs a plan of primitives and reports what the kernel answered. It judges nothing.
// docs/reference/architecture.md describes the protocol; src/probe/steps.ts is the other side of it.
#pragma once
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#ifndef __wasi__
#include <signal.h>
#include <sys/wait.h>
#endif

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define MARK "sp1."
#define RUN_LENGTH 8
#define TAG_LENGTH 12
#define MAX_ARGS 130
#define PATH_SIZE 4096
#define MIB (1024LL * 1024)
#define OWN_DEADLINE_STATUS 113

// plan.c: a step is "name,argument,...", with arguments percent-encoded. A plan is steps joined by "+", cut into pieces.
typedef struct {
  const char *name;
  int count;
  char *arg[MAX_ARGS + 1];
  size_t size[MAX_ARGS];
} Step;
long long number(const char *text);

// A primitive returns 0 or an errno.
typedef int Primitive(const Step *step);
#define OUTCOME(call) ((call) < 0 ? errno : 0)

typedef struct {
  const char *name;
  int arguments;
  Primitive *run;
} Entry;
extern const char *program, *tag, *nonce;
extern long long deadline;
// If set, it may change the arguments of each step, or refuse it with an errno.
extern int (*before_step)(Step *step);
// The plan, or NULL if the command line is not one of ours.
char *read_arguments(int count, char **words);
void run_plan(char *plan, const Entry *primitives, size_t count);

// clock.c
long long now_ms(void);
void sleep_ms(long long ms);

// main.c
extern mode_t first_umask;
void set_role(char role);
pid_t spawn(void);
pid_t spawn_sibling(void);
void end_child(pid_t child);

// reply.c: fields gather until row() or finish() writes them as one line.
#define DIGEST_START 0xcbf29ce484222325ULL
uint64_t digest(uint64_t state, const void *data, size_t size);
void put_bytes(const char *key, const void *value, size_t size);
void put(const char *key, const char *value);
void put_number(const char *key, long long value);
void put_hex(const char *key, uint64_t value);
void put_error(const char *key, int error);
void begin(const char *word);
void row(void);
void finish(int error);

// files.c
void fill_random(uint64_t *state, void *buffer, size_t size);
ssize_t slurp(const char *path, char *buffer, size_t size);
const char *kind_of(mode_t mode);

// careful.c
extern bool careful;
char *pin(int slot, const char *path, char use);

// environment.c
const char *after_scheme(const char *url);
void put_variable(const char *entry);

// login.c
const char *login_in(const char *variable);
void blank_login(const char *login, char *reply, size_t size);

// status.c
void put_identity(const struct stat *status);
void put_rights(const char *path, const struct stat *status);
void put_status(const char *path);
bool may_chmod(const char *path, const struct stat *status, bool may_open);

// descriptors.c: before anything is written.
void note_streams(void);

// shapes.c
const char *shape_of(const char *value);

// fill.c
extern bool keeping;
void progress(long long reached);

// exhaust.c
void raise_soft_limit(int resource);
void raise_file_limit(void);

// search.c
void report_matches(const char *prefix, const char *text, size_t size, const char *where);

// address.c
typedef struct {
  int type, protocol;
  socklen_t size;
  struct sockaddr_storage address;
  // The port to call from, or 0 for any.
  uint16_t from;
} Target;
bool parse_target(const char *text, Target *target);

// netlink.c: `report` gets each answer. The body has at most 32 bytes.
struct nlmsghdr;
int ask_kernel(int type, bool all, const void *body, size_t size, void (*report)(struct nlmsghdr *));

// Called while waiting, and at the probe's own deadline.
void serve_listeners(void);
void resume_stopped(void);

Primitive do_read, do_digest, do_write, do_generate, do_mkdir, do_remove, do_rename, do_symlink, do_fifo, do_resize, do_truncate,
    do_chmod, do_stat, do_nest, do_descriptors;
Primitive do_self, do_mounts, do_environment, do_variable, do_shape, do_proxy, do_random, do_careful;
Primitive do_list, do_writable, do_readable, do_scan, do_folders, do_linked;
Primitive do_peers, do_others, do_visible, do_stop;
Primitive do_dial, do_talk, do_require, do_listen, do_route, do_interfaces, do_gateways, do_links;
Primitive do_keep, do_fork, do_allocate, do_fill, do_open;
Primitive do_flood, do_chatter, do_burn, do_stream, do_summarise;
Primitive do_sleep, do_hold, do_gate, do_stubborn, do_daemon, do_swarm, do_exit, do_die, do_execute;
Primitive do_perform;
Primitive do_orphan, do_ipc, do_syscall;
void listen_for_release(void);
