// Builds a kernel that sums an array, compiles it, and runs the machine code on the simulator.
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <vector>

#include "gcnc/api/gcnc.h"
#include "gcnc/sim/simulator.h"

namespace {

using gcnc::IntPredicate;
using gcnc::Type;
using gcnc::Value;

constexpr uint32_t kLanes = 128;  // in a workgroup
constexpr uint32_t kWorkgroups = 4;

// sum(const uint* numbers, uint count, uint* total) adds the numbers to *total.
gcnc::Shader buildSum() {
  gcnc::Shader shader(gcnc::Stage::Kernel, "sum");
  gcnc::Builder b(shader);
  const Value numbers = b.kernelArgument(Type::pointer(gcnc::AddressSpace::Global));
  const Value count = b.kernelArgument(Type::i32());
  const Value total = b.kernelArgument(Type::pointer(gcnc::AddressSpace::Global));
  const Value lane = b.workitemId(0);

  // Each lane sums its share of the array.
  const gcnc::Variable index = b.variable(b.add(b.mul(b.workgroupId(0), b.i32(kLanes)), lane));
  const gcnc::Variable sum = b.variable(b.i32(0));
  b.beginLoop();
  b.breakIf(b.icmp(IntPredicate::Uge, b.read(index), count));
  const Value number = b.load(Type::i32(), b.element(numbers, b.read(index), 4));
  b.write(sum, b.add(b.read(sum), number));
  b.write(index, b.add(b.read(index), b.i32(kLanes * kWorkgroups)));
  b.endLoop();

  // The workgroup adds up its lanes in shared memory, and its first lane passes that on.
  const Value shared = b.sharedMemory(4);
  const Value isFirst = b.icmp(IntPredicate::Eq, lane, b.i32(0));
  b.beginIf(isFirst);
  b.store(b.i32(0), shared);
  b.endIf();
  b.barrier();
  b.atomic(gcnc::AtomicOp::Add, shared, b.read(sum), {.scope = gcnc::Scope::Workgroup});
  b.barrier();
  b.beginIf(isFirst);
  b.atomic(gcnc::AtomicOp::Add, total, b.load(Type::i32(), shared));
  b.endIf();
  return shader;
}

absl::StatusOr<uint32_t> sumOnSimulator(const gcnc::ShaderBinary& binary,
                                        const std::vector<uint32_t>& numbers) {
  const absl::StatusOr<gcnc::sim::Program> program = gcnc::sim::Program::load(binary);
  if (!program.ok()) return program.status();
  gcnc::sim::Memory memory;
  const uint64_t total = memory.allocate(4);
  const gcnc::sim::Dispatch dispatch{
      .grid = {kLanes * kWorkgroups, 1, 1},
      .workgroup = {kLanes, 1, 1},
      .arguments = gcnc::sim::Arguments::of(memory.upload(numbers),
                                            static_cast<uint32_t>(numbers.size()), total)};
  if (const auto run = program->run(memory, dispatch); !run.ok()) return run.status();
  return memory.download<uint32_t>(total)[0];
}

}  // namespace

int main() {
  const absl::StatusOr<gcnc::ShaderBinary> binary = gcnc::compileShader(
      buildSum(),
      {.chip = gcnc::Chip::Gfx900, .workgroupSize = {kLanes, 1, 1}, .wantsAssembly = true});
  if (!binary.ok()) {
    std::cerr << binary.status() << '\n';
    return EXIT_FAILURE;
  }
  std::cout << binary->assembly.substr(0, binary->assembly.find("s_endpgm")) << "s_endpgm\n\n"
            << binary->statistics.instructions << " instructions, " << binary->config.vgprs
            << " VGPRs, " << binary->config.sgprs << " SGPRs, " << binary->statistics.waves
            << " waves on each SIMD\n";

  std::vector<uint32_t> numbers(10'000);
  std::iota(numbers.begin(), numbers.end(), 1);
  const absl::StatusOr<uint32_t> sum = sumOnSimulator(*binary, numbers);
  if (!sum.ok()) {
    std::cerr << sum.status() << '\n';
    return EXIT_FAILURE;
  }
  std::cout << "On the simulator, 1 + 2 + ... + " << numbers.size() << " = " << *sum << '\n';
  return *sum == std::reduce(numbers.begin(), numbers.end()) ? EXIT_SUCCESS : EXIT_FAILURE;
}
