#include "gcnc/tests/fuzz/targets.h"

#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "gcnc/amdgcn/output/assembly.h"
#include "gcnc/amdgcn/output/elf.h"
#include "gcnc/api/boundary.h"
#include "gcnc/api/gcnc.h"
#include "gcnc/api/status.h"
#include "gcnc/frontend/mir/parser.h"
#include "gcnc/frontend/mir/printer.h"
#include "gcnc/tests/fuzz/choices.h"
#include "gcnc/tools/compiler/disassemble.h"

namespace gcnc::fuzz {
namespace {

std::string_view payloadOf(std::string_view input) {
  return input.substr(std::min(input.size(), kChoiceBytes));
}

std::vector<uint32_t> wordsIn(std::string_view bytes) {
  return tools::wordsOf(bytes.substr(0, bytes.size() - bytes.size() % sizeof(uint32_t)));
}

template <typename Body>
absl::Status statusOf(Body body) {
  try {
    body();
    return absl::OkStatus();
  } catch (const CompileError&) {
    return api::statusOfCurrentException();
  }
}

// What a driver passes beside a module: the defaults, with a few changes.
struct PipelineState {
  void change(Choices& choices, ShaderLinkage& defaults);

  std::vector<Specialization> specializations;
  bool isMultiview = false;
};

void PipelineState::change(Choices& choices, ShaderLinkage& defaults) {
  const uint8_t field = choices.below(14);
  const uint8_t index = choices.byte();
  const uint8_t byte = Choices(choices).byte();
  const uint64_t value = choices.number();
  const auto edit = [&](auto& items, auto member, uint64_t bits) {
    if (items.empty()) return;
    auto& place = items[index % items.size()].*member;
    place = static_cast<std::remove_reference_t<decltype(place)>>(bits);
  };
  switch (field) {
    case 1: specializations.push_back({index % 8U, value}); break;
    case 2: isMultiview = true; break;
    case 3: edit(defaults.bindings, &DescriptorBinding::type, byte % 8); break;
    case 4: edit(defaults.bindings, &DescriptorBinding::table, value); break;
    case 5: edit(defaults.bindings, &DescriptorBinding::offset, value); break;
    case 6: edit(defaults.bindings, &DescriptorBinding::stride, value); break;
    case 7: edit(defaults.attributes, &VertexAttribute::buffer, value); break;
    case 8: edit(defaults.attributes, &VertexAttribute::offset, value); break;
    case 9: edit(defaults.attributes, &VertexAttribute::format, byte); break;
    case 10:
      edit(defaults.attributes, &VertexAttribute::isPerInstance, 1);
      edit(defaults.attributes, &VertexAttribute::divisor, value);
      break;
    case 11: edit(defaults.varyings, &Varying::slot, value); break;
    case 12: edit(defaults.varyings, &Varying::components, byte); break;
    default: break;
  }
}

}  // namespace

// What is read must be written as it was.
absl::Status fuzzDeserialization(std::string_view input) {
  const std::string_view stored = payloadOf(input);
  std::vector<uint8_t> bytes(stored.begin(), stored.end());
  if (XXH64_hash_t checksum = 0; bytes.size() > sizeof(checksum)) {
    const size_t checked = bytes.size() - sizeof(checksum);
    checksum = XXH3_64bits(bytes.data(), checked);
    std::memcpy(&bytes[checked], &checksum, sizeof(checksum));
  }
  const absl::StatusOr<SpirvBinary> binary = deserialize(bytes);
  if (!binary.ok()) return binary.status();
  if (serialize(*binary).value() != bytes) return absl::InternalError("it is stored differently");
  return absl::OkStatus();
}

absl::Status fuzzDisassembler(std::string_view input) {
  const std::string_view file = payloadOf(input);
  if (tools::isObject(file)) return statusOf([&] { tools::disassembleObject(file, {}); });
  Choices choices(input);
  return disassemble(wordsIn(file), chooseTarget(choices)).status();
}

absl::Status fuzzMir(std::string_view input) {
  Choices choices(input);
  const CompileOptions options = chooseTarget(choices);
  abi::PassOptions passOptions = api::passOptionsOf(options);
  passOptions.os =
      choices.among(std::array{abi::Os::Amdhsa, abi::Os::None, abi::Os::Mesa3d, abi::Os::Amdpal});
  return statusOf([&] {
    api::Workspace workspace;
    ir::Module& module = workspace.newModule();
    mir::parse(payloadOf(input), module, workspace.scratch());
    if (options.wantsAssembly) mir::print(module);
    // Only a function that is still generic has all that the passes after selection need.
    const bool isGeneric = std::ranges::all_of(
        module.functions, [](const ir::Function* fn) { return fn->stage == ir::Stage::Generic; });
    const api::Pass* last = isGeneric ? nullptr : &api::passNamed("instruction-select");
    const isa::Target target = api::targetOf(options);
    const output::CodeObject object{workspace.compile(module, target, passOptions, {.last = last}),
                                    target, passOptions.os};
    if (!isGeneric) {
      mir::print(module);
    } else if (options.wantsAssembly) {
      output::writeAssembly(object);
      output::writeElf(object, workspace.scratch());
    }
  });
}

absl::Status fuzzSpirv(std::string_view input) {
  Choices choices(input);
  const CompileOptions options = chooseOptions(choices);
  const std::vector<uint32_t> words = wordsIn(payloadOf(input));
  Compiler compiler;
  absl::StatusOr<SpirvBinary> binary = compiler.compileSpirv({.words = words}, options);
  if (!binary.ok() || !choices.oneIn(4)) return binary.status();

  ShaderLinkage& linkage = binary->linkage;
  PipelineState state;
  for (int count = 0; count < 8; ++count) state.change(choices, linkage);
  const SpirvShader shader{.words = words,
                           .specializations = state.specializations,
                           .bindings = linkage.bindings,
                           .attributes = linkage.attributes,
                           .nextStageInputs = linkage.varyings,
                           .isMultiview = state.isMultiview};
  return compiler.compileSpirv(shader, options).status();
}

}  // namespace gcnc::fuzz
