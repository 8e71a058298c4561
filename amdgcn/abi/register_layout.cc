#include "gcnc/amdgcn/abi/register_layout.h"

#include <algorithm>

#include "gcnc/amdgcn/abi/hardware_config.h"
#include "gcnc/amdgcn/abi/register_values.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/support/bits.h"

namespace gcnc::abi {
namespace {

using ir::Convention;
using ir::Op;
using isa::Reg;

constexpr Op kWorkitemIds[] = {Op::WorkitemIdX, Op::WorkitemIdY, Op::WorkitemIdZ};
constexpr Op kWorkgroupIds[] = {Op::WorkgroupIdX, Op::WorkgroupIdY, Op::WorkgroupIdZ};

// Bits of SPI_PS_INPUT_ADDR.
constexpr uint16_t kPerspectiveInputs = 0x000f;
constexpr uint16_t kBarycentricInputs = 0x007f;
constexpr uint16_t kPositionW = 0x0800;

// LLVM's default convention.
constexpr unsigned kFirstCallableSgpr = 16;
constexpr unsigned kCallableSgprEnd = 30;
constexpr Reg kPackedWorkitemIds = Reg::vgpr(31);
constexpr unsigned kMaxCallableResults = 32;
constexpr Reg kStackPointer = Reg::sgpr(32);
constexpr uint32_t kMaxStackArgumentBytes = 1 << 24;

// The hardware hangs unless some input of the returned set is loaded.
uint16_t inputsRequiredBy(uint16_t inputs) {
  return (inputs & kPositionW) != 0 ? kPerspectiveInputs : kBarycentricInputs;
}

class Planner {
 public:
  Planner(PassContext& ctx, const Needs& needs)
      : ctx_(ctx), fn_(ctx.fn), inputs_(ctx.frame.inputs), needs_(needs), layout_(ctx.scratch) {}

  RegisterLayout run() {
    if (fn_.attributes.convention == Convention::Kernel) {
      placeKernelInputs();
    } else {
      layout_.arguments = ctx_.scratch.array<std::span<Slot>>(fn_.parameters.size());
      placeResults();
      fn_.attributes.convention == Convention::Callable ? placeCallableInputs()
                                                        : placeShaderInputs();
    }
    ctx_.frame.inputSgprs = std::max<unsigned>(ctx_.frame.inputSgprs, sgprs_.end);
    ctx_.frame.inputVgprs = std::max<unsigned>(ctx_.frame.inputVgprs, vgprs_.end);
    return std::move(layout_);
  }

 private:
  // One register file, handed out from the bottom.
  struct File {
    unsigned firstCode;
    unsigned size;
    unsigned next = 0;
    unsigned end = 0;
  };
  File sgprFile() const { return {0, ctx_.target.limits().addressableSgprs}; }
  static File vgprFile() { return {isa::kFirstVgprCode, isa::kVgprCount}; }

  Reg take(File& file, unsigned dwords = 1) {
    if (file.next + dwords > file.size) {
      ir::failIn(fn_, ErrorKind::OverLimit,
                 "the arguments or results need more than the {} {}s of the chip", file.size,
                 file.firstCode == 0 ? "SGPR" : "VGPR");
    }
    file.next += dwords;
    file.end = std::max(file.end, file.next);
    return {file.firstCode + file.next - dwords, dwords};
  }

  unsigned countOf(const ir::Parameter& parameter) const {
    return registerCount(parameter.type, ctx_.target);
  }

  void placeArgument(uint32_t index, File& file) {
    const ir::Parameter& parameter = fn_.parameters[index];
    if (parameter.firstRegister >= 0) file.next = parameter.firstRegister;
    layout_.arguments[index] = ctx_.scratch.array<Slot>(countOf(parameter));
    for (Slot& slot : layout_.arguments[index]) slot.reg = take(file);
  }

  void placeKernelInputs() {
    const Os os = ctx_.options.os;
    const bool hasRuntime = os == Os::Amdhsa || os == Os::Mesa3d;
    const uint8_t reserved = os == Os::Amdhsa ? 0 : fn_.attributes.reservedInputs;
    const auto enable = [&](UserSgpr which, bool isNeeded, uint8_t reservation = 0) {
      if (!isNeeded && (reserved & reservation) == 0) return Reg::none();
      inputs_.userSgprMask |= 1U << static_cast<unsigned>(which);
      return take(sgprs_, kUserSgprs[static_cast<unsigned>(which)].dwords);
    };
    const auto enableValue = [&](UserSgpr which, Op op, uint8_t reservation) {
      layout_.of(op) = enable(which, needs_.has(op), reservation);
    };

    ctx_.frame.scratchDescriptor = enable(UserSgpr::PrivateSegmentBuffer, hasRuntime);
    enableValue(UserSgpr::DispatchPtr, Op::DispatchPtr, ir::kReservesDispatchPtr);
    enableValue(UserSgpr::QueuePtr, Op::QueuePtr, ir::kReservesQueuePtr);
    layout_.of(Op::KernargPtr) = enable(
        UserSgpr::KernargSegmentPtr,
        !fn_.parameters.empty() || needs_.has(Op::KernargPtr) || needs_.has(Op::ImplicitArgPtr),
        ir::kReservesKernargPtr);
    enableValue(UserSgpr::DispatchId, Op::DispatchId, ir::kReservesDispatchId);
    if (hasRuntime && ctx_.target.has(isa::Feature::Flat)) {
      layout_.flatScratchInit =
          enable(UserSgpr::FlatScratchInit, needs_.flatScratch, ir::kReservesFlatScratchInit);
    }
    inputs_.userSgprCount = sgprs_.end;
    placeIds({true, (reserved & ir::kReservesWorkgroupIdY) != 0,
              (reserved & ir::kReservesWorkgroupIdZ) != 0});
    layout_.scratchOffset = take(sgprs_);
  }

