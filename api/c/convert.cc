#include "gcnc/api/c/convert.h"

#include "gcnc/api/c/bridge.h"
#include "gcnc/api/fields.h"

namespace gcnc::c {
namespace {

using api::fieldsOf;
using api::Is;

// Each lists its fields in the order of the C++ struct's.

auto fieldsOf(Is<gcnc_options> auto& o) {
  return std::tie(o.chip, o.wave_size, o.uses_wgp_mode, o.allows_xnack, o.optimization, o.bank_mode,
                  o.widens_uniform_16_bit_ops, o.verifies, o.keeps_denormals_32,
                  o.keeps_denormals_16_and_64, o.workgroup_size, o.max_workgroup_size,
                  o.reserved_lds_bytes, o.max_vgprs, o.max_sgprs, o.min_waves,
                  o.constant32_high_bits, o.user_sgprs, o.scratch_address_sgpr,
                  o.scratch_offset_sgpr, o.reserved_pixel_inputs, o.color_formats,
                  o.read_parameters, o.wants_assembly, o.wants_object, o.cancel);
}
auto fieldsOf(Is<gcnc_specialization> auto& s) { return std::tie(s.id, s.bits); }
auto fieldsOf(Is<gcnc_binding> auto& b) {
  return std::tie(b.set, b.binding, b.type, b.table, b.offset, b.stride, b.count);
}
auto fieldsOf(Is<gcnc_vertex_attribute> auto& a) {
  return std::tie(a.location, a.buffer, a.offset, a.format, a.is_per_instance, a.divisor);
}
auto fieldsOf(Is<gcnc_varying> auto& v) { return std::tie(v.slot, v.components, v.is_flat); }
auto fieldsOf(gcnc_user_sgpr& s) { return std::tie(s.kind, s.index); }
auto fieldsOf(gcnc_relocation& r) { return std::tie(r.kind, r.offset); }
auto fieldsOf(gcnc_config& c) {
  return std::tie(c.rsrc1, c.rsrc2, c.rsrc3, c.wave_size, c.sgprs, c.vgprs, c.user_sgprs,
                  c.float_mode, c.lds_bytes, c.scratch_bytes_per_lane, c.scratch_bytes_per_wave,
                  c.kernel_code_properties, c.kernel_argument_bytes, c.pixel_input_addr,
                  c.pixel_input_ena, c.read_attributes, c.color_formats, c.color_channels,
                  c.depth_format, c.depth_channels, c.kills_pixels, c.position_formats,
                  c.position_channels, c.parameter_count, c.vertex_out_config, c.export_targets,
                  c.writes_memory);
}
auto fieldsOf(gcnc_statistics& s) {
  return std::tie(s.instructions, s.spilled_sgprs, s.spilled_vgprs, s.waves, s.limit);
}

void copy(const gcnc_cancellation* from, const std::atomic<bool>*& to) {
  to = from != nullptr ? &from->isSet : nullptr;
}
void copy(const std::atomic<bool>* /*from*/, const gcnc_cancellation*& to) { to = nullptr; }

template <typename From, typename To>
void copy(const From& from, To& to)
  requires(!std::is_pointer_v<From>)
{
  if constexpr (std::is_scalar_v<From>) {
    static_assert(sizeof(from) == sizeof(to));
    to = static_cast<To>(from);
  } else if constexpr (std::ranges::range<From>) {
    if constexpr (requires { to.resize(0); }) to.resize(from.size());
    for (size_t i = 0; i < std::size(from); ++i) copy(from[i], to[i]);
  } else {
    std::apply(
        [&](const auto&... sources) {
          std::apply([&](auto&... targets) { (copy(sources, targets), ...); }, fieldsOf(to));
        },
        fieldsOf(from));
  }
}

template <typename To, typename From>
std::optional<absl::Span<const To>> optionalList(const From* items, size_t count,
                                                 std::string_view name, std::vector<To>& storage) {
  copy(listOf(items, count, name), storage);
  return items != nullptr ? std::optional(absl::MakeConstSpan(storage)) : std::nullopt;
}

template <typename T>
void show(const std::vector<T>& list, const T*& items, size_t& count) {
  // A caller may pass the list on, and there a null pointer would ask for the default.
  static constexpr T kNothing{};
  items = list.empty() ? &kNothing : list.data();
  count = list.size();
}

template <typename From, typename To>
void show(const std::vector<From>& list, std::vector<To>& storage, const To*& items,
          size_t& count) {
  copy(list, storage);
  show(storage, items, count);
}

}  // namespace

gcnc_options defaultOptions() {
  gcnc_options options{};
  copy(CompileOptions(), options);
  return options;
}

CompileOptions optionsOf(const gcnc_options* options) {
  CompileOptions converted;
  copy(sized(options, "gcnc_options"), converted);
  return converted;
}

SpirvInput::SpirvInput(const gcnc_spirv* given) {
  const gcnc_spirv s = sized(given, "gcnc_spirv");
  copy(listOf(s.specializations, s.specialization_count, "specializations"), specializations_);
  shader = {
      .words = listOf(s.words, s.word_count, "words"),
      .entryPoint = s.entry_point != nullptr ? s.entry_point : "",
      .stage = s.stage != nullptr ? std::optional(Stage{*s.stage}) : std::nullopt,
      .specializations = specializations_,
      .bindings = optionalList(s.bindings, s.binding_count, "bindings", bindings_),
      .attributes = optionalList(s.attributes, s.attribute_count, "attributes", attributes_),
      .nextStageInputs = optionalList(s.next_stage_inputs, s.next_stage_input_count,
                                      "next_stage_inputs", nextStageInputs_),
      .isMultiview = s.is_multiview,
  };
}

Binary::Binary(SpirvBinary compiled) : gcnc_binary{}, source(std::move(compiled)) {
  copy(source.chip, chip);
  copy(source.stage, stage);
  show(source.code, code, code_word_count);
  instruction_bytes = source.instructionBytes;
  constant_data_offset = source.constantDataOffset;
  show(source.relocations, relocations_, relocations, relocation_count);
  show(source.kernelArgumentOffsets, kernel_argument_offsets, kernel_argument_count);
  copy(source.config, config_);
  config = &config_;
  copy(source.statistics, statistics_);
  statistics = &statistics_;
  assembly = source.assembly.c_str();
  show(source.object, object, object_bytes);
  describeLinkage();
  linkage = &linkage_;
}

void Binary::describeLinkage() {
  const ShaderLinkage& from = source.linkage;
  gcnc_linkage& to = linkage_;
  show(from.userSgprs, userSgprs_, to.user_sgprs, to.user_sgpr_count);
  show(from.bindings, bindings_, to.bindings, to.binding_count);
  to.push_constant_bytes = from.pushConstantBytes;
  show(from.varyings, varyings_, to.varyings, to.varying_count);
  copy(from.workgroupSize, to.workgroup_size);
  show(from.attributes, attributes_, to.attributes, to.attribute_count);
  to.writes_point_size = from.writesPointSize;
  to.writes_layer = from.writesLayer;
  to.writes_viewport_index = from.writesViewportIndex;
  to.clip_distances = from.clipDistances;
  to.cull_distances = from.cullDistances;
  to.has_early_fragment_tests = from.hasEarlyFragmentTests;
  to.runs_per_sample = from.runsPerSample;
}

}  // namespace gcnc::c
