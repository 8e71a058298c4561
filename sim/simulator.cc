// What a runtime and the dispatcher do: lay out arguments, load each wave's first registers, and
// take the waves of a workgroup from barrier to barrier.
#include "gcnc/sim/simulator.h"

#include <algorithm>
#include <cstring>

#include "gcnc/amdgcn/abi/system_inputs.h"
#include "gcnc/sim/buffer_descriptor.h"
#include "gcnc/sim/hsa_records.h"
#include "gcnc/sim/wave.h"
#include "gcnc/support/bits.h"

namespace gcnc::sim {
namespace {

using Size3 = std::array<uint32_t, 3>;

// Waves take turns, so that one which spins on another's store lets it happen.
constexpr unsigned kStepsPerTurn = 4096;

template <typename T>
void appendBytes(std::vector<uint8_t>& bytes, const T& value) {
  bytes.resize(bytes.size() + sizeof value);
  std::memcpy(bytes.data() + bytes.size() - sizeof value, &value, sizeof value);
}

template <typename Body>
auto catchingStops(Body body) -> absl::StatusOr<decltype(body())> {
  try {
    return body();
  } catch (const CompileError& error) {
    return absl::InvalidArgumentError(error.message);
  }
}

const EntryPoint& findEntry(const Code& code, std::string_view name) {
  if (name.empty() && code.entries.size() == 1) return code.entries[0];
  std::string names;
  for (const EntryPoint& entry : code.entries) {
    if (entry.name == name) return entry;
    names += " " + entry.name;
  }
  stop("no kernel is named '{}'; the program has:{}", name, names.empty() ? " none" : names);
}

// Loads consecutive SGPRs from s0. Those past the allocation matter only if the code reads them.
class SgprWriter {
 public:
  explicit SgprWriter(Wave& wave) : wave_(wave) {}

  void add(uint32_t value) {
    if (count_ >= isa::kVccCode) stop("the inputs need more than {} SGPRs", count_);
    wave_.scalars[count_++] = value;
  }
  void addPair(uint64_t value) {
    add(static_cast<uint32_t>(value));
    add(static_cast<uint32_t>(value >> 32));
  }
  void addAll(std::span<const uint32_t> values) {
    for (uint32_t value : values) add(value);
  }
  void skipTo(unsigned index) {
    if (count_ > index) stop("{} user SGPRs are given, but {} are declared", count_, index);
    count_ = index;
  }
  void addScratchOffset() {
    if (abi::rsrc2::kScratchEnable.get(wave_.launch.entry.descriptor.rsrc2) != 0) {
      add(wave_.scratchOffset);
    }
  }

 private:
  Wave& wave_;
  unsigned count_ = 0;
};

class Dispatcher {
 public:
  Dispatcher(Launch& launch, const Dispatch& dispatch)
      : launch_(launch), dispatch_(dispatch), descriptor_(launch.entry.descriptor) {}

  void run() {
    uint64_t size = 1;
    for (uint32_t extent : dispatch_.workgroup) size *= std::min(extent, kMaxWorkgroupSize + 1);
    if (size == 0 || size > kMaxWorkgroupSize) {
      stop("a workgroup must have 1 to {} work-items", kMaxWorkgroupSize);
    }
    layOutMemory(static_cast<unsigned>(size));
    const auto waveCount = static_cast<unsigned>(divideUp(size, launch_.target.waveSize));
    waves_.reserve(waveCount);
    for (unsigned i = 0; i < waveCount; ++i) waves_.emplace_back(launch_, i);

    const auto count = [&](unsigned axis) {
      return divideUp(dispatch_.grid[axis], dispatch_.workgroup[axis]);
    };
    for (uint32_t z = 0; z < count(2); ++z) {
      for (uint32_t y = 0; y < count(1); ++y) {
        for (uint32_t x = 0; x < count(0); ++x) runWorkgroup({x, y, z});
      }
    }
  }

