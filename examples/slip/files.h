/* Writes a problem's files into a directory. Each returns 0 or a stream, or else sets errno. */
#ifndef FILES_H
#define FILES_H

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_vector.h>
#include <stdio.h>

FILE *create_file(const char *directory, const char *name);
int finish_file(FILE *file);

int write_text_matrix(const char *directory, const char *name, const gsl_matrix *matrix);
int write_text_vector(const char *directory, const char *name, const gsl_vector *vector);
/* Bare doubles, row by row. */
int write_raw_matrix(const char *directory, const char *name, const gsl_matrix *matrix);

#endif
