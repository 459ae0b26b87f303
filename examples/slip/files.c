#include "files.h"

#include <errno.h>
#include <sys/stat.h>

FILE *create_file(const char *directory, const char *name) {
  char path[FILENAME_MAX];
  if (mkdir(directory, 0777) != 0 && errno != EEXIST)
    return NULL;
  if (snprintf(path, sizeof path, "%s/%s", directory, name) < (int)sizeof path)
    return fopen(path, "wb");
  errno = ENAMETOOLONG;
  return NULL;
}

int finish_file(FILE *file) {
  const int failed = ferror(file);
  return fclose(file) != 0 || failed ? -1 : 0;
}

int write_text_matrix(const char *directory, const char *name, const gsl_matrix *matrix) {
  FILE *file = create_file(directory, name);
  if (file == NULL)
    return -1;
  for (size_t i = 0; i < matrix->size1; ++i)
    for (size_t j = 0; j < matrix->size2; ++j)
      fprintf(file, "%.17g%c", gsl_matrix_get(matrix, i, j), j + 1 < matrix->size2 ? ' ' : '\n');
  return finish_file(file);
}

int write_text_vector(const char *directory, const char *name, const gsl_vector *vector) {
  const gsl_matrix_const_view column = gsl_matrix_const_view_vector(vector, vector->size, 1);
  return write_text_matrix(directory, name, &column.matrix);
}

int write_raw_matrix(const char *directory, const char *name, const gsl_matrix *matrix) {
  FILE *file = create_file(directory, name);
  if (file == NULL)
    return -1;
  for (size_t i = 0; i < matrix->size1 && !ferror(file); ++i)
    fwrite(gsl_matrix_const_ptr(matrix, i, 0), sizeof(double), matrix->size2, file);
  return finish_file(file);
}
