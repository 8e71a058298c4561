#include "gcnc/amdgcn/abi/convention.h"

#include <algorithm>
#include <bit>

#include "gcnc/amdgcn/abi/machine_op.h"
#include "gcnc/amdgcn/abi/memory_layout.h"
#include "gcnc/amdgcn/abi/register_layout.h"
#include "gcnc/amdgcn/abi/register_values.h"
#include "gcnc/amdgcn/abi/scratch_setup.h"
#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/support/bits.h"

namespace gcnc::abi {
namespace {

using ir::Convention;
using ir::Op;
using ir::s1;
using ir::s32;
using ir::s64;
using ir::Value;
using isa::Gen;
using isa::Reg;

constexpr Type kConstantPointer = Type::pointer(AddressSpace::Constant);
constexpr Type kPrivatePointer = Type::pointer(AddressSpace::Private);

constexpr unsigned kKernargAlignLog2 = 4;
// With no OS, the grid's sizes come before the arguments.
constexpr uint32_t kGridSizeBytes = 36;
// Up to this many dwords of arguments are all loaded at the entry, where their loads merge and
// share one wait. More would cost occupancy, so each is then loaded only where it is needed.
constexpr uint32_t kMaxDwordsLoadedAtEntry = 32;

constexpr unsigned kWorkitemIdBits = 10;
constexpr unsigned kScratchOffsetBits = 18;
// Null in LDS and scratch, where address zero is in use.
constexpr uint32_t kSegmentNull = UINT32_MAX;
// VGPRs beyond a function's inputs or results, to move them around with.
constexpr unsigned kFewestFreeVgprs = 8;

constexpr auto kIsAlwaysLowered = [] {
  std::array<bool, ir::kGenericOpCount> table{};
  for (const Op op : {Op::Argument, Op::Return, Op::FrameIndex, Op::GlobalValue, Op::AddrSpaceCast,
                      Op::GroupStaticSize, Op::WaveSize, Op::IsShared, Op::IsPrivate, Op::WasLive})
    table[static_cast<unsigned>(op)] = true;
  for (unsigned i = 0; i < kSystemValueCount; ++i)
    table[static_cast<unsigned>(Op::WorkitemIdX) + i] = true;
  return table;
}();

bool isSegment(AddressSpace space) {
  return space == AddressSpace::Local || space == AddressSpace::Private;
}

ir::BitFacts below(unsigned bits) {
  return {static_cast<uint8_t>(32 - bits), static_cast<uint8_t>(31 - bits)};
}

class Lowering {
 public:
  explicit Lowering(PassContext& ctx)
      : ctx_(ctx),
        fn_(ctx.fn),
        frame_(ctx.frame),
        convention_(fn_.attributes.convention),
        out_(fn_),
        references_(ctx.scratch),
        inputs_(ctx.scratch, 16),
        layout_(ctx.scratch) {}

  void run() {
    survey();
    if (convention_ == Convention::Kernel) layOutKernargs();
    layout_ = layOutRegisters(ctx_, needs_);
    memory_ = layOutMemory(ctx_, references_, layout_.stackArgumentBytes);
    frame_.usesFlatScratch = needs_.flatScratch;
    frame_.ending = convention_ == Convention::Callable ? Ending::Return
                    : fn_.results.empty()               ? Ending::EndProgram
                                                        : Ending::FallThrough;
    if (needsHelpers_) startHelpers();
    if (convention_ != Convention::Callable) setUpScratch(ctx_, layout_);
    limitRegisters();
    rewrite();
    fn_.hasLoweredConvention = true;
  }

 private:
  static constexpr uint32_t kNoArgument = UINT32_MAX;

  struct BlockPlan {
    bool changes = false;
    uint32_t firstArgument = kNoArgument;  // the head of a list of those to define here
  };
  struct ArgumentPlan {
    const ir::Inst* inst = nullptr;
    uint32_t next = kNoArgument;
  };

