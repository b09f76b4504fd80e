// What `harden` and copies need to do with folders, and Node cannot. This never runs in a sandbox that is under test.
//
//   folders watch PATH...   prints "ready", and when its input ends one word for each path: read, unread or unknown
//   folders empty FOLDER    removes all that is in it, for a caller who does not own those files
//   folders mimic FROM TO   gives TO the owner and mode of FROM, for such a caller too
//
// None follows a link.
#include <errno.h>
#include <ftw.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

// Watches are counted for each user, and the user's other programs need theirs.
#define MOST_WATCHES 4096
#define MOST_ENTRIES 200000
#define MOST_PATHS 32
#define OPEN_FOLDERS 64

static int queue, watches, entries;

static int add_watch(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status;
  if (++entries > MOST_ENTRIES || kind == FTW_DNR || kind == FTW_NS) return 1;
  if (kind != FTW_D && place->level > 0) return 0;
  // An engine opens what it mounts. So a single file counts only once it is read.
  unsigned events = IN_ACCESS | IN_DONT_FOLLOW | (kind == FTW_D ? IN_OPEN : 0);
  return ++watches > MOST_WATCHES || inotify_add_watch(queue, path, events) < 0;
}

// Empties the queue. A full queue counts as a read.
static bool was_read(int from) {
  static char buffer[65536] __attribute__((aligned(8)));
  bool found = false;
  for (ssize_t size; (size = read(from, buffer, sizeof buffer)) > 0;) {
    const struct inotify_event *event;
    for (char *at = buffer; at < buffer + size; at += sizeof *event + event->len) {
      event = (const struct inotify_event *)at;
      found |= event->mask & (IN_ACCESS | IN_Q_OVERFLOW) || (event->mask & (IN_OPEN | IN_ISDIR)) == IN_OPEN;
    }
  }
  return found;
}

static int watch(int count, char **paths) {
  int queues[MOST_PATHS];
  for (int at = 0; at < count && at < MOST_PATHS; at++) {
    int before = watches;
    entries = 0;
    queue = inotify_init1(IN_NONBLOCK);
    if (queue >= 0 && nftw(paths[at], add_watch, OPEN_FOLDERS, FTW_PHYS) != 0) {
      close(queue);
      queue = -1;
      watches = before;
    }
    queues[at] = queue;
  }
  // The walks have read every folder themselves.
  for (int at = 0; at < count && at < MOST_PATHS; at++)
    if (queues[at] >= 0) was_read(queues[at]);
  puts("ready");
  fflush(stdout);
  while (getchar() != EOF) continue;
  for (int at = 0; at < count; at++)
    puts(at >= MOST_PATHS || queues[at] < 0 ? "unknown" : was_read(queues[at]) ? "read" : "unread");
  return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind;
  return place->level > 0 && remove(path) < 0 ? -1 : 0;
}

int main(int count, char **words) {
  if (count >= 2 && !strcmp(words[1], "watch")) return watch(count - 2, words + 2);
  errno = EINVAL;
  if (count >= 3 && !strcmp(words[1], "empty") &&
      nftw(words[2], remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) == 0)
    return 0;
  struct stat real;
  if (count >= 4 && !strcmp(words[1], "mimic") && lstat(words[2], &real) == 0 && lchown(words[3], real.st_uid, real.st_gid) == 0 &&
      chmod(words[3], real.st_mode & 07777) == 0)
    return 0;
  fprintf(stderr, "folders: %s\n", strerror(errno));
  return 1;
}
