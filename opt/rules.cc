#include "gcnc/opt/rules.h"

#include <array>

namespace gcnc::opt {
namespace {

using ir::Op;

enum Reach : bool { kNumbers, kAllTypes };

struct Row {
  Op op;
  Rule rule = nullptr;
  Reach reach = kNumbers;
};

constexpr Row kRows[] = {
    {Op::Add, simplifyAdd},
    {Op::Sub, simplifySub},
    {Op::Mul, simplifyMul},
    {Op::UDiv, simplifyDivision},
    {Op::SDiv, simplifyDivision},
    {Op::URem, simplifyDivision},
    {Op::SRem, simplifyDivision},
    {Op::PtrAdd, simplifyPtrAdd},
    {Op::And, simplifyAnd},
    {Op::Or, simplifyOr},
    {Op::Xor, simplifyXor},
    {Op::Shl, simplifyShift},
    {Op::LShr, simplifyShift},
    {Op::AShr, simplifyShift},
    {Op::Abs, simplifyAbs},
    {Op::ICmp, simplifyICmp},
    {Op::SMin, simplifyMinMax},
    {Op::SMax, simplifyMinMax},
    {Op::UMin, simplifyMinMax},
    {Op::UMax, simplifyMinMax},
    {Op::Select, simplifySelect, kAllTypes},
    {Op::Trunc, simplifyTrunc},
    {Op::AnyExt, simplifyExtension},
    {Op::ZExt, simplifyExtension},
    {Op::SExt, simplifyExtension},
    {Op::SExtInReg, simplifySExtInReg},
    {Op::Bitcast, simplifyReinterpretation, kAllTypes},
    {Op::PtrToInt, simplifyReinterpretation, kAllTypes},
    {Op::IntToPtr, simplifyReinterpretation, kAllTypes},
    {Op::Merge, simplifyMerge, kAllTypes},
    {Op::BuildVector, simplifyMerge, kAllTypes},
    {Op::ExtractElement, simplifyExtractElement, kAllTypes},
    {Op::InsertElement, simplifyInsertElement, kAllTypes},
    {Op::FNeg, simplifySign},
    {Op::FAbs, simplifySign},
    {Op::FAdd, simplifyFloatIdentity},
    {Op::FSub, simplifyFloatIdentity},
    {Op::FMul, simplifyFloatIdentity},
    {Op::FDiv, simplifyFDiv},
    {Op::FCanonicalize, simplifyFCanonicalize},
    {Op::FCmp, simplifyFCmp},
};

constexpr auto kRowByOp = [] {
  std::array<Row, ir::kGenericOpCount> rows{};
  for (const Row& row : kRows) rows[static_cast<unsigned>(row.op)] = row;
  return rows;
}();

}  // namespace

Rule ruleFor(Op op, bool givesNumber) {
  const Row& row = kRowByOp[static_cast<unsigned>(op)];
  return givesNumber || row.reach == kAllTypes ? row.rule : nullptr;
}

}  // namespace gcnc::opt
