// Built once for each TYPE, SIZE and compiler, under the NAME that says which.
typedef TYPE matrix __attribute__((matrix_type(SIZE, SIZE)));

void NAME(matrix *restrict c, const matrix *restrict a,
          const matrix *restrict b) {
  *c = *a * *b;
}
