// Modules, signatures and control flow.
#include <llvm/Support/raw_ostream.h>

#include <algorithm>

#include "gcnc/frontend/llvm/source.h"
#include "gcnc/frontend/llvm/translator.h"

namespace gcnc::llvm_ir {
namespace {

using ir::Convention;

constexpr size_t kMaxQuotedCharacters = 240;
constexpr unsigned kMaxWorkgroupSize = 1024;
constexpr unsigned kMaxCasesTestedInTurn = 3;

// A kernel may use all of these, unless an attribute "amdgpu-no-NAME" says otherwise.
struct Exemption {
  std::string_view name;
  uint8_t service = 0;
  uint8_t input = 0;
};
constexpr Exemption kExemptions[] = {
    {.name = "hostcall-ptr", .service = ir::kHostcall},
    {.name = "multigrid-sync-arg", .service = ir::kMultigridSync},
    {.name = "heap-ptr", .service = ir::kHeap},
    {.name = "default-queue", .service = ir::kDefaultQueue},
    {.name = "completion-action", .service = ir::kCompletionAction},
    {.name = "dispatch-ptr", .input = ir::kReservesDispatchPtr},
    {.name = "queue-ptr", .input = ir::kReservesQueuePtr},
    {.name = "implicitarg-ptr", .input = ir::kReservesKernargPtr},
    {.name = "dispatch-id", .input = ir::kReservesDispatchId},
    {.name = "flat-scratch-init", .input = ir::kReservesFlatScratchInit},
    {.name = "workgroup-id-y", .input = ir::kReservesWorkgroupIdY},
    {.name = "workgroup-id-z", .input = ir::kReservesWorkgroupIdZ},
};

std::optional<Convention> conventionOf(const llvm::Function& function) {
  switch (function.getCallingConv()) {
    case llvm::CallingConv::AMDGPU_KERNEL:
    case llvm::CallingConv::SPIR_KERNEL: return Convention::Kernel;
    case llvm::CallingConv::AMDGPU_CS: return Convention::Compute;
    case llvm::CallingConv::AMDGPU_VS: return Convention::Vertex;
    case llvm::CallingConv::AMDGPU_PS: return Convention::Pixel;
    case llvm::CallingConv::C:
    case llvm::CallingConv::Fast:
    case llvm::CallingConv::Cold: return Convention::Callable;
    // These differ only in their registers, which inlining does away with.
    case llvm::CallingConv::AMDGPU_Gfx:
    case llvm::CallingConv::SPIR_FUNC:
      return function.hasLocalLinkage() ? std::optional(Convention::Callable) : std::nullopt;
    default: return std::nullopt;
  }
}

std::string conventionName(llvm::CallingConv::ID id) {
  switch (id) {
    case llvm::CallingConv::AMDGPU_GS: return "amdgpu_gs";
    case llvm::CallingConv::AMDGPU_HS: return "amdgpu_hs";
    case llvm::CallingConv::AMDGPU_LS: return "amdgpu_ls";
    case llvm::CallingConv::AMDGPU_ES: return "amdgpu_es";
    case llvm::CallingConv::AMDGPU_Gfx: return "amdgpu_gfx";
    case llvm::CallingConv::AMDGPU_CS_Chain: return "amdgpu_cs_chain";
    default: return fmt::format("cc{}", id);
  }
}

bool isExported(const llvm::Function& function) {
  if (function.empty() || function.hasAvailableExternallyLinkage()) return false;
  return !function.hasLocalLinkage() || conventionOf(function) != Convention::Callable;
}

// The attribute is "OUTPUT,INPUT" or one word for both. Only inputs have to be flushed.
bool keepsDenormals(llvm::StringRef modes) {
  return !modes.ends_with("preserve-sign") && !modes.ends_with("positive-zero");
}

ir::Extension extensionOf(llvm::AttributeSet attributes) {
  if (attributes.hasAttribute(llvm::Attribute::SExt)) return ir::Extension::Sign;
  return attributes.hasAttribute(llvm::Attribute::ZExt) ? ir::Extension::Zero : ir::Extension::None;
}

}  // namespace

ir::OriginNamer::Place Origins::describe(uint32_t origin) const {
  if (instructions[origin] == nullptr) return {};
  std::string text;
  llvm::raw_string_ostream out(text);
  instructions[origin]->print(out);
  const llvm::StringRef line = llvm::StringRef(text).split('\n').first.trim();
  return {fmt::format("'{}{}'", std::string_view(line.take_front(kMaxQuotedCharacters)),
                      line.size() > kMaxQuotedCharacters ? "..." : "")};
}

ModuleState::ModuleState(const llvm::Module& source, ir::Module& result, Arena& scratch)
    : layout(source.getDataLayout()),
      result(result),
      scratch(scratch),
      origins(*result.arena.make<Origins>(result.arena)),
      functions(scratch),
      symbols(scratch, source.size() + source.global_size()),
      noClobberKind(source.getContext().getMDKindID("amdgpu.noclobber")) {
  result.origins = &origins;
}

uint32_t ModuleState::indexOf(const llvm::Function& function) {
  uint32_t& symbol = symbols[&function];
  if (symbol == 0) {
    const llvm::StringRef name = function.getName();
    // LLVM's assembly printer numbers the nameless too.
    const std::string number =
        name.empty() ? fmt::format("__unnamed_{}", functions.size() + 1) : "";
    result.addFunction(name.empty() ? llvm::StringRef(number) : name);
    functions.push_back(&function);
    symbol = functions.size();
  }
  return symbol - 1;
}

void translate(const llvm::Module& source, ir::Module& result, Arena& scratch,
               const isa::Target* target) {
  GCNC_CHECK(result.functions.empty());
  ModuleState module(source, result, scratch);
  module.target = target;
  if (!source.getModuleInlineAsm().empty())
    fail(ErrorKind::Unsupported, "inline assembly is not supported; remove the 'module asm' lines");
  for (const std::string_view list : {"llvm.global_ctors", "llvm.global_dtors"}) {
    const llvm::GlobalVariable* variable = source.getNamedGlobal(list);
    if (variable != nullptr && variable->hasInitializer() &&
        !variable->getInitializer()->isNullValue())
      fail(ErrorKind::Unsupported, "nothing would run @{}; call them from a kernel", list);
  }
  for (const llvm::Function& function : source) {
    if (isExported(function)) module.indexOf(function);
  }
  for (uint32_t i = 0; i < module.functions.size(); ++i)
    Translator(module, *module.functions[i], *result.functions[i]).run();
}

void Translator::run() {
  readAttributes();
  const std::span<const llvm::BasicBlock*> order = orderBlocks();
  size_t valueCount = source_.arg_size();
  for (const llvm::BasicBlock* block : order) {
    const size_t size = block->size();
    blockOf(block).insts.reserve(size + size / 2 + 2);
    valueCount += size;
  }
  bindings_ = PointerMap<Binding>(module_.scratch, valueCount);
  fn_.reserveValues(valueCount * 4);

  out_.appendTo(fn_.entry());
  fn_.parameters.reserve(source_.arg_size());
  for (const llvm::Argument& argument : source_.args()) bindArgument(argument);
  addResults();

  Vec<const llvm::Instruction*>& origins = module_.origins.instructions;
  origins.reserve(origins.size() + valueCount);
  for (const llvm::BasicBlock* block : order) {
    out_.appendTo(blockOf(block));
    for (const llvm::Instruction& inst : *block) {
      out_.origin = origins.size();
      origins.push_back(&inst);
      translate(inst);
    }
  }
  incoming_ = module_.scratch.uninitialized<const llvm::Value*>(blocks_.size());
  for (const llvm::BasicBlock* block : order) fillPhis(*block);
}

void Translator::readAttributes() {
  fn_.attributes.ownsExports = true;
  const std::optional<Convention> convention = conventionOf(source_);
  if (!convention) {
    unsupported(
        "the calling convention {} is not supported; use amdgpu_kernel, amdgpu_cs, amdgpu_vs, "
        "amdgpu_ps or the default",
        conventionName(source_.getCallingConv()));
  }
  if (source_.isVarArg()) unsupported("variadic functions are not supported");

  ir::Attributes& attributes = fn_.attributes;
  attributes.convention = *convention;
  attributes.isExported = isExported(source_);
  attributes.isWeak = source_.isWeakForLinker();
  attributes.isHidden = source_.hasHiddenVisibility();
  attributes.floatMode.isIeee =
      *convention == Convention::Kernel || *convention == Convention::Callable;
  for (const Exemption& row : kExemptions) {
    attributes.runtimeServices |= row.service;
    attributes.reservedInputs |= row.input;
  }
  // They come sorted by name, so the mode for f32 follows the one for all types.
  for (const llvm::Attribute attribute : source_.getAttributes().getFnAttrs()) {
    if (attribute.isStringAttribute()) readStringAttribute(attribute.getKindAsString(), attribute);
  }

  const llvm::MDNode* size =
      source_.hasMetadata() ? source_.getMetadata("reqd_work_group_size") : nullptr;
  if (size == nullptr) return;
  uint64_t product = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const auto* extent =
        size->getNumOperands() == 3
            ? llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(size->getOperand(axis))
            : nullptr;
    const uint64_t lanes = extent != nullptr ? extent->getLimitedValue(kMaxWorkgroupSize + 1) : 0;
    attributes.workgroupSize[axis] = lanes;
    product *= lanes;
  }
  if (product == 0 || product > kMaxWorkgroupSize) {
    refuse(ErrorKind::InvalidInput,
           "reqd_work_group_size must be three integers whose product is 1 to {}",
           kMaxWorkgroupSize);
  }
  attributes.maxWorkgroupSize = product;
}

