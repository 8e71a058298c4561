#include "gcnc/regbank/mapping.h"

#include <array>
#include <string_view>

#include "gcnc/amdgcn/abi/machine_op.h"
#include "gcnc/ir/resources.h"

namespace gcnc::regbank {
namespace {

using ir::Op;
using isa::Gen;

constexpr unsigned kAnySize = UINT32_MAX;

// Operations that are not listed have no scalar form.
struct ScalarForm {
  Op op;
  unsigned maxBits;
  Gen since = Gen::Gfx6;
};

constexpr ScalarForm kScalarForms[] = {
    {Op::Copy, kAnySize},
    {Op::Phi, kAnySize},
    {Op::Merge, kAnySize},
    {Op::Unmerge, kAnySize},
    {Op::BuildVector, kAnySize},
    {Op::Bitcast, kAnySize},
    {Op::Trunc, kAnySize},
    {Op::AnyExt, kAnySize},
    {Op::PtrToInt, kAnySize},
    {Op::IntToPtr, kAnySize},
    {Op::Freeze, kAnySize},
    {Op::GlobalValue, 64},
    {Op::GetReg, 32},
    {Op::ZExt, 64},
    {Op::SExt, 64},
    {Op::SExtInReg, 32},
    {Op::Add, 64},
    {Op::Sub, 64},
    {Op::PtrAdd, 64},
    {Op::Mul, 32},
    {Op::Mul, 64, Gen::Gfx9},
    {Op::UMulH, 32, Gen::Gfx9},
    {Op::SMulH, 32, Gen::Gfx9},
    {Op::And, 64},
    {Op::Or, 64},
    {Op::Xor, 64},
    {Op::Shl, 64},
    {Op::LShr, 64},
    {Op::AShr, 64},
    {Op::FShr, 32},
    {Op::SMin, 32},
    {Op::SMax, 32},
    {Op::UMin, 32},
    {Op::UMax, 32},
    {Op::Abs, 32},
    {Op::Ctpop, 32},
    {Op::BitReverse, 32},
    {Op::FindHighBit, 32},
    {Op::FindLowBit, 32},
    {Op::FindSignBit, 32},
    {Op::Ubfe, 32},
    {Op::Sbfe, 32},
    {Op::UAddO, 32},
    {Op::USubO, 32},
    {Op::UAddE, 32},
    {Op::USubE, 32},
    {Op::UAddSat, 32},
    {Op::USubSat, 32},
    {Op::ICmp, 64},
    {Op::Select, 64},
    {Op::FNeg, 64},
    {Op::FAbs, 64},
    {Op::Load, 128},
    {Op::ZExtLoad, 32},
    {Op::SExtLoad, 32},
    {Op::BufferLoad, 128},
    {Op::WholeWave, 32},
};

// A Demand for each operand of the vector form. Operands that are not listed take either bank.
struct VectorForm {
  Op op;
  std::string_view demands;
};

constexpr VectorForm kVectorForms[] = {
    {Op::Store, "v"},
    {Op::AtomicRmw, "ev"},
    {Op::AtomicCmpXchg, "evv"},
    {Op::MqsadU32, "eev"},
    {Op::ReadLane, "es"},
    {Op::WriteLane, "ssv"},
    {Op::MovDpp, "v"},
    {Op::UpdateDpp, "vv"},
    {Op::Swizzle, "v"},
    {Op::Permute, "vv"},
    {Op::BPermute, "vv"},
    {Op::Permlane16, "vvss"},
    {Op::PermlaneX16, "vvss"},
    {Op::InterpMov, "vees"},
    {Op::InterpP1, "vees"},
    {Op::InterpP2, "vvees"},
    {Op::InterpP1F16, "veees"},
    {Op::InterpP2F16, "vveees"},
    {Op::Export, "eevvvv"},
    {Op::ExportPacked, "eevv"},
    {Op::BufferLoad, "sees"},
    {Op::BufferStore, "seesv"},
    {Op::BufferAtomic, "seesv"},
    {Op::BufferCmpXchg, "seesvv"},
    {Op::BufferLoadFormat, "sees"},
    {Op::BufferStoreFormat, "seesev"},
    {Op::ImageLoad, "sv"},
    {Op::ImageStore, "svev"},
    {Op::ImageAtomic, "svev"},
    {Op::ImageCmpXchg, "svevv"},
    {Op::ImageSize, "sv"},
    {Op::ImageSample, "sves"},
    {Op::ImageGather, "sves"},
    {Op::ImageLod, "sves"},
};

constexpr unsigned kGenCount = static_cast<unsigned>(Gen::Gfx10_3) + 1;

constexpr auto kMaxScalarBits = [] {
  std::array<std::array<unsigned, ir::kGenericOpCount>, kGenCount> table{};
  for (const ScalarForm& form : kScalarForms) {
    for (auto gen = static_cast<unsigned>(form.since); gen < kGenCount; ++gen) {
      table[gen][static_cast<unsigned>(form.op)] = form.maxBits;
    }
  }
  return table;
}();

constexpr auto kDemands = [] {
  std::array<std::string_view, ir::kGenericOpCount> table;
  table.fill("");
  for (const VectorForm& form : kVectorForms) table[static_cast<unsigned>(form.op)] = form.demands;
  return table;
}();

// Scalar loads move whole aligned dwords, through a cache that vector stores do not update.
bool suitsScalarLoad(ir::MemoryAccess access) {
  return access.isPlain() && access.alignLog2 >= 2 &&
         (access.space == AddressSpace::Constant ||
          (access.space == AddressSpace::Global && access.isUnclobbered));
}

}  // namespace

bool hasScalarForm(Op op, unsigned bits, const isa::Target& target) {
  return bits <= kMaxScalarBits[static_cast<unsigned>(target.gen)][static_cast<unsigned>(op)];
}

bool hasScalarForm(const ir::Function& fn, const ir::Inst& inst, const isa::Target& target) {
  const unsigned bits = fn.typeOf(inst.op == Op::ICmp ? inst.use(0) : inst.def()).bits();
  if (!hasScalarForm(inst.op, bits, target)) return false;
  switch (inst.op) {
    case Op::ICmp: return bits <= 32 || inst.intPredicate() <= IntPredicate::Ne;
    case Op::FShr: return fn.isConstant(inst.use(2));
    case Op::Ubfe:
    case Op::Sbfe: return fn.isConstant(inst.use(1)) && fn.isConstant(inst.use(2));
    case Op::Load:
    case Op::ZExtLoad:
    case Op::SExtLoad: return suitsScalarLoad(inst.access());
    case Op::BufferLoad: {
      const ir::MemoryAccess access = inst.access();
      return suitsScalarLoad(access) && !access.isIndexed && !access.isSwizzled &&
             access.narrowBytes == 0 && access.cacheBits == 0 &&
             fn.constantOf(inst.use(ir::kScalarOffset)) == 0;
    }
    default: return true;
  }
}

Demand demandOf(Op op, unsigned operand) {
  const std::string_view demands = kDemands[static_cast<unsigned>(op)];
  return operand < demands.size() ? static_cast<Demand>(demands[operand]) : Demand::Either;
}

Demand demandOf(const ir::Inst& inst, unsigned operand) {
  if (!isGeneric(inst.op)) return Demand::Either;
  if (isResourceOp(inst.op)) return demandOf(inst.op, operand);
  if (hasTrait(inst.op, ir::kReads | ir::kWrites) && operand == (inst.op == Op::Store ? 1 : 0)) {
    const AddressSpace space = inst.access().space;
    const bool takesScalarBase = space == AddressSpace::Global || space == AddressSpace::Constant;
    return takesScalarBase ? Demand::Either : Demand::Vgpr;
  }
  if (inst.op == Op::Return || inst.op == Op::Copy) {
    const isa::Reg reg = abi::regOf(inst.op == Op::Copy ? inst.defs()[0] : inst.uses()[operand]);
    return reg.isScalarRegister() ? Demand::Sgpr : Demand::Either;
  }
  return demandOf(inst.op, operand);
}

}  // namespace gcnc::regbank
