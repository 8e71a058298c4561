// Reads all statements of a body first, since values and blocks may be named before they appear.
#include "gcnc/frontend/mir/body_parser.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "gcnc/amdgcn/abi/machine_op.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/ir/emitter.h"
#include "gcnc/support/bits.h"

namespace gcnc::mir {
namespace {

using ir::Op;

struct BlockSource {
  uint32_t line = 0;
  std::optional<std::vector<uint32_t>> listedSuccessors;
  std::vector<Statement> statements;
};

struct RegisterClass {
  Bank bank;
  unsigned bits;
};

// sreg_32, vgpr_32, sreg_64_xexec and the like.
std::optional<RegisterClass> classNamed(std::string_view name) {
  const std::string_view prefix = name.substr(0, 5);
  const bool isScalar = prefix == "sreg_" || prefix == "sgpr_";
  if (!isScalar && prefix != "vreg_" && prefix != "vgpr_") return std::nullopt;
  name.remove_prefix(prefix.size());
  unsigned bits = 0;
  if (!absl::SimpleAtoi(std::string(name.substr(0, name.find('_'))), &bits)) return std::nullopt;
  return RegisterClass{isScalar ? Bank::Sgpr : bits == 1 ? Bank::Vcc : Bank::Vgpr, bits};
}

class BodyParser {
 public:
  BodyParser(const FunctionSource& source, const ModuleNames& names)
      : source_(source),
        names_(names),
        fn_(*source.fn),
        emitter_(fn_),
        infersParameters_(fn_.parameters.empty()),
        infersResults_(fn_.results.empty() && !fn_.hasLoweredConvention) {}

  void run() {
    readBlocks();
    for (uint32_t i = 0; i < blocks_.size(); ++i) connect(i);
    for (const BlockSource& block : blocks_) {
      for (const Statement& statement : block.statements) defineResults(statement);
    }
    for (uint32_t i = 0; i < blocks_.size(); ++i) {
      emitter_.appendTo(*fn_.blocks[i]);
      for (const Statement& statement : blocks_[i].statements) emit(statement);
    }
  }

 private:
  void readBlocks() {
    Scanner in = source_.body;
    for (in.finishLine(); in.isIndented(); in.finishLine()) {
      if (in.startsWith("bb.") || blocks_.empty()) {
        const uint32_t label = parseLabel(in, "bb.");
        if (!blockLabels_.emplace(label, &fn_.addBlock()).second)
          in.fail("bb.{} is defined twice", label);
        blocks_.push_back({in.line()});
        if (in.accept("(")) {
          do in.skipItem();
          while (in.accept(","));
          in.expect(")");
        }
        in.expect(":");
      } else if (in.accept("successors:")) {
        std::vector<uint32_t>& labels = blocks_.back().listedSuccessors.emplace();
        while (!in.atEndOfLine()) {
          labels.push_back(parseLabel(in, "%bb."));
          in.skipItem();  // the probability
          if (!in.atEndOfLine()) in.expect(",");
        }
      } else if (in.accept("liveins:")) {
        Vec<ir::Operand> liveIns(fn_.arena);
        while (!in.atEndOfLine()) {
          const ir::Operand reg = abi::physical(in.physicalRegister());
          if (std::ranges::count(liveIns, reg) == 0) liveIns.push_back(reg);
          if (!in.atEndOfLine()) in.expect(",");
        }
        if (blocks_.size() == 1) fn_.liveIns = liveIns;
      } else {
        blocks_.back().statements.push_back(parseStatement(in, fn_, names_));
      }
    }
    if (blocks_.empty())
      failOnLine(source_.body.line(), "the body has no block; start one with 'bb.0:'");
  }

  ir::Block* blockLabeled(uint32_t label, uint32_t line) const {
    const auto found = blockLabels_.find(label);
    if (found == blockLabels_.end()) failOnLine(line, "there is no bb.{}", label);
    return found->second;
  }

  ir::Block* targetOf(const Statement& branch) const {
    if (branch.blocks.size() != 1) failOnLine(branch.line, "a branch needs one block");
    return blockLabeled(branch.blocks[0], branch.line);
  }

