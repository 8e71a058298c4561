// Operations across lanes, which the hardware has for 32 bits only.
#include <algorithm>

#include "gcnc/legalizer/lowerings.h"

namespace gcnc::legalizer {

Expr narrowCrossLane(Rewriter& r, const Inst& inst) {
  const Type type = r.resultType(inst);
  const std::string_view letters = signatureOf(inst.op).substr(inst.defCount + 1);
  const std::span<ir::Operand> uses = r.scratch.copy(inst.uses());
  const std::span<Words> data = r.array<Words>(uses.size());
  for (unsigned n = 0; n < uses.size(); ++n) {
    if (letters[n] == 'T') data[n] = r.words(r.operand(inst, n));
  }

  const std::span<Int> results = r.array<Int>(type.dwords());
  for (unsigned i = 0; i < results.size(); ++i) {
    for (unsigned n = 0; n < uses.size(); ++n) {
      if (letters[n] == 'T') uses[n] = data[n][i];
    }
    results[i] = r.emit(inst.op, s32, std::span<const ir::Operand>(uses), inst.aux, inst.flags);
  }
  return r.fromWords(results, type);
}

Expr resizeBallot(Rewriter& r, const Inst& inst) {
  return zext(r.emit(Op::Ballot, Type::scalar(r.target.waveSize), inst.uses()), r.resultType(inst));
}

}  // namespace gcnc::legalizer
