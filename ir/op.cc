#include "gcnc/ir/op.h"

namespace gcnc::ir {
namespace {

struct OpText {
  std::string_view spelling;
  std::string_view signature;
};

constexpr OpText kOpTexts[] = {
#define GCNC_OP(name, spelling, signature, traits) {spelling, signature},
#include "gcnc/ir/ops.def"
#undef GCNC_OP
};

}  // namespace

std::string_view spellingOf(Op op) { return kOpTexts[static_cast<unsigned>(op)].spelling; }
std::string_view signatureOf(Op op) { return kOpTexts[static_cast<unsigned>(op)].signature; }
bool isIntrinsic(Op op) { return spellingOf(op).starts_with("llvm."); }

}  // namespace gcnc::ir