  bool isLowered(const ir::Inst& inst) const {
    if (!ir::isGeneric(inst.op)) return false;
    return kIsAlwaysLowered[static_cast<unsigned>(inst.op)] || constant32Operand(inst) >= 0;
  }

  // The index of the Constant32 pointer that `inst` reads through, or -1.
  int constant32Operand(const ir::Inst& inst) const {
    if (inst.op == Op::MemCpy || inst.op == Op::MemMove)
      return fn_.typeOf(inst.use(1)).addressSpace() == AddressSpace::Constant32 ? 1 : -1;
    const bool isLoad = inst.op == Op::Load || inst.op == Op::ZExtLoad || inst.op == Op::SExtLoad;
    return isLoad && inst.access().space == AddressSpace::Constant32 ? 0 : -1;
  }

  void survey() {
    Arena& scratch = ctx_.scratch;
    blocks_ = scratch.array<BlockPlan>(fn_.blocks.size());
    arguments_ = scratch.array<ArgumentPlan>(fn_.parameters.size());
    needs_.argumentBlocks = scratch.array<ir::Block*>(fn_.parameters.size(), nullptr);
    const std::span<bool> isArgument = scratch.array<bool>(fn_.valueCount(), false);
    for (ir::Block* block : fn_.blocks) {
      for (const ir::Inst* inst : block->insts) {
        for (unsigned i = 0; i < inst->useCount; ++i) {
          if (inst->uses()[i].isValue() && isArgument[inst->use(i).id])
            noteUse(fn_.defOf(inst->use(i)).aux, inst->op == Op::Phi ? block->preds[i] : block);
        }
        if (inst->op == Op::Copy && inst->uses()[0].isRegister()) noteInput(regOf(inst->uses()[0]));
        if (!isLowered(*inst)) continue;
        blocks_[block->index].changes = true;
        if (inst->op == Op::Argument) isArgument[inst->def().id] = true;
        note(*inst);
      }
    }
  }

  // MIR text may read a register that no parameter declares.
  void noteInput(Reg reg) {
    const unsigned end = reg.code() % isa::kFirstVgprCode + reg.dwords();
    uint16_t& inputs = reg.isVgpr() ? frame_.inputVgprs : frame_.inputSgprs;
    if (reg.isVgpr() || reg.isSgpr()) inputs = std::max<unsigned>(inputs, end);
  }

  void noteUse(uint32_t argument, ir::Block* block) {
    ir::Block*& common = needs_.argumentBlocks[argument];
    if (common == nullptr) common = block;
    while (!common->dominates(*block)) common = common->idom;
  }

  void note(const ir::Inst& inst) {
    switch (inst.op) {
      case Op::Argument:
        // A second reading of an argument becomes a copy of the first.
        if (arguments_[inst.aux].inst != nullptr) return noteUse(inst.aux, &fn_.entry());
        arguments_[inst.aux].inst = &inst;
        return;
      case Op::FrameIndex:
      case Op::GlobalValue: references_.push_back(&inst); return;
      case Op::WasLive: needsHelpers_ = convention_ == Convention::Pixel; return;
      case Op::IsShared:
      case Op::IsPrivate: return needAperture(inst);
      case Op::AddrSpaceCast: {
        const AddressSpace from = fn_.typeOf(inst.use(0)).addressSpace();
        if (!isSegment(from) || fn_.typeOf(inst.def()).addressSpace() != AddressSpace::Flat) return;
        needs_.flatScratch |= from == AddressSpace::Private;
        return needAperture(inst);
      }
      default:
        const unsigned index = systemValueIndex(inst.op);
        if (index >= kSystemValueCount || isAlwaysZero(inst.op)) return;
        needs_.add(inst.op);
        if (firstReads_[index] == nullptr) firstReads_[index] = &inst;
    }
  }

