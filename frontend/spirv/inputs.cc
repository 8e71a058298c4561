// The inputs of each stage: built-ins, varyings and vertex attributes.
#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/frontend/spirv/translator.h"
#include "gcnc/support/bits.h"

namespace gcnc::spirv {
namespace {

using ir::Operand;
using spv::BuiltIn;
using Sgpr = UserSgpr::Kind;

class PortPlanner {
 public:
  PortPlanner(Translator& t, Variable& variable)
      : t_(t), variable_(variable), next_(variable.ports.data()) {}

  void place(const DataType& type, const Decorations& decorations, Port port) {
    port.qualifiers |= decorations.qualifiers;
    port.component = std::min(decorations.component, 4U);
    if (decorations.builtIn != kAbsent) {
      port.builtIn = decorations.builtIn;
      builtInIndex_ = 0;
    }
    // The second source of a blend goes to the second target.
    if (decorations.location != kAbsent)
      location_ = uint64_t{decorations.location} + decorations.index;
    walk(type, port);
  }

 private:
  void walk(const DataType& type, const Port& port) {
    t_.spend(1);
    if (type.kind == TypeKind::Struct) {
      for (const Member& member : type.members) place(*member.type, member.decorations, port);
    } else if (type.kind == TypeKind::Array || type.kind == TypeKind::Matrix) {
      for (uint32_t n = 0; n < type.count; ++n) walk(*type.element, port);
    } else {
      t_.require(type.isNumeric(), "an input or an output must be made of numbers");
      placeVector(type, port);
    }
  }

  void placeVector(const DataType& type, Port port) {
    port.isFloat = type.scalarKind == TypeKind::Float;
    port.isSigned = type.isSigned;
    if (port.builtIn != kAbsent) {
      for (uint32_t n = 0; n < type.scalars; ++n) {
        port.location = builtInIndex_++;
        *next_++ = port;
      }
      return;
    }
    if (location_ == kAbsent) t_.invalid("%{} has no location", variable_.id);
    const unsigned dwords = type.scalar.dwords();
    const unsigned first = port.component;
    const unsigned end = first + type.scalars * dwords;
    t_.require(type.scalar != s1 && first % dwords == 0 && (first == 0 || end <= 4),
               "an input or an output does not fit its components");
    if (location_ + divideUp(end, 4) > kLocations)
      t_.overLimit("%{} lies beyond the first {} locations", variable_.id, kLocations);
    for (unsigned dword = first; dword < end; dword += dwords) {
      port.location = location_ + dword / 4;
      port.component = dword % 4;
      *next_++ = port;
    }
    location_ += divideUp(end, 4);
  }

