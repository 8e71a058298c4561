// Translates one entry point of a SPIR-V module to generic IR.
//
// Needs:  nothing: every word is checked, and an error names the word at fault.
// Leaves: one function in SSA form with a canonical graph, with no call and no dead code.
// Costs:  a look at each instruction's first word, and then one translation of each instruction
//         that can be reached, for each call that leads to it.
#pragma once

#include "gcnc/amdgcn/isa/target.h"
#include "gcnc/api/spirv.h"
#include "gcnc/ir/function.h"

namespace gcnc::spirv {

// Sets the function's convention, float mode, workgroup size and user SGPRs.
ir::Function& translate(const SpirvShader& shader, const isa::Target& target, ir::Module& module,
                        Arena& scratch, ShaderLinkage& linkage);

}  // namespace gcnc::spirv
