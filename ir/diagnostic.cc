#include "gcnc/ir/diagnostic.h"

namespace gcnc::ir {

void throwErrorAt(const Function& fn, const Inst* inst, ErrorKind kind, fmt::string_view format,
                  fmt::format_args args) {
  std::string where = fmt::format("in function '{}'", fn.name);
  OriginNamer::Place place;
  if (inst != nullptr) {
    place = fn.module.origins != nullptr
                ? fn.module.origins->describe(inst->origin)
                : OriginNamer::Place{fmt::format("instruction {}", inst->origin)};
    if (!place.text.empty()) where += fmt::format(", at {}", place.text);
    if (isGeneric(inst->op)) where += fmt::format(" ({})", spellingOf(inst->op));
  }
  throw CompileError{kind, fmt::format("{}: {}", where, fmt::vformat(format, args)), place.line};
}

std::string nameOf(Type type) {
  if (type.isVector()) return fmt::format("<{} x {}>", type.count(), nameOf(type.element()));
  return type.isPointer() ? fmt::format("p{}", static_cast<unsigned>(type.addressSpace()))
                          : fmt::format("s{}", type.bits());
}

}  // namespace gcnc::ir
