// The layout of a kernel's argument segment.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "gcnc/ir/function.h"

namespace gcnc::abi {

// Where the argument of the same index in Function::parameters lies.
struct KernelArgument {
  uint32_t offset = 0;
  uint32_t bytes = 0;
};

struct HiddenArgument {
  std::string_view kind;  // its .value_kind in the metadata
  uint8_t offset;         // from the first hidden argument
  uint8_t bytes;
  uint8_t needs = 0;  // it is listed only for kernels with this need
};

// These continue ir::RuntimeService.
inline constexpr uint8_t kNeedsDynamicLdsSize = 1 << 5;
inline constexpr uint8_t kNeedsApertures = 1 << 6;

inline constexpr uint8_t kHiddenPrivateBaseOffset = 192;
inline constexpr uint8_t kHiddenSharedBaseOffset = 196;

// Of code object versions 5 and 6.
inline constexpr std::array<HiddenArgument, 22> kHiddenArguments{{
    {"hidden_block_count_x", 0, 4},
    {"hidden_block_count_y", 4, 4},
    {"hidden_block_count_z", 8, 4},
    {"hidden_group_size_x", 12, 2},
    {"hidden_group_size_y", 14, 2},
    {"hidden_group_size_z", 16, 2},
    {"hidden_remainder_x", 18, 2},
    {"hidden_remainder_y", 20, 2},
    {"hidden_remainder_z", 22, 2},
    {"hidden_global_offset_x", 40, 8},
    {"hidden_global_offset_y", 48, 8},
    {"hidden_global_offset_z", 56, 8},
    {"hidden_grid_dims", 64, 2},
    {"hidden_hostcall_buffer", 80, 8, ir::kHostcall},
    {"hidden_multigrid_sync_arg", 88, 8, ir::kMultigridSync},
    {"hidden_heap_v1", 96, 8, ir::kHeap},
    {"hidden_default_queue", 104, 8, ir::kDefaultQueue},
    {"hidden_completion_action", 112, 8, ir::kCompletionAction},
    {"hidden_dynamic_lds_size", 120, 4, kNeedsDynamicLdsSize},
    {"hidden_private_base", kHiddenPrivateBaseOffset, 4, kNeedsApertures},
    {"hidden_shared_base", kHiddenSharedBaseOffset, 4, kNeedsApertures},
    {"hidden_queue_ptr", 200, 8, kNeedsApertures},
}};
inline constexpr uint32_t kHiddenArgumentBytes = 256;

struct KernelArguments {
  bool lists(const HiddenArgument& hidden) const {
    return hasHidden && (hidden.needs & ~needs) == 0;
  }

  std::span<const KernelArgument> declared;
  uint32_t hiddenOffset = 0;  // where hidden arguments lie if there are any
  uint32_t bytes = 0;
  uint32_t align = 4;
  bool hasHidden = false;
  uint8_t needs = 0;
};

// Lays out the declared arguments from `firstOffset`, which is zero unless the triple has no OS.
KernelArguments layOutKernelArguments(const ir::Function& kernel, uint32_t firstOffset = 0);

}  // namespace gcnc::abi
