// y = A * x in double precision, for a matrix in compressed rows.
#include "builtins.clh"

kernel void sparse_multiply(global double* y, global const uint* rowStarts,
                            global const uint* columns, global const double* entries,
                            global const double* x, uint rows) {
  const uint row = get_global_id(0);
  if (row >= rows) return;
  double sum = 0;
  for (uint i = rowStarts[row]; i < rowStarts[row + 1]; ++i) sum += entries[i] * x[columns[i]];
  y[row] = sum;
}
