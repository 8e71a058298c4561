// The folding that lowerings count on: a general formula shrinks when operands are constant.
#pragma once

#include "gcnc/ir/emitter.h"

namespace gcnc::legalizer {

// An operand or a constant that equals the integer operation, or else no value.
ir::Value fold(ir::Function& fn, ir::Op op, Type type, ir::Operands uses, uint64_t aux);

}  // namespace gcnc::legalizer
