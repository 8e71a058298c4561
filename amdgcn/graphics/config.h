// What the fixed-function hardware must be told of a finished shader.
#pragma once

#include "gcnc/amdgcn/abi/pass_context.h"
#include "gcnc/api/shader_binary.h"

namespace gcnc::graphics {

// Fills the fields of `config` that describe exports, attributes, kills and writes.
void describe(const abi::PassContext& ctx, ShaderConfig& config);

}  // namespace gcnc::graphics
