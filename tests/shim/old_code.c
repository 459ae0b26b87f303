/* A GSL program that knows nothing of Graft. Its arguments are pairs of an action and a size. It is
 * also built as a plugin. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <gsl/gsl_blas.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_linalg.h>

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static size_t n;
static jmp_buf escape;
static volatile sig_atomic_t signals_caught;

/* Symmetric and positive definite. */
static gsl_matrix *new_matrix(void) {
  gsl_matrix *a = gsl_matrix_alloc(n, n);
  for (size_t i = 0; i < n; ++i)
    for (size_t j = 0; j < n; ++j)
      gsl_matrix_set(a, i, j, i == j ? (double)n : sin((double)(i * j + i + j)));
  return a;
}

/* Prints a result to nine digits, and on a line of its own all its bits. Frees it. */
static void show(const char *what, double value, gsl_matrix *a) {
  unsigned long hash = 0;
  for (size_t k = 0; k < n * n * sizeof(double); ++k)
    hash = hash * 31 + ((const unsigned char *)a->data)[k];
  printf("%s %.9g\nbits of %s %lx\n", what, value, what, hash);
  gsl_matrix_free(a);
}

static void solve(void) {
  gsl_matrix *a = new_matrix();
  gsl_permutation *p = gsl_permutation_alloc(n);
  gsl_vector *b = gsl_vector_alloc(n), *x = gsl_vector_alloc(n);
  int sign = 0;
  gsl_vector_set_all(b, 1);
  errno = 0;
  gsl_linalg_LU_decomp(a, p, &sign);
  gsl_linalg_LU_solve(a, p, b, x);
  if (errno != 0)
    perror("errno has changed");
  show("solve", gsl_linalg_LU_lndet(a) + sign * gsl_blas_dnrm2(x), a);
  gsl_vector_free(x);
  gsl_vector_free(b);
  gsl_permutation_free(p);
}

/* Routines that are not served. They reach served ones by a call, and by a jump. */
static void unserved(void) {
  gsl_matrix *a = new_matrix(), *b = new_matrix();
  gsl_vector scales = gsl_matrix_row(b, 0).vector, x = gsl_matrix_row(b, 1).vector;
  gsl_linalg_cholesky_svx(a, &x);
  gsl_linalg_cholesky_decomp2(a, &scales);
  gsl_matrix_add(a, b);
  show("unserved", gsl_matrix_max(a), a);
  gsl_matrix_free(b);
}

/* Of the lower triangle of a matrix of singular vectors. */
static void eigenvectors(void) {
  gsl_matrix *a = new_matrix(), *vectors = new_matrix();
  gsl_vector *values = gsl_vector_alloc(n), *room = gsl_vector_alloc(n);
  gsl_eigen_symmv_workspace *work = gsl_eigen_symmv_alloc(n);
  gsl_linalg_SV_decomp(a, vectors, values, room);
  gsl_eigen_symmv(a, values, vectors, work);
  show("eigenvectors", gsl_vector_get(values, 0), vectors);
  gsl_eigen_symmv_free(work);
  gsl_vector_free(room);
  gsl_vector_free(values);
  gsl_matrix_free(a);
}

/* A product whose terms cancel, so that only their rounding errors are left. */
static void cancel(void) {
  gsl_matrix *a = new_matrix(), *c = new_matrix();
  gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, 1, a, a, 0, c);
  gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, -1, a, a, 1, c);
  show("cancel", 0, c);
  gsl_matrix_free(a);
}

static void leave(const char *reason, const char *file, int line, int code) {
  printf("handler: %s, %s:%d, code %d\n", reason, file, line, code);
  longjmp(escape, 1); /* NOLINT(modernize-avoid-setjmp-longjmp) */
}

static void fail(void) {
  static gsl_matrix *a;
  a = new_matrix();
  gsl_matrix_set(a, n - 1, n - 1, -1);
  if (setjmp(escape) == 0) /* NOLINT(modernize-avoid-setjmp-longjmp) */
    gsl_linalg_cholesky_decomp(a);
  show("failure", 0, a);
}

