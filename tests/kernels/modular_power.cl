// Raises numbers to powers modulo others: 64-bit division in a divergent loop.
#include "builtins.clh"

kernel void modular_power(global uint* results, global const uint* bases,
                          global const uint* exponents, global const uint* moduli) {
  const uint i = get_global_id(0);
  const uint modulus = max(moduli[i], 2u);
  ulong result = 1, square = bases[i] % modulus;
  for (uint exponent = exponents[i]; exponent != 0; exponent /= 2) {
    if (exponent % 2 != 0) result = result * square % modulus;
    square = square * square % modulus;
  }
  results[i] = result;
}