  // Its targets are the listed successors.
  bool endsInMachineBranch(const BlockSource& source) const {
    return fn_.stage == ir::Stage::Selected && source.listedSuccessors &&
           source.listedSuccessors->size() <= 2 && !source.statements.empty() &&
           !isGeneric(source.statements.back().op) &&
           isa::infoOf(abi::toOpcode(source.statements.back().op)).has(isa::kBranch);
  }

  // Makes LLVM's branch pairs and fall-throughs into single terminators, and adds their edges.
  void connect(uint32_t index) {
    BlockSource& source = blocks_[index];
    std::vector<Statement>& statements = source.statements;
    const auto endsIn = [&](Op op, size_t fromEnd) {
      return statements.size() > fromEnd && statements[statements.size() - 1 - fromEnd].op == op;
    };
    ir::Block* const next = index + 1 < blocks_.size() ? fn_.blocks[index + 1] : nullptr;
    const uint32_t line = statements.empty() ? source.line : statements.back().line;
    std::vector<ir::Block*> targets;
    if (endsIn(Op::Br, 0)) {
      targets.push_back(targetOf(statements.back()));
      if (endsIn(Op::BrCond, 1)) statements.pop_back();
    } else if (endsIn(Op::BrCond, 0)) {
      if (next == nullptr) failOnLine(line, "there is no block to fall through to");
      targets.push_back(next);
    } else if (endsInMachineBranch(source)) {
      for (const uint32_t label : *source.listedSuccessors)
        targets.push_back(blockLabeled(label, line));
    } else if (!endsIn(Op::Return, 0) && !endsIn(Op::Unreachable, 0)) {
      const bool fallsThrough = next != nullptr && !endsIn(abi::toOp(isa::Opcode::S_ENDPGM), 0) &&
                                !(source.listedSuccessors && source.listedSuccessors->empty());
      statements.push_back({.line = line, .op = fallsThrough ? Op::Br : Op::Return});
      if (fallsThrough) targets.push_back(next);
    }
    if (endsIn(Op::BrCond, 0)) {
      ir::Block* const ifTrue = targetOf(statements.back());
      if (ifTrue == targets[0]) statements.back() = {.line = line, .op = Op::Br};
      if (ifTrue != targets[0]) targets.insert(targets.begin(), ifTrue);
    }
    for (ir::Block* target : targets) addEdge(*fn_.blocks[index], *target);

    if (!source.listedSuccessors) return;
    std::vector<ir::Block*> listed;
    for (const uint32_t label : *source.listedSuccessors)
      listed.push_back(blockLabeled(label, source.line));
    if (!std::ranges::is_permutation(listed, targets))
      failOnLine(source.line, "the listed successors are not those that the block branches to");
  }

  static bool isConstant(const Statement& statement) {
    return statement.op == Op::Constant || statement.op == Op::Undef;
  }

  ir::ValueInfo describe(const NamedOperand& result, uint32_t line) const {
    ir::ValueInfo info{.type = result.type};
    std::string_view kind = result.kind;
    if (const auto declared = source_.declaredKinds.find(result.name);
        kind.empty() && declared != source_.declaredKinds.end())
      kind = declared->second;
    if (const std::optional<RegisterClass> named = classNamed(kind)) {
      info.bank = named->bank;
      info.hasClass = true;
      if (!info.type.isValid()) info.type = Type::scalar(named->bits);
      if (info.type.bits() == 1 && named->bits == 64) info.bank = Bank::Vcc;
    } else if (const std::optional<Bank> bank = enumNamed<Bank>(kind.empty() ? "_" : kind)) {
      info.bank = *bank;
    } else {
      failOnLine(line, "'{}' is not a register bank or class", kind);
    }
    if (!info.type.isValid()) failOnLine(line, "%{0} needs a type, as in %{0}:_(s32)", result.name);
    return info;
  }

  static ir::Value constantOf(ir::Function& fn, const Statement& statement, Type type) {
    if (statement.op == Op::Undef) return fn.undef(type);
    return fn.constant(type,
                       uint64_t{statement.constantWords[1]} << 32 | statement.constantWords[0]);
  }

  // A constant that is too wide to lie in no block, or that has a bank of its own, is computed.
  static bool isShared(const Statement& constant, const ir::ValueInfo& info) {
    return constant.constantBits <= 64 && (info.bank == Bank::None || info.bank == Bank::Sgpr);
  }

