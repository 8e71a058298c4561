#include "gcnc/tests/random/launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "gcnc/amdgcn/abi/kernel_arguments.h"
#include "gcnc/sim/floats.h"
#include "gcnc/support/bits.h"
#include "gcnc/tests/random/dice.h"

namespace gcnc::random {
namespace {

using Bytes = std::vector<uint8_t>;

void put(Bytes& bytes, size_t offset, uint64_t value, size_t size) {
  bytes.resize(std::max(bytes.size(), offset + size));
  std::memcpy(&bytes[offset], &value, size);
}

Bytes makeInput(uint64_t seed) {
  Dice dice(seed);
  Bytes input(size_t{layout::kZeroSection + 1} * layout::kSectionBytes);
  for (uint32_t offset = 0; offset < layout::kZeroSection * layout::kSectionBytes;) {
    const unsigned section = offset / layout::kSectionBytes;
    const unsigned size =
        section > 0 ? 1U << section
                    : std::min(dice.pick({2U, 4U, 4U, 4U, 8U, 8U}), std::bit_floor(8 - offset % 8));
    put(input, offset, section > 0 ? dice.floatBits(8 * size) : dice.integer(8 * size), size);
    offset += size;
  }
  return input;
}

// Making an input takes as long as running a program, so programs share them.
const Bytes& inputFor(uint64_t seed) {
  static std::array<Bytes, 251> inputs;
  Bytes& input = inputs[seed % inputs.size()];
  if (input.empty()) input = makeInput(seed % inputs.size());
  return input;
}

Bytes repeated(const Bytes& input, size_t size) {
  constexpr size_t kPeriod = layout::kSectionBytes - 24;  // so that each record starts differently
  Bytes bytes(size);
  for (size_t offset = 0; offset < size; offset += kPeriod)
    std::memcpy(&bytes[offset], input.data(), std::min(kPeriod, size - offset));
  return bytes;
}

template <sim::FloatBits F>
bool isClose(const uint8_t* expected, const uint8_t* actual, double tolerance) {
  std::array<F, 2> both{};
  std::memcpy(both.data(), expected, sizeof(F));
  std::memcpy(&both[1], actual, sizeof(F));
  const double x = sim::toDouble(both[0]);
  return std::abs(x - sim::toDouble(both[1])) <= tolerance * std::max(std::abs(x), 1.0);
}

// The legalizer's own tests hold these operations to their exact bounds.
bool isCloseEstimate(const uint8_t* expected, const uint8_t* actual, size_t offset) {
  const size_t section =
      (offset % layout::kRecordBytes - layout::kEstimatesOffset) / layout::kEstimateBytes;
  if (section > 2) return false;
  offset &= ~size_t{7U >> section};
  if (section == 0) return isClose<uint64_t>(expected + offset, actual + offset, 0x1p-20);
  if (section == 1) return isClose<uint32_t>(expected + offset, actual + offset, 0x1p-17);
  return isClose<uint16_t>(expected + offset, actual + offset, 0x1p-6);
}

}  // namespace

Launch::Launch(const Scenario& scenario, const ir::Function& kernel) : scenario_(scenario) {
  const Bytes& input = inputFor(scenario.seed);
  buffers_[kRecords] =
      memory_.upload(repeated(input, size_t{scenario.workitems()} * layout::kRecordBytes));
  buffers_[kInput] = buffers_[kConstantInput] = memory_.upload(input);
  buffers_[kLowInput] = memory_.upload(input, sim::Memory::Placement::Low);
  buffers_[kShared] =
      memory_.upload(repeated(input, layout::kTotalsBytes + 2 * layout::kAreaBytes));

  Dice dice(scenario.seed + 1);
  for (const ir::Parameter& parameter : kernel.parameters) {
    const size_t index = arguments_.size();
    const uint64_t low = dice.integer(std::min(parameter.type.bits(), 64U));
    const std::vector<uint64_t> words{index < kBufferCount ? buffers_[index] : low,
                                      dice.integer(64)};
    arguments_.emplace_back(words);
  }
  const abi::KernelArguments places = abi::layOutKernelArguments(kernel);
  size_t end = 0;
  for (size_t i = 0; i < arguments_.size(); ++i) {
    Bytes bytes(places.declared[i].offset + places.declared[i].bytes - end);
    std::memcpy(&bytes[places.declared[i].offset - end], arguments_[i].words.data(),
                kernel.parameters[i].type.bytes());
    dispatch_.arguments.add(std::as_bytes(std::span(bytes)), 1);
    end += bytes.size();
  }
  dispatch_.workgroup = scenario.workgroup;
  for (unsigned axis = 0; axis < 3; ++axis)
    dispatch_.grid[axis] = scenario.workgroup[axis] * scenario.groups[axis];
  dispatch_.dynamicLdsBytes = scenario.hasDynamicLds ? scenario.groupSize() * kLdsAreaBytes : 0;
}

Result Launch::interpret(const ir::Function& kernel, const abi::Frame* frame) const {
  constexpr size_t kPacketBytes = 64;
  Bytes kernargs = dispatch_.arguments.bytes(0);
  const size_t hidden = alignUp(kernargs.size(), 8);
  kernargs.resize(hidden + abi::kHiddenArgumentBytes);
  Bytes packet(kPacketBytes);
  for (size_t axis = 0; axis < 3; ++axis) {
    put(packet, 4 + 2 * axis, dispatch_.workgroup[axis], 2);
    put(packet, 12 + 4 * axis, dispatch_.grid[axis], 4);
    put(kernargs, hidden + 4 * axis, scenario_.groups[axis], 4);
    put(kernargs, hidden + 12 + 2 * axis, dispatch_.workgroup[axis], 2);
  }
  put(kernargs, hidden + abi::kHiddenPrivateBaseOffset, sim::kPrivateAperture, 4);
  put(kernargs, hidden + abi::kHiddenSharedBaseOffset, sim::kSharedAperture, 4);

  Result result{memory_};
  sim::KernelLaunch launch{dispatch_.grid, dispatch_.workgroup, arguments_,
                           dispatch_.dynamicLdsBytes};
  launch.dispatchPtr = result.memory.upload(packet);
  launch.kernargPtr = result.memory.upload(kernargs);
  launch.implicitArgPtr = launch.kernargPtr + hidden;
  launch.frame = frame;
  const isa::Target& target = scenario_.target;
  result.outcome =
      sim::interpretKernel(kernel, launch, result.memory,
                           {.waveSize = target.waveSize,
                            .generation = std::min(6 + static_cast<unsigned>(target.gen), 10U),
                            .approximationSeed = scenario_.errorSeed,
                            .maxInstructions = frame != nullptr ? 10'000'000U : 200'000U});
  return result;
}

Result Launch::simulate(std::span<const uint8_t> elf, bool traces) const {
  Result result{memory_};
  sim::Options options{
      .junkSeed = scenario_.seed, .errorSeed = scenario_.errorSeed, .stepLimit = 20'000'000};
  if (traces) options.trace = [](std::string_view line) { fmt::print("{}\n", line); };
  const absl::StatusOr<sim::Program> program = sim::Program::loadObject(elf);
  const absl::Status status =
      program.ok() ? program->run(result.memory, dispatch_, options).status() : program.status();
  result.outcome.fault = std::string(status.message());
  return result;
}

std::string Launch::difference(Result& expected, Result& actual) const {
  if (!actual.outcome.fault.empty()) return actual.outcome.fault;
  for (const Parameter buffer : {kRecords, kShared, kInput, kLowInput}) {
    const std::span<uint8_t> want = expected.memory.bytes(buffers_[buffer]);
    const std::span<uint8_t> got = actual.memory.bytes(buffers_[buffer]);
    if (std::memcmp(want.data(), got.data(), want.size()) == 0) continue;
    for (size_t i = 0; i < want.size(); ++i) {
      if (want[i] == got[i]) continue;
      const auto mark = expected.outcome.undefinedBytes.find(buffers_[buffer] + i);
      if (mark != expected.outcome.undefinedBytes.end() &&
          ((want[i] ^ got[i]) & ~mark->second) == 0)
        continue;
      if (buffer == kRecords && isCloseEstimate(want.data(), got.data(), i)) continue;
      const size_t start = i & ~size_t{7};
      const auto wordOf = [&](std::span<uint8_t> bytes) {
        uint64_t word = 0;
        std::memcpy(&word, &bytes[start], sizeof word);
        return word;
      };
      return fmt::format(
          "wrong result: parameter {}, workitem {}, 8 bytes at {}: {:016x}, not {:016x}",
          static_cast<int>(buffer), start / layout::kRecordBytes, start % layout::kRecordBytes,
          wordOf(got), wordOf(want));
    }
  }
  return "";
}

}  // namespace gcnc::random
