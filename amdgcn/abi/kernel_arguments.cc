#include "gcnc/amdgcn/abi/kernel_arguments.h"

#include <algorithm>
#include <bit>

#include "gcnc/ir/diagnostic.h"
#include "gcnc/support/bits.h"

namespace gcnc::abi {
namespace {

// A scalar load's offset reaches this far on every chip that has a byte offset.
constexpr uint64_t kMaxSegmentBytes = 1 << 20;
constexpr uint32_t kHiddenArgumentAlign = 8;

// As in LLVM's data layout: a vector aligns to its size, and a scalar to at most 8 bytes.
uint32_t alignmentOf(Type type) {
  const uint32_t size = std::bit_ceil(type.bytes());
  return type.isVector() ? size : std::min(size, 8U);
}

}  // namespace

KernelArguments layOutKernelArguments(const ir::Function& kernel, uint32_t firstOffset) {
  const std::span<KernelArgument> declared =
      kernel.arena.uninitialized<KernelArgument>(kernel.parameters.size());
  KernelArguments layout{.declared = declared};
  uint64_t end = 0;
  for (size_t i = 0; i < declared.size(); ++i) {
    const ir::Parameter& parameter = kernel.parameters[i];
    const bool isInPlace = parameter.pointeeBytes != 0;
    const uint32_t align = isInPlace ? parameter.pointeeAlign : alignmentOf(parameter.type);
    const uint32_t bytes =
        isInPlace ? parameter.pointeeBytes : alignUp(parameter.type.bytes(), align);
    const uint64_t offset = alignUp(end, align);
    end = offset + bytes;
    if (end > kMaxSegmentBytes) {
      ir::failIn(kernel, ErrorKind::OverLimit,
                 "the arguments take more than {} bytes; pass large ones in a buffer",
                 kMaxSegmentBytes);
    }
    declared[i] = {static_cast<uint32_t>(firstOffset + offset), bytes};
    layout.align = std::max(layout.align, align);
  }
  layout.bytes = alignUp(firstOffset + end, 4);
  layout.hiddenOffset = firstOffset + alignUp(end, firstOffset == 0 ? kHiddenArgumentAlign : 4);
  return layout;
}

}  // namespace gcnc::abi
