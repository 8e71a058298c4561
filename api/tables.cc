#include "gcnc/api/tables.h"

#include <bit>

#include "gcnc/api/boundary.h"
#include "gcnc/api/operation_map.h"
#include "gcnc/api/status.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/legalizer/legality.h"
#include "gcnc/regbank/mapping.h"

namespace gcnc {
namespace {

using ir::Op;

bool isAccess(Op op) { return op == Op::Load || op == Op::Store; }
bool isConversion(Op op) { return op >= Op::Bitcast && op <= Op::UIToFP; }

legalizer::Query queryFor(const OperationQuery& query) {
  const Op op = api::genericOp(query.operation);
  const std::string_view name = ir::spellingOf(op);
  if (!query.type.isValid()) fail(ErrorKind::InvalidInput, "{} needs a valid type", name);
  if (isAccess(op)) {
    if (!query.sourceType.isPointer() || !std::has_single_bit(query.align))
      fail(ErrorKind::InvalidInput, "{} needs a pointer as sourceType, and a power of two as align",
           name);
    return {op,
            query.type,
            query.sourceType,
            {.space = query.sourceType.addressSpace(),
             .alignLog2 = static_cast<uint8_t>(std::countr_zero(query.align))}};
  }
  if (isConversion(op) && !query.sourceType.isValid())
    fail(ErrorKind::InvalidInput, "{} needs a valid sourceType", name);
  if (query.sourceType.isValid()) return {op, query.type, query.sourceType};

  // The second type is that of a condition, an exponent or a shift amount, as the hardware likes
  // it.
  const bool takesDword = op == Op::FLdexp || op == Op::FFrexp ||
                          (op >= Op::Shl && op <= Op::AShr && query.type.elementBits() != 16);
  const Type second = op == Op::Select ? ir::s1 : takesDword ? ir::s32 : query.type.element();
  return {op, query.type, Type::vector(query.type.count(), second)};
}

Legality legalityOf(const legalizer::Query& query, const isa::Target& target) {
  // The calling convention lowers these before the legalizer sees them.
  if (query.op == Op::IsShared || query.op == Op::IsPrivate)
    return target.has(isa::Feature::Flat) ? Legality::Lower : Legality::Unsupported;
  if (query.op == Op::AddrSpaceCast) return Legality::Lower;
  switch (legalizer::actionFor(query, target)) {
    case legalizer::Action::Legal: return Legality::Legal;
    case legalizer::Action::Widen: return Legality::Widen;
    case legalizer::Action::Narrow: return Legality::Narrow;
    case legalizer::Action::Split: return Legality::Split;
    case legalizer::Action::Lower: return Legality::Lower;
    case legalizer::Action::Unsupported: break;
  }
  return Legality::Unsupported;
}

bool hasScalarForm(const legalizer::Query& query, const isa::Target& target) {
  if (query.op != Op::Load) return regbank::hasScalarForm(query.op, query.type.bits(), target);
  Arena arena;
  ir::Module module(arena);
  ir::Emitter out(module.addFunction("query"));
  out.appendTo(out.fn.addBlock());
  ir::MemoryAccess access = query.access;
  access.isUnclobbered = true;
  const ir::Value loaded =
      out.emit(Op::Load, query.type, {out.fn.undef(query.secondType)}, access.toAux());
  return regbank::hasScalarForm(out.fn, out.fn.defOf(loaded), target);
}

BankMapping mappingOf(const legalizer::Query& query, const isa::Target& target) {
  if (legalityOf(query, target) != Legality::Legal) {
    fail(ErrorKind::InvalidInput, "{} of {} is not legal on {}, so it never gets banks",
         ir::spellingOf(query.op), ir::nameOf(query.type), target.chip->name);
  }
  const std::string_view signature = ir::signatureOf(query.op);
  const size_t equals = signature.find('=');
  const auto isMask = [&](size_t position) {
    const char letter = signature[position];
    if (letter == 'B' || letter == 'b') return true;
    const bool isSecond = isConversion(query.op) && position > equals;
    return (letter == 'T' || letter == 'U') && (isSecond ? query.secondType : query.type) == ir::s1;
  };

  BankMapping mapping{.hasScalarForm = hasScalarForm(query, target)};
  for (size_t i = 0; i < equals; ++i) {
    mapping.results.push_back(regbank::alwaysGivesSgpr(query.op) ? Bank::Sgpr
                              : isMask(i)                        ? Bank::Vcc
                                                                 : Bank::Vgpr);
  }
  const ir::Inst inst{.op = query.op, .aux = query.access.toAux()};
  for (size_t i = equals + 1; i < signature.size(); ++i) {
    const regbank::Demand demand = regbank::demandOf(inst, i - equals - 1);
    mapping.operands.push_back(signature[i] == '#'               ? OperandBank::Immediate
                               : isMask(i)                       ? OperandBank::Vcc
                               : demand == regbank::Demand::Sgpr ? OperandBank::Sgpr
                               : demand == regbank::Demand::Vgpr ? OperandBank::Vgpr
                                                                 : OperandBank::SgprOrVgpr);
  }
  return mapping;
}

}  // namespace

absl::StatusOr<Legality> legalityOf(const OperationQuery& query,
                                    const CompileOptions& options) noexcept {
  return api::orStatus([&] { return legalityOf(queryFor(query), api::targetOf(options)); });
}

absl::StatusOr<BankMapping> bankMappingOf(const OperationQuery& query,
                                          const CompileOptions& options) noexcept {
  return api::orStatus([&] { return mappingOf(queryFor(query), api::targetOf(options)); });
}

}  // namespace gcnc
