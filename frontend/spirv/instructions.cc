// Which function translates each instruction.
#include <array>

#include "gcnc/frontend/spirv/translator.h"

namespace gcnc::spirv {
namespace {

using enum spv::Op;
using Handler = void (*)(Translator&);

void ignore(Translator& /*t*/) {}

void translateHelperLanes(Translator& t) {
  t.require(t.isStage(ir::Convention::Pixel), "only a fragment shader has helper invocations");
  if (t.opcode == OpIsHelperInvocationEXT)
    return t.bind(t.out.complement(t.out.emit(Op::IsLive, s1, {})));
  t.out.inst(Op::Demote, 0, {t.fn.constant(s1, 0)});
}

struct Family {
  Opcode first;
  Opcode last;
  Handler handler;
};

// clang-format off
constexpr Family kFamilies[] = {
    {OpNop,                        OpNop,                        ignore},
    {OpUndef,                      OpUndef,                      translateComposite},
    {OpLine,                       OpLine,                       ignore},
    {OpExtInst,                    OpExtInst,                    translateExtended},
    {OpVariable,                   OpVariable,                   translateVariable},
    {OpImageTexelPointer,          OpImageTexelPointer,          translateImage},
    {OpLoad,                       OpCopyMemory,                 translateAccess},
    {OpAccessChain,                OpPtrAccessChain,             translateAccessChain},
    {OpArrayLength,                OpArrayLength,                translateAccess},
    {OpInBoundsPtrAccessChain,     OpInBoundsPtrAccessChain,     translateAccessChain},
    {OpVectorExtractDynamic,       OpTranspose,                  translateComposite},
    {OpSampledImage,               OpImage,                      translateImage},
    {OpImageQuerySizeLod,          OpImageQuerySamples,          translateImage},
    {OpConvertFToU,                OpQuantizeToF16,              translateConversion},
    {OpConvertPtrToU,              OpConvertPtrToU,              translateConversion},
    {OpConvertUToPtr,              OpConvertUToPtr,              translateConversion},
    {OpBitcast,                    OpBitcast,                    translateBitcast},
    {OpSNegate,                    OpSMod,                       translateIntegerArithmetic},
    {OpFNegate,                    OpFNegate,                    translateFloatArithmetic},
    {OpFAdd,                       OpFAdd,                       translateFloatArithmetic},
    {OpFSub,                       OpFSub,                       translateFloatArithmetic},
    {OpFMul,                       OpFMul,                       translateFloatArithmetic},
    {OpFDiv,                       OpFDiv,                       translateFloatArithmetic},
    {OpFRem,                       OpMatrixTimesScalar,          translateFloatArithmetic},
    {OpVectorTimesMatrix,          OpDot,                        translateMatrixArithmetic},
    {OpIAddCarry,                  OpSMulExtended,               translateExtendedArithmetic},
    {OpAny,                        OpIsInf,                      translateLogic},
    {OpLogicalEqual,               OpLogicalNot,                 translateLogic},
    {OpSelect,                     OpSelect,                     translateSelect},
    {OpIEqual,                     OpFUnordGreaterThanEqual,     translateComparison},
    {OpShiftRightLogical,          OpNot,                        translateIntegerArithmetic},
    {OpBitFieldInsert,             OpBitCount,                   translateBitField},
    {OpDPdx,                       OpFwidthCoarse,               translateDerivative},
    {OpControlBarrier,             OpMemoryBarrier,              translateBarrier},
    {OpAtomicLoad,                 OpAtomicXor,                  translateAtomic},
    {OpSelectionMerge,             OpSelectionMerge,             ignore},
    {OpNoLine,                     OpNoLine,                     ignore},
    {OpGroupNonUniformElect,       OpGroupNonUniformQuadSwap,    translateSubgroup},
    {OpCopyLogical,                OpCopyLogical,                translateComposite},
    {OpPtrEqual,                   OpPtrNotEqual,                translateComparison},
    {OpSubgroupBallotKHR,          OpSubgroupFirstInvocationKHR, translateSubgroup},
    {OpSubgroupAllKHR,             OpSubgroupReadInvocationKHR,  translateSubgroup},
    {kOpExtInstWithForwardRefs,    kOpExtInstWithForwardRefs,    translateExtended},
    {kOpCompositeConstructReplicate, kOpCompositeConstructReplicate, translateReplication},
    {OpSDot,                       OpSUDotAccSat,                translateIntegerDot},
    {OpDemoteToHelperInvocation,   OpIsHelperInvocationEXT,      translateHelperLanes},
    {OpAtomicFMinEXT,              OpAtomicFMaxEXT,              translateAtomic},
    {OpAssumeTrueKHR,              OpAssumeTrueKHR,              ignore},
    {OpExpectKHR,                  OpExpectKHR,                  translateComposite},
    {OpAtomicFAddEXT,              OpAtomicFAddEXT,              translateAtomic},
};
// clang-format on

// A later row overrides an earlier one.
constexpr Handler handlerOf(Opcode opcode) {
  Handler handler = nullptr;
  for (const Family& family : kFamilies) {
    if (opcode >= family.first && opcode <= family.last) handler = family.handler;
  }
  return handler;
}

constexpr auto kCommonHandlers = [] {
  std::array<Handler, static_cast<size_t>(OpPtrDiff)> handlers{};
  for (unsigned n = 0; n < handlers.size(); ++n) handlers[n] = handlerOf(static_cast<Opcode>(n));
  return handlers;
}();

}  // namespace

void translateInstruction(Translator& t) {
  const auto number = static_cast<uint32_t>(t.opcode);
  const Handler handler =
      number < kCommonHandlers.size() ? kCommonHandlers[number] : handlerOf(t.opcode);
  if (handler == nullptr) t.unsupported("opcode {} is not supported in a block", number);
  handler(t);
}

}  // namespace gcnc::spirv
