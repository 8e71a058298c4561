// Runs a GPU kernel's LLVM IR on the host CPU, as the reference: LLVM compiles it for the host, and
// each work-item of a workgroup is a thread.
#pragma once

#include <llvm-c/ExecutionEngine.h>

#include <string>

#include "gcnc/tests/kernels/workload.h"

namespace gcnc::kernels {

class HostKernel {
 public:
  // Throws std::runtime_error if the file does not compile.
  explicit HostKernel(const std::string& path);
  HostKernel(const HostKernel&) = delete;
  HostKernel& operator=(const HostKernel&) = delete;
  ~HostKernel();

  Result run(const Workload& workload) const;

 private:
  LLVMContextRef context_;
  LLVMExecutionEngineRef engine_ = nullptr;
  void (*entry_)(const uint64_t* arguments) = nullptr;
};

}  // namespace gcnc::kernels
