/* Preloaded, it makes every file system one without locks. FLOCK_ERRNO is the error to give. */
#include <errno.h>
#include <stdlib.h>
#include <sys/file.h>

int flock(int fd, int operation) {
  const char *code = getenv("FLOCK_ERRNO");
  (void)fd;
  (void)operation;
  errno = code != NULL ? (int)strtol(code, NULL, 10) : ENOLCK;
  return -1;
}
