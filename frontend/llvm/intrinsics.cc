// Calls of intrinsics: most are one operation of ours, and the rest a few.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include <limits>

#include "gcnc/amdgcn/isa/target.h"
#include "gcnc/frontend/llvm/translator.h"
#include "gcnc/support/bits.h"

namespace gcnc::llvm_ir {
namespace {

namespace id = llvm::Intrinsic;
using ir::s1;
using ir::s32;
using ir::s64;

constexpr float kRelaxedSquareRootUlps = 2;

struct Row {
  id::ID intrinsic;
  Op op;
};

// The operation takes the call's first arguments, and gives its results.
// clang-format off
constexpr Row kDirectRows[] = {
    {id::smin, Op::SMin}, {id::smax, Op::SMax}, {id::umin, Op::UMin}, {id::umax, Op::UMax},
    {id::abs, Op::Abs}, {id::fshl, Op::FShl}, {id::fshr, Op::FShr},
    {id::ctpop, Op::Ctpop}, {id::bswap, Op::BSwap}, {id::bitreverse, Op::BitReverse},
    {id::uadd_with_overflow, Op::UAddO}, {id::sadd_with_overflow, Op::SAddO},
    {id::usub_with_overflow, Op::USubO}, {id::ssub_with_overflow, Op::SSubO},
    {id::umul_with_overflow, Op::UMulO}, {id::smul_with_overflow, Op::SMulO},
    {id::uadd_sat, Op::UAddSat}, {id::sadd_sat, Op::SAddSat},
    {id::usub_sat, Op::USubSat}, {id::ssub_sat, Op::SSubSat},
    {id::ushl_sat, Op::UShlSat}, {id::sshl_sat, Op::SShlSat},

    {id::fma, Op::Fma}, {id::fmuladd, Op::FMulAdd}, {id::sqrt, Op::FSqrt},
    {id::fabs, Op::FAbs}, {id::copysign, Op::FCopySign}, {id::canonicalize, Op::FCanonicalize},
    {id::floor, Op::FFloor}, {id::ceil, Op::FCeil}, {id::trunc, Op::FTrunc}, {id::round, Op::FRound},
    {id::rint, Op::FRint}, {id::nearbyint, Op::FRint}, {id::roundeven, Op::FRint},
    {id::minnum, Op::FMinNum}, {id::minimumnum, Op::FMinNum}, {id::minimum, Op::FMinimum},
    {id::maxnum, Op::FMaxNum}, {id::maximumnum, Op::FMaxNum}, {id::maximum, Op::FMaximum},
    {id::ldexp, Op::FLdexp}, {id::frexp, Op::FFrexp}, {id::is_fpclass, Op::IsFpClass},
    {id::exp2, Op::FExp2}, {id::exp, Op::FExp}, {id::exp10, Op::FExp10}, {id::pow, Op::FPow},
    {id::log2, Op::FLog2}, {id::log, Op::FLog}, {id::log10, Op::FLog10},
    {id::sin, Op::FSin}, {id::cos, Op::FCos},
    {id::fptosi_sat, Op::FPToSISat}, {id::fptoui_sat, Op::FPToUISat},
    {id::trap, Op::Trap}, {id::ubsantrap, Op::Trap},

    {id::amdgcn_workitem_id_x, Op::WorkitemIdX}, {id::amdgcn_workgroup_id_x, Op::WorkgroupIdX},
    {id::amdgcn_workitem_id_y, Op::WorkitemIdY}, {id::amdgcn_workgroup_id_y, Op::WorkgroupIdY},
    {id::amdgcn_workitem_id_z, Op::WorkitemIdZ}, {id::amdgcn_workgroup_id_z, Op::WorkgroupIdZ},
    {id::amdgcn_dispatch_ptr, Op::DispatchPtr}, {id::amdgcn_dispatch_id, Op::DispatchId},
    {id::amdgcn_queue_ptr, Op::QueuePtr}, {id::amdgcn_kernarg_segment_ptr, Op::KernargPtr},
    {id::amdgcn_implicitarg_ptr, Op::ImplicitArgPtr}, {id::amdgcn_s_getreg, Op::GetReg},
    {id::amdgcn_groupstaticsize, Op::GroupStaticSize}, {id::amdgcn_wavefrontsize, Op::WaveSize},
    {id::amdgcn_is_shared, Op::IsShared}, {id::amdgcn_is_private, Op::IsPrivate},
    {id::amdgcn_addrspacecast_nonnull, Op::AddrSpaceCast},

    {id::amdgcn_rcp, Op::Rcp}, {id::amdgcn_rsq, Op::Rsq}, {id::amdgcn_sqrt, Op::SqrtHw},
    {id::amdgcn_exp2, Op::Exp2Hw}, {id::amdgcn_log, Op::Log2Hw},
    {id::amdgcn_sin, Op::SinHw}, {id::amdgcn_cos, Op::CosHw}, {id::amdgcn_fract, Op::Fract},
    {id::amdgcn_frexp_mant, Op::FrexpMant}, {id::amdgcn_frexp_exp, Op::FrexpExp},
    {id::amdgcn_class, Op::Class}, {id::amdgcn_fmed3, Op::FMed3}, {id::amdgcn_fmad_ftz, Op::FMad},
    {id::amdgcn_fmul_legacy, Op::FMulLegacy}, {id::amdgcn_trig_preop, Op::TrigPreop},
    {id::amdgcn_div_scale, Op::DivScale}, {id::amdgcn_div_fmas, Op::DivFmas},
    {id::amdgcn_div_fixup, Op::DivFixup},
    {id::amdgcn_cubeid, Op::CubeId}, {id::amdgcn_cubesc, Op::CubeSc},
    {id::amdgcn_cubetc, Op::CubeTc}, {id::amdgcn_cubema, Op::CubeMa},
    {id::amdgcn_cvt_pkrtz, Op::PackRtz},
    {id::amdgcn_cvt_pknorm_i16, Op::PackSnorm}, {id::amdgcn_cvt_pknorm_u16, Op::PackUnorm},
    {id::amdgcn_cvt_pk_i16, Op::PackSint}, {id::amdgcn_cvt_pk_u16, Op::PackUint},
    {id::amdgcn_cvt_pk_u8_f32, Op::PackByte},
    {id::amdgcn_ubfe, Op::Ubfe}, {id::amdgcn_sbfe, Op::Sbfe}, {id::amdgcn_sffbh, Op::FindSignBit},
    {id::amdgcn_mulhi_u24, Op::MulHiU24}, {id::amdgcn_mulhi_i24, Op::MulHiI24},
    {id::amdgcn_alignbyte, Op::AlignByte}, {id::amdgcn_perm, Op::Perm}, {id::amdgcn_lerp, Op::Lerp},
    {id::amdgcn_sad_u8, Op::SadU8}, {id::amdgcn_sad_hi_u8, Op::SadHiU8},
    {id::amdgcn_sad_u16, Op::SadU16}, {id::amdgcn_msad_u8, Op::MsadU8},
    {id::amdgcn_qsad_pk_u16_u8, Op::QsadPk}, {id::amdgcn_mqsad_pk_u16_u8, Op::MqsadPk},
    {id::amdgcn_mqsad_u32_u8, Op::MqsadU32},

    {id::amdgcn_s_barrier, Op::Barrier}, {id::amdgcn_wave_barrier, Op::WaveBarrier},
    {id::amdgcn_ballot, Op::Ballot}, {id::amdgcn_readfirstlane, Op::ReadFirstLane},
    {id::amdgcn_readlane, Op::ReadLane}, {id::amdgcn_writelane, Op::WriteLane},
    {id::amdgcn_mbcnt_lo, Op::MbcntLo}, {id::amdgcn_mbcnt_hi, Op::MbcntHi},
    {id::amdgcn_mov_dpp, Op::MovDpp}, {id::amdgcn_update_dpp, Op::UpdateDpp},
    {id::amdgcn_ds_swizzle, Op::Swizzle},
    {id::amdgcn_ds_permute, Op::Permute}, {id::amdgcn_ds_bpermute, Op::BPermute},
    {id::amdgcn_permlane16, Op::Permlane16}, {id::amdgcn_permlanex16, Op::PermlaneX16},
    {id::amdgcn_set_inactive, Op::SetInactive},
    {id::amdgcn_strict_wwm, Op::WholeWave}, {id::amdgcn_wwm, Op::WholeWave},

    {id::amdgcn_interp_mov, Op::InterpMov},
    {id::amdgcn_interp_p1, Op::InterpP1}, {id::amdgcn_interp_p1_f16, Op::InterpP1F16},
    {id::amdgcn_interp_p2, Op::InterpP2}, {id::amdgcn_interp_p2_f16, Op::InterpP2F16},
    {id::amdgcn_exp, Op::Export}, {id::amdgcn_exp_compr, Op::ExportPacked},
    {id::amdgcn_kill, Op::Kill}, {id::amdgcn_wqm_demote, Op::Demote},
    {id::amdgcn_wqm, Op::WholeQuad}, {id::amdgcn_softwqm, Op::SoftWholeQuad},
    {id::amdgcn_wqm_vote, Op::QuadAny}, {id::amdgcn_wave_shuffle, Op::Shuffle},
    {id::amdgcn_ps_live, Op::WasLive}, {id::amdgcn_live_mask, Op::IsLive},
};

// The operation folds the elements of the last argument, from the first argument if there are two.
constexpr Row kReductions[] = {
    {id::vector_reduce_add, Op::Add}, {id::vector_reduce_mul, Op::Mul},
    {id::vector_reduce_and, Op::And}, {id::vector_reduce_or, Op::Or},
    {id::vector_reduce_xor, Op::Xor},
    {id::vector_reduce_smin, Op::SMin}, {id::vector_reduce_smax, Op::SMax},
    {id::vector_reduce_umin, Op::UMin}, {id::vector_reduce_umax, Op::UMax},
    {id::vector_reduce_fadd, Op::FAdd}, {id::vector_reduce_fmul, Op::FMul},
    {id::vector_reduce_fmin, Op::FMinNum}, {id::vector_reduce_fmax, Op::FMaxNum},
    {id::vector_reduce_fminimum, Op::FMinimum}, {id::vector_reduce_fmaximum, Op::FMaximum},
};

// Hints, which change no result.
constexpr id::ID kDropped[] = {
    id::lifetime_start, id::lifetime_end, id::assume, id::experimental_noalias_scope_decl,
    id::dbg_declare, id::dbg_value, id::dbg_assign, id::dbg_label, id::debugtrap,
    id::donothing, id::sideeffect, id::fake_use, id::pseudoprobe, id::prefetch,
    id::var_annotation, id::codeview_annotation, id::invariant_end, id::stackrestore,
    id::experimental_convergence_entry, id::experimental_convergence_anchor,
    id::experimental_convergence_loop,
    id::amdgcn_sched_barrier, id::amdgcn_sched_group_barrier, id::amdgcn_iglp_opt,
    id::amdgcn_s_setprio, id::amdgcn_s_sleep, id::amdgcn_s_nop, id::amdgcn_unreachable,
    id::amdgcn_s_incperflevel, id::amdgcn_s_decperflevel,
};
// clang-format on

// No intrinsic stands for Op::Constant, so its zero marks the absent ones.
constexpr auto kDirectOps = [] {
  std::array<Op, id::amdgcn_wwm + 1> ops{};
  for (const Row& row : kDirectRows) ops[row.intrinsic] = row.op;
  return ops;
}();

// Whether an overloaded intrinsic is used at a type that its letter in ops.def allows.
bool fits(char letter, Type type, Op op) {
  switch (letter) {
    case 'b': return type.bits() == 1;
    case 'h': return type.bits() == 16;
    case 'w': return type.bits() == 32;
    case 'd': return type.bits() == 64;
    case 'q': return type.bits() == 128;
    case 'P': return type.isPointer() && !type.isVector();
    case 'F':
    case 'I': return !type.isVector() || ir::hasTrait(op, ir::kElementwise);
    default: return true;
  }
}

// For the intrinsics that never reach the legalizer as themselves.
bool lacks(const isa::Target& target, id::ID which) {
  switch (which) {
    case id::amdgcn_sdot2:
    case id::amdgcn_udot2:
    case id::amdgcn_sdot4:
    case id::amdgcn_udot4:
    case id::amdgcn_sdot8:
    case id::amdgcn_udot8: return !target.has(isa::Feature::Dot);
    case id::amdgcn_mov_dpp8: return target.gen < isa::Gen::Gfx10;
    case id::amdgcn_fma_legacy: return target.gen < isa::Gen::Gfx10_3;
    default: return false;
  }
}

bool isForOldCodeObject(const llvm::Module& module) {
  const auto* version = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(
      module.getModuleFlag("amdhsa_code_object_version"));
  return version != nullptr && version->getValue().ult(500);
}

bool isSet(const llvm::Value* flag) { return !llvm::cast<llvm::ConstantInt>(flag)->isZero(); }

}  // namespace

void Translator::intrinsic(const llvm::CallInst& inst, const llvm::Function& callee) {
  const id::ID which = callee.getIntrinsicID();
  if (which == id::amdgcn_implicitarg_ptr && isForOldCodeObject(*callee.getParent()))
    unsupported("hidden arguments lie as in code object version 5; compile the source for that");
  if (which < kDirectOps.size() && kDirectOps[which] != Op::Constant)
    return direct(inst, kDirectOps[which]);
  if (std::ranges::find(kDropped, which) != std::end(kDropped)) return;

  switch (which) {
    case id::ctlz: return direct(inst, isSet(inst.getOperand(1)) ? Op::CtlzZeroUndef : Op::Ctlz);
    case id::cttz: return direct(inst, isSet(inst.getOperand(1)) ? Op::CttzZeroUndef : Op::Cttz);
    case id::memcpy:
    case id::memcpy_inline: return transferMemory(inst, Op::MemCpy);
    case id::memmove: return transferMemory(inst, Op::MemMove);
    case id::memset:
    case id::memset_inline: return transferMemory(inst, Op::MemSet);
    case id::masked_load:
    case id::masked_store:
    case id::masked_gather:
    case id::masked_scatter: return maskedAccess(inst);
    case id::amdgcn_buffer_wbinvl1:
    case id::amdgcn_buffer_wbinvl1_sc:
    case id::amdgcn_buffer_wbinvl1_vol:
    case id::amdgcn_s_waitcnt: {
      // We place waits ourselves. A fence orders accesses as they do, and invalidates the cache.
      const ir::MemoryAccess access{.ordering = Ordering::Sequential, .scope = Scope::Device};
      out_.inst(Op::Fence, 0, {}, access.toAux());
      return;
    }
    case id::sincos:
    case id::modf: {
      const Value x = get(inst.getOperand(0));
      const Type type = fn_.typeOf(x);
      const uint16_t flags = floatFlags(inst);
      const uint32_t first = leaves_.size();
      if (which == id::sincos) {
        leaves_.push_back(out_.emit(Op::FSin, type, {x}, 0, flags));
        leaves_.push_back(out_.emit(Op::FCos, type, {x}, 0, flags));
      } else {
        const Value whole = out_.emit(Op::FTrunc, type, {x});
        // Subtraction would give NaN for an infinity.
        const Value fraction = out_.emit(Op::Select, type,
                                         {compare(FloatPredicate::Oeq, x, whole), integer(type, 0),
                                          out_.emit(Op::FSub, type, {x, whole})});
        leaves_.push_back(out_.emit(Op::FCopySign, type, {fraction, x}));
        leaves_.push_back(whole);
      }
      return bindLeaves(inst, first);
    }
    default: break;
  }

  if (module_.target != nullptr && lacks(*module_.target, which))
    unsupported("{} does not have this instruction", module_.target->chip->name);
  const Row* reduction = std::ranges::find(kReductions, which, &Row::intrinsic);
  Value value = reduction != std::end(kReductions) ? reduce(inst, reduction->op)
                                                   : composeGeneric(inst, which);
  if (!value) value = composeAmdgcn(inst, which);
  if (!value) {
    if (which != id::not_intrinsic && resourceIntrinsic(inst, which)) return;
    unsupported("the intrinsic {} {}", std::string_view(callee.getName()),
                which == id::not_intrinsic ? "does not exist" : "is not supported");
  }
  bind(inst, value);
}

void Translator::direct(const llvm::CallInst& inst, Op op) {
  const std::string_view signature = ir::signatureOf(op);
  const unsigned defCount = signature.find('=');
  const std::string_view letters = signature.substr(defCount + 1);
  const auto check = [&](char letter, Type type) {
    if (!fits(letter, type, op))
      unsupported("{} does not exist for the type {}", ir::spellingOf(op), ir::nameOf(type));
  };

  std::array<ir::Operand, 8> uses;
  for (unsigned i = 0; i < letters.size(); ++i) {
    const llvm::Value* argument = inst.getOperand(i);
    if (letters[i] != '#') {
      uses[i] = get(argument);
      check(letters[i], fn_.typeOf(uses[i].value()));
    } else if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(argument)) {
      uses[i] = ir::Operand::immediate(known->getZExtValue());
    } else {
      refuse(ErrorKind::InvalidInput, "argument {} must be a constant", i + 1);
    }
  }
  uint16_t flags = letters.starts_with('F') ? floatFlags(inst) : 0;
  if (op == Op::FSqrt) flags |= precisionFlag(inst, kRelaxedSquareRootUlps);