void Translator::readStringAttribute(llvm::StringRef name, llvm::Attribute attribute) {
  ir::Attributes& attributes = fn_.attributes;
  // Field 0 or 1 of "A,B".
  const auto number = [&](unsigned field, uint32_t least, uint32_t most) {
    const auto [first, second] = attribute.getValueAsString().split(',');
    uint64_t value = 0;
    if ((field == 0 ? first : second).trim().getAsInteger(0, value) || value < least ||
        value > most) {
      refuse(ErrorKind::InvalidInput, "attribute {} needs {} from {} to {}",
             attribute.getAsString(), field == 0 ? "a number" : "a second number", least, most);
    }
    return static_cast<uint32_t>(value);
  };

  if (name.consume_front("amdgpu-no-")) {
    for (const Exemption& row : kExemptions) {
      if (std::string_view(name) != row.name) continue;
      attributes.runtimeServices &= ~row.service;
      attributes.reservedInputs &= ~row.input;
    }
  } else if (name == "amdgpu-flat-work-group-size") {
    attributes.maxWorkgroupSize = number(1, 1, kMaxWorkgroupSize);
  } else if (name == "uniform-work-group-size") {
    attributes.hasUniformWorkgroups = attribute.getValueAsString() == "true";
  } else if (name == "denormal-fp-math") {
    attributes.floatMode.keepsDenormals32 = attributes.floatMode.keepsDenormals16And64 =
        keepsDenormals(attribute.getValueAsString());
  } else if (name == "denormal-fp-math-f32") {
    attributes.floatMode.keepsDenormals32 = keepsDenormals(attribute.getValueAsString());
  } else if (name == "amdgpu-ieee") {
    attributes.floatMode.isIeee = attribute.getValueAsString() == "true";
  } else if (name == "amdgpu-waves-per-eu") {
    attributes.minWaves = number(0, 0, UINT16_MAX);
  } else if (name == "amdgpu-num-vgpr") {
    attributes.maxVgprs = number(0, 0, UINT16_MAX);
  } else if (name == "amdgpu-num-sgpr") {
    attributes.maxSgprs = number(0, 0, UINT16_MAX);
  } else if (name == "amdgpu-32bit-address-high-bits") {
    attributes.constant32HighBits = number(0, 0, UINT32_MAX);
  } else if (name == "amdgpu-ps-wqm-outputs") {
    unsupported("results for helper lanes (amdgpu-ps-wqm-outputs) are not supported");
  } else if (name == "InitialPSInputAddr") {
    attributes.reservedPixelInputs = static_cast<uint16_t>(number(0, 0, UINT32_MAX));
  }
}