  void placeIds(std::array<bool, 3> reservesWorkgroupId) {
    for (unsigned axis = 0; axis < 3; ++axis) {
      inputs_.hasWorkgroupId[axis] = reservesWorkgroupId[axis] || needs_.has(kWorkgroupIds[axis]);
      if (inputs_.hasWorkgroupId[axis]) layout_.of(kWorkgroupIds[axis]) = take(sgprs_);
      if (needs_.has(kWorkitemIds[axis]) || axis < vgprs_.end) inputs_.lastWorkitemId = axis;
      layout_.of(kWorkitemIds[axis]) = Reg::vgpr(axis);
    }
    vgprs_.end = std::max(vgprs_.end, inputs_.lastWorkitemId + 1U);
  }

  void placeShaderInputs() {
    const ir::Attributes& attributes = fn_.attributes;
    const bool isPixel = attributes.convention == Convention::Pixel;
    if (ctx_.options.os == Os::Mesa3d) take(sgprs_, 2);  // these lead to the scratch address
    for (uint32_t i = 0; i < fn_.parameters.size(); ++i) {
      const ir::Parameter& parameter = fn_.parameters[i];
      if (parameter.bank == Bank::Sgpr && !parameter.isPrimitiveMask) placeArgument(i, sgprs_);
      if (parameter.bank != Bank::Sgpr && !isPixel) placeArgument(i, vgprs_);
    }
    if (isPixel) placePixelInputs();

    sgprs_.next = attributes.userSgprs >= 0 ? attributes.userSgprs : sgprs_.end;
    take(sgprs_, 0);
    inputs_.userSgprCount = sgprs_.next;
    if (attributes.convention == Convention::Compute) placeIds({});
    bool readsSystemSgpr = std::ranges::count(inputs_.hasWorkgroupId, true) != 0;
    for (uint32_t i = 0; i < fn_.parameters.size(); ++i) {
      if (!fn_.parameters[i].isPrimitiveMask) continue;
      placeArgument(i, sgprs_);
      readsSystemSgpr |= needs_.argumentBlocks[i] != nullptr;
    }
    // Otherwise it may be a later part, whose arguments the hardware does not load.
    if (readsSystemSgpr || attributes.userSgprs >= 0) checkUserSgprs();
    if (attributes.scratchAddressSgpr >= 0) {
      sgprs_.next = attributes.scratchAddressSgpr;
      take(sgprs_, 2);
    }
    sgprs_.next = attributes.scratchOffsetSgpr >= 0 ? attributes.scratchOffsetSgpr : sgprs_.end;
    layout_.scratchOffset = take(sgprs_);
  }

  void checkUserSgprs() const {
    const unsigned most = maxUserSgprs(fn_.attributes.convention, ctx_.target);
    if (inputs_.userSgprCount > most) {
      ir::failIn(fn_, ErrorKind::OverLimit,
                 "it has {} user SGPRs, but the hardware loads at most {}; pass a pointer instead",
                 inputs_.userSgprCount, most);
    }
  }

