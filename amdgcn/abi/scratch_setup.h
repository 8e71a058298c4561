// The instructions with which an entry function points its scratch registers at its own wave's part
// of scratch memory.
#pragma once

#include "gcnc/amdgcn/abi/register_layout.h"

namespace gcnc::abi {

// Fills the frame's `scratchPrologue`, and its `scratchDescriptor` unless that is an input.
void setUpScratch(PassContext& ctx, const RegisterLayout& layout);

}  // namespace gcnc::abi