void Translator::bindArgument(const llvm::Argument& argument) {
  const Convention convention = fn_.attributes.convention;
  const llvm::AttributeSet attributes = source_.getAttributes().getParamAttrs(argument.getArgNo());
  llvm::Type* type = argument.getType();
  ir::Parameter parameter;
  if (argument.hasName()) parameter.name = argument.getName();
  if (convention != Convention::Kernel) {
    if (attributes.hasAttribute(llvm::Attribute::InReg)) parameter.bank = Bank::Sgpr;
    parameter.extension = extensionOf(attributes);
  }
  const auto add = [&](Type leafType) {
    parameter.type = leafType;
    fn_.parameters.push_back(parameter);
    return out_.emit(Op::Argument, leafType, {}, fn_.parameters.size() - 1);
  };
  const auto placeInMemory = [&](llvm::Type* pointee, llvm::MaybeAlign align) {
    parameter.pointeeBytes = std::min<uint64_t>(bytesOf(pointee), UINT32_MAX);
    parameter.pointeeAlign = std::min<uint64_t>(
        align.value_or(module_.layout.getABITypeAlign(pointee)).value(), 1U << 31);
  };

  if (type->isPointerTy()) {
    const Type pointer = typeOf(type);
    bool isReadOnly = false;
    if (convention == Convention::Callable) {
      if (attributes.hasAttribute(llvm::Attribute::ByVal)) {
        placeInMemory(attributes.getByValType(), attributes.getAlignment());
        parameter.pointeeBytes = std::max(parameter.pointeeBytes, 1U);  // it still has a slot
      }
    } else if (convention == Convention::Kernel &&
               attributes.hasAttribute(llvm::Attribute::ByRef)) {
      placeInMemory(attributes.getByRefType(), attributes.getAlignment());
      if (parameter.pointeeBytes == 0) return bind(argument, fn_.undef(pointer));
    } else if (pointer.addressSpace() == AddressSpace::Local) {
      parameter.pointeeAlign = attributes.getAlignment().valueOrOne().value();
    } else {
      // In a function that others call, noalias would hold only for the time of the call.
      isReadOnly = attributes.hasAttribute(llvm::Attribute::NoAlias) &&
                   attributes.hasAttribute(llvm::Attribute::ReadOnly);
      hasReadOnlyArguments_ |= isReadOnly;
    }
    bindings_[&argument] = {add(pointer).id, isReadOnly};
  } else if (!type->isAggregateType()) {
    parameter.isFloat = type->getScalarType()->isHalfTy();
    bind(argument, add(typeOf(type)));
  } else if (convention == Convention::Kernel) {
    placeInMemory(type, {});
    const Type pointer = Type::pointer(AddressSpace::Constant);
    loadLeaves(argument, parameter.pointeeBytes != 0 ? add(pointer) : fn_.undef(pointer),
               {.space = AddressSpace::Constant,
                .alignLog2 = static_cast<uint8_t>(std::countr_zero(parameter.pointeeAlign)),
                .isUnclobbered = true,
                .isSpeculatable = true});
  } else {
    const uint32_t first = leaves_.size();
    for (const Leaf& leaf : shapeOf(type)) {
      parameter.isFloat = leaf.isFloat;
      leaves_.push_back(add(leaf.type));
    }
    bindLeaves(argument, first);
  }
}