 private:
  void layOutMemory(unsigned workgroupSize) {
    const isa::Target& target = launch_.target;
    const uint64_t declared = uint64_t{descriptor_.groupSegmentBytes} + dispatch_.dynamicLdsBytes;
    const uint64_t firstArgument = alignUp(declared, Arguments::kLdsAlignment);
    const uint32_t forArguments = dispatch_.arguments.ldsBytes();
    // Loads of less than a dword may be widened.
    const uint64_t ldsBytes =
        alignUp(forArguments != 0 ? firstArgument + forArguments : declared, 4);
    if (ldsBytes > target.limits().ldsBytes) {
      stop("the workgroup needs {} bytes of LDS, and the chip has {}", ldsBytes,
           target.limits().ldsBytes);
    }
    launch_.lds.resize(ldsBytes);
    launch_.occupancy = std::min(launch_.occupancy, target.wavesForLds(ldsBytes, workgroupSize));

    DispatchPacket packet(dispatch_);
    packet.privateSegmentBytes = launch_.scratchBytesPerLane;
    packet.groupSegmentBytes = static_cast<uint32_t>(ldsBytes);
    appendBytes(launch_.region(Region::DispatchPacket), packet);
    appendBytes(launch_.region(Region::Queue), Queue());

    std::vector<uint8_t>& arguments = launch_.region(Region::Arguments);
    arguments = dispatch_.arguments.bytes(static_cast<uint32_t>(firstArgument));
    arguments.resize(alignUp(arguments.size(), alignof(HiddenArguments)));
    appendBytes(arguments, HiddenArguments(dispatch_));
    if (descriptor_.kernargBytes > arguments.size()) {
      stop("the kernel takes {} bytes of arguments, hidden ones included, but gets {}",
           descriptor_.kernargBytes, arguments.size());
    }
  }

  void addKernelSgprs(SgprWriter& sgprs) const {
    const auto wants = [&](abi::UserSgpr sgpr) {
      return (descriptor_.properties >> static_cast<unsigned>(sgpr) & 1) != 0;
    };
    using enum abi::UserSgpr;
    if (wants(PrivateSegmentBuffer)) {
      sgprs.addAll(BufferDescriptor::forScratch(kScratchAddress, launch_.target));
    }
    if (wants(DispatchPtr)) sgprs.addPair(addressOf(Region::DispatchPacket));
    if (wants(QueuePtr)) sgprs.addPair(addressOf(Region::Queue));
    if (wants(KernargSegmentPtr)) sgprs.addPair(addressOf(Region::Arguments));
    if (wants(DispatchId)) sgprs.addPair(0);
    if (wants(FlatScratchInit)) {  // before gfx9, an offset and a size
      const bool isAddress = launch_.target.gen >= isa::Gen::Gfx9;
      sgprs.addPair(isAddress ? kScratchAddress : uint64_t{launch_.scratchBytesPerLane} << 32);
    }
    if (wants(PrivateSegmentSize)) sgprs.add(launch_.scratchBytesPerLane);
  }

  void startWave(Wave& wave, const Size3& id, const Size3& size, unsigned waveCount) {
    const uint32_t rsrc2 = descriptor_.rsrc2;
    const unsigned first = wave.index * launch_.target.waveSize;
    wave.restart(lowBits(size[0] * size[1] * size[2] - first));

    SgprWriter sgprs(wave);
    launch_.entry.stage == Stage::Kernel ? addKernelSgprs(sgprs)
                                         : sgprs.addAll(dispatch_.userSgprs);
    sgprs.skipTo(launch_.entry.userSgprs);
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (abi::rsrc2::kWorkgroupId[axis].get(rsrc2) != 0) sgprs.add(id[axis]);
    }
    if (abi::rsrc2::kWorkgroupInfo.get(rsrc2) != 0) {
      sgprs.add(waveCount | wave.index << 6 | (wave.index == 0 ? 1U << 31 : 0));
    }
    sgprs.addScratchOffset();

    const unsigned lastAxis = std::min(abi::rsrc2::kLastWorkitemId.get(rsrc2), 2U);
    forEachLane(wave.exec(), [&](unsigned lane) {
      uint32_t rest = first + lane;
      for (unsigned axis = 0; axis <= lastAxis; rest /= size[axis++]) {
        wave.vgprs[axis][lane] = rest % size[axis];
      }
    });
  }

  void runWorkgroup(const Size3& id) {
    Size3 size;
    for (unsigned axis = 0; axis < 3; ++axis) {
      const uint32_t whole = dispatch_.workgroup[axis];
      size[axis] = std::min(whole, dispatch_.grid[axis] - id[axis] * whole);
    }
    const std::span<Wave> waves(waves_.data(),
                                divideUp(size[0] * size[1] * size[2], launch_.target.waveSize));
    launch_.fillWithJunk(std::as_writable_bytes(std::span(launch_.lds)));
    try {
      for (Wave& wave : waves) startWave(wave, id, size, static_cast<unsigned>(waves.size()));
      while (takeTurns(waves) || releaseBarrier(waves)) {
      }
    } catch (CompileError& error) {
      error.message = fmt::format("workgroup {},{},{}, {}", id[0], id[1], id[2], error.message);
      throw;
    }
  }

