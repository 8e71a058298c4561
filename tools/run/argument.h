// A kernel argument written as text, in the notation of piglit's OpenCL tests:
//   float2 1.5 -2            a value
//   buffer int[4] 1 2 3 4    a buffer and its contents, which may also be `repeat 1 2` or `random`
//   buffer int[4] NULL       that much LDS
// Expected contents may end in `tolerance 0.1` or `tolerance 2 ulp`.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gcnc/sim/simulator.h"

namespace gcnc::run {

struct ScalarType {
  enum Kind : uint8_t { Signed, Unsigned, Float };

  std::string_view name;
  Kind kind;
  unsigned bytes;
};

struct Argument {
  enum class Kind : uint8_t { Value, Buffer, Lds };

  // Buffers without contents hold zeros.
  static absl::StatusOr<Argument> parse(std::string_view text);

  // Adds it to `arguments`, and gives its address if it is a buffer.
  uint64_t bind(sim::Memory& memory, sim::Arguments& arguments) const;
  // `actual` is as large as `bytes`. The first gives an empty string if they agree.
  std::string firstDifference(std::span<const uint8_t> actual) const;
  std::string format(std::span<const uint8_t> actual) const;

  Kind kind = Kind::Value;
  ScalarType type{};
  unsigned components = 1;  // a vector of three takes the room of four
  std::vector<uint8_t> bytes;
  double tolerance = 0;
  bool toleranceIsUlps = false;
};

}  // namespace gcnc::run
