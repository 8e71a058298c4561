#include "gcnc/api/operation_map.h"

#include "gcnc/support/error.h"

namespace gcnc::api {
namespace {

// An operation stands for the generic one of the same name, and none for Op::Constant.
template <typename Public>
constexpr std::array<ir::Op, 256> matchNames() {
  std::array<ir::Op, 256> ops{};
#define GCNC_OP(name, spelling, signature, traits) \
  if constexpr (requires { Public::name; }) ops[static_cast<unsigned>(Public::name)] = ir::Op::name;
#include "gcnc/ir/ops.def"
#undef GCNC_OP
  return ops;
}

constexpr auto kGenericOps = matchNames<Operation>();

}  // namespace

ir::Op genericOp(Operation operation) {
  const auto number = static_cast<unsigned>(operation);
  if (kGenericOps[number] == ir::Op::Constant)
    fail(ErrorKind::InvalidInput, "{} is not an Operation", number);
  return kGenericOps[number];
}

ir::Inst& emitOperation(ir::Emitter& out, ir::Op op, std::span<const ir::Value> values,
                        std::span<const uint32_t> immediates, Type chosenType) {
  const std::string_view signature = ir::signatureOf(op);
  const std::string_view results = signature.substr(0, signature.find('='));
  const std::string_view letters = signature.substr(results.size() + 1);
  GCNC_CHECK(letters.size() == values.size() + immediates.size());

  std::array<ir::Operand, 8> uses;
  size_t nextValue = 0;
  for (size_t i = 0; i < letters.size(); ++i) {
    uses[i] = letters[i] == '#' ? ir::Operand::immediate(immediates[i - nextValue])
                                : ir::Operand(values[nextValue++]);
  }
  const auto resultType = [&](char letter) {
    switch (letter) {
      case 'B': return Type::vector(out.fn.typeOf(values[0]).count(), ir::s1);
      case 'b': return ir::s1;
      case 'h': return ir::s16;
      case 'w': return ir::s32;
      case 'd': return ir::s64;
      case 'q': return Type::vector(4, ir::s32);
      default: break;
    }
    const size_t alike = letters.find(letter);
    return alike != std::string_view::npos ? out.fn.typeOf(uses[alike].value()) : chosenType;
  };

  ir::Inst& inst = out.inst(op, results.size(), std::span(uses).first(letters.size()));
  for (unsigned i = 0; i < results.size(); ++i) out.define(inst, i, resultType(results[i]));
  return inst;
}

}  // namespace gcnc::api
