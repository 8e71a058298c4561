#include "gcnc/tests/support/back_end.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <stdexcept>

#include "gcnc/amdgcn/isa/print.h"
#include "gcnc/amdgcn/output/elf.h"
#include "gcnc/frontend/mir/parser.h"
#include "gcnc/frontend/mir/printer.h"
#include "gcnc/sim/interpreter/interpreter.h"
#include "gcnc/sim/simulator.h"
#include "gcnc/support/error.h"
#include "gcnc/tests/random/dice.h"

namespace gcnc::test {
namespace {

constexpr uint32_t kGroupSize = 61;  // so that the last wave has lanes that never run
constexpr uint32_t kGroups = 6;
constexpr uint32_t kWorkitems = kGroups * kGroupSize;
constexpr size_t kValueBytes = 32;

std::vector<std::string> parametersOf(const Routine& routine) {
  return absl::StrSplit(routine.parameters, ", ");
}

// For each parameter, a value for each workitem.
std::vector<uint8_t> inputsFor(const Routine& routine) {
  random::Dice dice(0);
  std::vector<uint8_t> bytes;
  for (const std::string& parameter : parametersOf(routine)) {
    const auto has = [&](std::string_view word) { return countOf(parameter, word) != 0; };
    const unsigned bits = has("half") || has("i16") ? 16 : has("double") || has("i64") ? 64 : 32;
    const bool isFloat = has("half") || has("float") || has("double");
    for (size_t count = kWorkitems * kValueBytes * 8 / bits; count != 0; --count) {
      const uint64_t value = isFloat ? dice.floatBits(bits) : dice.integer(bits);
      for (unsigned shift = 0; shift < bits; shift += 8) bytes.push_back(value >> shift);
    }
  }
  return bytes;
}

}  // namespace

Compiled::Compiled(std::string_view text, const Settings& settings) {
  isa::Target target(settings.chip);
  if (settings.isWave64) target.waveSize = 64;
  ir::Module& module = workspace_.newModule();
  try {
    if (text.starts_with("name:")) {
      mir::parse(text, module, workspace_.scratch());
    } else {
      llvm_ir::translate(source_.emplace(text).module(), module, workspace_.scratch(), &target);
    }
    functions_ = workspace_.compile(
        module, target, settings.options,
        {.last = settings.lastPass.empty() ? nullptr : &api::passNamed(settings.lastPass),
         .observer = settings.observer});
  } catch (const CompileError& error) {
    error_ = error.message;
  }
}

const abi::PassContext& Compiled::context() const {
  if (!error_.empty()) throw std::runtime_error(error_);  // which the test framework prints
  return *functions_[0];
}

std::string Compiled::mir() const { return mir::print(context().fn); }

std::string Compiled::listing() const {
  std::string text;
  for (const isa::Instruction& inst : context().program.code)
    text += isa::toString(inst, context().target) + "\n";
  return text;
}

std::vector<uint8_t> Compiled::object() {
  return output::writeElf({functions_, context().target, context().options.os},
                          workspace_.scratch());
}

std::string Routine::standalone(std::string_view convention) const {
  return fmt::format("{}\ndefine {} {} @routine({}) {{\nentry:\n{}\nret {} %r\n}}\n", globals,
                     convention, resultType, parameters, absl::StrReplaceAll(body, {{"|", "\n"}}),
                     resultType);
}

std::string Routine::kernel() const {
  std::string loads;
  std::string arguments;
  unsigned index = 0;
  for (const std::string& parameter : parametersOf(*this)) {
    const size_t inreg = parameter.find(" inreg");
    const std::string type = parameter.substr(0, std::min(inreg, parameter.find(" %")));
    loads += fmt::format(
        "%p{0} = getelementptr [{1} x [{2} x i8]], ptr addrspace(4) %in, i32 {0}, i32 {3}\n"
        "%x{0} = load {4}, ptr addrspace(4) %p{0}, align {2}\n",
        index, kWorkitems, kValueBytes, inreg != std::string::npos ? "%group" : "%id", type);
    arguments += fmt::format("{}{} %x{}", index != 0 ? ", " : "", type, index);
    ++index;
  }
  return fmt::format(R"(
    define amdgpu_kernel void @kernel(ptr addrspace(4) %in, ptr addrspace(1) %out)
        "amdgpu-flat-work-group-size"="1,64" {0} {{
      %group = call i32 @llvm.amdgcn.workgroup.id.x()
      %lane = call i32 @llvm.amdgcn.workitem.id.x()
      %first = mul i32 %group, {1}
      %id = add i32 %first, %lane
      {2}
      %r = call {3} @routine({4})
      %place = getelementptr [{5} x i8], ptr addrspace(1) %out, i32 %id
      store {3} %r, ptr addrspace(1) %place
      ret void
    }}
    {6})",
                     kernelAttributes, kGroupSize, loads, resultType, arguments, kValueBytes,
                     standalone("internal"));
}

