// The entry points, and the dispatch that their waves share.
#include "gcnc/sim/interpreter/interpreter.h"

#include <algorithm>

#include "gcnc/amdgcn/abi/frame.h"
#include "gcnc/sim/interpreter/wave.h"
#include "gcnc/support/error.h"

namespace gcnc::sim {
namespace {

uint64_t wordOf(const std::vector<uint64_t>& words, size_t index) {
  return index < words.size() ? words[index] : 0;
}

void runToEnd(std::deque<InterpreterWave>& waves) {
  while (!std::ranges::all_of(waves, &InterpreterWave::isDone)) {
    for (InterpreterWave& wave : waves) wave.run();
  }
}

void runWorkgroup(InterpreterDispatch& dispatch) {
  const auto [width, height, depth] = dispatch.workgroupSize;
  const uint32_t workitems = width * height * depth;
  std::deque<InterpreterWave> waves;
  for (uint32_t first = 0; first < workitems; first += dispatch.laneCount) {
    waves.emplace_back(dispatch, first, std::min(workitems - first, dispatch.laneCount),
                       std::span(&dispatch.launch.arguments, 1));
  }
  runToEnd(waves);
}

std::vector<Evaluation> evaluateLanes(const ir::Function& fn,
                                      std::span<const std::vector<Bits>> arguments, Memory* memory,
                                      const InterpreterOptions& options, unsigned laneCount) {
  const auto lanes = static_cast<uint32_t>(arguments.size());
  GCNC_CHECK(lanes >= 1 && lanes <= laneCount);
  Memory empty;
  const KernelLaunch launch{.gridSize = {lanes, 1, 1}, .workgroupSize = {lanes, 1, 1}};
  InterpreterDispatch dispatch(fn, launch, memory != nullptr ? *memory : empty, options, laneCount);
  dispatch.startWorkgroup({});
  InterpreterWave wave(dispatch, 0, lanes, arguments);
  try {
    while (!wave.isDone()) wave.run();
  } catch (const InterpreterFault&) {
    wave.results.assign(lanes, {});
  }
  std::vector<Evaluation> evaluations;
  evaluations.reserve(lanes);
  for (std::vector<Bits>& results : wave.results)
    evaluations.push_back({dispatch.outcome, std::move(results)});
  return evaluations;
}

}  // namespace

bool Bits::isDefined() const {
  return std::ranges::all_of(undefined, [](uint64_t word) { return word == 0; });
}

bool Bits::allows(const Bits& actual) const {
  for (size_t i = 0; i < std::max(words.size(), actual.words.size()); ++i) {
    if (((wordOf(words, i) ^ wordOf(actual.words, i)) & ~wordOf(undefined, i)) != 0) return false;
  }
  return true;
}

std::string toString(const Bits& bits) {
  std::string digits;
  for (size_t digit = std::max<size_t>(bits.words.size(), 1) * 16; digit-- > 0;) {
    const auto nibbleOf = [&](const std::vector<uint64_t>& words) {
      return wordOf(words, digit / 16) >> (digit % 16 * 4) & 15;
    };
    digits += nibbleOf(bits.undefined) != 0 ? "?" : fmt::format("{:x}", nibbleOf(bits.words));
  }
  return "0x" + digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
}

bool Evaluation::allows(const Evaluation& actual) const {
  if (!isMeaningful()) return true;
  return actual.fault.empty() && std::ranges::equal(results, actual.results, &Bits::allows);
}

InterpreterDispatch::InterpreterDispatch(const ir::Function& fn, const KernelLaunch& launch,
                                         Memory& memory, const InterpreterOptions& options,
                                         unsigned laneCount)
    : fn(fn),
      launch(launch),
      memory(memory),
      options(options),
      laneCount(laneCount),
      staticLdsBytes(fn.attributes.reservedLdsBytes) {
  if (launch.frame != nullptr) {
    staticLdsBytes = launch.frame->ldsBytes;
    constantData = memory.upload(launch.frame->constantData);
    return;
  }
  const auto& globals = fn.module.globals;
  globalAddresses.resize(globals.size());
  uint32_t dynamicAlign = 1;
  for (size_t i = 0; i < globals.size(); ++i) {
    const ir::Global& global = globals[i];
    if (global.space != AddressSpace::Local) {
      const bool isLow = global.space == AddressSpace::Constant32;
      globalAddresses[i] =
          memory.allocate(global.bytes, isLow ? Memory::Placement::Low : Memory::Placement::High);
      std::ranges::copy(global.data, memory.bytes(globalAddresses[i]).begin());
    } else if (global.bytes == 0) {
      dynamicAlign = std::max(dynamicAlign, global.align);
    } else {
      globalAddresses[i] = alignUp(staticLdsBytes, global.align);
      staticLdsBytes = globalAddresses[i] + global.bytes;
    }
  }
  staticLdsBytes = alignUp(staticLdsBytes, dynamicAlign);
  for (size_t i = 0; i < globals.size(); ++i) {
    if (globals[i].space == AddressSpace::Local && globals[i].bytes == 0)
      globalAddresses[i] = staticLdsBytes;
  }
}

InterpreterDispatch::~InterpreterDispatch() {
  if (constantData != 0) memory.release(constantData);
  for (size_t i = 0; i < globalAddresses.size(); ++i) {
    if (fn.module.globals[i].space != AddressSpace::Local) memory.release(globalAddresses[i]);
  }
}

void InterpreterDispatch::startWorkgroup(std::array<uint32_t, 3> id) {
  workgroupId = id;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const uint32_t size = launch.workgroupSize[axis];
    workgroupSize[axis] = std::min(size, launch.gridSize[axis] - id[axis] * size);
  }
  lds.resize(0);
  lds.resize(size_t{staticLdsBytes} + launch.dynamicLdsBytes);
}

const Plan& InterpreterDispatch::planOf(const ir::Function& function) {
  return plans_.try_emplace(&function, function, laneCount).first->second;
}

Evaluation evaluate(const ir::Function& fn, const std::vector<Bits>& arguments, Memory* memory,
                    const InterpreterOptions& options) {
  return std::move(evaluateLanes(fn, {&arguments, 1}, memory, options, 1)[0]);
}

std::vector<Evaluation> evaluateWave(const ir::Function& fn,
                                     const std::vector<std::vector<Bits>>& argumentsOfLanes,
                                     Memory* memory, const InterpreterOptions& options) {
  return evaluateLanes(fn, argumentsOfLanes, memory, options, options.waveSize);
}

Outcome interpretKernel(const ir::Function& kernel, const KernelLaunch& launch, Memory& memory,
                        const InterpreterOptions& options) {
  InterpreterDispatch dispatch(kernel, launch, memory, options, options.waveSize);
  const auto groupsAlong = [&](unsigned axis) {
    return divideUp(launch.gridSize[axis], launch.workgroupSize[axis]);
  };
  try {
    for (uint32_t z = 0; z < groupsAlong(2); ++z) {
      for (uint32_t y = 0; y < groupsAlong(1); ++y) {
        for (uint32_t x = 0; x < groupsAlong(0); ++x) {
          dispatch.startWorkgroup({x, y, z});
          runWorkgroup(dispatch);
        }
      }
    }
  } catch (const InterpreterFault&) {
    GCNC_CHECK(!dispatch.outcome.fault.empty());
  }
  return std::move(dispatch.outcome);
}

}  // namespace gcnc::sim