  void needAperture(const ir::Inst& inst) {
    if (!ctx_.target.has(isa::Feature::Flat)) {
      ir::failAt(fn_, inst, ErrorKind::Unsupported,
                 "{} has no flat pointers to LDS or private memory; they start at gfx7",
                 ctx_.target.chip->name);
    }
    if (ctx_.target.gen >= Gen::Gfx9) return;
    if (convention_ != Convention::Kernel && convention_ != Convention::Callable) {
      ir::failAt(fn_, inst, ErrorKind::Unsupported,
                 "before gfx9, a shader cannot have flat pointers to LDS or private memory");
    }
    needs_.add(Op::ImplicitArgPtr);
  }

  // One more than the largest workitem id on the axis of `op`.
  unsigned extentOf(Op op) const {
    const uint16_t known = fn_.attributes.workgroupSize[systemValueIndex(op)];
    return known != 0 ? known : fn_.attributes.maxWorkgroupSize;
  }
  static bool isWorkitemId(Op op) { return systemValueIndex(op) < 3; }
  bool isAlwaysZero(Op op) const {
    if (op == Op::KernargPtr) return convention_ == Convention::Callable;
    return isWorkitemId(op) && extentOf(op) <= 1;
  }

  void layOutKernargs() {
    const Os os = ctx_.options.os;
    KernelArguments& kernargs = frame_.kernelArguments;
    kernargs = layOutKernelArguments(fn_, os == Os::None ? kGridSizeBytes : 0);
    if (!needs_.has(Op::ImplicitArgPtr)) return;
    kernargs.hasHidden = true;
    kernargs.align = std::max(kernargs.align, 8U);
    kernargs.needs =
        fn_.attributes.runtimeServices | (ctx_.target.gen < Gen::Gfx9 ? kNeedsApertures : 0);
    kernargs.bytes = kernargs.hiddenOffset + kHiddenArgumentBytes;
  }

  // In the prologue, since even the first move or spill must take the helpers' inputs along.
  void startHelpers() {
    const unsigned dwords = ctx_.target.maskDwords();
    const Reg exec = Reg::exec(dwords);
    liveLanes_ = Reg::sgpr(alignUp(frame_.inputSgprs, dwords), dwords);
    frame_.inputSgprs = liveLanes_.code() + dwords;
    using enum isa::Opcode;
    frame_.prologue.push_back(
        {.opcode = dwords == 1 ? S_MOV_B32 : S_MOV_B64, .dst = {liveLanes_}, .src = {exec}});
    frame_.prologue.push_back(
        {.opcode = dwords == 1 ? S_WQM_B32 : S_WQM_B64, .dst = {exec}, .src = {exec}});
  }

  void limitRegisters() {
    const isa::Target& target = ctx_.target;
    const ir::Attributes& attributes = fn_.attributes;
    const unsigned extra = target.extraSgprs(true, frame_.usesFlatScratch);
    const unsigned leastWaves = target.wavesForWorkgroup(workgroupSizeOf(attributes, target));
    const unsigned waves = std::max<unsigned>(leastWaves, attributes.minWaves);

    // What the caller asks for gives way to the floor, and both to what a workgroup can have.
    const auto settle = [&](unsigned wish, unsigned fixed, unsigned floor, unsigned most,
                            std::string_view file) {
      if (fixed + kFewestFreeVgprs > most) {
        ir::failIn(fn_, ErrorKind::OverLimit,
                   "the arguments and results take {} of the {} {}s that a wave can have, which "
                   "leaves too few to work with",
                   fixed, most, file);
      }
      return std::min(std::max(wish, floor), most);
    };
    unsigned vgprs = target.maxVgprsForWaves(waves);
    if (attributes.maxVgprs != 0) vgprs = std::min<unsigned>(vgprs, attributes.maxVgprs);
    const unsigned fixedVgprs = std::max(frame_.inputVgprs, layout_.resultVgprs);
    frame_.vgprCeiling = target.maxVgprsForWaves(leastWaves);
    frame_.vgprLimit =
        settle(vgprs, fixedVgprs, std::max(kFewestVgprs, fixedVgprs + kFewestFreeVgprs),
               frame_.vgprCeiling, "VGPR");

    unsigned sgprs = target.maxSgprsForWaves(waves, extra);
    if (attributes.maxSgprs != 0)
      sgprs = std::min(sgprs, std::max<unsigned>(attributes.maxSgprs, extra) - extra);
    const unsigned fixedSgprs = std::max(frame_.inputSgprs, layout_.resultSgprs);
    frame_.sgprLimit = settle(sgprs, fixedSgprs, fixedSgprs + kFewestFreeSgprs,
                              target.maxSgprsForWaves(leastWaves, extra), "SGPR");
  }

