// What a Shader holds while it is built.
#pragma once

#include <array>
#include <new>
#include <optional>
#include <type_traits>

#include "gcnc/api/builder.h"
#include "gcnc/api/heap.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/ir/emitter.h"

namespace gcnc::api {

// The function is valid after each call of the builder, but for its phis and its last block. An
// instruction's origin counts the calls.
struct ShaderState {
  static constexpr size_t kMostOperands = 4;  // of an Operation, without its immediates

  // An if or a loop that has not ended yet.
  struct Construct {
    bool isLoop = false;
    uint32_t region = 0;
    ir::Block* next = nullptr;  // a loop's header, or where an if goes when it fails
    ir::Block* exit = nullptr;  // null for an if without an else
    int32_t loop = -1;          // the innermost one's index in `constructs`
  };
  struct BlockState {
    uint32_t region = 0;  // the arm of an if, or the body of a loop, that it lies in
    bool isPlaced = false;
    bool isReachable = false;  // as far as is known yet
  };
  struct Incoming {
    ir::Value phi;
    ir::Value value;
    uint32_t from;
  };

  ShaderState(const MemoryOptions& memory, Stage stage, std::string_view name);

  // Refuses a Shader that has none.
  static const ShaderState& of(const Shader& shader);
  static ShaderState* orNull(Shader& shader) { return shader.state_.get(); }

  // Runs `body` unless something has failed, and keeps its error for the compile.
  template <typename Body>
  static auto remembering(ShaderState* state, Body body) noexcept -> decltype(body()) {
    using Result = decltype(body());
    if (state == nullptr || state->error || state->isOutOfMemory) return Result();
    try {
      return body();
    } catch (CompileError& error) {
      state->error = std::move(error);
    } catch (...) {
      state->isOutOfMemory = true;
    }
    return Result();
  }

  // The same for one call of the builder.
  template <typename Body>
  static auto guarded(ShaderState* state, Body body) noexcept {
    return remembering(state, [&] {
      ++state->out.origin;
      return body(*state);
    });
  }

  template <typename... Args>
  [[noreturn]] void misuse(fmt::format_string<Args...> format, Args&&... args) const {
    const ir::Inst place{.op = ir::Op::FirstTargetOp, .origin = out.origin};
    ir::throwErrorAt(fn, &place, ErrorKind::InvalidInput, format, fmt::make_format_args(args...));
  }

  template <typename Tag>
  bool owns(Handle<Tag> handle, uint32_t count) const {
    return handle.owner_ == this && handle.id_ < count;
  }
  template <typename Tag>
  static uint32_t idOf(Handle<Tag> handle) {
    return handle.id_;
  }
  Value wrap(ir::Value value) const { return {this, value.id}; }
  Label wrap(const ir::Block& block) const { return {this, block.index}; }
  Variable wrapVariable(uint32_t index) const { return {this, index}; }
  ir::Value unwrap(Value value);
  ir::Block& unwrap(Label label) const;
  uint32_t unwrap(Variable variable) const;

  Type checked(Type type) const;
  ir::MemoryAccess accessIn(AddressSpace space, Type type, const Access& access) const;
  // The emitter, in a block that has not ended.
  ir::Emitter& open();
  // These three check what they add.
  Builder::Pair apply(Operation operation, std::span<const Value> values,
                      std::span<const uint32_t> immediates, Type type);
  ir::Inst& add(ir::Op op, ir::Operands uses, uint64_t aux = 0);
  Value add(ir::Op op, Type type, ir::Operands uses, uint64_t aux = 0, uint16_t flags = 0);
  Value addArgument(const ir::Parameter& parameter);

  ir::Block& newBlock();
  void enter(ir::Block& block);
  bool hasEnded() const;
  // Does nothing if the current block has ended.
  void jumpTo(ir::Block& target);
  void branchIf(ir::Value condition, ir::Block& ifTrue, ir::Block& ifFalse);

  // Adds a complete and valid copy of the function to `into`, or throws the first misuse.
  ir::Function& copyTo(ir::Module& into, Arena& scratch) const;

  Heap heap;
  Arena arena{heap};
  ir::Module module{arena};
  ir::Function& fn;
  ir::Emitter out{fn};
  const Stage stage;
  std::optional<CompileError> error;
  bool isOutOfMemory = false;

  Vec<ir::Inst*> arguments{arena};  // they go to the top of the entry block in the copy
  Vec<BlockState> blocks{arena};
  Vec<Construct> constructs{arena};
  Vec<bool> isRegionOpen{arena};
  Vec<Incoming> incomings{arena};
  // A value from a region that is still open dominates its use. Anything else needs the verifier.
  bool needsVerifier = false;
  bool hasReturned = false;
  uint16_t floatFlags = 0;
  uint32_t nextVgpr = 0;  // of a pixel shader's plain arguments
  std::array<Value, 16> pixelInputs{};
  Value primitiveMask;
};

}  // namespace gcnc::api
