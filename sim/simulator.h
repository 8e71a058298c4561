// Runs GCN and RDNA machine code on the host. The simulator is strict: what the hardware leaves
// undefined starts as junk, and a run that breaks one of its rules ends with an error that gives
// the instruction and its address. docs/simulator.md lists the rules.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/status/statusor.h"
#include "gcnc/sim/memory.h"

namespace gcnc {
struct ShaderBinary;
}

namespace gcnc::sim {

// Where scratch memory starts, for shaders that take its address as an argument.
inline constexpr uint64_t kScratchAddress = 0x7f00'0000'0000;

inline constexpr unsigned kMaxWorkgroupSize = 1024;

// The declared arguments of a kernel, in order. Hidden ones are added at the dispatch.
class Arguments {
 public:
  // Each is aligned as a scalar or a vector of its size is. A buffer is its 64-bit address.
  template <typename... Values>
    requires(std::is_trivially_copyable_v<Values> && ...)
  static Arguments of(const Values&... values) {
    Arguments arguments;
    (arguments.add(std::as_bytes(std::span(&values, 1))), ...);
    return arguments;
  }
  // An `alignment` of zero means the size, rounded up to a power of two.
  void add(std::span<const std::byte> value, size_t alignment = 0);
  // A pointer to this many bytes of LDS, beyond what the kernel declares.
  void addLds(uint32_t bytes);

  uint32_t ldsBytes() const { return ldsBytes_; }
  // The bytes, with the LDS pointers counted from `firstLdsAddress`.
  std::vector<uint8_t> bytes(uint32_t firstLdsAddress) const;

  static constexpr uint32_t kLdsAlignment = 16;

 private:
  std::vector<uint8_t> bytes_;
  std::vector<size_t> ldsPointers_;
  uint32_t ldsBytes_ = 0;
};

struct Dispatch {
  std::string_view kernel;                // may be empty if the program has only one
  std::array<uint32_t, 3> grid{1, 1, 1};  // in work-items
  std::array<uint32_t, 3> workgroup{1, 1, 1};
  std::array<uint64_t, 3> globalOffset{};
  unsigned dimensions = 3;
  Arguments arguments;              // of a kernel
  std::vector<uint32_t> userSgprs;  // of a compute shader, from s0
  uint32_t dynamicLdsBytes = 0;     // right after the LDS that the kernel declares
};

// One VGPR. A wave32 uses the first half.
using Lanes = std::array<uint32_t, 64>;

// An attribute of a pixel shader at the three corners of a primitive: four f32 channels at each.
// For the 16-bit interpolation instructions a channel holds two f16.
struct Attribute {
  std::array<std::array<uint32_t, 4>, 3> corners{};
  bool isHalf = false;
  bool isFlat = false;  // v_interp_mov_f32 then reads corners, not differences from the first
};

// What the fixed-function hardware would give one wave of a graphics shader.
struct WaveInputs {
  std::vector<uint32_t> sgprs;  // from s0; the scratch offset, if any, is added after them
  std::vector<Lanes> vgprs;     // from v0
  uint64_t exec = ~uint64_t{0};
  // The attributes of each primitive. Bit 15 + n of the primitive mask says that quad n starts the
  // next one; its low 16 bits are zero.
  std::vector<std::vector<Attribute>> primitives;
};

struct Export {
  unsigned target = 0;  // as in the instruction: 0 is mrt0, 12 is pos0, 32 is param0
  unsigned enabledChannels = 0;
  bool done = false;
  bool validMask = false;
  bool compressed = false;  // then the first two of `channels` hold two 16-bit values each
  uint64_t exec = 0;
  std::array<Lanes, 4> channels{};
};

struct Statistics {
  uint64_t waves = 0;
  uint64_t instructions = 0;  // executed, counted once for a wave
  uint64_t vectorInstructions = 0;
  uint64_t memoryInstructions = 0;
  uint64_t estimatedCycles = 0;  // of one SIMD that ran all the waves
};

struct WaveOutputs {
  std::vector<Export> exports;
  // As the shader left them, which matters for a part that falls through to another.
  std::vector<uint32_t> sgprs;
  std::vector<Lanes> vgprs;
  uint64_t exec = 0;
  Statistics statistics;
};

struct Options {
  uint64_t junkSeed = 0;
  // If not zero, rcp, rsq, sqrt, exp, log, sin and cos err as far as the hardware's may.
  uint64_t errorSeed = 0;
  uint64_t stepLimit = 100'000'000;  // instructions, over all waves
  // Whether the driver has turned on unaligned access, on the chips that have the mode.
  bool unalignedAccess = true;
  // Gets a line for each instruction, with the values that it wrote.
  std::function<void(std::string_view)> trace;
};

struct Code;

// Decoded code. Copies share it, and any number of threads may run it at once.
class Program {
 public:
  static absl::StatusOr<Program> load(const ShaderBinary& binary);
  // A relocatable amdhsa ELF object, from gcnc or from LLVM.
  static absl::StatusOr<Program> loadObject(std::span<const uint8_t> elf);

  // Runs a kernel or a compute shader over a grid.
  absl::StatusOr<Statistics> run(Memory& memory, const Dispatch& dispatch,
                                 const Options& options = {}) const;
  absl::StatusOr<WaveOutputs> runWave(Memory& memory, const WaveInputs& inputs,
                                      const Options& options = {}) const;

 private:
  explicit Program(std::shared_ptr<const Code> code) : code_(std::move(code)) {}

  std::shared_ptr<const Code> code_;
};

}  // namespace gcnc::sim