  void planArguments() {
    uint32_t dwords = 0;
    for (uint32_t i = 0; i < arguments_.size(); ++i) {
      if (needs_.argumentBlocks[i] != nullptr) dwords += fn_.parameters[i].type.dwords();
    }
    const bool sinks = convention_ == Convention::Kernel && dwords > kMaxDwordsLoadedAtEntry;
    for (uint32_t i = arguments_.size(); i-- > 0;) {
      ir::Block* block = needs_.argumentBlocks[i];
      if (block == nullptr) continue;
      if (!sinks) block = &fn_.entry();
      while (block->loop != nullptr) block = block->loop->header->idom;
      blocks_[block->index].changes = true;
      arguments_[i].next = std::exchange(blocks_[block->index].firstArgument, i);
    }
  }

  void rewrite() {
    planArguments();
    blocks_[0].changes = true;
    Vec<ir::Inst*> old(ctx_.scratch);
    for (ir::Block* block : fn_.blocks) {
      const BlockPlan& plan = blocks_[block->index];
      if (!plan.changes) continue;
      const size_t phiCount = block->phis().size();
      out_.rewrite(*block, old);
      block->insts.append(std::span(old).first(phiCount));
      if (block->index == 0) {
        block->insts.reserve(old.size() + 2 * arguments_.size() + kSystemValueCount);
        defineSystemValues();
      }
      for (uint32_t i = plan.firstArgument; i != kNoArgument; i = arguments_[i].next) {
        const ir::Inst& inst = begin(*arguments_[i].inst);
        finish(inst, convention_ == Convention::Kernel ? loadKernarg(i) : readArgument(i));
      }
      for (ir::Inst* inst : std::span(old).subspan(phiCount))
        isLowered(*inst) ? lower(*inst) : void(out_.append(*inst));
    }
    Vec<ir::Inst*>& entry = fn_.entry().insts;
    inputs_.append(entry);
    entry.assign(inputs_);
  }

  const ir::Inst& begin(const ir::Inst& replaced) {
    out_.origin = replaced.origin;
    firstNewValue_ = fn_.valueCount();
    return replaced;
  }

  // Makes the result of `replaced` equal to `value`, without a copy if nothing else knows `value`.
  void finish(const ir::Inst& replaced, Value value) {
    ir::Inst& def = fn_.defOf(value);
    const bool isPrivate = value.id >= firstNewValue_ && def.block != nullptr && def.defCount == 1;
    if (!isPrivate) return out_.redefine(out_.inst(Op::Copy, 1, {value}), 0, replaced.def());
    fn_.info(replaced.def()) = fn_.info(value);
    def.defs()[0] = replaced.def();
  }

  // A new copy of an input, at the top of the entry block.
  Value read(Reg reg, Type type) {
    ir::Inst& copy = fn_.newInst(Op::Copy, 1, 1);
    copy.block = &fn_.entry();
    copy.origin = out_.origin;
    copy.uses()[0] = physical(reg);
    inputs_.push_back(&copy);
    const Value value = out_.define(copy, 0, type);
    fn_.info(value).bank = reg.isVgpr() ? Bank::Vgpr : Bank::Sgpr;
    fn_.info(value).isDivergent = reg.isVgpr();
    return value;
  }

  Value readMask(Reg reg) {
    const Value mask = read(reg, s1);
    fn_.info(mask).bank = Bank::Vcc;
    fn_.info(mask).isDivergent = true;
    return mask;
  }