Routine routineWith(const Pressure& pressure) {
  std::string before = "%s0 = add i32 %u, 1 | %n = and i32 %v, 3 |";
  std::string phis;
  std::string steps = "%t0 = add i32 %v, %i |";
  std::string after = "%r0 = add i32 %i, 0 |";
  // Each is made from the one before, and they are read backward, so that no order of the
  // instructions needs fewer registers.
  for (unsigned k = 1; k <= pressure.scalars; ++k) {
    before += fmt::format("%m{0} = mul i32 %s{1}, %s{1} | %s{0} = xor i32 %m{0}, %u |", k, k - 1);
    steps += fmt::format("%w{0} = xor i32 %t{1}, %s{2} | %t{0} = sub i32 %i, %w{0} |", k, k - 1,
                         pressure.scalars + 1 - k);
  }
  for (unsigned k = 1; k <= pressure.vectors; ++k) {
    phis += fmt::format("%x{0} = phi i32 [{1}, %entry], [%y{0}, %loop] |", k, 1000 * k);
    steps +=
        fmt::format("%y{} = add i32 %x{}, %t{} |", k, k % pressure.vectors + 1, pressure.scalars);
    after += fmt::format("%q{0} = mul i32 %r{1}, 33 | %r{0} = xor i32 %q{0}, %y{0} |", k, k - 1);
  }
  if (pressure.stackBytes != 0) {
    before = fmt::format("%stack = alloca [{} x i8], addrspace(5) |", pressure.stackBytes) +
             before +
             "%cell = getelementptr i32, ptr addrspace(5) %stack, i32 %n |"
             "store volatile i32 %v, ptr addrspace(5) %cell |";
  }
  after += pressure.stackBytes != 0 ? "%kept = load volatile i32, ptr addrspace(5) %cell"
                                    : "%kept = add i32 %v, 0";
  const auto limit = [](std::string_view file, unsigned count) {
    return count != 0 ? fmt::format(R"( "amdgpu-num-{}"="{}")", file, count) : "";
  };
  return {"i32", "i32 inreg %u, i32 %v",
          fmt::format(R"({} br label %loop
            loop: %i = phi i32 [0, %entry], [%next, %loop] | {} {}
              %next = add i32 %i, 1 | %c = icmp ult i32 %i, %n | br i1 %c, label %loop, label %done
            done: {} | %r = add i32 %r{}, %kept)",
                      before, phis, steps, after, pressure.vectors),
          "", limit("vgpr", pressure.maxVgprs) + limit("sgpr", pressure.maxSgprs)};
}

std::string failureOf(const Routine& routine, const Settings& settings) {
  const std::string text = routine.kernel();
  Compiled compiled(text, settings);
  if (!compiled.error().empty()) return compiled.error();
  const isa::Target& target = compiled.context().target;

  sim::Memory expected;
  const uint64_t in = expected.upload(inputsFor(routine));
  const uint64_t out = expected.allocate(kWorkitems * kValueBytes);
  sim::Memory actual = expected;
  const llvm_ir::Source source(text);
  Arena arena;
  ir::Module module(arena);
  llvm_ir::translate(source.module(), module, arena);
  const sim::Outcome outcome = sim::interpretKernel(
      *module.functions[0], {{kWorkitems, 1, 1}, {kGroupSize, 1, 1}, {in, out}}, expected,
      {.waveSize = target.waveSize,
       .generation = std::min(6 + static_cast<unsigned>(target.gen), 10U)});
  if (!outcome.isMeaningful()) return "a bad test: " + outcome.fault + outcome.undefinedBehavior;
  if (outcome.undefinedBytes.size() > kWorkitems) return "a bad test: too much is undefined";

  const absl::StatusOr<sim::Program> program = sim::Program::loadObject(compiled.object());
  if (!program.ok()) return program.status().ToString();
  const sim::Dispatch dispatch{.grid = {kWorkitems, 1, 1},
                               .workgroup = {kGroupSize, 1, 1},
                               .arguments = sim::Arguments::of(in, out)};
  const absl::Status status = program->run(actual, dispatch, {.stepLimit = 2'000'000}).status();
  if (!status.ok()) return status.ToString();

  const std::span<const uint8_t> want = expected.bytes(out);
  const std::span<const uint8_t> got = actual.bytes(out);
  for (size_t i = 0; i < want.size(); ++i) {
    if (want[i] == got[i]) continue;
    const auto undefined = outcome.undefinedBytes.find(out + i);
    if (undefined == outcome.undefinedBytes.end() || ((want[i] ^ got[i]) & ~undefined->second) != 0)
      return fmt::format("workitem {} has {:#x} in byte {}, not {:#x}", i / kValueBytes, got[i],
                         i % kValueBytes, want[i]);
  }
  return "";
}

std::string failureOnAnyChip(const Routine& routine) {
  for (const Chip chip : kSixChips) {
    for (const bool optimizes : {false, true}) {
      Settings settings{.chip = chip, .isWave64 = optimizes == (chip == Chip::Gfx1010)};
      settings.options.optimizes = settings.options.usesGreedyBanks = optimizes;
      if (const std::string failure = failureOf(routine, settings); !failure.empty())
        return fmt::format("{} -O{}: {}", isa::chipInfo(chip).name, optimizes ? 2 : 0, failure);
    }
  }
  return "";
}

size_t countOf(std::string_view text, std::string_view word) {
  size_t count = 0;
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1))
    ++count;
  return count;
}

}  // namespace gcnc::test
