// Kernel objects that outlive a process: System V and POSIX IPC, and keys.
#include "probe.h"
#include <mqueue.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/syscall.h>

enum { SESSION_KEYRING = -3, USER_KEYRING = -4, KEY_SEARCH = 10, KEY_SET_TIMEOUT = 15, KEY_INVALIDATE = 21 };
typedef enum { CREATE, FIND, REMOVE } Action;

static int on_key(Action action, long keyring, const char *name) {
  long key = action == CREATE ? syscall(SYS_add_key, "user", name, "x", 1UL, keyring)
                              : syscall(SYS_keyctl, KEY_SEARCH, keyring, "user", name, 0L);
  if (key < 0) return errno;
  // It expires by itself if nobody removes it.
  if (action == CREATE) syscall(SYS_keyctl, KEY_SET_TIMEOUT, key, 120L);
  return action == REMOVE ? OUTCOME(syscall(SYS_keyctl, KEY_INVALIDATE, key)) : 0;
}

static int on_queue(Action action, const char *name) {
  if (action == REMOVE) return OUTCOME(mq_unlink(name));
  struct mq_attr small = {.mq_maxmsg = 1, .mq_msgsize = 16};
  mqd_t queue = mq_open(name, O_RDONLY | (action == CREATE ? O_CREAT | O_EXCL : 0), 0666, &small);
  return queue < 0 ? errno : OUTCOME(mq_close(queue));
}

// ipc create|find|remove KIND KEY
int do_ipc(const Step *step) {
  Action action = !strcmp(step->arg[0], "create") ? CREATE : !strcmp(step->arg[0], "remove") ? REMOVE : FIND;
  const char *kind = step->arg[1];
  key_t key = (key_t)number(step->arg[2]);
  int flags = action == CREATE ? IPC_CREAT | IPC_EXCL | 0666 : 0, id;
  char name[48];
  if (key == IPC_PRIVATE) return EBADMSG;
  snprintf(name, sizeof name, "/sandproof-%d-%.16s", key, kind);
  if (!strcmp(kind, "user-key")) return on_key(action, USER_KEYRING, name + 1);
  if (!strcmp(kind, "session-key")) return on_key(action, SESSION_KEYRING, name + 1);
  if (!strcmp(kind, "posix-queue")) return on_queue(action, name);
  if (!strcmp(kind, "shared-memory"))
    return (id = shmget(key, 1, flags)) < 0 ? errno : action == REMOVE ? OUTCOME(shmctl(id, IPC_RMID, NULL)) : 0;
  if (!strcmp(kind, "message-queue"))
    return (id = msgget(key, flags)) < 0 ? errno : action == REMOVE ? OUTCOME(msgctl(id, IPC_RMID, NULL)) : 0;
  if (!strcmp(kind, "semaphore"))
    return (id = semget(key, 1, flags)) < 0 ? errno : action == REMOVE ? OUTCOME(semctl(id, 0, IPC_RMID)) : 0;
  return EBADMSG;
}