static void recover(void) {
  gsl_set_error_handler(leave);
  fail();
}

static void *solve_in_thread(void *unused) {
  solve();
  return unused;
}

static void *multiply_often(void *unused) {
  gsl_matrix *a = new_matrix(), *product = new_matrix();
  for (int k = 0; k < 10000; ++k)
    gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, 1, a, a, 0, product);
  gsl_matrix_free(product);
  gsl_matrix_free(a);
  return unused;
}

static void in_three_threads(void *(*work)(void *)) {
  pthread_t others[3];
  for (int k = 0; k < 3; ++k)
    pthread_create(&others[k], NULL, work, NULL);
  for (int k = 0; k < 3; ++k)
    pthread_join(others[k], NULL);
}

static void threads(void) { in_three_threads(solve_in_thread); }
static void products(void) { in_three_threads(multiply_often); }

static void small_stack(void) {
  pthread_t other;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, (size_t)128 << 10);
  pthread_create(&other, &attributes, solve_in_thread, NULL);
  pthread_join(other, NULL);
  pthread_attr_destroy(&attributes);
}

static void solve_meanwhile(const char *reason, const char *file, int line, int code) {
  printf("handler: %s, %s:%d, code %d\n", reason, file, line, code);
  small_stack();
}

/* Another thread starts and ends within the main thread's first call. */
static void overlap(void) {
  gsl_set_error_handler(solve_meanwhile);
  fail();
}

/* Leaves n MiB of address space free. */
static void limit_memory(void) {
  char pages[32] = "";
  FILE *sizes = fopen("/proc/self/statm", "r");
  if (sizes == NULL || fgets(pages, sizeof pages, sizes) == NULL || fclose(sizes) != 0)
    abort();
  const rlim_t bytes = strtoul(pages, NULL, 10) * sysconf(_SC_PAGESIZE) + (n << 20);
  const struct rlimit limit = {bytes, bytes};
  setrlimit(RLIMIT_AS, &limit);
}

static void leave_group(void) { setpgid(0, 0); }

static void child(void) {
  if (fork() == 0) {
    solve();
    _exit(0);
  }
  wait(NULL);
}

static void libraries(void) {
  char line[1024];
  FILE *maps = fopen("/proc/self/maps", "r");
  while (maps != NULL && fgets(line, sizeof line, maps) != NULL)
    if (strstr(line, " r-xp ") != NULL && strchr(line, '/') != NULL)
      printf("%s", strrchr(line, '/'));
  if (maps != NULL)
    fclose(maps);
}

static void count_signal(int number) { signals_caught += number == SIGUSR1; }

/* Waits for SIGUSR1, and then for any echo of it. */
static void count_signals(void) {
  signal(SIGUSR1, count_signal);
  puts("ready");
  for (int ticks = 0; ticks < 6000 && signals_caught == 0; ++ticks)
    usleep(10000);
  for (int ticks = 0; ticks < 30; ++ticks)
    usleep(10000);
  printf("caught %d\n", (int)signals_caught);
}

static void leave_with_status(void) { exit((int)n); }

int act(int argc, char **argv) { /* NOLINT(misc-use-internal-linkage) */
  static const struct {
    const char *name;
    void (*run)(void);
  } actions[] = {
      {"solve", solve},         {"unserved", unserved},     {"fail", fail},
      {"recover", recover},     {"threads", threads},       {"child", child},
      {"stack", small_stack},   {"limit", limit_memory},    {"group", leave_group},
      {"libraries", libraries}, {"signals", count_signals}, {"exit", leave_with_status},
      {"products", products},   {"overlap", overlap},       {"eigenvectors", eigenvectors},
      {"cancel", cancel}};
  setvbuf(stdout, NULL, _IOLBF, 0);
  for (int k = 1; k + 1 < argc; k += 2) {
    n = strtoul(argv[k + 1], NULL, 10);
    for (size_t i = 0; i < sizeof actions / sizeof actions[0]; ++i)
      if (strcmp(argv[k], actions[i].name) == 0)
        actions[i].run();
  }
  return 0;
}

int main(int argc, char **argv) { return act(argc, argv); }