  void defineResults(const Statement& statement) {
    if (isConstant(statement) && (statement.results.size() != 1 ||
                                  statement.results[0].name.empty() || !statement.operands.empty()))
      failOnLine(statement.line, "a constant needs one value as its result, and no operand");
    for (const NamedOperand& result : statement.results) {
      if (result.name.empty()) continue;
      ir::ValueInfo info = describe(result, statement.line);
      if (statement.op == Op::Constant && !result.type.isValid())
        info.type = Type::scalar(statement.constantBits);
      if (statement.op == Op::Constant && statement.constantBits != info.type.bits())
        failOnLine(statement.line, "the constant has {} bits, but %{} is {}",
                   statement.constantBits, result.name, ir::nameOf(info.type));
      ir::Value value;
      if (isConstant(statement) && isShared(statement, info)) {
        value = constantOf(fn_, statement, info.type);
      } else {
        value = fn_.newValue(info.type);
        fn_.info(value) = info;
      }
      if (!values_.emplace(result.name, value).second)
        failOnLine(statement.line, "%{} is defined twice", result.name);
    }
  }

  ir::Operand resolve(const NamedOperand& named, uint32_t line) const {
    if (named.name.empty()) return named.operand;
    const auto found = values_.find(named.name);
    if (found == values_.end()) failOnLine(line, "%{} is never defined", named.name);
    const Type type = fn_.typeOf(found->second);
    if (named.type.isValid() && named.type != type)
      failOnLine(line, "%{} is {}, not {}", named.name, ir::nameOf(type), ir::nameOf(named.type));
    return abi::fixedTo(found->second, abi::regOf(named.operand));
  }

  void emit(const Statement& statement) {
    const uint32_t line = emitter_.origin = statement.line;
    if (isConstant(statement)) return emitConstant(statement);
    if (std::max(statement.operands.size(), statement.results.size()) > ir::kMaxOperands)
      failOnLine(line, "an instruction has at most {} operands", ir::kMaxOperands);
    if (!statement.blocks.empty() && statement.op != Op::Phi && statement.op != Op::Br &&
        statement.op != Op::BrCond)
      failOnLine(line, "only a branch or a phi can name a block");

    operands_.clear();
    for (const NamedOperand& operand : statement.operands)
      operands_.push_back(resolve(operand, line));
    if (statement.op == Op::Phi) sortPhiOperands(statement);
    ir::Inst& inst =
        emitter_.inst(statement.op, statement.results.size(),
                      std::span<const ir::Operand>(operands_), statement.aux, statement.flags);
    for (unsigned i = 0; i < inst.defCount; ++i) {
      inst.defs()[i] = resolve(statement.results[i], line);
      if (inst.defs()[i].isValue()) fn_.info(inst.def(i)).def = &inst;
    }
    if (inst.op == Op::Copy) checkRegisterSize(inst);
    if (inst.op >= Op::Load && inst.op < Op::Fence) completeAccess(inst, statement);
    inferSignature(inst);
  }

  void emitConstant(const Statement& statement) {
    const ir::Value result = values_.at(statement.results[0].name);
    if (fn_.info(result).def != nullptr) return;
    const Type type = fn_.typeOf(result);
    Op op = Op::Copy;
    operands_.clear();
    if (statement.constantBits <= 64) {
      operands_.emplace_back(constantOf(fn_, statement, type));
    } else {
      op = Op::Merge;
      for (const uint32_t word : statement.constantWords)
        operands_.emplace_back(fn_.constant(ir::s32, word));
      if (type.bits() % 32 != 0) {
        operands_ = {emitter_.emit(op, Type::scalar(32 * type.dwords()),
                                   std::span<const ir::Operand>(operands_))};
        fn_.info(operands_[0].value()).bank = fn_.info(result).bank;
        op = Op::Trunc;
      }
    }
    emitter_.redefine(emitter_.inst(op, 1, std::span<const ir::Operand>(operands_)), 0, result);
  }