void Translator::addResults() {
  llvm::Type* type = source_.getReturnType();
  if (type->isVoidTy()) return;
  const bool isShader = fn_.attributes.convention != Convention::Callable;
  const ir::Extension extension = extensionOf(source_.getAttributes().getRetAttrs());
  for (const Leaf& leaf : shapeOf(type)) {
    // A shader returns floats in VGPRs, and integers in SGPRs. A double counts as two integers.
    const bool isInVgprs = !isShader || (leaf.isFloat && leaf.type.elementBits() <= 32);
    fn_.results.push_back({.type = leaf.type,
                           .bank = isInVgprs ? Bank::Vgpr : Bank::Sgpr,
                           .isFloat = leaf.isFloat,
                           .extension = extension,
                           .offset = leaf.offset});
  }
}

// Makes a block for each reachable one in reverse postorder, where definitions precede their uses.
std::span<const llvm::BasicBlock*> Translator::orderBlocks() {
  struct Visit {
    const llvm::BasicBlock* block;
    unsigned successorsLeft;
  };
  enum State : uint8_t { kUnseen, kOpen, kClosed, kIsCycleEntry = 4 };

  Arena& scratch = module_.scratch;
  const unsigned count = source_.getMaxBlockNumber();
  const std::span<uint8_t> states = scratch.array<uint8_t>(count, kUnseen);
  std::span<const llvm::BasicBlock*> order = scratch.uninitialized<const llvm::BasicBlock*>(count);
  size_t first = count;
  Vec<Visit> stack(scratch, count);
  const auto open = [&](const llvm::BasicBlock* block) {
    states[block->getNumber()] = kOpen;
    stack.push_back({block, block->back().getNumSuccessors()});
  };
  open(&source_.getEntryBlock());
  while (!stack.empty()) {
    Visit& visit = stack.back();
    if (visit.successorsLeft == 0) {
      states[visit.block->getNumber()] ^= kOpen | kClosed;
      order[--first] = stack.pop_back().block;
      continue;
    }
    const llvm::BasicBlock* next = visit.block->back().getSuccessor(--visit.successorsLeft);
    uint8_t& state = states[next->getNumber()];
    if ((state & kOpen) != 0) state |= kIsCycleEntry;
    if (state == kUnseen) open(next);
  }
  order = order.subspan(first);

  blocks_ = scratch.array<ir::Block*>(count, nullptr);
  fn_.blocks.reserve(order.size() * 2);
  sourceOfBlock_.reserve(order.size());
  for (const llvm::BasicBlock* block : order) {
    if ((states[block->getNumber()] & kIsCycleEntry) != 0)
      firstLoopBlock_ = std::min(firstLoopBlock_, fn_.blocks.size());
    blocks_[block->getNumber()] = &addBlock(*block);
  }
  return order;
}