  static bool takeTurns(std::span<Wave> waves) {
    bool anyRan = false;
    for (Wave& wave : waves) {
      if (wave.state != Wave::State::Running) continue;
      wave.run(kStepsPerTurn);
      if (wave.state == Wave::State::FellThrough) stop("the program ran past its end");
      anyRan = true;
    }
    return anyRan;
  }

  // A wave that has ended no longer holds a barrier up.
  static bool releaseBarrier(std::span<Wave> waves) {
    const uint64_t lastArrival = std::ranges::max_element(waves, {}, &Wave::clock)->clock;
    bool anyWaited = false;
    for (Wave& wave : waves) {
      if (wave.state != Wave::State::AtBarrier) continue;
      wave.state = Wave::State::Running;
      wave.clock = lastArrival;
      anyWaited = true;
    }
    return anyWaited;
  }

  Launch& launch_;
  const Dispatch& dispatch_;
  const abi::KernelDescriptor& descriptor_;
  std::vector<Wave> waves_;
};

WaveOutputs runOneWave(Launch& launch, const WaveInputs& inputs) {
  if (inputs.vgprs.size() > launch.allocated.vgprs) {
    stop("{} VGPRs are given, but {} are declared", inputs.vgprs.size(), launch.allocated.vgprs);
  }
  launch.primitives = inputs.primitives;
  launch.lds.resize(
      std::min(launch.entry.descriptor.groupSegmentBytes, launch.target.limits().ldsBytes));
  launch.fillWithJunk(std::as_writable_bytes(std::span(launch.lds)));
  Wave wave(launch, 0);
  wave.restart(inputs.exec);
  SgprWriter sgprs(wave);
  sgprs.addAll(inputs.sgprs);
  sgprs.addScratchOffset();
  std::ranges::copy(inputs.vgprs, wave.vgprs.begin());
  while (wave.state == Wave::State::Running || wave.state == Wave::State::AtBarrier) {
    wave.state = Wave::State::Running;
    wave.run(kStepsPerTurn);
  }
  if (wave.state == Wave::State::Ended) checkFinalExports(launch);
  const uint64_t exec = wave.exec();
  return {std::move(launch.exports),
          {wave.scalars.begin(), wave.scalars.begin() + isa::kVccCode},
          std::move(wave.vgprs),
          exec,
          launch.statistics};
}

}  // namespace

void Arguments::add(std::span<const std::byte> value, size_t alignment) {
  bytes_.resize(alignUp(bytes_.size(), alignment != 0 ? alignment : std::bit_ceil(value.size())));
  for (std::byte byte : value) bytes_.push_back(static_cast<uint8_t>(byte));
}

void Arguments::addLds(uint32_t bytes) {
  const auto offset = static_cast<uint32_t>(alignUp(ldsBytes_, kLdsAlignment));
  add(std::as_bytes(std::span(&offset, 1)));
  ldsPointers_.push_back(bytes_.size() - sizeof offset);
  ldsBytes_ = offset + bytes;
}

std::vector<uint8_t> Arguments::bytes(uint32_t firstLdsAddress) const {
  std::vector<uint8_t> result = bytes_;
  for (size_t at : ldsPointers_) {
    uint32_t address = 0;
    std::memcpy(&address, &result[at], sizeof address);
    address += firstLdsAddress;
    std::memcpy(&result[at], &address, sizeof address);
  }
  return result;
}

absl::StatusOr<Program> Program::load(const ShaderBinary& binary) {
  return catchingStops([&] { return Program(std::make_shared<Code>(loadBinary(binary))); });
}

absl::StatusOr<Program> Program::loadObject(std::span<const uint8_t> elf) {
  return catchingStops([&] { return Program(std::make_shared<Code>(loadElf(elf))); });
}

absl::StatusOr<Statistics> Program::run(Memory& memory, const Dispatch& dispatch,
                                        const Options& options) const {
  return catchingStops([&] {
    Launch launch(*code_, findEntry(*code_, dispatch.kernel), memory, options);
    Dispatcher(launch, dispatch).run();
    return launch.statistics;
  });
}

absl::StatusOr<WaveOutputs> Program::runWave(Memory& memory, const WaveInputs& inputs,
                                             const Options& options) const {
  return catchingStops([&] {
    Launch launch(*code_, findEntry(*code_, ""), memory, options);
    return runOneWave(launch, inputs);
  });
}

}  // namespace gcnc::sim