  ir::Inst& result = out_.inst(op, defCount, std::span(uses).first(letters.size()), 0, flags);
  if (defCount == 1) {
    const Type type = typeOf(inst.getType());
    check(signature[0], type);
    bind(inst, out_.define(result, 0, type));
  } else if (defCount == 2) {
    const uint32_t first = leaves_.size();
    for (unsigned i = 0; i < 2; ++i)
      leaves_.push_back(out_.define(result, i, typeOf(inst.getType()->getStructElementType(i))));
    bindLeaves(inst, first);
  }
}

// Gives no value for an intrinsic that it does not know.
Value Translator::composeGeneric(const llvm::CallInst& inst, unsigned which) {
  const auto argument = [&](unsigned index) { return get(inst.getOperand(index)); };
  const auto resultType = [&] { return typeOf(inst.getType()); };
  const auto known = [&](unsigned index) {
    return llvm::cast<llvm::ConstantInt>(inst.getOperand(index))->getZExtValue();
  };
  switch (which) {
    case id::expect:
    case id::expect_with_probability:
    case id::annotation:
    case id::ptr_annotation:
    case id::ssa_copy:
    case id::launder_invariant_group:
    case id::strip_invariant_group: return argument(0);
    case id::arithmetic_fence: return out_.emit(Op::Freeze, resultType(), {argument(0)});
    case id::invariant_start:
    case id::stacksave: return fn_.undef(resultType());
    case id::is_constant:
      return fn_.constant(s1, llvm::isa<llvm::ConstantData>(inst.getOperand(0)));
    case id::objectsize: {
      const Type type = resultType();
      return integer(type, known(1) != 0 ? llvm::APInt::getZero(type.bits())
                                         : llvm::APInt::getAllOnes(type.bits()));
    }
    case id::allow_runtime_check:
    case id::allow_ubsan_check: return fn_.constant(s1, 1);

    case id::ptrmask: {
      const Value pointer = argument(0);
      const Value mask = argument(1);
      const Type bits = fn_.typeOf(mask);
      const Value masked =
          out_.emit(Op::And, bits, {out_.emit(Op::PtrToInt, bits, {pointer}), mask});
      return out_.emit(Op::IntToPtr, resultType(), {masked});
    }
    case id::scmp:
    case id::ucmp: {
      const Type type = resultType();
      const Value left = argument(0);
      const Value right = argument(1);
      const IntPredicate above = which == id::scmp ? IntPredicate::Sgt : IntPredicate::Ugt;
      return out_.emit(Op::Sub, type,
                       {out_.emit(Op::ZExt, type, {compare(above, left, right)}),
                        out_.emit(Op::ZExt, type, {compare(above, right, left)})});
    }

    case id::smul_fix: return fixedPoint(inst, Op::Mul, true, false);
    case id::umul_fix: return fixedPoint(inst, Op::Mul, false, false);
    case id::smul_fix_sat: return fixedPoint(inst, Op::Mul, true, true);
    case id::umul_fix_sat: return fixedPoint(inst, Op::Mul, false, true);
    case id::sdiv_fix: return fixedPoint(inst, Op::SDiv, true, false);
    case id::udiv_fix: return fixedPoint(inst, Op::UDiv, false, false);
    case id::sdiv_fix_sat: return fixedPoint(inst, Op::SDiv, true, true);
    case id::udiv_fix_sat: return fixedPoint(inst, Op::UDiv, false, true);

    case id::lround:
    case id::llround:
    case id::lrint:
    case id::llrint: {
      const Value x = argument(0);
      const Op rounding = which == id::lround || which == id::llround ? Op::FRound : Op::FRint;
      return out_.emit(Op::FPToSI, resultType(),
                       {out_.emit(rounding, fn_.typeOf(x), {x}, 0, floatFlags(inst))});
    }
    case id::tan: {
      const Value x = argument(0);
      const uint16_t flags = floatFlags(inst);
      return out_.emit(Op::FDiv, resultType(),
                       {out_.emit(Op::FSin, resultType(), {x}, 0, flags),
                        out_.emit(Op::FCos, resultType(), {x}, 0, flags)},
                       0, flags);
    }
    case id::powi: {
      const Value base = argument(0);
      return integerPower(base, argument(1), floatFlags(inst));
    }
    case id::convert_from_fp16: return convert(Op::FPExt, inst);
    case id::convert_to_fp16: return convert(Op::FPTrunc, inst);

    case id::stepvector: {
      const Type type = resultType();
      const std::span<ir::Operand> steps = module_.scratch.array<ir::Operand>(type.count());
      for (unsigned i = 0; i < steps.size(); ++i) steps[i] = integer(type.element(), i);
      return buildVector(type, steps);
    }
    case id::vector_extract: {
      const Type type = resultType();
      return buildVector(type, elementsOf(argument(0)).subspan(known(1), type.count()));
    }
    case id::vector_reverse:
    case id::vector_insert: {
      const std::span<ir::Operand> elements = module_.scratch.copy(elementsOf(argument(0)));
      if (which == id::vector_reverse) {
        std::ranges::reverse(elements);
      } else {
        std::ranges::copy(elementsOf(argument(1)), elements.subspan(known(2)).begin());
      }
      return buildVector(resultType(), elements);
    }
    default: return {};
  }
}