ir::Block& Translator::addBlock(const llvm::BasicBlock& source) {
  sourceOfBlock_.push_back(&source);
  return fn_.addBlock();
}

void Translator::branch(const llvm::BranchInst& inst) {
  if (inst.isUnconditional() || inst.getSuccessor(0) == inst.getSuccessor(1))
    return out_.br(blockOf(inst.getSuccessor(0)));
  out_.brCond(get(inst.getCondition()), blockOf(inst.getSuccessor(0)),
              blockOf(inst.getSuccessor(1)));
}

Value Translator::isInRange(Value selector, const CaseRange& range) {
  const Value low = get(range.low);
  if (range.low == range.high) return compare(IntPredicate::Eq, selector, low);
  const Type type = fn_.typeOf(selector);
  return compare(IntPredicate::Ule, out_.emit(Op::Sub, type, {selector, low}),
                 integer(type, range.high->getValue() - range.low->getValue()));
}

// A balanced tree of comparisons over the ranges of cases that go the same way.
void Translator::switchOn(const llvm::SwitchInst& inst) {
  const llvm::BasicBlock* otherwise = inst.getDefaultDest();
  Vec<CaseRange> ranges(module_.scratch, inst.getNumCases());
  for (const auto& entry : inst.cases()) {
    if (entry.getCaseSuccessor() != otherwise)
      ranges.push_back({entry.getCaseValue(), entry.getCaseValue(), entry.getCaseSuccessor()});
  }
  if (ranges.empty()) return out_.br(blockOf(otherwise));
  std::sort(ranges.begin(), ranges.end(), [](const CaseRange& a, const CaseRange& b) {
    return a.low->getValue().slt(b.low->getValue());
  });
  uint32_t last = 0;
  for (const CaseRange& next : std::span(ranges).subspan(1)) {
    CaseRange& range = ranges[last];
    if (next.target == range.target && next.low->getValue() == range.high->getValue() + 1) {
      range.high = next.high;
    } else {
      ranges[++last] = next;
    }
  }

  struct Subtree {
    ir::Block* block;
    std::span<const CaseRange> ranges;
  };
  const Value selector = get(inst.getCondition());
  const bool isExhaustive = llvm::isa<llvm::UnreachableInst>(otherwise->front());
  Vec<Subtree> work(module_.scratch);
  work.push_back({&out_.block(), {ranges.data(), last + 1}});
  while (!work.empty()) {
    const auto [block, cases] = work.pop_back();
    out_.appendTo(*block);
    if (cases.size() > kMaxCasesTestedInTurn) {
      const size_t half = cases.size() / 2;
      ir::Block& below = addBlock(*inst.getParent());
      ir::Block& above = addBlock(*inst.getParent());
      out_.brCond(compare(IntPredicate::Slt, selector, get(cases[half].low)), below, above);
      work.push_back({&above, cases.subspan(half)});
      work.push_back({&below, cases.first(half)});
    } else if (cases.size() > 1) {
      ir::Block& rest = addBlock(*inst.getParent());
      out_.brCond(isInRange(selector, cases[0]), blockOf(cases[0].target), rest);
      work.push_back({&rest, cases.subspan(1)});
    } else if (isExhaustive) {
      out_.br(blockOf(cases[0].target));
    } else {
      out_.brCond(isInRange(selector, cases[0]), blockOf(cases[0].target), blockOf(otherwise));
    }
  }
}

