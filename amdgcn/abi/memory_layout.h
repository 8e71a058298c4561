// Gives an address to each LDS variable, constant table and stack object that a function names.
#pragma once

#include <span>

#include "gcnc/amdgcn/abi/pass_context.h"

namespace gcnc::abi {

// A Callable's stack pointer is aligned to this, for each lane.
inline constexpr uint32_t kStackAlign = 16;

struct MemoryLayout {
  std::span<uint32_t> globals;       // an LDS address, or an offset into the constant data
  std::span<uint32_t> stackObjects;  // a Callable rounds up the address of those that align to more
};

// `references` are the function's GlobalValues and FrameIndexes. Stack objects follow the first
// `stackStart` bytes. Also fills the frame's `ldsBytes`, `stackBytes` and `constantData`.
MemoryLayout layOutMemory(PassContext& ctx, std::span<const ir::Inst* const> references,
                          uint32_t stackStart);

}  // namespace gcnc::abi
