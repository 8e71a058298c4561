// The loop that steps a wave: it checks each instruction, and hands it to the unit that runs it.
#include "gcnc/sim/wave.h"

#include <algorithm>
#include <cstring>

#include "gcnc/amdgcn/isa/constants.h"
#include "gcnc/sim/timing.h"
#include "gcnc/support/bits.h"

namespace gcnc::sim {
namespace {

using isa::Reg;
using enum isa::Opcode;

enum SpecialCode : unsigned {
  kSharedBase = 235,
  kSharedLimit = 236,
  kPrivateBase = 237,
  kPrivateLimit = 238,
  kVccIsZero = 251,
  kExecIsZero = 252,
};

constexpr uint32_t kDynamicStackBytes = 16384;
constexpr uint32_t kScratchGranule = 1024;
constexpr unsigned kTracedLanes = 8;

RegisterCounts allocationOf(uint32_t rsrc1, const isa::Target& target) {
  const unsigned sgprs = 8 * (abi::rsrc1::kSgprBlocks.get(rsrc1) + 1);
  const unsigned vgprs = target.vgprEncodingGranule() * (abi::rsrc1::kVgprBlocks.get(rsrc1) + 1);
  // From gfx10 every wave has all scalar registers.
  return {.sgprs = static_cast<uint16_t>(target.gen >= isa::Gen::Gfx10 ? 128 : sgprs),
          .vgprs = static_cast<uint16_t>(std::min(vgprs, isa::kVgprCount))};
}

uint32_t scratchBytesOf(const abi::KernelDescriptor& descriptor) {
  if (abi::rsrc2::kScratchEnable.get(descriptor.rsrc2) == 0) return 0;
  constexpr uint32_t kMostForEachLane = 1 << 18;
  if (descriptor.privateSegmentBytes > kMostForEachLane) {
    stop("{} bytes of scratch for each lane are more than any chip has",
         descriptor.privateSegmentBytes);
  }
  const bool isDynamic = abi::properties::kUsesDynamicStack.get(descriptor.properties) != 0;
  return alignUp(descriptor.privateSegmentBytes, 4) + (isDynamic ? kDynamicStackBytes : 0);
}

uint64_t junkAt(uint64_t seed, size_t qword) { return seed + (qword + 1) * 0xd6e8feb86659fd93; }

bool movesRelative(isa::Opcode opcode) {
  return (opcode >= S_MOVRELS_B32 && opcode <= S_MOVRELD_B64) ||
         (opcode >= V_MOVRELD_B32 && opcode <= V_MOVRELSD_B32);
}

}  // namespace

Launch::Launch(const Code& program, const EntryPoint& entryPoint, Memory& buffers,
               const Options& settings)
    : code(program),
      entry(entryPoint),
      memory(buffers),
      options(settings),
      target(program.target),
      allocated(allocationOf(entry.descriptor.rsrc1, target)),
      scratchBytesPerLane(scratchBytesOf(entry.descriptor)),
      occupancy(
          std::min(target.wavesForVgprs(allocated.vgprs), target.wavesForSgprs(allocated.sgprs))),
      junkState(options.junkSeed * 0xd1342543de82ef95 + 0x5851f42d4c957f2d) {
  target.wgpMode = abi::rsrc1::kWgpMode.get(entry.descriptor.rsrc1) != 0;
  region(Region::Program) = code.bytes;
}

uint64_t Launch::fillWithJunk(std::span<std::byte> bytes) {
  const uint64_t seed = junk();
  size_t at = 0;
  for (; at + sizeof seed <= bytes.size(); at += sizeof seed) {
    const uint64_t value = junkAt(seed, at / sizeof seed);
    std::memcpy(bytes.data() + at, &value, sizeof value);
  }
  for (; at < bytes.size(); ++at) bytes[at] = static_cast<std::byte>(junk());
  return seed;
}

// No wave's scratch is at offset zero, so that code which forgets to add the offset stops.
Wave::Wave(Launch& owner, unsigned indexInWorkgroup)
    : launch(owner),
      target(owner.target),
      index(indexInWorkgroup),
      scratchOffset((index + 1) *
                    alignUp(owner.scratchBytesPerLane * target.waveSize, kScratchGranule)),
      vgprs(owner.allocated.vgprs),
      scratch(owner.scratchBytesPerLane * target.waveSize) {}

void Wave::restart(uint64_t initialExec) {
  launch.fillWithJunk(std::as_writable_bytes(std::span(scalars)));
  vgprJunk_ = launch.fillWithJunk(std::as_writable_bytes(std::span(vgprs)));
  launch.fillWithJunk(std::as_writable_bytes(std::span(scratch)));
  scc = (launch.junk() & 1) != 0;
  m0() = 1;  // useless both as the limit of LDS and as a primitive mask
  write(Reg::exec(2), initialExec & lowBits(target.waveSize));
  helperLanes_ = launch.entry.stage == Stage::Pixel ? ~initialExec : 0;

  const uint32_t rsrc1 = launch.entry.descriptor.rsrc1;
  mode = abi::rsrc1::kFloatMode.get(rsrc1) |
         mode::kDx10Clamp.put(abi::rsrc1::kDx10Clamp.get(rsrc1)) |
         mode::kIeee.put(abi::rsrc1::kIeeeMode.get(rsrc1));
  state = State::Running;
  next_ = &launch.code.stepAt(launch.entry.offset);
  reached_ = {};
  counters_.clear();
  clock = busyCycles_ = 0;
  ++launch.statistics.waves;
}

void Wave::run(unsigned steps) {
  Statistics& statistics = launch.statistics;
  try {
    for (; steps != 0 && state == State::Running; --steps) {
      current_ = next_++;
      if (current_ == &launch.code.steps.back() && launch.entry.stage != Stage::Kernel) {
        state = State::FellThrough;
        break;
      }
      if (!current_->isValid) stop("{}", launch.code.whyInvalid(*current_));
      if (++statistics.instructions > launch.options.stepLimit) {
        stop("the step limit of {} instructions is reached", launch.options.stepLimit);
      }
      const isa::Instruction& inst = current_->inst;
      const unsigned cycles = issueCycles(inst, target);
      clock += cycles;
      busyCycles_ += cycles;
      if (movesRelative(inst.opcode) ||
          (mode::kIndexing.get(mode) != 0 && isa::infoOf(inst.opcode).isValu())) {
        executeIndexed(inst);
      } else {
        execute(inst, current_->reach);
      }
      if (launch.options.trace) trace();
    }
  } catch (CompileError& error) {
    error.message =
        fmt::format("wave {}, at {}: {}", index, launch.code.describe(*current_), error.message);
    throw;
  }
  if (state == State::Ended || state == State::FellThrough) {
    statistics.estimatedCycles += shareOfSimd(busyCycles_, clock, std::max(launch.occupancy, 1U));
  }
}

void Wave::checkRegisters(const isa::Instruction& inst, RegisterCounts reach) {
  reached_.sgprs = std::max(reached_.sgprs, reach.sgprs);
  reached_.extraSgprs = std::max(reached_.extraSgprs, reach.extraSgprs);
  if (reached_.sgprs + reached_.extraSgprs > launch.allocated.sgprs) {
    stop("the code uses {} SGPRs and {} for VCC and the like, but declares {} in all",
         reached_.sgprs, reached_.extraSgprs, launch.allocated.sgprs);
  }
  if (reach.vgprs > launch.allocated.vgprs) {
    stop("v{} is beyond the {} VGPRs that are declared", reach.vgprs - 1, launch.allocated.vgprs);
  }
  counters_.check(inst, target);
}

void Wave::execute(const isa::Instruction& inst, RegisterCounts reach) {
  checkRegisters(inst, reach);
  const isa::OpcodeInfo& info = isa::infoOf(inst.opcode);
  if (info.isValu()) {
    ++launch.statistics.vectorInstructions;
    executeVector(*this, inst);
  } else if (info.isSalu()) {
    executeScalar(*this, inst);
  } else if (info.isExport()) {
    executeExport(*this, inst);
  } else {
    ++launch.statistics.memoryInstructions;
    if (info.format == isa::Format::Mimg) return executeImage(*this, inst);
    if (!executeCrossLane(*this, inst)) executeMemory(*this, inst);
  }
}

// Runs the plain instruction that M0 makes of an indexed one.
void Wave::executeIndexed(isa::Instruction inst) {
  const isa::Opcode opcode = inst.opcode;
  const bool isRelative = movesRelative(opcode);
  const uint32_t distance = isRelative ? m0() : indexing::kIndex.get(m0());
  const auto move = [&](Reg& reg) {
    const uint64_t end = uint64_t{reg.code()} + distance + reg.dwords();
    if (end > (reg.isVgpr() ? isa::kFirstVgprCode + isa::kVgprCount : isa::kVccCode)) {
      stop("the index {} in M0 leads out of the register file", distance);
    }
    reg = Reg(reg.code() + distance, reg.dwords());
  };
  if (isRelative) {
    const bool onlyResult =
        opcode == S_MOVRELD_B32 || opcode == S_MOVRELD_B64 || opcode == V_MOVRELD_B32;
    if (!onlyResult) move(inst.src[0]);
    if (onlyResult || opcode == V_MOVRELSD_B32) move(inst.dst[0]);
    inst.opcode = inst.dst[0].isVgpr()        ? V_MOV_B32
                  : inst.dst[0].dwords() == 2 ? S_MOV_B64
                                              : S_MOV_B32;
  } else {
    const std::array<Reg*, 4> operands{&inst.src[0], &inst.src[1], &inst.src[2], &inst.dst[0]};
    forEachLane(indexing::kOperands.get(m0()), [&](unsigned i) {
      if (operands[i]->isVgpr()) move(*operands[i]);
    });
  }
  execute(inst, reachOf(inst, target));
}

void Wave::trace() {
  const isa::Instruction& inst = current_->inst;
  const isa::OpcodeInfo& info = isa::infoOf(inst.opcode);
  std::string line = fmt::format("wave {} {:<64}", index, launch.code.describe(*current_));
  for (Reg reg : inst.dst) {
    for (unsigned dword = 0; dword < reg.dwords(); ++dword) {
      if (!reg.isVgpr()) {
        line += fmt::format(" {:08x}", scalars[reg.code() + dword]);
        continue;
      }
      line += " |";
      unsigned shown = 0;
      forEachLane(exec(), [&](unsigned lane) {
        if (shown++ < kTracedLanes) line += fmt::format(" {:x}", lanes(reg, dword)[lane]);
      });
    }
  }
  if (info.has(isa::kWritesScc)) line += scc ? " scc=1" : " scc=0";
  if (info.has(isa::kWritesExec)) line += fmt::format(" exec={:x}", exec());
  line.erase(line.find_last_not_of(' ') + 1);
  launch.options.trace(line);
}

uint64_t Wave::read(const isa::Instruction& inst, Reg reg, isa::OperandKind kind) const {
  const unsigned code = reg.code();
  if (reg.isNone() || code == isa::kNullCode) return 0;
  if (reg.isScalarRegister()) {
    return reg.dwords() == 1 ? scalars[code] : scalars[code] | uint64_t{scalars[code + 1]} << 32;
  }
  if (reg.isInlineConstant()) return isa::inlineValue(reg, kind, target);
  if (reg.isLiteral()) return isa::literalValue(inst.literal, kind);
  // Read as one dword, an aperture gives its low half.
  const uint64_t width = lowBits(32 * reg.dwords());
  switch (code) {
    case kSharedBase: return uint64_t{kSharedAperture} << 32 & width;
    case kSharedLimit: return (uint64_t{kSharedAperture} << 32 | UINT32_MAX) & width;
    case kPrivateBase: return uint64_t{kPrivateAperture} << 32 & width;
    case kPrivateLimit: return (uint64_t{kPrivateAperture} << 32 | UINT32_MAX) & width;
    case kVccIsZero: return read(Reg::vcc(target.maskDwords())) == 0 ? 1 : 0;
    case kExecIsZero: return exec() == 0 ? 1 : 0;
    case isa::kSccCode: return scc ? 1 : 0;
    default: stop("operand code {} cannot be read here", code);
  }
}

void Wave::write(Reg reg, uint64_t value) {
  if (reg.isNone() || reg.code() == isa::kNullCode) return;
  if (!reg.isScalarRegister()) stop("operand code {} cannot be written here", reg.code());
  scalars[reg.code()] = static_cast<uint32_t>(value);
  if (reg.dwords() == 2) scalars[reg.code() + 1] = static_cast<uint32_t>(value >> 32);
}

void Wave::jumpTo(uint64_t address) {
  next_ = &launch.code.stepAt(address - addressOf(Region::Program));
  clock += kTakenBranchCycles;
}

void Wave::start(EventKind kind, Reg written, const std::array<Reg, 5>& held) {
  const Event event{kind,
                    usesSampler(isa::infoOf(current_->inst.opcode)),
                    written,
                    held,
                    current_->offset,
                    clock + latencyOf(kind)};
  clock = std::max(clock, counters_.start(event, target.gen));
}

void Wave::startVectorMemory(const isa::Instruction& inst) {
  const bool isStore = inst.dst[0].isNone() && target.gen >= isa::Gen::Gfx10;
  start(isStore ? EventKind::VectorStore : EventKind::VectorMemory, inst.dst[0]);
  if (target.gen == isa::Gen::Gfx6 && isa::infoOf(inst.opcode).has(isa::kStores | isa::kAtomic)) {
    start(EventKind::StoreData, {}, {inst.src[1]});
  }
}

bool Wave::holdsJunk(Reg reg, unsigned lane) const {
  const unsigned number = reg.code() - isa::kFirstVgprCode;
  const uint64_t junk = junkAt(vgprJunk_, (number * Lanes().size() + lane) / 2);
  return vgprs[number][lane] == static_cast<uint32_t>(junk >> lane % 2 * 32);
}

void Wave::wait(Counter counter, unsigned count) {
  clock = std::max(clock, counters_.wait(counter, count));
}

}  // namespace gcnc::sim