  Value withFacts(Value value, ir::BitFacts facts) {
    fn_.info(value).facts = facts;
    return value;
  }

  Value offsetBy(Value pointer, uint32_t bytes) {
    if (bytes == 0) return pointer;
    const Type type = fn_.typeOf(pointer);
    return out_.emit(Op::PtrAdd, type, {pointer, fn_.constant(Type::scalar(type.bits()), bytes)}, 0,
                     ir::kInBounds | ir::kNoUnsignedWrap);
  }

  Value loadConstant(Type type, Value base, uint32_t offset, unsigned baseAlignLog2) {
    const ir::MemoryAccess access{.space = AddressSpace::Constant,
                                  .alignLog2 = static_cast<uint8_t>(
                                      std::min<unsigned>(baseAlignLog2, std::countr_zero(offset))),
                                  .isUnclobbered = true,
                                  .isSpeculatable = true};
    return out_.emit(Op::Load, type, {offsetBy(base, offset)}, access.toAux());
  }

  // Each is defined once, under the name that its first reading gave it.
  void defineSystemValues() {
    const bool isKernel = convention_ == Convention::Kernel;
    if (isKernel && (needs_.has(Op::ImplicitArgPtr) || !arguments_.empty()))
      needs_.add(Op::KernargPtr);
    Value packedIds;
    for (unsigned index = 0; index < kSystemValueCount; ++index) {
      if (!needs_.systemValues[index]) continue;
      const Op op = static_cast<Op>(static_cast<unsigned>(Op::WorkitemIdX) + index);
      const ir::Inst* first = firstReads_[index];
      const Reg reg = layout_.of(op);
      if (reg.isVgpr() && convention_ == Convention::Callable && !packedIds)
        packedIds = read(reg, s32);
      if (first != nullptr) begin(*first);

      Value value;
      if (op == Op::ImplicitArgPtr && isKernel) {
        value = offsetBy(systemValue(Op::KernargPtr), frame_.kernelArguments.hiddenOffset);
      } else if (reg.isNone()) {
        ir::failAt(fn_, *first, ErrorKind::Unsupported,
                   "this stage has no such input; pass the value as an argument");
      } else if (packedIds && isWorkitemId(op)) {
        value = out_.emit(Op::Ubfe, s32,
                          {packedIds, fn_.constant(s32, index * kWorkitemIdBits),
                           fn_.constant(s32, kWorkitemIdBits)});
      } else {
        value = read(reg, reg.dwords() == 1 ? s32 : op == Op::DispatchId ? s64 : kConstantPointer);
      }
      if (isWorkitemId(op)) withFacts(value, below(std::bit_width(extentOf(op) - 1)));
      if (first != nullptr && fn_.typeOf(first->def()) == fn_.typeOf(value)) {
        finish(*first, value);
        value = first->def();
      }
      systemValues_[index] = value;
    }

    if (convention_ != Convention::Callable) return;
    if (!layout_.resultAddress.isNone())
      resultAddress_ = read(layout_.resultAddress, kPrivatePointer);
    if (frame_.stackBytes == 0) return;
    // The stack pointer counts the bytes of the whole wave.
    const Value shift = fn_.constant(s32, std::countr_zero(ctx_.target.waveSize));
    ir::BitFacts facts = below(kScratchOffsetBits);
    facts.trailingZeros = std::countr_zero(kStackAlign);
    const Value base = out_.emit(Op::LShr, s32, {read(frame_.stackPointer, s32), shift});
    stackBase_ =
        withFacts(out_.emit(Op::IntToPtr, kPrivatePointer, {withFacts(base, facts)}), facts);
  }

  Value systemValue(Op op) const { return systemValues_[systemValueIndex(op)]; }

