// The predicate helpers that rewrites use, under short names.
#pragma once

#include "gcnc/ir/predicates.h"

namespace gcnc::opt {

using ir::holds;
using ir::isSigned;
using ir::PredicateRow;
using ir::rowOf;
using ir::toAux;

}  // namespace gcnc::opt
