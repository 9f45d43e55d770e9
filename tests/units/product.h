#pragma once

#define MATRIX(name, type, rows, columns)                                      \
  typedef type name __attribute__((matrix_type(rows, columns)))

/// An M x K times K x N product, whose operands are widened to Sum.
#define PRODUCT(name, Sum, Left, Right, M, N, K)                               \
  void name(Sum *restrict c, Left *a, Right *b) {                              \
    MATRIX(WideLeft, Sum, M, K);                                               \
    MATRIX(WideRight, Sum, K, N);                                              \
    __builtin_matrix_column_major_store(                                       \
        (WideLeft)__builtin_matrix_column_major_load(a, M, K, M) *             \
            (WideRight)__builtin_matrix_column_major_load(b, K, N, K),         \
        c, M);                                                                 \
  }