// Gives no value for an intrinsic that it does not know.
Value Translator::composeAmdgcn(const llvm::CallInst& inst, unsigned which) {
  const auto argument = [&](unsigned index) { return get(inst.getOperand(index)); };
  const auto resultType = [&] { return typeOf(inst.getType()); };
  const auto reduceWave = [&](ReduceOp op) {
    if (!inst.getType()->isIntegerTy(32) && !inst.getType()->isIntegerTy(64))
      unsupported("the operand must be an i32 or an i64");
    return out_.emit(Op::Reduce, resultType(),
                     {argument(0), ir::Operand::immediate(static_cast<uint32_t>(op)),
                      ir::Operand::immediate(0)});
  };
  switch (which) {
    case id::amdgcn_mul_u24:
    case id::amdgcn_mul_i24: {
      const bool isSigned = which == id::amdgcn_mul_i24;
      const std::array<ir::Operand, 2> factors{argument(0), argument(1)};
      const Type type = resultType();
      if (type != s32 && type != s64) unsupported("the result must be an i32 or an i64");
      const Value low = out_.emit(isSigned ? Op::MulI24 : Op::MulU24, s32, factors);
      if (type == s32) return low;
      return out_.emit(Op::Merge, s64,
                       {low, out_.emit(isSigned ? Op::MulHiI24 : Op::MulHiU24, s32, factors)});
    }
    case id::amdgcn_fdiv_fast:
      return binary(Op::FDiv, inst, floatFlags(inst) | ir::kRelaxedPrecision);
    case id::amdgcn_fma_legacy: {
      // Zero times anything is +0.
      const Value zero = fn_.constant(s32, 0);
      const Value left = argument(0);
      const Value right = argument(1);
      const Value hasZero = out_.emit(
          Op::Or, s1,
          {compare(FloatPredicate::Oeq, left, zero), compare(FloatPredicate::Oeq, right, zero)});
      return out_.emit(Op::Fma, s32,
                       {out_.emit(Op::Select, s32, {hasZero, zero, left}),
                        out_.emit(Op::Select, s32, {hasZero, zero, right}), argument(2)});
    }
    case id::amdgcn_rsq_clamp: {
      const Type type = resultType();
      if (type != s32 && type != s64) unsupported("the operand must be a float or a double");
      const double largest =
          type == s32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
      const Value root = out_.emit(Op::Rsq, type, {argument(0)});
      return out_.emit(Op::FMaxNum, type,
                       {out_.emit(Op::FMinNum, type, {root, floating(type, largest)}),
                        floating(type, -largest)});
    }
    case id::amdgcn_sdot2: return dotProduct(inst, 16, true);
    case id::amdgcn_udot2: return dotProduct(inst, 16, false);
    case id::amdgcn_sdot4: return dotProduct(inst, 8, true);
    case id::amdgcn_udot4: return dotProduct(inst, 8, false);
    case id::amdgcn_sdot8: return dotProduct(inst, 4, true);
    case id::amdgcn_udot8: return dotProduct(inst, 4, false);

    case id::amdgcn_icmp:
    case id::amdgcn_fcmp: {
      const Value left = argument(0);
      const Value right = argument(1);
      const auto predicate = static_cast<llvm::CmpInst::Predicate>(
          llvm::cast<llvm::ConstantInt>(inst.getOperand(2))->getLimitedValue(UINT8_MAX));
      if (fn_.typeOf(left).isVector() || resultType().isVector())
        unsupported("the operands and the result must be scalars");
      Value holds;
      if (which == id::amdgcn_icmp && llvm::CmpInst::isIntPredicate(predicate)) {
        holds = compare(static_cast<IntPredicate>(predicate - llvm::CmpInst::ICMP_EQ), left, right);
      } else if (which == id::amdgcn_fcmp && llvm::CmpInst::isFPPredicate(predicate)) {
        holds = compare(static_cast<FloatPredicate>(predicate), left, right, floatFlags(inst));
      } else {
        refuse(ErrorKind::InvalidInput, "argument 3 is not a predicate of this comparison");
      }
      return out_.emit(Op::Ballot, resultType(), {holds});
    }
    case id::amdgcn_inverse_ballot: {
      const Value mask = argument(0);
      const Type type = fn_.typeOf(mask);
      if (type != s32 && type != s64) unsupported("the mask must be an i32 or an i64");
      return out_.emit(Op::Trunc, s1, {out_.emit(Op::LShr, type, {mask, laneId(type)})});
    }
    case id::amdgcn_mov_dpp8: {
      // Each lane of eight has three bits that name its source. A permutation counts in bytes.
      if (resultType().bits() != 32) unsupported("the operand must have 32 bits");
      const auto with = [&](Op op, Value value, uint32_t bits) {
        return out_.emit(op, s32, {value, fn_.constant(s32, bits)});
      };
      const Value lane = laneId(s64);
      const Value field = with(Op::Mul, with(Op::And, lane, 7), 3);
      const Value choice = with(Op::And, out_.emit(Op::LShr, s32, {argument(1), field}), 7);
      const Value source = out_.emit(Op::Or, s32, {with(Op::And, lane, ~7U), choice});
      return out_.emit(Op::BPermute, resultType(), {with(Op::Shl, source, 2), argument(0)});
    }
    case id::amdgcn_wave_reduce_add: return reduceWave(ReduceOp::Add);
    case id::amdgcn_wave_reduce_min: return reduceWave(ReduceOp::SMin);
    case id::amdgcn_wave_reduce_max: return reduceWave(ReduceOp::SMax);
    case id::amdgcn_wave_reduce_umin: return reduceWave(ReduceOp::UMin);
    case id::amdgcn_wave_reduce_umax: return reduceWave(ReduceOp::UMax);
    case id::amdgcn_wave_reduce_and: return reduceWave(ReduceOp::And);
    case id::amdgcn_wave_reduce_or: return reduceWave(ReduceOp::Or);
    case id::amdgcn_wave_reduce_xor: return reduceWave(ReduceOp::Xor);
    case id::amdgcn_wave_reduce_fadd: return reduceWave(ReduceOp::FAdd);
    case id::amdgcn_wave_reduce_fmin: return reduceWave(ReduceOp::FMin);
    case id::amdgcn_wave_reduce_fmax: return reduceWave(ReduceOp::FMax);
    case id::amdgcn_wave_reduce_sub:
      return out_.emit(Op::Sub, resultType(),
                       {integer(resultType(), 0), reduceWave(ReduceOp::Add)});
    case id::amdgcn_dead: return fn_.undef(resultType());
    default: return {};
  }
}

