// LLVM IR in. libLLVM reads and verifies it and does nothing else. Users of this header need none
// of LLVM's, and get CompileError for bad input.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "gcnc/ir/function.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace gcnc::isa {
struct Target;
}  // namespace gcnc::isa

namespace gcnc::llvm_ir {

// A parsed module that has passed LLVM's verifier.
class Source {
 public:
  // `bytes` is text or bitcode. A `triple` that is not empty replaces the module's.
  explicit Source(std::string_view bytes, std::string_view triple = {});
  ~Source();

  const llvm::Module& module() const { return *module_; }

  // What the module says of its target; empty where it says nothing.
  std::string triple() const;
  std::string cpu() const { return functionAttribute("target-cpu"); }
  std::string features() const;  // refuses functions that ask for different wave sizes

 private:
  std::string functionAttribute(std::string_view name) const;

  std::unique_ptr<llvm::LLVMContext> context_;
  std::unique_ptr<llvm::Module> module_;
};

// Adds to `result` the functions that `source` exports, in their order, and then those that they
// call. `source` is valid, has the AMDGPU data layout, and outlives `result`. The result suits any
// chip; a `target` only has us refuse the intrinsics that it lacks but that we spell out.
void translate(const llvm::Module& source, ir::Module& result, Arena& scratch,
               const isa::Target* target = nullptr);

}  // namespace gcnc::llvm_ir