  void sortPhiOperands(const Statement& phi) {
    const ir::Block& block = emitter_.block();
    if (phi.blocks.size() != operands_.size())
      failOnLine(phi.line, "each value of a phi needs its block");
    std::vector<ir::Operand> sorted(block.preds.size());
    for (size_t i = 0; i < operands_.size(); ++i) {
      const ir::Block& pred = *blockLabeled(phi.blocks[i], phi.line);
      const unsigned edge = pred.succs[0] == &block ? 0 : 1;
      if (pred.succs[edge] != &block)
        failOnLine(phi.line, "bb.{} does not branch here", phi.blocks[i]);
      if (std::exchange(sorted[pred.predSlots[edge]], operands_[i]) != ir::Operand())
        failOnLine(phi.line, "the phi names bb.{} twice", phi.blocks[i]);
    }
    if (operands_.size() != sorted.size())
      failOnLine(phi.line, "the phi has {} values, but {} blocks branch here", operands_.size(),
                 sorted.size());
    operands_ = std::move(sorted);
  }

  void checkRegisterSize(const ir::Inst& copy) const {
    if (copy.defCount != 1 || copy.useCount != 1) return;
    const bool reads = copy.uses()[0].isRegister();
    const ir::Operand reg = copy.operands()[reads ? 1 : 0];
    const ir::Operand value = copy.operands()[reads ? 0 : 1];
    if (!reg.isRegister() || !value.isValue()) return;
    const Type type = fn_.typeOf(value.value());
    const unsigned dwords = abi::regOf(reg).dwords();
    if (dwords != type.dwords() && !(type.bits() == 1 && dwords == 2))
      failOnLine(copy.origin, "${} is not the size of {}", registerName(abi::regOf(reg)),
                 ir::nameOf(type));
  }

  // Operand 0 of the record is the data, and operand 1 the address. The verifier refuses the rest.
  void completeAccess(ir::Inst& inst, const Statement& statement) const {
    if (inst.defCount + inst.useCount < 2 || !inst.operands()[0].isValue() ||
        !inst.operands()[1].isValue())
      return;
    const Type data = fn_.typeOf(inst.operands()[0].value());
    const Type pointer = fn_.typeOf(inst.operands()[1].value());
    ir::MemoryAccess access = inst.access();
    if (!statement.hasAddressSpace && pointer.isPointer()) access.space = pointer.addressSpace();
    const uint32_t bytes = statement.memoryBytes != 0 ? statement.memoryBytes : data.bytes();
    const bool isLegalNarrowStore =
        inst.op == Op::Store && bytes < 4 && fn_.stage >= ir::Stage::Legalized;
    if (bytes != data.bytes() || isLegalNarrowStore || inst.op == Op::ZExtLoad ||
        inst.op == Op::SExtLoad) {
      if (bytes > std::min<uint32_t>(data.bytes(), UINT8_MAX))
        failOnLine(statement.line, "cannot move {} as {} bytes", ir::nameOf(data), bytes);
      access.narrowBytes = bytes;
      if (inst.op == Op::Load) inst.op = Op::ZExtLoad;  // LLVM leaves the upper bits open
    }
    inst.aux = access.toAux();
  }

  void inferSignature(const ir::Inst& inst) {
    if (inst.op == Op::Argument && infersParameters_ && inst.aux == fn_.parameters.size() &&
        inst.defCount == 1 && inst.defs()[0].isValue())
      fn_.parameters.push_back({.type = fn_.typeOf(inst.def())});
    if (inst.op != Op::Return || !std::exchange(infersResults_, false)) return;
    for (const ir::Operand operand : inst.uses()) {
      if (operand.isValue()) fn_.results.push_back({.type = fn_.typeOf(operand.value())});
    }
  }

  const FunctionSource& source_;
  const ModuleNames& names_;
  ir::Function& fn_;
  ir::Emitter emitter_;
  const bool infersParameters_;
  bool infersResults_;
  std::vector<BlockSource> blocks_;
  std::unordered_map<uint32_t, ir::Block*> blockLabels_;
  std::unordered_map<std::string_view, ir::Value> values_;
  std::vector<ir::Operand> operands_;
};

}  // namespace

void parseBody(const FunctionSource& source, const ModuleNames& names) {
  BodyParser(source, names).run();
}

}  // namespace gcnc::mir
