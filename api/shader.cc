#include "gcnc/api/shader.h"

#include <algorithm>

#include "gcnc/api/operation_map.h"
#include "gcnc/api/shader_state.h"
#include "gcnc/ir/clone.h"
#include "gcnc/ir/verifier.h"

namespace gcnc {

Shader::Shader(Stage stage, std::string_view name, const MemoryOptions& memory) noexcept {
  try {
    state_.reset(api::create<api::ShaderState>(memory, stage, name));
  } catch (...) {
    state_ = nullptr;  // which compileShader() reports
  }
}

void Shader::Destroy::operator()(api::ShaderState* state) const { api::destroy(state); }

namespace api {
namespace {

using ir::Op;

constexpr ir::Convention kConventions[] = {ir::Convention::Kernel, ir::Convention::Compute,
                                           ir::Convention::Vertex, ir::Convention::Pixel};

void fillPhis(ir::Function& fn, std::span<const ShaderState::Incoming> incomings) {
  for (ir::Block* block : fn.blocks) {
    for (uint32_t i = 0, count = block->phis().size(); i < count; ++i) {
      const ir::Inst& empty = *block->insts[i];
      if (block->preds.size() > ir::kMaxOperands)
        ir::failAt(fn, empty, ErrorKind::OverLimit, "it has over {} predecessors",
                   ir::kMaxOperands);
      ir::Inst& phi = fn.newInst(Op::Phi, 1, block->preds.size());
      phi.block = block;
      phi.origin = empty.origin;
      ir::Emitter(fn).redefine(phi, 0, empty.def());
      block->insts[i] = &phi;
    }
  }
  for (const auto& [result, value, fromIndex] : incomings) {
    ir::Inst& phi = fn.defOf(result);
    const ir::Block& from = *fn.blocks[fromIndex];
    const size_t edge = std::ranges::find(from.successors(), phi.block) - from.successors().begin();
    if (edge == from.succCount)
      ir::failAt(fn, phi, ErrorKind::InvalidInput,
                 "a value comes from a block that does not lead here");
    if (std::exchange(phi.uses()[from.predSlots[edge]], value).isValue())
      ir::failAt(fn, phi, ErrorKind::InvalidInput, "two values come from one block");
  }
  for (const ir::Block* block : fn.blocks) {
    for (const ir::Inst* phi : block->phis()) {
      if (!std::ranges::all_of(phi->uses(), &ir::Operand::isValue))
        ir::failAt(fn, *phi, ErrorKind::InvalidInput,
                   "it needs addIncoming() for each predecessor");
    }
  }
}

}  // namespace

const ShaderState& ShaderState::of(const Shader& shader) {
  if (shader.state_ == nullptr)
    fail(ErrorKind::OverLimit, "there was no memory for the shader, or it has been moved from");
  return *shader.state_;
}

ShaderState::ShaderState(const MemoryOptions& memory, Stage stage, std::string_view name)
    : heap(memory), fn(module.addFunction(name)), stage(stage) {
  isRegionOpen.push_back(true);
  enter(newBlock());
  blocks[0].isReachable = true;
  if (static_cast<size_t>(stage) >= std::size(kConventions)) {
    error = {ErrorKind::InvalidInput, "the shader's stage is not a Stage"};
  } else if (name.empty() || name.find('\0') != std::string_view::npos) {
    error = {ErrorKind::InvalidInput, "a shader's name cannot be empty or hold a zero byte"};
  } else {
    fn.attributes.convention = kConventions[static_cast<size_t>(stage)];
  }
  // The hardware always provides it, so the scratch offset lies after it.
  if (stage == Stage::Pixel)
    primitiveMask = addArgument({.type = ir::s32, .bank = Bank::Sgpr, .isPrimitiveMask = true});
}

ir::Value ShaderState::unwrap(Value value) {
  if (!owns(value, fn.valueCount()))
    misuse("an operand is {}", value ? "a value of another shader" : "a default Value");
  const ir::Block* home = fn.defOf({value.id_}).block;
  needsVerifier |= home != nullptr && !isRegionOpen[blocks[home->index].region];
  return {value.id_};
}

ir::Block& ShaderState::unwrap(Label label) const {
  if (!owns(label, fn.blocks.size())) misuse("the label is not of this shader");
  return *fn.blocks[label.id_];
}

uint32_t ShaderState::unwrap(Variable variable) const {
  if (!owns(variable, fn.variables.size())) misuse("the variable is not of this shader");
  return variable.id_;
}

Type ShaderState::checked(Type type) const {
  if (!type.isValid()) {
    misuse("the type is not valid: it can have 1 to {} bits, and 1 to {} elements",
           Type::kMaxElementBits, Type::kMaxElements);
  }
  return type;
}

bool ShaderState::hasEnded() const {
  const ir::Block& block = out.block();
  return !block.insts.empty() && ir::hasTrait(block.terminator().op, ir::kTerminator);
}

ir::Emitter& ShaderState::open() {
  if (hasEnded()) enter(newBlock());
  return out;
}

ir::Inst& ShaderState::add(Op op, ir::Operands uses, uint64_t aux) {
  ir::Inst& inst = open().inst(op, 0, uses, aux);
  ir::verifyInstruction(fn, inst);
  return inst;
}

Value ShaderState::add(Op op, Type type, ir::Operands uses, uint64_t aux, uint16_t flags) {
  const ir::Value value = open().emit(op, checked(type), uses, aux, flags);
  ir::verifyInstruction(fn, fn.defOf(value));
  return wrap(value);
}

Builder::Pair ShaderState::apply(Operation operation, std::span<const Value> values,
                                 std::span<const uint32_t> immediates, Type type) {
  const Op op = genericOp(operation);
  const std::string_view signature = ir::signatureOf(op);
  const std::string_view letters = signature.substr(signature.find('=') + 1);
  const size_t immediateCount = std::ranges::count(letters, '#');
  if (immediates.size() != immediateCount || values.size() != letters.size() - immediateCount) {
    misuse("{} takes {} values and {} immediates", ir::spellingOf(op),
           letters.size() - immediateCount, immediateCount);
  }
  std::array<ir::Value, kMostOperands> operands;
  for (size_t i = 0; i < values.size(); ++i) operands[i] = unwrap(values[i]);
  ir::Inst& inst =
      emitOperation(open(), op, std::span(operands).first(values.size()), immediates, type);
  if (letters.starts_with('F')) inst.flags = floatFlags;
  ir::verifyInstruction(fn, inst);
  return {wrap(inst.def()), inst.defCount == 2 ? wrap(inst.def(1)) : Value()};
}

Value ShaderState::addArgument(const ir::Parameter& parameter) {
  ir::Inst& inst = fn.newInst(Op::Argument, 1, 0);
  inst.aux = fn.parameters.size();
  inst.origin = out.origin;
  inst.block = &fn.entry();
  fn.parameters.push_back(parameter);
  const ir::Value value = out.define(inst, 0, checked(parameter.type));
  ir::verifyInstruction(fn, inst);
  arguments.push_back(&inst);
  return wrap(value);
}

ir::Block& ShaderState::newBlock() {
  blocks.push_back({});
  return fn.addBlock();
}

void ShaderState::enter(ir::Block& block) {
  blocks[block.index].region = constructs.empty() ? 0 : constructs.back().region;
  blocks[block.index].isPlaced = true;
  out.appendTo(block);
}

void ShaderState::jumpTo(ir::Block& target) {
  if (hasEnded()) return;
  blocks[target.index].isReachable |= blocks[out.block().index].isReachable;
  out.br(target);
}

void ShaderState::branchIf(ir::Value condition, ir::Block& ifTrue, ir::Block& ifFalse) {
  if (fn.typeOf(condition) != ir::s1)
    misuse("the condition is {}, but must be s1", ir::nameOf(fn.typeOf(condition)));
  open();
  if (&ifTrue == &ifFalse) return jumpTo(ifTrue);
  for (const ir::Block* target : {&ifTrue, &ifFalse})
    blocks[target->index].isReachable |= blocks[out.block().index].isReachable;
  out.brCond(condition, ifTrue, ifFalse);
}

ir::Function& ShaderState::copyTo(ir::Module& into, Arena& scratch) const {
  if (isOutOfMemory) throw std::bad_alloc();
  if (error) throw CompileError(*error);
  if (!constructs.empty()) {
    ir::failIn(fn, ErrorKind::InvalidInput, "{} is missing",
               constructs.back().isLoop ? "an endLoop()" : "an endIf()");
  }

  into.globals.assign(module.globals);
  ir::Function& copy = ir::clone(fn, into, arguments);
  ir::Emitter end(copy);
  end.origin = out.origin + 1;
  for (ir::Block* block : copy.blocks) {
    const BlockState& state = blocks[block->index];
    if (!state.isPlaced && !block->preds.empty())
      ir::failAt(copy, block->preds[0]->terminator(), ErrorKind::InvalidInput,
                 "its label is never placed");
    if (state.isPlaced && (block->index != out.block().index || hasEnded())) continue;
    if (state.isReachable && !fn.results.empty())
      ir::failIn(fn, ErrorKind::InvalidInput, "it has results, so it must end with ret()");
    end.appendTo(*block);
    end.inst(state.isReachable ? Op::Return : Op::Unreachable, 0, {});
  }
  if (needsVerifier) {
    fillPhis(copy, incomings);
    ir::verify(copy, scratch);
  }
  return copy;
}

}  // namespace api
}  // namespace gcnc