// Right for waves that `mask` has a bit for each lane of.
Value Translator::laneId(Type mask) {
  const Value all = fn_.constant(s32, UINT32_MAX);
  const Value low = out_.emit(Op::MbcntLo, s32, {all, fn_.constant(s32, 0)});
  return mask == s64 ? out_.emit(Op::MbcntHi, s32, {all, low}) : low;
}

Value Translator::reduce(const llvm::CallInst& inst, Op op) {
  const uint16_t flags = floatFlags(inst);
  const Type type = typeOf(inst.getType());
  Value result = inst.arg_size() == 2 ? get(inst.getOperand(0)) : Value();
  for (const ir::Operand element : elementsOf(get(inst.getOperand(inst.arg_size() - 1))))
    result = result ? out_.emit(op, type, {result, element}, 0, flags) : element.value();
  return result;
}

// Works at twice the width. The last argument counts the bits of the fraction.
Value Translator::fixedPoint(const llvm::CallInst& inst, Op op, bool isSigned, bool saturates) {
  const Type type = typeOf(inst.getType());
  const unsigned bits = type.elementBits();
  const Type wide = typeOf(inst.getType()->getWithNewBitWidth(2 * bits));
  const Op extension = isSigned ? Op::SExt : Op::ZExt;
  const Value left = resize(get(inst.getOperand(0)), wide, extension);
  const Value right = resize(get(inst.getOperand(1)), wide, extension);
  const Value scale =
      integer(wide, llvm::cast<llvm::ConstantInt>(inst.getOperand(2))->getZExtValue());
  const auto apply = [&](Op step, Value a, Value b) { return out_.emit(step, wide, {a, b}); };
  Value result = op == Op::Mul
                     ? apply(isSigned ? Op::AShr : Op::LShr, apply(op, left, right), scale)
                     : apply(op, apply(Op::Shl, left, scale), right);
  if (saturates) {
    const llvm::APInt largest = llvm::APInt::getLowBitsSet(2 * bits, isSigned ? bits - 1 : bits);
    result = apply(isSigned ? Op::SMin : Op::UMin, result, integer(wide, largest));
    if (isSigned) result = apply(Op::SMax, result, integer(wide, ~largest));
  }
  return resize(result, type, extension);
}