  Translator& t_;
  const Variable& variable_;
  Port* next_;
  uint64_t location_ = kAbsent;
  uint32_t builtInIndex_ = 0;
};

// Until numberAttributes(), an interpolation names the slot of its varying.
Value readFlat(Translator& t, unsigned slot, unsigned component) {
  return t.out.emit(Op::InterpMov, s32,
                    {Operand::immediate(isa::Interp::kP0), Operand::immediate(component),
                     Operand::immediate(slot), t.arguments.primitiveMask()});
}

Value readVarying(Translator& t, const Port& port, Type type) {
  return interpolate(t, port, type, barycentricsOf(t, port.qualifiers));
}

Value readSlot(Translator& t, unsigned firstSlot, unsigned index) {
  return readVarying(t,
                     {.location = static_cast<uint16_t>(firstSlot + index / 4),
                      .component = static_cast<uint8_t>(index % 4),
                      .isFloat = true},
                     s32);
}

Value sampleIndex(Translator& t) { return t.out.field(t.arguments.vgpr(kAncillary), 8, 4); }

Value ofFragment(Translator& t, BuiltIn builtIn, unsigned index) {
  using enum BuiltIn;
  Arguments& arguments = t.arguments;
  Scalars& out = t.out;
  switch (builtIn) {
    case FragCoord:
      if (index > 3) return {};
      return index == 3 ? out.apply(Op::Rcp, arguments.vgpr(kPositionX + 3))
                        : arguments.vgpr(kPositionX + index);
    case FrontFacing: return t.real(arguments.vgpr(kFrontFace)) > 0.0;
    case HelperInvocation: return out.complement(out.emit(Op::IsLive, s1, {}));
    case PointCoord: return index < 2 ? readSlot(t, Varying::kPointCoord, index) : Value();
    case ClipDistance:
    case CullDistance:
      if (index >= kMaxDistances) return {};
      return readSlot(
          t, builtIn == ClipDistance ? Varying::kClipDistances : Varying::kCullDistances, index);
    case PrimitiveId: return readFlat(t, Varying::kPrimitiveId, 0);
    case ViewportIndex: return readFlat(t, Varying::kViewportIndex, 0);
    case Layer: return out.field(arguments.vgpr(kAncillary), 16, 11);
    case SampleId: return sampleIndex(t);
    case SamplePosition:
      return index < 2 ? out.apply(Op::Fract, arguments.vgpr(kPositionX + index)) : Value();
    case SampleMask: {
      // The hardware gives the whole pixel's.
      if (index != 0) return out.word(0);
      const Value coverage = arguments.vgpr(kCoverage);
      if (!t.linkage.runsPerSample) return coverage;
      return out.integer(Op::And, coverage, out.integer(Op::Shl, out.word(1), sampleIndex(t)));
    }
    default: return {};
  }
}

Value ofVertex(Translator& t, BuiltIn builtIn) {
  using enum BuiltIn;
  Arguments& arguments = t.arguments;
  switch (builtIn) {
    case VertexIndex: {
      const Value index = arguments.vgpr(0);
      return t.out.integer(Op::Add, index, arguments.userSgpr(Sgpr::BaseVertex));
    }
    case InstanceIndex: {
      const Value index = instanceId(t);
      return t.out.integer(Op::Add, index, arguments.userSgpr(Sgpr::BaseInstance));
    }
    case BaseVertex: return arguments.userSgpr(Sgpr::BaseVertex);
    case BaseInstance: return arguments.userSgpr(Sgpr::BaseInstance);
    case DrawIndex: return arguments.userSgpr(Sgpr::DrawIndex);
    default: return {};
  }
}

Value localId(Translator& t, unsigned axis) {
  constexpr Op kIds[] = {Op::WorkitemIdX, Op::WorkitemIdY, Op::WorkitemIdZ};
  return t.linkage.workgroupSize[axis] == 1 ? t.out.word(0) : t.out.emit(kIds[axis], s32, {});
}

Value localIndex(Translator& t) {
  Value index = localId(t, 2);
  for (unsigned axis = 2; axis-- > 0;) {
    const Value outer = t.out.scaled(index, t.linkage.workgroupSize[axis]);
    index = t.out.addOffsets(localId(t, axis), outer);
  }
  return index;
}

Value ofCompute(Translator& t, BuiltIn builtIn, unsigned axis) {
  using enum BuiltIn;
  constexpr Op kGroupIds[] = {Op::WorkgroupIdX, Op::WorkgroupIdY, Op::WorkgroupIdZ};
  Scalars& out = t.out;
  const unsigned waves = divideUp(t.fn.attributes.maxWorkgroupSize, t.target.waveSize);
  if (axis > 2) return {};
  switch (builtIn) {
    case NumWorkgroups: return t.arguments.userSgpr(Sgpr::WorkgroupCount, axis);
    case WorkgroupSize: return out.word(t.linkage.workgroupSize[axis]);
    case WorkgroupId: return out.emit(kGroupIds[axis], s32, {});
    case LocalInvocationId: return localId(t, axis);
    case GlobalInvocationId: {
      const Value first =
          out.scaled(out.emit(kGroupIds[axis], s32, {}), t.linkage.workgroupSize[axis]);
      return out.addOffsets(first, localId(t, axis));
    }
    case LocalInvocationIndex: return localIndex(t);
    case NumSubgroups: return out.word(waves);
    case SubgroupId:
      if (waves == 1) return out.word(0);
      return out.integer(Op::LShr, out.emit(Op::ReadFirstLane, s32, {localIndex(t)}),
                         std::countr_zero(t.target.waveSize));
    default: return {};
  }
}

Value laneMask(Translator& t, BuiltIn builtIn, unsigned dword) {
  using enum BuiltIn;
  Scalars& out = t.out;
  if (dword >= t.target.maskDwords()) return out.word(0);
  const uint64_t pattern = builtIn == SubgroupEqMask ? 1
                           : builtIn == SubgroupGeMask || builtIn == SubgroupLtMask
                               ? UINT64_MAX
                               : UINT64_MAX - 1;
  Value mask =
      out.integer(Op::Shl, t.fn.constant(Type::scalar(t.target.waveSize), pattern), laneIndex(t));
  if (builtIn == SubgroupLeMask || builtIn == SubgroupLtMask) mask = out.complement(mask);
  return out.resize(out.integer(Op::LShr, mask, uint64_t{32} * dword), s32);
}

// None if the stage has no such thing.
Value readBuiltIn(Translator& t, BuiltIn builtIn, unsigned index) {
  using enum BuiltIn;
  if (builtIn >= SubgroupEqMask && builtIn <= SubgroupLtMask) return laneMask(t, builtIn, index);
  if (builtIn == SubgroupSize) return t.out.word(t.target.waveSize);
  if (builtIn == SubgroupLocalInvocationId) return laneIndex(t);
  if (builtIn == DeviceIndex) return t.out.word(0);
  if (t.isStage(ir::Convention::Compute)) return ofCompute(t, builtIn, index);
  if (builtIn == ViewIndex) return t.arguments.userSgpr(Sgpr::ViewIndex);
  return t.isStage(ir::Convention::Vertex) ? ofVertex(t, builtIn) : ofFragment(t, builtIn, index);
}

// Whatever is narrower than a dword travels as one.
Value fromDwords(Translator& t, const Port& port, Type type, auto readDword) {
  const Value first = readDword(port);
  if (type != s64) return port.isFloat ? t.out.resizeFloat(first, type) : t.out.resize(first, type);
  Port high = port;
  ++high.component;
  return t.out.join(std::array{first, readDword(high)});
}

}  // namespace

void assignPorts(Translator& t, Variable& variable) {
  const DataType& type = *variable.type->element;
  variable.ports = t.scratch.uninitialized<Port>(t.leavesOf(type).size());
  PortPlanner(t, variable).place(type, variable.decorations, {});
}

void findSampleShading(Translator& t) {
  using enum BuiltIn;
  const auto asksForIt = [](const Decorations& decorations) {
    const auto builtIn = static_cast<BuiltIn>(decorations.builtIn);
    return (decorations.qualifiers & kPerSample) != 0 || builtIn == SampleId ||
           builtIn == SamplePosition;
  };
  for (uint32_t n = 4 + t.stringAt(3).size() / 4; n < t.length; ++n) {
    const Variable& variable = *t.entryAt(n, Entry::Kind::Variable, "a variable").variable;
    if (variable.type->storage != spv::StorageClass::Input) continue;
    const std::span<const Member> members = withoutArrays(*variable.type->element).members;
    t.spend(members.size());
    t.linkage.runsPerSample |= asksForIt(variable.decorations) ||
                               std::ranges::any_of(members, asksForIt, &Member::decorations);
  }
}

Value instanceId(Translator& t) {
  return t.arguments.vgpr(t.target.gen >= isa::Gen::Gfx10 ? 3 : 1);
}

Values barycentricsOf(Translator& t, uint16_t qualifiers) {
  const unsigned input = ((qualifiers & kNoPerspective) != 0 ? kLinearSample : kPerspectiveSample) +
                         ((qualifiers & kPerSample) != 0  ? kPerspectiveSample
                          : (qualifiers & kCentroid) != 0 ? kPerspectiveCentroid
                                                          : kPerspectiveCenter);
  const Value first = t.flow.shared(t.barycentrics[input], [&] {
    std::array<Value, 2> pair;
    t.out.scatter(t.arguments.vgpr(input), s32, pair);
    return pair[0];
  });
  return std::span(*t.scratch.make<std::array<Value, 2>>(first, t.fn.defOf(first).def(1)));
}

Value interpolate(Translator& t, const Port& port, Type type, Values barycentrics) {
  return fromDwords(t, port, type, [&](const Port& dword) {
    if ((port.qualifiers & kFlat) != 0 || !port.isFloat || type == s64)
      return readFlat(t, dword.location, dword.component);
    const Operand component = Operand::immediate(port.component);
    const Operand slot = Operand::immediate(port.location);
    const Value mask = t.arguments.primitiveMask();
    const Value partial = t.out.emit(Op::InterpP1, s32, {barycentrics[0], component, slot, mask});
    return t.out.emit(Op::InterpP2, s32, {partial, barycentrics[1], component, slot, mask});
  });
}

Value readInput(Translator& t, const Port& port, Type type) {
  if (port.builtIn != kAbsent) {
    const Value value = readBuiltIn(t, static_cast<BuiltIn>(port.builtIn), port.location);
    if (!value)
      t.unsupported("the built-in input number {} is not supported in this stage", port.builtIn);
    t.require(t.fn.typeOf(value) == type, "a built-in has the wrong type");
    return value;
  }
  t.require(!t.isStage(ir::Convention::Compute), "a compute shader has only built-in inputs");
  if (t.isStage(ir::Convention::Pixel)) return readVarying(t, port, type);
  return fromDwords(t, port, type, [&](const Port& dword) { return t.arguments.attribute(dword); });
}

void numberAttributes(Translator& t) {
  std::array<Varying, Varying::kSlots> slots;
  for (uint8_t slot = 0; slot < slots.size(); ++slot) slots[slot] = {slot, 0, true};
  Vec<Operand*> uses(t.scratch, 32);
  for (const ir::Block* block : t.fn.blocks) {
    for (ir::Inst* inst : block->insts) {
      if (inst->op < Op::InterpMov || inst->op > Op::InterpP2) continue;
      Varying& varying = slots[uses.push_back(&inst->uses()[inst->useCount - 2])->bits];
      varying.components |= 1U << inst->immediate(inst->useCount - 3);
      varying.isFlat &= inst->op == Op::InterpMov;
    }
  }
  std::array<uint8_t, Varying::kSlots> numbers{};
  std::vector<Varying>& varyings = t.linkage.varyings;
  varyings.reserve(std::ranges::count_if(slots, &Varying::components));
  for (const Varying& varying : slots) {
    numbers[varying.slot] = varyings.size();
    if (varying.components != 0) varyings.push_back(varying);
  }
  if (varyings.size() > kLocations) t.overLimit("the shader reads over {} varyings", kLocations);
  for (Operand* use : uses) use->bits = numbers[use->bits];
}

}  // namespace gcnc::spirv