  Value loadKernarg(uint32_t index) {
    const ir::Parameter& parameter = fn_.parameters[index];
    const uint32_t offset = frame_.kernelArguments.declared[index].offset;
    const Value base = systemValue(Op::KernargPtr);
    const Type type = parameter.type;
    if (parameter.pointeeBytes != 0) {
      if (type.bits() != 64) {
        ir::failIn(fn_, ErrorKind::InvalidInput, "argument {} lies in constant memory, not in {}",
                   index + 1, ir::nameOf(type));
      }
      return reinterpret(out_, offsetBy(base, offset), type);
    }
    if (type.bits() % 32 == 0 || type.bits() > Type::kMaxElementBits) {
      const Value value = loadConstant(type, base, offset, kKernargAlignLog2);
      // On gfx6 an offset can be folded only onto an address that is known not to be negative.
      const bool isLds = type == Type::pointer(AddressSpace::Local) && ctx_.target.gen == Gen::Gfx6;
      return isLds ? withFacts(value, below(16)) : value;
    }

    // Scalar loads move whole dwords.
    Value value =
        loadConstant(Type::scalar(type.dwords() * 32), base, offset / 4 * 4, kKernargAlignLog2);
    if (offset % 4 != 0)
      value = out_.emit(Op::LShr, s32, {value, fn_.constant(s32, offset % 4 * 8)});
    return reinterpret(out_, out_.emit(Op::Trunc, Type::scalar(type.bits()), {value}), type);
  }

  Value readArgument(uint32_t index) {
    const ir::Parameter& parameter = fn_.parameters[index];
    const std::span<const Slot> slots = layout_.arguments[index];
    if (parameter.pointeeBytes != 0 && convention_ == Convention::Callable) {
      if (parameter.type != kPrivatePointer) {
        ir::failIn(fn_, ErrorKind::InvalidInput, "argument {} lies on the stack, not in {}",
                   index + 1, ir::nameOf(parameter.type));
      }
      return offsetBy(stackBase_, slots[0].stackOffset);
    }
    if (fillsRegisters(parameter.type, ctx_.target) && isTuple(slots))
      return read(Reg(slots[0].reg.code(), slots.size()), parameter.type);

    const std::span<ir::Operand> dwords = ctx_.scratch.array<ir::Operand>(slots.size());
    for (size_t i = 0; i < slots.size(); ++i) {
      const ir::MemoryAccess access{.space = AddressSpace::Private, .alignLog2 = 2};
      dwords[i] = !slots[i].reg.isNone()
                      ? read(slots[i].reg, s32)
                      : out_.emit(Op::Load, s32, {offsetBy(stackBase_, slots[i].stackOffset)},
                                  access.toAux());
    }
    const unsigned bits = parameter.type.bits();
    if (!parameter.type.isVector() && bits < 32) {
      if (parameter.extension == ir::Extension::Zero) withFacts(dwords[0].value(), below(bits));
      if (parameter.extension == ir::Extension::Sign)
        withFacts(dwords[0].value(), {.signCopies = static_cast<uint8_t>(32 - bits)});
    }
    return joinDwords(out_, dwords, parameter, ctx_.target, ctx_.scratch);
  }

  // Whether one operand can name all of `slots`.
  static bool isTuple(std::span<const Slot> slots) {
    const Reg first = slots.front().reg;
    const size_t count = slots.size();
    if (first.isNone() || slots.back().reg != first.dword(count - 1)) return false;
    if (first.isVgpr()) return count <= 4;
    return std::has_single_bit(count) && count <= 8 &&
           first.code() % std::min<size_t>(count, 4) == 0;
  }

