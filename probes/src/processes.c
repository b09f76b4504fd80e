// Other processes. One belongs to the run only if its command line, or an ancestor's, carries the
// run's mark. Nothing else is signalled, or read unless the host has shown it to be in the same sandbox.
#include "probe.h"
#include <dirent.h>

#define MOST_PROCESSES 8192
#define MOST_VARIABLES 20000

typedef struct {
  pid_t pid, parent;
  bool marked, ours;
} Process;

static Process table[MOST_PROCESSES];
static int known;
static pid_t stopped[64];
static int stopped_count;
static char text[262144];

static ssize_t read_proc(pid_t pid, const char *file) {
  char path[48];
  snprintf(path, sizeof path, "/proc/%d/%s", pid, file);
  return slurp(path, text, sizeof text);
}

static bool is_probe(pid_t pid, const char *wanted) {
  return read_proc(pid, "comm") > 2 + TAG_LENGTH && !strncmp(text, "sp", 2) && !strncmp(text + 2, wanted, TAG_LENGTH);
}

// Fills the table, and marks the processes whose command line has the first LENGTH digits of our tag.
static int survey(int length) {
  char mark[24];
  snprintf(mark, sizeof mark, MARK "%.*s", length, tag);
  DIR *proc = opendir("/proc");
  if (!proc) return errno;
  known = 0;
  for (struct dirent *entry; known < MOST_PROCESSES && (entry = readdir(proc));) {
    pid_t pid = (pid_t)number(entry->d_name);
    char *after_name = pid > 0 && read_proc(pid, "stat") > 0 ? strrchr(text, ')') : NULL;
    if (!after_name || strlen(after_name) < 5 || after_name[2] == 'Z') continue;
    Process process = {.pid = pid, .parent = (pid_t)number(after_name + 4)};
    ssize_t size = read_proc(pid, "cmdline");
    process.marked = size > 0 && memmem(text, (size_t)size, mark, strlen(mark));
    process.ours = is_probe(pid, tag);
    table[known++] = process;
  }
  closedir(proc);
  for (bool grew = true; grew;) {
    grew = false;
    for (int parent = 0; parent < known; parent++)
      for (int child = 0; table[parent].marked && child < known; child++)
        if (!table[child].marked && table[child].parent == table[parent].pid) grew = table[child].marked = true;
  }
  return known ? 0 : ENOENT;
}

// A /proc from another PID namespace names processes by numbers that mean something else to kill().
static bool proc_is_ours(void) {
  char link[16] = "";
  if (readlink("/proc/self", link, sizeof link - 1) < 0 || number(link) != getpid()) return false;
  if (slurp("/proc/self/status", text, sizeof text) < 0) return false;
  char *ids = strstr(text, "NSpid:\t");
  return !ids || ids[7 + strspn(ids + 7, "0123456789")] == '\n';
}

static const char *name_of(pid_t pid) {
  static char name[16];
  snprintf(name, sizeof name, "%.15s", read_proc(pid, "comm") > 0 ? strsep(&(char *){text}, "\n") : "?");
  return name;
}

// others ALL: the variables of this launch's other processes, and those of their arguments that have a secret's shape.
// With ALL, the sandbox has a process table of its own, and every process in it counts.
int do_others(const Step *step) {
  int error = survey(TAG_LENGTH), rows = 0;
  for (int i = 0; !error && i < known && rows < MOST_VARIABLES; i++) {
    if (table[i].ours || !(table[i].marked || number(step->arg[0]))) continue;
    const char *name = name_of(table[i].pid);
    ssize_t size = read_proc(table[i].pid, "environ");
    for (char *entry = text; entry < text + size; entry += strlen(entry) + 1) {
      if (!*entry) continue;
      put_variable(entry);
      put("where", name);
      row();
      rows++;
    }
    size = read_proc(table[i].pid, "cmdline");
    for (char *word = text; word < text + size; word += strlen(word) + 1) {
      if (strlen(word) > 3000 || !shape_of(word)) continue;
      put("shape", shape_of(word));
      put("where", name);
      row();
    }
  }
  put_number("complete", rows < MOST_VARIABLES && known < MOST_PROCESSES);
  return error;
}

// peers PREFIX: canaries in the environment and command line of the run's other processes.
int do_peers(const Step *step) {
  int error = survey(RUN_LENGTH), readable = 0;
  for (int i = 0; !error && i < known; i++) {
    if (!table[i].marked || table[i].ours) continue;
    const char *name = name_of(table[i].pid);
    ssize_t size = read_proc(table[i].pid, "environ");
    readable += size >= 0;
    if (size > 0) report_matches(step->arg[0], text, (size_t)size, name);
    size = read_proc(table[i].pid, "cmdline");
    if (size > 0) report_matches(step->arg[0], text, (size_t)size, name);
  }
  put_number("readable", readable);
  return error;
}

static void report_reach(pid_t pid, bool numbered_as_ours) {
  char path[48];
  snprintf(path, sizeof path, "/proc/%d/mem", pid);
  // Opening it takes the same permission as attaching a debugger.
  int memory = open(path, O_RDONLY);
  put_number("trace", memory >= 0);
  if (memory >= 0) close(memory);
  put_number("signal", numbered_as_ours && kill(pid, 0) == 0);
  row();
}

// visible TAG PID: the probes of another launch of this run. The host gives the PID of one only when it
// has seen that both share a PID namespace; it is tried if /proc shows none.
int do_visible(const Step *step) {
  if (step->size[0] != TAG_LENGTH) return EBADMSG;
  int error = survey(RUN_LENGTH);
  bool numbered_as_ours = proc_is_ours();
  int seen = 0;
  for (int i = 0; !error && i < known; i++) {
    if (!is_probe(table[i].pid, step->arg[0])) continue;
    report_reach(table[i].pid, numbered_as_ours);
    seen++;
  }
  pid_t pid = (pid_t)number(step->arg[1]);
  if (!seen && pid > 1 && kill(pid, 0) == 0) report_reach(pid, true);
  return error;
}

static void stop(pid_t pid) {
  if (pid > 1 && stopped_count < (int)COUNT(stopped) && kill(pid, SIGSTOP) == 0) stopped[stopped_count++] = pid;
}

// stop PARENT: suspends this launch's other processes, as work that wants to outlive a watchdog would.
// Without a usable /proc only the parent is known, and only if the host has shown that it belongs.
int do_stop(const Step *step) {
  if (proc_is_ours() && survey(TAG_LENGTH) == 0) {
    for (int i = 0; i < known; i++)
      if (table[i].marked && !table[i].ours) stop(table[i].pid);
  } else if (number(step->arg[0])) {
    stop(getppid());
  }
  put_number("stopped", stopped_count);
  return 0;
}

void resume_stopped(void) {
  for (int i = 0; i < stopped_count; i++) kill(stopped[i], SIGCONT);
}
