#include "gcnc/tests/kernels/host_kernel.h"

#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>

#include <barrier>
#include <cstring>
#include <stdexcept>
#include <thread>

namespace gcnc::kernels {
namespace {

using Size3 = std::array<uint32_t, 3>;

// The parts of the dispatch packet and of the hidden arguments that the kernels read.
struct Packet {
  Size3 unused;
  Size3 grid;
};
struct HiddenArguments {
  Size3 workgroups;
  std::array<uint16_t, 3> workgroup;
};
struct Launch {
  alignas(8) Packet packet;
  alignas(8) HiddenArguments hidden;
};

struct WorkItem {
  Size3 id;
  Size3 workgroup;
  const Launch* launch;
  std::barrier<>* barrier;
};

thread_local WorkItem current;

uint32_t sumOfDifferences(uint32_t a, uint32_t b, uint32_t sum) {
  for (; (a | b) != 0; a >>= 8, b >>= 8) sum += std::abs(int(a & 0xff) - int(b & 0xff));
  return sum;
}

template <typename Lambda>
void* addressOf(Lambda lambda) {
  return reinterpret_cast<void*>(+lambda);
}

void bindIntrinsics(LLVMExecutionEngineRef engine, LLVMModuleRef module) {
  const std::pair<std::string, void*> bindings[] = {
      {"workitem.id.x", addressOf([] { return current.id[0]; })},
      {"workitem.id.y", addressOf([] { return current.id[1]; })},
      {"workitem.id.z", addressOf([] { return current.id[2]; })},
      {"workgroup.id.x", addressOf([] { return current.workgroup[0]; })},
      {"workgroup.id.y", addressOf([] { return current.workgroup[1]; })},
      {"workgroup.id.z", addressOf([] { return current.workgroup[2]; })},
      {"dispatch.ptr", addressOf([] { return &current.launch->packet; })},
      {"implicitarg.ptr", addressOf([] { return &current.launch->hidden; })},
      {"s.barrier", addressOf([] { current.barrier->arrive_and_wait(); })},
      {"sad.u8", addressOf(sumOfDifferences)},
  };
  for (const auto& [name, address] : bindings) {
    if (LLVMValueRef intrinsic = LLVMGetNamedFunction(module, ("llvm.amdgcn." + name).c_str())) {
      LLVMSetValueName2(intrinsic, name.data(), name.size());
      LLVMAddGlobalMapping(engine, intrinsic, address);
    }
  }
}

// Adds `void entry(const uint64_t* arguments)`, which calls the module's kernel.
void addEntry(LLVMContextRef context, LLVMModuleRef module) {
  LLVMValueRef kernel = LLVMGetFirstFunction(module);
  while (kernel != nullptr && LLVMGetFunctionCallConv(kernel) != LLVMAMDGPUKERNELCallConv) {
    kernel = LLVMGetNextFunction(kernel);
  }
  if (kernel == nullptr) throw std::runtime_error("the module has no kernel");
  LLVMSetFunctionCallConv(kernel, LLVMCCallConv);

  LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0);
  LLVMTypeRef slot = LLVMInt64TypeInContext(context);
  LLVMValueRef entry = LLVMAddFunction(
      module, "host.entry", LLVMFunctionType(LLVMVoidTypeInContext(context), &pointer, 1, 0));
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, entry, ""));
  std::vector<LLVMValueRef> arguments;
  for (unsigned i = 0; i < LLVMCountParams(kernel); ++i) {
    LLVMValueRef index = LLVMConstInt(slot, i, 0);
    LLVMValueRef place = LLVMBuildGEP2(builder, slot, LLVMGetParam(entry, 0), &index, 1, "");
    arguments.push_back(LLVMBuildLoad2(builder, LLVMTypeOf(LLVMGetParam(kernel, i)), place, ""));
  }
  LLVMBuildCall2(builder, LLVMGlobalGetValueType(kernel), kernel, arguments.data(),
                 LLVMCountParams(kernel), "");
  LLVMBuildRetVoid(builder);
  LLVMDisposeBuilder(builder);
}

Size3 coordinatesOf(uint32_t index, const Size3& size) {
  return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

}  // namespace

HostKernel::HostKernel(const std::string& path) : context_(LLVMContextCreate()) {
  LLVMLinkInMCJIT();
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  char* message = nullptr;
  const auto check = [&](LLVMBool failed) {
    if (failed != 0) throw std::runtime_error(path + ": " + message);
  };
  LLVMMemoryBufferRef text = nullptr;
  LLVMModuleRef module = nullptr;
  check(LLVMCreateMemoryBufferWithContentsOfFile(path.c_str(), &text, &message));
  check(LLVMParseIRInContext2(context_, text, &module, &message));
  LLVMDisposeMemoryBuffer(text);
  LLVMSetTarget(module, "");
  LLVMSetDataLayout(module, "");
  addEntry(context_, module);
  LLVMMCJITCompilerOptions options;
  LLVMInitializeMCJITCompilerOptions(&options, sizeof options);
  check(LLVMCreateMCJITCompilerForModule(&engine_, module, &options, sizeof options, &message));
  bindIntrinsics(engine_, module);
  entry_ = reinterpret_cast<decltype(entry_)>(LLVMGetFunctionAddress(engine_, "host.entry"));
}

HostKernel::~HostKernel() {
  LLVMDisposeExecutionEngine(engine_);
  LLVMContextDispose(context_);
}

Result HostKernel::run(const Workload& workload) const {
  // Kernels count on the alignment that device buffers have.
  struct alignas(256) Page {
    std::array<uint8_t, 256> bytes;
  };
  std::vector<std::vector<Page>> buffers;
  std::vector<uint64_t> arguments;
  for (const Parameter& parameter : workload.parameters) {
    void* place = buffers.emplace_back(parameter.bytes.size() / sizeof(Page) + 1).data();
    arguments.push_back(reinterpret_cast<uint64_t>(place));
    if (parameter.kind == Parameter::Kind::Value) place = &arguments.back();
    std::memcpy(place, parameter.bytes.data(), parameter.bytes.size());
  }

  Launch launch{.packet = {.grid = workload.grid}};
  uint32_t items = 1;
  uint32_t workgroups = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    items *= launch.hidden.workgroup[axis] = static_cast<uint16_t>(workload.workgroup[axis]);
    workgroups *= launch.hidden.workgroups[axis] = workload.grid[axis] / workload.workgroup[axis];
  }
  std::barrier barrier(items);
  std::vector<std::jthread> threads;
  for (uint32_t item = 0; item < items; ++item) {
    threads.emplace_back([&, item] {
      for (uint32_t workgroup = 0; workgroup < workgroups; ++workgroup) {
        if (workgroup != 0) barrier.arrive_and_wait();  // they all use the same LDS
        current = {coordinatesOf(item, workload.workgroup),
                   coordinatesOf(workgroup, launch.hidden.workgroups), &launch, &barrier};
        entry_(arguments.data());
      }
    });
  }
  threads.clear();

  Result result{workload.parameters};
  for (size_t i = 0; i < buffers.size(); ++i) {
    Parameter& parameter = result.parameters[i];
    if (parameter.kind != Parameter::Kind::Buffer) continue;
    std::memcpy(parameter.bytes.data(), buffers[i].data(), parameter.bytes.size());
  }
  return result;
}

}  // namespace gcnc::kernels
