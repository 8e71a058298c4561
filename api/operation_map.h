// From a public Operation to the generic one, and from its operands to its results.
#pragma once

#include <array>
#include <span>

#include "gcnc/api/operation.h"
#include "gcnc/ir/emitter.h"

namespace gcnc::api {

// Refuses a value that is not in the enumeration.
ir::Op genericOp(Operation operation);

// Appends `op`, unchecked. `values` and `immediates` each lie in the order of its signature.
// `chosenType` is that of a result that the operands do not settle.
ir::Inst& emitOperation(ir::Emitter& out, ir::Op op, std::span<const ir::Value> values,
                        std::span<const uint32_t> immediates, Type chosenType);

}  // namespace gcnc::api
