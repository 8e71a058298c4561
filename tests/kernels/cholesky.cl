// Factors one small symmetric matrix for each work-item, in place and in double precision.
#include "builtins.clh"

#define N 6

kernel void cholesky(global double* matrices, double damping) {
  global double(*m)[N] = (global double(*)[N])(matrices + get_global_id(0) * N * N);
  for (int column = 0; column < N; ++column) {
    double pivot = m[column][column] + damping;
    for (int k = 0; k < column; ++k) pivot -= m[column][k] * m[column][k];
    if (!(pivot > 0)) return;
    m[column][column] = pivot = sqrt(pivot);
    for (int row = column + 1; row < N; ++row) {
      double entry = m[row][column];
      for (int k = 0; k < column; ++k) entry -= m[row][k] * m[column][k];
      m[row][column] = entry / pivot;
    }
  }
}