// Squares and multiplies, with a step for each bit that the exponent may have.
Value Translator::integerPower(Value base, Value exponent, uint16_t flags) {
  const Type type = fn_.typeOf(base);
  const Type exponentType = fn_.typeOf(exponent);
  if (exponentType.isVector() || exponentType.bits() > 64)
    unsupported("the exponent must be a scalar of at most 64 bits");
  const Value one = floating(type, 1);
  const auto times = [&](Value a, Value b) { return out_.emit(Op::FMul, type, {a, b}, 0, flags); };
  const auto inverse = [&](Value x) { return out_.emit(Op::FDiv, type, {one, x}, 0, flags); };

  Value result = one;
  if (const std::optional<uint64_t> bits = fn_.constantOf(exponent)) {
    const bool isNegative = signExtend(*bits, exponentType.bits()) < 0;
    for (uint64_t rest = isNegative ? -*bits & lowBits(exponentType.bits()) : *bits; rest != 0;) {
      if (rest % 2 != 0) result = result == one ? base : times(result, base);
      rest /= 2;
      if (rest != 0) base = times(base, base);
    }
    return isNegative ? inverse(result) : result;
  }
  const Value zero = fn_.constant(exponentType, 0);
  const Value magnitude = out_.emit(Op::Abs, exponentType, {exponent});
  for (unsigned bit = 0; bit < exponentType.bits(); ++bit) {
    if (bit != 0) base = times(base, base);
    const Value masked = out_.emit(Op::And, exponentType,
                                   {magnitude, fn_.constant(exponentType, uint64_t{1} << bit)});
    result = out_.emit(Op::Select, type,
                       {compare(IntPredicate::Ne, masked, zero), times(result, base), result});
  }
  return out_.emit(Op::Select, type,
                   {compare(IntPredicate::Slt, exponent, zero), inverse(result), result});
}

