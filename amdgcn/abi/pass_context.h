// What every target pass is given.
#pragma once

#include <cstdint>
#include <span>

#include "gcnc/amdgcn/abi/frame.h"
#include "gcnc/amdgcn/abi/hardware_config.h"
#include "gcnc/amdgcn/isa/program.h"
#include "gcnc/amdgcn/isa/target.h"
#include "gcnc/ir/function.h"

namespace gcnc::exec {
struct WaveGraph;
}

namespace gcnc::abi {

// The OS of LLVM's triple, which decides where inputs lie.
enum class Os : uint8_t { None, Amdhsa, Mesa3d, Amdpal };

struct PassOptions {
  Os os = Os::None;
  bool optimizes = true;  // false at -O0
  bool usesGreedyBanks = true;
  bool widensUniform16BitOps = false;
  bool verifies = false;
  bool keepsDeadResults = false;  // when single passes run on MIR
  uint32_t constant32HighBits = 0;
  // For tests of coverage. Unless one is empty, a rule adds 1 to its place whenever it fires.
  std::span<uint64_t> legalityRuleCounts;
  std::span<uint64_t> selectionRuleCounts;
};

struct PassContext {
  ir::Function& fn;
  const isa::Target& target;
  const PassOptions& options;
  Arena& scratch;  // reset after each pass
  Frame frame{fn.arena};
  exec::WaveGraph* waveGraph = nullptr;
  isa::Program program{fn.arena};
  isa::Image image{fn.arena};
  HardwareConfig config{};  // the last pass fills it
};

}  // namespace gcnc::abi
