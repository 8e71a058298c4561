// Image instructions.
#include <algorithm>

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/ir/resources.h"
#include "gcnc/isel/routines.h"
#include "gcnc/support/bits.h"

namespace gcnc::isel {
namespace {

using enum Opcode;

// By whether they have an offset, and whether they compare.
using Variants = std::array<std::array<Opcode, 2>, 2>;

struct Sampling {
  Op op;
  ir::Lod lod;
  bool hasMinLod;
  Variants variants;
};

// clang-format off
#define VARIANTS(name, lod) \
  {{{IMAGE_##name##lod, IMAGE_##name##_C##lod}, {IMAGE_##name##lod##_O, IMAGE_##name##_C##lod##_O}}}

constexpr Sampling kSamplings[] = {
  {Op::ImageSample, ir::Lod::Implicit,  false, VARIANTS(SAMPLE, )},
  {Op::ImageSample, ir::Lod::Explicit,  false, VARIANTS(SAMPLE, _L)},
  {Op::ImageSample, ir::Lod::Zero,      false, VARIANTS(SAMPLE, _LZ)},
  {Op::ImageSample, ir::Lod::Bias,      false, VARIANTS(SAMPLE, _B)},
  {Op::ImageSample, ir::Lod::Gradients, false, VARIANTS(SAMPLE, _D)},
  {Op::ImageSample, ir::Lod::Implicit,  true,  VARIANTS(SAMPLE, _CL)},
  {Op::ImageSample, ir::Lod::Bias,      true,  VARIANTS(SAMPLE, _B_CL)},
  {Op::ImageSample, ir::Lod::Gradients, true,  VARIANTS(SAMPLE, _D_CL)},
  {Op::ImageGather, ir::Lod::Zero,      false, VARIANTS(GATHER4, _LZ)},
  {Op::ImageGather, ir::Lod::Implicit,  false, VARIANTS(GATHER4, )},
  {Op::ImageGather, ir::Lod::Explicit,  false, VARIANTS(GATHER4, _L)},
  {Op::ImageGather, ir::Lod::Bias,      false, VARIANTS(GATHER4, _B)},
  {Op::ImageGather, ir::Lod::Implicit,  true,  VARIANTS(GATHER4, _CL)},
  {Op::ImageGather, ir::Lod::Bias,      true,  VARIANTS(GATHER4, _B_CL)},
};
#undef VARIANTS

struct ImageAtomicRow {
  AtomicOp op;
  Opcode opcode;
};

constexpr ImageAtomicRow kImageAtomics[] = {
  {AtomicOp::Exchange, IMAGE_ATOMIC_SWAP},
  {AtomicOp::Add,      IMAGE_ATOMIC_ADD},  {AtomicOp::Sub,     IMAGE_ATOMIC_SUB},
  {AtomicOp::SMin,     IMAGE_ATOMIC_SMIN}, {AtomicOp::SMax,    IMAGE_ATOMIC_SMAX},
  {AtomicOp::UMin,     IMAGE_ATOMIC_UMIN}, {AtomicOp::UMax,    IMAGE_ATOMIC_UMAX},
  {AtomicOp::And,      IMAGE_ATOMIC_AND},  {AtomicOp::Or,      IMAGE_ATOMIC_OR},
  {AtomicOp::Xor,      IMAGE_ATOMIC_XOR},
  {AtomicOp::IncWrap,  IMAGE_ATOMIC_INC},  {AtomicOp::DecWrap, IMAGE_ATOMIC_DEC},
};
// clang-format on

Opcode opcodeOf(const Inst& inst, ir::ImageMode mode) {
  const bool hasLevel = mode.lod == ir::Lod::Explicit;
  switch (inst.op) {
    case Op::ImageLoad: return hasLevel ? IMAGE_LOAD_MIP : IMAGE_LOAD;
    case Op::ImageStore: return hasLevel ? IMAGE_STORE_MIP : IMAGE_STORE;
    case Op::ImageCmpXchg: return IMAGE_ATOMIC_CMPSWAP;
    case Op::ImageSize: return IMAGE_GET_RESINFO;
    case Op::ImageLod: return IMAGE_GET_LOD;
    case Op::ImageAtomic:
      for (const ImageAtomicRow& row : kImageAtomics) {
        if (row.op == inst.access().atomicOp) return row.opcode;
      }
      break;
    default:
      for (const Sampling& row : kSamplings) {
        if (row.op == inst.op && row.lod == mode.lod && row.hasMinLod == (mode.hasMinLod != 0))
          return row.variants[mode.hasOffset][mode.hasCompare];
      }
  }
  GCNC_UNREACHABLE("an image operation without an instruction");
}

bool hasLayers(ImageDim dim) { return dim >= ImageDim::Cube && dim != ImageDim::D2Msaa; }

// A level that has turned out to be zero needs no register.
Value dropZeroLevel(Selector& s, const Inst& inst, ir::ImageMode& mode) {
  const Value address = inst.use(ir::kImageAddress);
  const unsigned last = s.fn.typeOf(address).dwords() - 1;
  const Inst* parts = s.definition(address);
  if (mode.lod != ir::Lod::Explicit || inst.op == Op::ImageSize || parts == nullptr ||
      (parts->op != Op::BuildVector && parts->op != Op::Merge) || parts->useCount != last + 1 ||
      s.constantOf(parts->use(last)) != 0) {
    return address;
  }
  mode.lod = ir::Lod::Zero;
  return s.slice(address, 0, last);
}

}  // namespace

Value selectImageAccess(Selector& s, const Inst& inst) {
  emitOrderingBefore(s, inst);
  ir::ImageMode mode = imageModeOf(inst);
  const Value address = s.inVgpr(dropZeroLevel(s, inst, mode));
  const bool isAtomic = inst.op == Op::ImageAtomic || inst.op == Op::ImageCmpXchg;
  const bool hasResult = isAtomic ? s.isUsed(inst.def()) : inst.defCount != 0;
  const Value data = hasTrait(inst.op, ir::kWrites) ? writtenData(s, inst) : Value();
  // An atomic returns its result over its data, whose size the channels give.
  const unsigned dwords = s.fn.typeOf(data ? data : inst.def()).dwords();

  const bool isRdna = s.target.gen >= Gen::Gfx10;
  Modifiers mods = resourcePolicyOf(s, inst, hasResult);
  mods.imm =
      isa::ImageFields{.dmask = isAtomic ? static_cast<unsigned>(lowBits(dwords)) : mode.channels,
                       .dim = isRdna ? static_cast<unsigned>(mode.dim) : 0,
                       .unorm = mode.isUnnormalized || !ir::hasSampler(inst.op),
                       .da = !isRdna && hasLayers(mode.dim),
                       .d16 = mode.hasHalves != 0}
          .pack();
  const Opcode opcode = opcodeOf(inst, mode);
  const Operand uses[] = {address, data ? Operand(data) : Operand(),
                          s.inSgpr(inst.use(ir::kDescriptor)),
                          ir::hasSampler(inst.op) ? s.inSgpr(inst.use(ir::kSampler)) : Operand()};
  Inst& machine = s.emit(opcode, Type::vector(hasResult ? dwords : 0, s32), Bank::Vgpr,
                         std::span(uses).first(infoOf(opcode).srcCount), mods);
  machine.flags = memoryFlagsOf(inst.access());
  emitOrderingAfter(s, inst);
  return hasResult ? s.slice(machine.def(), 0, s.fn.typeOf(inst.def()).dwords()) : Value();
}

}  // namespace gcnc::isel