// The arguments are two packed dwords, an addend, and whether the sum saturates.
Value Translator::dotProduct(const llvm::CallInst& inst, unsigned elementBits, bool isSigned) {
  std::array<Value, 2> packed;
  for (unsigned i = 0; i < 2; ++i) {
    packed[i] = get(inst.getOperand(i));
    if (fn_.typeOf(packed[i]) != s32) packed[i] = out_.emit(Op::Bitcast, s32, {packed[i]});
  }
  const bool saturates = isSet(inst.getOperand(3));
  const Type sumType = saturates ? s64 : s32;
  const Op extension = isSigned ? Op::SExt : Op::ZExt;
  Value sum = resize(get(inst.getOperand(2)), sumType, extension);
  for (unsigned bit = 0; bit < 32; bit += elementBits) {
    const auto field = [&](Value dword) {
      return out_.emit(isSigned ? Op::Sbfe : Op::Ubfe, s32,
                       {dword, fn_.constant(s32, bit), fn_.constant(s32, elementBits)});
    };
    const Value product =
        out_.emit(isSigned ? Op::MulI24 : Op::MulU24, s32, {field(packed[0]), field(packed[1])});
    sum = out_.emit(Op::Add, sumType, {sum, resize(product, sumType, extension)});
  }
  if (!saturates) return sum;
  if (isSigned) sum = out_.emit(Op::SMax, s64, {sum, fn_.constant(s64, int64_t{INT32_MIN})});
  sum = out_.emit(Op::SMin, s64, {sum, fn_.constant(s64, isSigned ? INT32_MAX : UINT32_MAX)});
  return resize(sum, s32, extension);
}

void Translator::transferMemory(const llvm::CallInst& inst, Op op) {
  llvm::Align align = inst.getParamAlign(0).valueOrOne();
  if (op != Op::MemSet) align = std::min(align, inst.getParamAlign(1).valueOrOne());
  const Value to = get(inst.getOperand(0));
  out_.inst(op, 0, {to, get(inst.getOperand(1)), get(inst.getOperand(2))},
            accessTo(to, align, isSet(inst.getOperand(3))).toAux());
}

}  // namespace gcnc::llvm_ir
