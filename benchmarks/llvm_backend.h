// LLVM's AMDGPU back end, under the conditions that favour it most: the target machine and the
// pass pipeline are built once and reused, as Mesa's radeonsi does, and the verifiers are off.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace llvm {
class Module;
}  // namespace llvm

namespace gcnc::benchmarks {

int64_t instructionCountOf(const llvm::Module& module);
// Changes with the module's text and with LLVM's version.
std::string fingerprintOf(const llvm::Module& module);

enum class Selector : uint8_t { SelectionDag, GlobalIsel };

struct LlvmTimes {
  int64_t totalNs = 0;
  int64_t selectionNs = 0;  // GlobalISel's legalizer, bank mapping and selection
};

class LlvmBackend {
 public:
  LlvmBackend(std::string chip, Selector selector, int optLevel);
  ~LlvmBackend();

  // Thread CPU time from the module to an ELF object in memory. LLVM rewrites what it compiles, so
  // both of these work on a copy, made off the clock. They survive LLVM's fatal errors.
  absl::StatusOr<LlvmTimes> time(const llvm::Module& module);
  absl::StatusOr<std::string> assembly(const llvm::Module& module);

 private:
  struct Pipeline;
  enum class Output : uint8_t { Object, Assembly };

  absl::StatusOr<LlvmTimes> run(const llvm::Module& module, Output output,
                                std::unique_ptr<Pipeline>& pipeline);

  std::string chip_;
  Selector selector_;
  int optLevel_;
  std::unique_ptr<Pipeline> objectPipeline_;
};

}  // namespace gcnc::benchmarks
