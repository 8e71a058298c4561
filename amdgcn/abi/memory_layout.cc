#include "gcnc/amdgcn/abi/memory_layout.h"

#include <algorithm>
#include <tuple>

#include "gcnc/ir/diagnostic.h"
#include "gcnc/support/bits.h"

namespace gcnc::abi {
namespace {

constexpr uint32_t kUnused = UINT32_MAX;
constexpr uint32_t kMaxConstantBytes = 1 << 26;

void layOutLds(PassContext& ctx, std::span<uint32_t> variables, std::span<uint32_t> addresses) {
  const Vec<ir::Global>& globals = ctx.fn.module.globals;
  // The most aligned come first, which leaves the least padding. Those sized at dispatch come last,
  // and all start at one address.
  std::ranges::sort(variables, {}, [&](uint32_t index) {
    return std::tuple(globals[index].bytes == 0, ~globals[index].align, index);
  });
  uint64_t end = ctx.fn.attributes.reservedLdsBytes;
  for (const uint32_t index : variables) {
    const ir::Global& global = globals[index];
    // A dword-aligned start lets neighbouring accesses merge.
    end = alignUp(end, global.bytes >= 4 ? std::max(global.align, 4U) : global.align);
    addresses[index] = end;
    end += global.bytes;
    if (global.bytes == 0) ctx.frame.kernelArguments.needs |= kNeedsDynamicLdsSize;
  }
  if (end > ctx.target.limits().ldsBytes) {
    ir::failIn(ctx.fn, ErrorKind::OverLimit, "it needs {} bytes of LDS, but {} has {}", end,
               ctx.target.chip->name, ctx.target.limits().ldsBytes);
  }
  ctx.frame.ldsBytes = end;
}

uint32_t addTable(PassContext& ctx, const ir::Inst& reference, const ir::Global& table) {
  Vec<uint8_t>& data = ctx.frame.constantData;
  if (table.align > isa::Image::kAlignment) {
    ir::failAt(ctx.fn, reference, ErrorKind::Unsupported,
               "a constant table can align to at most {} bytes", isa::Image::kAlignment);
  }
  const uint64_t offset = alignUp(data.size(), std::max(table.align, 4U));
  const uint64_t end = offset + alignUp(table.bytes, 4);
  if (end > kMaxConstantBytes) {
    ir::failAt(ctx.fn, reference, ErrorKind::OverLimit,
               "constant tables may take at most {} bytes; use a buffer", kMaxConstantBytes);
  }
  data.resize(end, 0);
  std::ranges::copy(table.data, data.begin() + offset);
  return offset;
}

}  // namespace

MemoryLayout layOutMemory(PassContext& ctx, std::span<const ir::Inst* const> references,
                          uint32_t stackStart) {
  const ir::Function& fn = ctx.fn;
  const bool isCallable = fn.attributes.convention == ir::Convention::Callable;
  const MemoryLayout layout{ctx.scratch.array<uint32_t>(fn.module.globals.size(), kUnused),
                            ctx.scratch.array<uint32_t>(fn.stackObjects.size(), kUnused)};
  Vec<uint32_t> ldsVariables(ctx.scratch);
  uint64_t stackEnd = stackStart;
  for (const ir::Inst* inst : references) {
    uint32_t& address =
        (inst->op == ir::Op::FrameIndex ? layout.stackObjects : layout.globals)[inst->aux];
    if (address != kUnused) continue;
    if (inst->op == ir::Op::FrameIndex) {
      const ir::StackObject& object = fn.stackObjects[inst->aux];
      const uint32_t align = std::clamp(object.align, 4U, isCallable ? kStackAlign : UINT32_MAX);
      const uint64_t offset = alignUp(stackEnd, align);
      const uint32_t slack = object.align > align ? object.align - align : 0;
      stackEnd = offset + alignUp(std::max(object.bytes, 1U), 4) + slack;
      checkScratchBytes(fn, stackEnd, ctx.target);
      address = offset;
    } else if (fn.module.globals[inst->aux].space != AddressSpace::Local) {
      address = addTable(ctx, *inst, fn.module.globals[inst->aux]);
    } else if (isCallable) {
      ir::failAt(fn, *inst, ErrorKind::Unsupported,
                 "a function cannot name LDS unless it is compiled with the kernel that calls it; "
                 "pass it a pointer");
    } else {
      address = 0;
      ldsVariables.push_back(inst->aux);
    }
  }
  ctx.frame.stackBytes = stackEnd;
  layOutLds(ctx, ldsVariables, layout.globals);
  return layout;
}

}  // namespace gcnc::abi