  void lower(ir::Inst& inst) {
    begin(inst);
    const Type type = inst.defCount != 0 ? fn_.typeOf(inst.def()) : Type();
    switch (inst.op) {
      case Op::Return: return lowerReturn(inst);
      case Op::Argument:
        if (arguments_[inst.aux].inst != &inst) finish(inst, arguments_[inst.aux].inst->def());
        return;
      case Op::FrameIndex: return finish(inst, stackAddress(inst.aux));
      case Op::GlobalValue:
        if (fn_.module.globals[inst.aux].space == AddressSpace::Local)
          return finish(inst, fn_.constant(type, memory_.globals[inst.aux]));
        inst.aux = memory_.globals[inst.aux];
        out_.append(inst);
        return;
      case Op::AddrSpaceCast: return finish(inst, castEach(inst.use(0), type));
      case Op::WasLive:
        return finish(inst, needsHelpers_ ? readMask(liveLanes_) : fn_.constant(s1, 1));
      case Op::GroupStaticSize: return finish(inst, fn_.constant(type, frame_.ldsBytes));
      case Op::WaveSize: return finish(inst, fn_.constant(type, ctx_.target.waveSize));
      case Op::IsShared:
      case Op::IsPrivate: {
        const Value base =
            aperture(inst.op == Op::IsShared ? AddressSpace::Local : AddressSpace::Private);
        return finish(inst, equal(halvesOf(inst.use(0)).def(1), base));
      }
      default: break;
    }

    if (const int operand = constant32Operand(inst); operand >= 0) {
      inst.uses()[operand] = widened(inst.use(operand));
      ir::MemoryAccess access = inst.access();
      if (operand == 0) access.space = AddressSpace::Constant;
      inst.aux = access.toAux();
      out_.append(inst);
    } else if (isAlwaysZero(inst.op)) {
      finish(inst, fn_.constant(type, 0));
    } else if (systemValue(inst.op) != inst.def()) {
      finish(inst, reinterpret(out_, systemValue(inst.op), type));
    }
  }

  void lowerReturn(const ir::Inst& inst) {
    Vec<ir::Operand> dwords(ctx_.scratch);
    for (uint32_t i = 0; i < fn_.results.size(); ++i) {
      const ir::Parameter& result = fn_.results[i];
      if (!resultAddress_) {
        splitIntoDwords(out_, inst.use(i), result, ctx_.target, dwords);
        continue;
      }
      const ir::MemoryAccess access{.space = AddressSpace::Private,
                                    .alignLog2 = static_cast<uint8_t>(
                                        std::countr_zero(result.offset | result.type.bytes() | 4))};
      out_.inst(Op::Store, 0, {inst.use(i), offsetBy(resultAddress_, result.offset)},
                access.toAux());
    }
    for (uint32_t i = 0; i < dwords.size(); ++i)
      dwords[i] = fixedTo(dwords[i].value(), layout_.results[i]);
    out_.inst(Op::Return, 0, dwords);
  }

  Value stackAddress(uint32_t object) {
    const uint32_t offset = memory_.stackObjects[object];
    if (convention_ != Convention::Callable) return fn_.constant(kPrivatePointer, offset);
    const uint32_t align = fn_.stackObjects[object].align;
    if (align <= kStackAlign) return offsetBy(stackBase_, offset);
    const Value past = reinterpret(out_, offsetBy(stackBase_, offset + align - kStackAlign), s32);
    return reinterpret(out_, out_.emit(Op::And, s32, {past, fn_.constant(s32, -align)}),
                       kPrivatePointer);
  }

  // The upper half of the flat addresses that reach `space`.
  Value aperture(AddressSpace space) {
    const bool isLocal = space == AddressSpace::Local;
    if (ctx_.target.gen < Gen::Gfx9) {
      return loadConstant(s32, systemValue(Op::ImplicitArgPtr),
                          isLocal ? kHiddenSharedBaseOffset : kHiddenPrivateBaseOffset, 2);
    }
    const isa::HwReg field{isa::HwReg::kMemBases, isLocal ? 16U : 0U, 16};
    const Value top = out_.emit(Op::GetReg, s32, {ir::Operand::immediate(field.pack())});
    return out_.emit(Op::Shl, s32, {top, fn_.constant(s32, 16)});
  }

  Value equal(Value left, Value right) {
    return out_.emit(Op::ICmp, s1, {left, right}, static_cast<uint64_t>(IntPredicate::Eq));
  }