// Switches and unreachable blocks may have changed the number of predecessors.
void Translator::fillPhis(const llvm::BasicBlock& source) {
  ir::Block& block = blockOf(&source);
  uint32_t next = 0;
  for (const llvm::Instruction& inst : source) {
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(&inst);
    if (phi == nullptr) break;
    for (unsigned i = 0; i < phi->getNumIncomingValues(); ++i)
      incoming_[phi->getIncomingBlock(i)->getNumber()] = phi->getIncomingValue(i);

    const size_t count = phi->getType()->isAggregateType() ? shapeOf(phi->getType()).size() : 1;
    const uint32_t first = std::exchange(next, next + count);
    for (uint32_t i = first; i < next; ++i) {
      const ir::Inst& old = *block.insts[i];
      out_.origin = old.origin;
      if (old.useCount == block.preds.size()) continue;
      if (block.preds.size() > ir::kMaxOperands)
        refuse(ErrorKind::OverLimit, "a phi may have at most {} predecessors", ir::kMaxOperands);
      ir::Inst& resized = fn_.newInst(Op::Phi, 1, block.preds.size());
      resized.block = &block;
      resized.origin = old.origin;
      out_.redefine(resized, 0, old.def());
      block.insts[i] = &resized;
    }
    for (uint32_t slot = 0; slot < block.preds.size(); ++slot) {
      // A constant may need instructions, which go before the predecessor's terminator.
      ir::Block& pred = *block.preds[slot];
      ir::Inst* terminator = pred.insts.pop_back();
      out_.appendTo(pred);
      operands_.clear();
      appendOperands(incoming_[sourceOfBlock_[pred.index]->getNumber()]);
      pred.insts.push_back(terminator);
      for (uint32_t i = 0; i < count; ++i) block.insts[first + i]->uses()[slot] = operands_[i];
    }
  }
}

}  // namespace gcnc::llvm_ir
