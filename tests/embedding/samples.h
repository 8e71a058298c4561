// Shaders of both kinds that reach most of the compiler, with options for each generation.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "gcnc/api/gcnc.h"

namespace gcnc::test {

template <typename T>
T valueOf(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

SpirvShader vertexSample();
SpirvShader fragmentSample();

struct Sample {
  std::string name;
  // Any number of threads may call it at once.
  std::function<absl::StatusOr<SpirvBinary>(Compiler&)> compile;
};

std::vector<Sample> samples();

}  // namespace gcnc::test