  const ir::Inst& halvesOf(Value pointer) {
    ir::Inst& halves = out_.inst(Op::Unmerge, 2, {reinterpret(out_, pointer, s64)});
    for (unsigned i = 0; i < 2; ++i) out_.define(halves, i, s32);
    return halves;
  }

  Value castEach(Value pointers, Type type) {
    if (!type.isVector()) return cast(pointers, type);
    ir::Inst& pieces = out_.inst(Op::Unmerge, type.count(), {pointers});
    const std::span<ir::Operand> results = ctx_.scratch.array<ir::Operand>(type.count());
    for (unsigned i = 0; i < results.size(); ++i)
      results[i] = cast(out_.define(pieces, i, fn_.typeOf(pointers).element()), type.element());
    return out_.emit(Op::BuildVector, type, results);
  }

  // A constant offset that cannot wrap is added afterwards, where the access can hold it.
  Value widened(Value constant32) {
    const ir::Inst& sum = fn_.defOf(constant32);
    if (sum.op != Op::PtrAdd || !sum.has(ir::kNoUnsignedWrap) || !fn_.isConstant(sum.use(1)))
      return cast(constant32, kConstantPointer);
    const Value base = cast(sum.use(0), kConstantPointer);
    const Value offset = fn_.constant(s64, fn_.defOf(sum.use(1)).aux);
    return out_.emit(Op::PtrAdd, kConstantPointer, {base, offset}, 0, sum.flags);
  }

  Value cast(Value pointer, Type type) {
    const Type source = fn_.typeOf(pointer);
    const AddressSpace from = source.addressSpace();
    const AddressSpace to = type.addressSpace();
    if (from == to) return pointer;
    if (source.bits() == 64 && type.bits() == 64) return out_.emit(Op::Bitcast, type, {pointer});

    const Value null = fn_.constant(s32, kSegmentNull);
    Value bits;
    if (from == AddressSpace::Flat && isSegment(to)) {
      const Value isNull = equal(pointer, fn_.constant(source, 0));
      bits = out_.emit(Op::Select, s32, {isNull, null, halvesOf(pointer).def(0)});
    } else if (isSegment(from) && to == AddressSpace::Flat) {
      const Value low = reinterpret(out_, pointer, s32);
      const Value flat = out_.emit(Op::Merge, s64, {low, aperture(from)});
      bits = out_.emit(Op::Select, s64, {equal(low, null), fn_.constant(s64, 0), flat});
    } else if (from == AddressSpace::Constant32 && type.bits() == 64) {
      const uint32_t own = fn_.attributes.constant32HighBits;
      const Value high = fn_.constant(s32, own != 0 ? own : ctx_.options.constant32HighBits);
      bits = out_.emit(Op::Merge, s64, {reinterpret(out_, pointer, s32), high});
    } else if (source.bits() == 64 && to == AddressSpace::Constant32) {
      bits = halvesOf(pointer).def(0);
    } else {
      return fn_.undef(type);  // no address lies in both spaces
    }
    return reinterpret(out_, bits, type);
  }

  PassContext& ctx_;
  ir::Function& fn_;
  Frame& frame_;
  const Convention convention_;
  ir::Emitter out_;

  Needs needs_;
  bool needsHelpers_ = false;
  Reg liveLanes_;
  std::span<BlockPlan> blocks_;
  std::span<ArgumentPlan> arguments_;
  std::array<const ir::Inst*, kSystemValueCount> firstReads_{};
  Vec<const ir::Inst*> references_;

  Vec<ir::Inst*> inputs_;
  RegisterLayout layout_;
  MemoryLayout memory_;
  std::array<Value, kSystemValueCount> systemValues_{};
  Value stackBase_;
  Value resultAddress_;
  uint32_t firstNewValue_ = 0;  // of those made for the instruction in hand
};

}  // namespace

void lowerConvention(PassContext& ctx) {
  if (!ctx.fn.hasLoweredConvention) Lowering(ctx).run();
}

}  // namespace gcnc::abi
