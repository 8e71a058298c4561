// A program in the form that the simulator runs: relocated, and decoded once.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "gcnc/amdgcn/abi/registers.h"
#include "gcnc/amdgcn/isa/instruction.h"
#include "gcnc/amdgcn/isa/target.h"
#include "gcnc/api/shader.h"
#include "gcnc/sim/simulator.h"
#include "gcnc/support/error.h"

namespace gcnc::sim {

// Ends the load or the run. The wave's loop adds the place.
template <typename... Args>
[[noreturn]] void stop(fmt::format_string<Args...> format, Args&&... args) {
  throwError(ErrorKind::InvalidInput, format, fmt::make_format_args(args...));
}

// Memory that a runtime would own lies at fixed addresses above every buffer, 4 GiB apart.
enum class Region : uint8_t { Scratch, Program, Arguments, DispatchPacket, Queue };
inline constexpr unsigned kRegionCount = 5;
constexpr uint64_t addressOf(Region region) {
  return kScratchAddress + (uint64_t{static_cast<uint8_t>(region)} << 32);
}

// How many registers an instruction reaches, or a wave may.
struct RegisterCounts {
  uint16_t sgprs = 0;
  uint16_t extraSgprs = 0;  // VCC and flat scratch, which come out of the same allocation
  uint16_t vgprs = 0;
};

struct Step {
  isa::Instruction inst;
  uint32_t offset = 0;
  uint32_t nextOffset = 0;
  RegisterCounts reach;
  bool isValid = false;  // whether the chip can run it
};

struct EntryPoint {
  std::string name;
  uint32_t offset = 0;
  abi::KernelDescriptor descriptor;
  unsigned userSgprs = 0;
  Stage stage = Stage::Kernel;
};

struct Code {
  explicit Code(const isa::Target& chip) : target(chip) {}

  // Decodes the first `textBytes` of `bytes`.
  void decode(uint32_t textBytes);
  // The step at a byte offset. The end of the text has one too, whose opcode is Invalid.
  const Step& stepAt(uint64_t offset) const;
  std::string describe(const Step& step) const;
  std::string whyInvalid(const Step& step) const;

  isa::Target target;
  std::vector<uint8_t> bytes;  // text, then data
  bool hasWritableData = false;
  std::vector<EntryPoint> entries;
  std::vector<Step> steps;  // by offset
};

RegisterCounts reachOf(const isa::Instruction& inst, const isa::Target& target);

Code loadElf(std::span<const uint8_t> elf);
Code loadBinary(const ShaderBinary& binary);

}  // namespace gcnc::sim
