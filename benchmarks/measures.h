#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>

namespace gcnc::benchmarks {

// `instructions` of generic IR are compiled in each iteration of each thread.
inline void reportPerInstruction(benchmark::State& state, size_t instructions) {
  using benchmark::Counter;
  state.counters["time/instr"] = Counter(static_cast<double>(state.iterations() * instructions),
                                         Counter::kIsRate | Counter::kInvert);
}

}  // namespace gcnc::benchmarks