  // An input that is neither read nor reserved gets no registers, and the later ones move down.
  void placePixelInputs() {
    constexpr uint32_t kNone = UINT32_MAX;
    std::array<uint32_t, kPixelInputVgprs.size()> parameterOf;
    parameterOf.fill(kNone);
    Vec<uint32_t> others(ctx_.scratch);
    uint16_t addr = fn_.attributes.reservedPixelInputs;
    for (uint32_t i = 0, next = 0; i < fn_.parameters.size(); ++i) {
      const ir::Parameter& parameter = fn_.parameters[i];
      if (parameter.bank == Bank::Sgpr) continue;
      if (parameter.pixelInput >= 0) next = parameter.pixelInput;
      if (parameter.firstRegister >= 0 || next >= parameterOf.size()) {
        others.push_back(i);
        continue;
      }
      if (needs_.argumentBlocks[i] != nullptr) addr |= 1U << next;
      parameterOf[next++] = i;
    }
    const uint16_t declared = addr;
    if ((addr & inputsRequiredBy(addr)) == 0) addr |= 1;

    std::array<Reg, kPixelInputVgprs.size()> registers{};
    uint16_t ena = 0;
    for (unsigned input = 0; input < parameterOf.size(); ++input) {
      const uint32_t index = parameterOf[input];
      if ((declared >> input & 1) != 0 && index != kNone) {
        placeArgument(index, vgprs_);
        if (needs_.argumentBlocks[index] != nullptr) ena |= 1U << input;
      } else if ((addr >> input & 1) != 0) {
        registers[input] = take(vgprs_, kPixelInputVgprs[input]);
      }
    }
    // A driver that has fixed the layout may read an input by its register.
    for (const uint32_t index : others) {
      placeArgument(index, vgprs_);
      if (needs_.argumentBlocks[index] == nullptr) continue;
      for (const Slot& slot : layout_.arguments[index]) {
        for (unsigned input = 0; input < registers.size(); ++input)
          ena |= unsigned{slot.reg.overlaps(registers[input])} << input;
      }
    }
    const uint16_t required = addr & inputsRequiredBy(ena);
    inputs_.pixelInputAddr = addr;
    inputs_.pixelInputEna = (ena & required) != 0 ? ena : ena | (required & -required);
  }

  void placeCallableInputs() {
    ctx_.frame.scratchDescriptor = take(sgprs_, 4);
    ctx_.frame.stackPointer = kStackPointer;
    for (const Op op : {Op::DispatchPtr, Op::QueuePtr, Op::ImplicitArgPtr, Op::DispatchId})
      layout_.of(op) = take(sgprs_, 2);
    for (const Op op : kWorkgroupIds) layout_.of(op) = take(sgprs_);
    sgprs_.next = kFirstCallableSgpr;

    uint64_t stackEnd = 0;
    const auto onStack = [&](uint32_t bytes, uint32_t align) {
      const uint64_t offset = alignUp(stackEnd, std::max(align, 4U));
      stackEnd = offset + alignUp(bytes, 4);
      if (stackEnd > kMaxStackArgumentBytes)
        ir::failIn(fn_, ErrorKind::OverLimit, "the arguments do not fit on the stack");
      return Slot{.stackOffset = static_cast<uint32_t>(offset)};
    };
    for (uint32_t i = 0; i < fn_.parameters.size(); ++i) {
      const ir::Parameter& parameter = fn_.parameters[i];
      const bool isInPlace = parameter.pointeeBytes != 0;
      layout_.arguments[i] = ctx_.scratch.array<Slot>(isInPlace ? 1 : countOf(parameter));
      for (Slot& slot : layout_.arguments[i]) {
        if (isInPlace) {
          slot = onStack(parameter.pointeeBytes, parameter.pointeeAlign);
        } else if (parameter.bank == Bank::Sgpr && sgprs_.next < kCallableSgprEnd) {
          slot.reg = take(sgprs_);
        } else if (Reg::vgpr(vgprs_.next) != kPackedWorkitemIds) {
          slot.reg = take(vgprs_);
        } else {
          slot = onStack(4, 4);
        }
      }
    }
    layout_.stackArgumentBytes = stackEnd;
    sgprs_.end = kStackPointer.code() + 1;
    for (const Op op : kWorkitemIds) {
      layout_.of(op) = kPackedWorkitemIds;
      if (needs_.has(op)) vgprs_.end = kPackedWorkitemIds.code() - isa::kFirstVgprCode + 1;
    }
  }

  void placeResults() {
    if (fn_.attributes.convention == Convention::Callable) {
      uint64_t total = 0;
      for (const ir::Parameter& result : fn_.results) total += countOf(result);
      if (total > kMaxCallableResults) {
        layout_.resultAddress = take(vgprs_);
        return;
      }
    }
    File sgprs = sgprFile();
    File vgprs = vgprFile();
    std::array<bool, isa::kFirstVgprCode + isa::kVgprCount> isTaken{};
    for (const ir::Parameter& result : fn_.results) {
      File& file = result.bank == Bank::Sgpr ? sgprs : vgprs;
      if (result.firstRegister >= 0) file.next = result.firstRegister;
      for (unsigned i = countOf(result); i > 0; --i) {
        const Reg reg = layout_.results.push_back(take(file));
        if (std::exchange(isTaken[reg.code()], true)) {
          ir::failIn(fn_, ErrorKind::InvalidInput, "two results share {}{}",
                     reg.isVgpr() ? 'v' : 's', file.next - 1);
        }
      }
    }
    layout_.resultSgprs = sgprs.end;
    layout_.resultVgprs = vgprs.end;
  }

  PassContext& ctx_;
  const ir::Function& fn_;
  SystemInputs& inputs_;
  const Needs& needs_;
  RegisterLayout layout_;
  File sgprs_ = sgprFile();
  File vgprs_ = vgprFile();
};

}  // namespace

RegisterLayout layOutRegisters(PassContext& ctx, const Needs& needs) {
  return Planner(ctx, needs).run();
}

}  // namespace gcnc::abi
