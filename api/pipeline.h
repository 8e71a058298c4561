// The one path from generic IR to bytes, for the public API, front ends, tools and tests. It is not
// public itself, and reports errors by throwing CompileError.
#pragma once

#include <atomic>
#include <span>
#include <string_view>

#include "gcnc/amdgcn/abi/pass_context.h"

namespace gcnc::api {

enum PassTrait : uint8_t {
  kNeedsCanonicalCfg = 1 << 0,
  kOnlyOptimizes = 1 << 1,  // it is left out at -O0
  kOnlyVerifies = 1 << 2,   // it is left out unless PassOptions::verifies
  kNeedsFrame = 1 << 3,     // of lower-convention, which MIR text does not carry
  kLeavesProgram = 1 << 4,  // after it, ctx.program is the function and the IR is stale
};

struct Pass {
  bool has(PassTrait trait) const { return (traits & trait) != 0; }

  std::string_view name;
  ir::Stage stage;  // of the functions that it takes
  uint8_t traits;
  void (*run)(abi::PassContext& ctx);
};

// In the order in which they run.
std::span<const Pass> passes();
// Refuses an unknown name with a list of the known ones.
const Pass& passNamed(std::string_view name);

// For timing and dumps. Verification falls outside the two calls.
class PassObserver {
 public:
  virtual void before(const Pass& pass, const abi::PassContext& ctx) = 0;
  virtual void after(const Pass& pass, const abi::PassContext& ctx) = 0;

 protected:
  ~PassObserver() = default;
};

struct PassControl {
  std::span<const Pass* const> only;  // if not empty, these run instead of the table
  const Pass* last = nullptr;
  PassObserver* observer = nullptr;
  const std::atomic<bool>* cancel = nullptr;  // it is read before each pass
};

// All the memory of one compile at a time.
class Workspace {
 public:
  Workspace() = default;
  explicit Workspace(std::pmr::memory_resource& source) : arena_(source), scratch_(source) {}

  // Both end the life of the previous module and of all that was made from it.
  ir::Module& newModule();
  void release();

  // For a front end, until compile() is called.
  Arena& scratch() { return scratch_; }

  // Compiles the exported functions of `module` in place, and gives what became of each.
  std::span<const abi::PassContext* const> compile(ir::Module& module, const isa::Target& target,
                                                   const abi::PassOptions& options,
                                                   const PassControl& control = {});

  // What the largest compile so far has taken from the system.
  size_t reservedBytes() const { return arena_.reservedBytes() + scratch_.reservedBytes(); }

 private:
  Arena arena_;
  Arena scratch_;
};

}  // namespace gcnc::api
