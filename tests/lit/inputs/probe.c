// Reports what a process can learn about itself, or does what its first argument says.
// Its constructor does what the macro EARLY says, and reads the clock: calls of one server share that reading.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef EARLY
#define EARLY
#endif
#ifndef VERSION
#define VERSION 1
#endif

static struct timespec born;
static int early_argc;
static char **early_argv, *early_setting;
static long early_stderr_offset;
volatile long kept;

static void *greet(void *text) { return puts(text), NULL; }
static void on_exit_greet(void) { puts("exit handler"); }

__attribute__((constructor)) static void start(int argc, char **argv) {
  clock_gettime(CLOCK_MONOTONIC, &born);
  early_argc = argc, early_argv = argv;
  early_setting = getenv("SETTING");
  early_stderr_offset = lseek(2, 0, SEEK_CUR);
  atexit(on_exit_greet);
  EARLY;
}

static void show_file(const char *path) {
  FILE *file = fopen(path, "r");
  for (int c; (c = getc(file)) != EOF;) putchar(c ? c : '|');
  putchar('\n');
  fclose(file);
}

static void describe(int argc, char **argv, char **envp) {
  char text[4096] = {0};
  for (int i = 0; i < argc; i++) printf("argument [%s] [%s]\n", argv[i], early_argv[i]);
  printf("early %d %s %ld\n", early_argc, early_setting ? early_setting : "-", early_stderr_offset);
  printf("layout %d %d\n", envp == argv + argc + 1, envp == environ);
  for (; *envp; envp++)
    if (!strstr(*envp, "litcheck-")) printf("variable %s\n", *envp);
  printf("name %s %s %s\n", program_invocation_name, program_invocation_short_name, (char *)getauxval(AT_EXECFN));
  printf("file %s\n", readlink("/proc/self/exe", text, sizeof text) > 0 ? text : "?");
  printf("folder %s, umask %o\n", getcwd(text, sizeof text), umask(0));
  show_file("/proc/self/cmdline");
  show_file("/proc/self/comm");
  struct stat status;
  for (int fd = 0; fd < 64; fd++)
    if (!fstat(fd, &status)) printf("stream %d %o %o %d\n", fd, status.st_mode & S_IFMT, fcntl(fd, F_GETFL), fcntl(fd, F_GETFD));
  struct rlimit limit;
  for (int kind = 0; kind < RLIMIT_NLIMITS; kind++) getrlimit(kind, &limit), printf("limit %ld\n", (long)limit.rlim_cur);
  FILE *file = fopen("/proc/self/status", "r");
  while (fgets(text, sizeof text, file))
    if (strstr(text, "SigBlk") || strstr(text, "SigIgn") || strstr(text, "SigCgt") || strstr(text, "TracerPid")) fputs(text, stdout);
  // An error-checking mutex is owned by the thread id that the C library has cached.
  pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  pthread_mutex_lock(&mutex);
  printf("own id %d\n", mutex.__data.__owner == syscall(SYS_gettid));
}

int main(int argc, char **argv, char **envp) {
  const char *order = argc > 1 ? argv[1] : "";
  pthread_t thread;
  if (!strcmp(order, "born")) printf("born %ld.%ld\n", born.tv_sec, born.tv_nsec);
  else if (!strcmp(order, "family")) printf("%d %d\n", getppid(), getpgid(0));
  else if (!strcmp(order, "version")) printf("version %d\n", VERSION);
  else if (!strcmp(order, "exit")) return atoi(argv[2]);
  else if (!strcmp(order, "abort")) setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}), abort();
  else if (!strcmp(order, "thread")) pthread_create(&thread, NULL, greet, "from a thread"), pthread_join(thread, NULL);
  else if (!strcmp(order, "run")) return WEXITSTATUS(system(argv[2]));
  else if (!strcmp(order, "hang")) printf("%d\n", getpid()), fflush(stdout), pause();
#ifndef STATIC
  else if (!strcmp(order, "load")) return !dlopen(argv[2], RTLD_LAZY);
#endif
  else describe(argc, argv, envp);
  return 0;
}
