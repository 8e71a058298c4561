#include "gcnc/api/c/builder.h"

#include <bit>

#include "gcnc/api/c/bridge.h"
#include "gcnc/api/shader_state.h"

namespace gcnc::c {
namespace {

using api::ShaderState;

// ---- From C to C++. What is wrong with an argument is a misuse of the builder.

template <typename To, typename From>
To sameHandle(From handle) {
  return std::bit_cast<To>(handle);
}

Value in(gcnc_value value) { return sameHandle<Value>(value); }
Variable in(gcnc_variable variable) { return sameHandle<Variable>(variable); }
Label in(gcnc_label label) { return sameHandle<Label>(label); }

Type in(gcnc_type type) {
  if (type.is_pointer && (type.space > GCNC_SPACE_CONSTANT32 || type.space == 2)) return {};
  return Type::vector(type.count, type.is_pointer ? Type::pointer(AddressSpace{type.space})
                                                  : Type::scalar(type.bits));
}

Result in(const gcnc_result& result) {
  return {in(result.value), Bank{result.bank}, result.first_register};
}

Access in(const gcnc_access* given) {
  if (given == nullptr) return {};
  const gcnc_access a = sized(given, "gcnc_access");
  return {a.align,       Ordering{a.ordering}, a.has_scope ? Scope{a.scope} : Access().scope,
          a.is_volatile, a.is_non_temporal,    a.is_read_only};
}

BufferAddress in(const gcnc_buffer_address* given) {
  const gcnc_buffer_address a = sized(given, "gcnc_buffer_address");
  return {in(a.descriptor), in(a.offset), in(a.index), in(a.scalar_offset), a.is_non_uniform};
}

ImageAddress in(const gcnc_image_address* given) {
  const gcnc_image_address a = sized(given, "gcnc_image_address");
  return {in(a.descriptor), ImageDim{a.dim}, in(a.coordinates), in(a.level), a.is_non_uniform};
}

Sampling in(const gcnc_sampling* given) {
  const gcnc_sampling a = sized(given, "gcnc_sampling");
  return {in(a.sampler),   in(a.bias),   in(a.gradients_x), in(a.gradients_y),
          in(a.min_level), in(a.offset), in(a.compare),     a.is_unnormalized};
}

template <typename T>
struct List {
  const T* items;
  size_t count;
};

template <typename T>
absl::Span<const T> in(List<T> list)
  requires std::is_integral_v<T>
{
  return listOf(list.items, list.count, "list");
}

template <typename T>
auto in(List<T> list) {
  std::vector<decltype(in(*list.items))> converted;
  for (const T& item : listOf(list.items, list.count, "list")) converted.push_back(in(item));
  return converted;
}

template <size_t kCount>
struct Channels {
  const gcnc_value* items;
};

template <size_t kCount>
std::array<Value, kCount> in(Channels<kCount> channels) {
  std::array<Value, kCount> converted;
  std::ranges::transform(listOf(channels.items, kCount, "list of channels"), converted.begin(),
                         sameHandle<Value, gcnc_value>);
  return converted;
}

// Numbers, and whatever is C++ already.
template <typename T>
T in(T value) {
  return value;
}

// ---- And back

gcnc_value out(Value value) { return sameHandle<gcnc_value>(value); }
gcnc_variable out(Variable variable) { return sameHandle<gcnc_variable>(variable); }
gcnc_label out(Label label) { return sameHandle<gcnc_label>(label); }
gcnc_type out(Type type) {
  return {static_cast<uint16_t>(type.elementBits()), static_cast<uint16_t>(type.count()),
          type.isPointer(),
          static_cast<gcnc_address_space>(type.isPointer() ? type.addressSpace() : AddressSpace{})};
}

template <typename Method, typename... Args>
auto call(gcnc_shader* shader, Method method, Args... args) noexcept {
  using Returned = std::invoke_result_t<Method, Builder&, decltype(in(args))...>;
  const auto body = [&]() -> Returned {
    if (shader == nullptr) return Returned();
    return ShaderState::remembering(ShaderState::orNull(shader->shader), [&] {
      Builder builder(shader->shader);
      return (builder.*method)(in(args)...);
    });
  };
  if constexpr (std::is_void_v<Returned>) {
    body();
  } else {
    return out(body());
  }
}

// These carry more than operands.
bool hasCallOfItsOwn(Operation operation) {
  constexpr Operation kOperations[] = {Operation::ICmp,   Operation::FCmp,
                                       Operation::Load,   Operation::Store,
                                       Operation::Export, Operation::ExportPacked};
  return std::ranges::count(kOperations, operation) != 0;
}

gcnc_value applyTo(gcnc_shader* s, gcnc_operation operation,
                   std::initializer_list<gcnc_value> values, gcnc_type type = {}) {
  return gcnc_apply(s, operation, values.begin(), values.size(), nullptr, 0, type).first;
}

BufferFormat formatOf(gcnc_data_format data, gcnc_number_format number) {
  return {DataFormat{data}, NumberFormat{number}};
}

}  // namespace
}  // namespace gcnc::c

// NOLINTBEGIN(readability-identifier-naming): parameters keep the names of the C header
using namespace gcnc;
using namespace gcnc::c;

gcnc_type gcnc_scalar_type(uint16_t bits) { return {.bits = bits, .count = 1}; }
gcnc_type gcnc_pointer_type(gcnc_address_space space) {
  return out(in(gcnc_type{.count = 1, .is_pointer = true, .space = space}));
}
gcnc_type gcnc_vector_type(uint16_t count, gcnc_type element) {
  return out(Type::vector(count, in(element)));
}

gcnc_shader* gcnc_shader_create(gcnc_stage stage, const char* name, const gcnc_memory* memory) {
  return create<gcnc_shader>(memory, Stage{stage}, name != nullptr ? name : "main");
}
void gcnc_shader_destroy(gcnc_shader* shader) { destroy(shader); }

gcnc_pair gcnc_apply(gcnc_shader* s, gcnc_operation operation, const gcnc_value* values,
                     size_t value_count, const uint32_t* immediates, size_t immediate_count,
                     gcnc_type type) {
  if (s == nullptr) return {};
  const Builder::Pair results =
      ShaderState::guarded(ShaderState::orNull(s->shader), [&](ShaderState& state) {
        std::array<Value, ShaderState::kMostOperands> operands;
        if (hasCallOfItsOwn(Operation{operation}))
          state.misuse("the operation has a call of its own");
        if (value_count > operands.size())
          state.misuse("no operation takes {} values", value_count);
        std::ranges::transform(listOf(values, value_count, "list of values"), operands.begin(),
                               sameHandle<Value, gcnc_value>);
        return state.apply(Operation{operation}, std::span(operands).first(value_count),
                           listOf(immediates, immediate_count, "list of immediates"), in(type));
      });
  return {out(results.first), out(results.second)};
}
gcnc_value gcnc_unary(gcnc_shader* s, gcnc_operation operation, gcnc_value a) {
  return applyTo(s, operation, {a});
}
gcnc_value gcnc_binary_op(gcnc_shader* s, gcnc_operation operation, gcnc_value a, gcnc_value b) {
  return applyTo(s, operation, {a, b});
}
gcnc_value gcnc_ternary(gcnc_shader* s, gcnc_operation operation, gcnc_value a, gcnc_value b,
                        gcnc_value c) {
  return applyTo(s, operation, {a, b, c});
}
gcnc_value gcnc_convert(gcnc_shader* s, gcnc_operation operation, gcnc_value a, gcnc_type to) {
  return applyTo(s, operation, {a}, to);
}

void gcnc_set_float_flags(gcnc_shader* s, uint32_t flags) {
  const auto has = [&](uint32_t flag) { return (flags & flag) != 0; };
  call(s, &Builder::setFloatFlags,
       FloatFlags{has(GCNC_NO_NANS), has(GCNC_NO_INFINITIES), has(GCNC_NO_SIGNED_ZEROS),
                  has(GCNC_ALLOW_RECIPROCAL), has(GCNC_ALLOW_CONTRACTION),
                  has(GCNC_ALLOW_REASSOCIATION), has(GCNC_APPROXIMATE),
                  has(GCNC_RELAXED_PRECISION)});
}

gcnc_type gcnc_type_of(gcnc_shader* s, gcnc_value value) {
  return call(s, &Builder::typeOf, value);
}

gcnc_value gcnc_kernel_argument(gcnc_shader* s, gcnc_type type) {
  return call(s, &Builder::kernelArgument, type);
}
gcnc_value gcnc_sgpr_argument(gcnc_shader* s, gcnc_type type, int32_t first_register) {
  return call(s, &Builder::sgprArgument, type, first_register);
}
gcnc_value gcnc_vgpr_argument(gcnc_shader* s, gcnc_type type, int32_t first_register) {
  return call(s, &Builder::vgprArgument, type, first_register);
}
void gcnc_ret(gcnc_shader* s, const gcnc_result* results, size_t count) {
  call(s, &Builder::ret, List<gcnc_result>{results, count});
}

gcnc_value gcnc_workitem_id(gcnc_shader* s, uint32_t axis) {
  return call(s, &Builder::workitemId, axis);
}
gcnc_value gcnc_workgroup_id(gcnc_shader* s, uint32_t axis) {
  return call(s, &Builder::workgroupId, axis);
}
gcnc_value gcnc_wave_size(gcnc_shader* s) { return call(s, &Builder::waveSize); }
gcnc_value gcnc_lane_id(gcnc_shader* s) { return call(s, &Builder::laneId); }
gcnc_value gcnc_dispatch_pointer(gcnc_shader* s) { return call(s, &Builder::dispatchPointer); }
gcnc_value gcnc_dispatch_id(gcnc_shader* s) { return call(s, &Builder::dispatchId); }
gcnc_value gcnc_queue_pointer(gcnc_shader* s) { return call(s, &Builder::queuePointer); }
gcnc_value gcnc_hidden_argument_pointer(gcnc_shader* s) {
  return call(s, &Builder::hiddenArgumentPointer);
}
gcnc_value gcnc_read_pixel_input(gcnc_shader* s, gcnc_pixel_input input) {
  return call(s, &Builder::pixelInput, PixelInput{input});
}
gcnc_value gcnc_primitive_mask(gcnc_shader* s) { return call(s, &Builder::primitiveMask); }

gcnc_value gcnc_constant(gcnc_shader* s, gcnc_type type, uint64_t bits) {
  return call(s, &Builder::constant, type, bits);
}
gcnc_value gcnc_signed_constant(gcnc_shader* s, gcnc_type type, int64_t number) {
  return call(s, &Builder::signedConstant, type, number);
}
gcnc_value gcnc_float_constant(gcnc_shader* s, gcnc_type type, double number) {
  return call(s, &Builder::floatConstant, type, number);
}
gcnc_value gcnc_undefined(gcnc_shader* s, gcnc_type type) {
  return call(s, &Builder::undefined, type);
}

gcnc_value gcnc_icmp(gcnc_shader* s, gcnc_int_predicate predicate, gcnc_value a, gcnc_value b) {
  return call(s, &Builder::icmp, IntPredicate{predicate}, a, b);
}
gcnc_value gcnc_fcmp(gcnc_shader* s, gcnc_float_predicate predicate, gcnc_value a, gcnc_value b) {
  return call(s, &Builder::fcmp, FloatPredicate{predicate}, a, b);
}

gcnc_value gcnc_vector(gcnc_shader* s, const gcnc_value* elements, size_t count) {
  return call(s, &Builder::vector, List<gcnc_value>{elements, count});
}
gcnc_value gcnc_extract(gcnc_shader* s, gcnc_value vector, gcnc_value index) {
  return call(s, static_cast<Value (Builder::*)(Value, Value)>(&Builder::extract), vector, index);
}
gcnc_value gcnc_insert(gcnc_shader* s, gcnc_value vector, gcnc_value element, gcnc_value index) {
  return call(s, &Builder::insert, vector, element, index);
}
gcnc_value gcnc_shuffle(gcnc_shader* s, gcnc_value a, gcnc_value b, const uint32_t* indices,
                        size_t count) {
  return call(s, &Builder::shuffle, a, b, List<uint32_t>{indices, count});
}

gcnc_value gcnc_shared_memory(gcnc_shader* s, uint32_t bytes, uint32_t align) {
  return call(s, &Builder::sharedMemory, bytes, align);
}
gcnc_value gcnc_private_memory(gcnc_shader* s, uint32_t bytes, uint32_t align) {
  return call(s, &Builder::privateMemory, bytes, align);
}
gcnc_value gcnc_constant_table(gcnc_shader* s, const void* bytes, size_t size, uint32_t align) {
  return call(s, &Builder::constantTable, List<uint8_t>{static_cast<const uint8_t*>(bytes), size},
              align);
}
gcnc_value gcnc_dynamic_shared_memory(gcnc_shader* s, uint32_t align) {
  return call(s, &Builder::dynamicSharedMemory, align);
}
gcnc_value gcnc_element(gcnc_shader* s, gcnc_value array, gcnc_value index, uint32_t stride) {
  return call(s, &Builder::element, array, index, stride);
}
gcnc_value gcnc_load(gcnc_shader* s, gcnc_type type, gcnc_value pointer,
                     const gcnc_access* access) {
  return call(s, &Builder::load, type, pointer, access);
}
void gcnc_store(gcnc_shader* s, gcnc_value value, gcnc_value pointer, const gcnc_access* access) {
  call(s, &Builder::store, value, pointer, access);
}
gcnc_value gcnc_atomic(gcnc_shader* s, gcnc_atomic_op op, gcnc_value pointer, gcnc_value value,
                       const gcnc_access* access) {
  return call(s, &Builder::atomic, AtomicOp{op}, pointer, value, access);
}
gcnc_value gcnc_compare_exchange(gcnc_shader* s, gcnc_value pointer, gcnc_value expected,
                                 gcnc_value value, const gcnc_access* access) {
  return call(s, &Builder::compareExchange, pointer, expected, value, access);
}
void gcnc_copy_memory(gcnc_shader* s, gcnc_value to, gcnc_value from, gcnc_value bytes,
                      const gcnc_access* access) {
  call(s, &Builder::copyMemory, to, from, bytes, access);
}
void gcnc_fill_memory(gcnc_shader* s, gcnc_value to, gcnc_value byte, gcnc_value bytes,
                      const gcnc_access* access) {
  call(s, &Builder::fillMemory, to, byte, bytes, access);
}
void gcnc_fence(gcnc_shader* s, gcnc_ordering ordering, gcnc_scope scope) {
  call(s, &Builder::fence, Ordering{ordering}, Scope{scope});
}
void gcnc_barrier(gcnc_shader* s) { call(s, &Builder::barrier); }
void gcnc_execution_barrier(gcnc_shader* s) { call(s, &Builder::executionBarrier); }

gcnc_value gcnc_buffer_load(gcnc_shader* s, gcnc_type type, const gcnc_buffer_address* address,
                            const gcnc_access* access) {
  return call(s, &Builder::bufferLoad, type, address, access);
}
void gcnc_buffer_store(gcnc_shader* s, gcnc_value value, const gcnc_buffer_address* address,
                       const gcnc_access* access) {
  call(s, &Builder::bufferStore, value, address, access);
}
gcnc_value gcnc_buffer_load_format(gcnc_shader* s, const gcnc_buffer_address* address,
                                   gcnc_data_format data, gcnc_number_format number,
                                   const gcnc_access* access) {
  return call(s, &Builder::bufferLoadFormat, address, formatOf(data, number), access);
}
void gcnc_buffer_store_format(gcnc_shader* s, gcnc_value channels,
                              const gcnc_buffer_address* address, gcnc_data_format data,
                              gcnc_number_format number, const gcnc_access* access) {
  call(s, &Builder::bufferStoreFormat, channels, address, formatOf(data, number), access);
}
gcnc_value gcnc_buffer_atomic(gcnc_shader* s, gcnc_atomic_op op, const gcnc_buffer_address* address,
                              gcnc_value value, const gcnc_access* access) {
  return call(s, &Builder::bufferAtomic, AtomicOp{op}, address, value, access);
}
gcnc_value gcnc_buffer_compare_exchange(gcnc_shader* s, const gcnc_buffer_address* address,
                                        gcnc_value expected, gcnc_value value,
                                        const gcnc_access* access) {
  return call(s, &Builder::bufferCompareExchange, address, expected, value, access);
}

gcnc_value gcnc_image_load(gcnc_shader* s, const gcnc_image_address* address,
                           const gcnc_access* access) {
  return call(s, &Builder::imageLoad, address, access);
}
void gcnc_image_store(gcnc_shader* s, gcnc_value channels, const gcnc_image_address* address,
                      const gcnc_access* access) {
  call(s, &Builder::imageStore, channels, address, access);
}
gcnc_value gcnc_image_atomic(gcnc_shader* s, gcnc_atomic_op op, const gcnc_image_address* address,
                             gcnc_value value, const gcnc_access* access) {
  return call(s, &Builder::imageAtomic, AtomicOp{op}, address, value, access);
}
gcnc_value gcnc_image_compare_exchange(gcnc_shader* s, const gcnc_image_address* address,
                                       gcnc_value expected, gcnc_value value,
                                       const gcnc_access* access) {
  return call(s, &Builder::imageCompareExchange, address, expected, value, access);
}
gcnc_value gcnc_image_size(gcnc_shader* s, const gcnc_image_address* address) {
  return call(s, &Builder::imageSize, address);
}
gcnc_value gcnc_image_sample(gcnc_shader* s, const gcnc_image_address* address,
                             const gcnc_sampling* sampling) {
  return call(s, &Builder::imageSample, address, sampling);
}
gcnc_value gcnc_image_gather(gcnc_shader* s, const gcnc_image_address* address,
                             const gcnc_sampling* sampling, uint32_t channel) {
  return call(s, &Builder::imageGather, address, sampling, channel);
}
gcnc_value gcnc_image_level(gcnc_shader* s, const gcnc_image_address* address, gcnc_value sampler) {
  return call(s, &Builder::imageLevel, address, sampler);
}
gcnc_value gcnc_cube_coordinates(gcnc_shader* s, gcnc_value direction, gcnc_value layer) {
  return call(s, &Builder::cubeCoordinates, direction, layer);
}

gcnc_variable gcnc_new_variable(gcnc_shader* s, gcnc_type type) {
  return call(s, static_cast<Variable (Builder::*)(Type)>(&Builder::variable), type);
}
gcnc_value gcnc_read(gcnc_shader* s, gcnc_variable variable) {
  return call(s, &Builder::read, variable);
}
void gcnc_write(gcnc_shader* s, gcnc_variable variable, gcnc_value value) {
  call(s, &Builder::write, variable, value);
}
void gcnc_begin_if(gcnc_shader* s, gcnc_value condition) { call(s, &Builder::beginIf, condition); }
void gcnc_begin_else(gcnc_shader* s) { call(s, &Builder::beginElse); }
void gcnc_end_if(gcnc_shader* s) { call(s, &Builder::endIf); }
void gcnc_begin_loop(gcnc_shader* s) { call(s, &Builder::beginLoop); }
void gcnc_break_loop(gcnc_shader* s) { call(s, &Builder::breakLoop); }
void gcnc_break_if(gcnc_shader* s, gcnc_value condition) { call(s, &Builder::breakIf, condition); }
void gcnc_continue_loop(gcnc_shader* s) { call(s, &Builder::continueLoop); }
void gcnc_end_loop(gcnc_shader* s) { call(s, &Builder::endLoop); }
void gcnc_trap(gcnc_shader* s) { call(s, &Builder::trap); }
gcnc_label gcnc_new_label(gcnc_shader* s) { return call(s, &Builder::newLabel); }
gcnc_label gcnc_current_label(gcnc_shader* s) { return call(s, &Builder::currentLabel); }
void gcnc_place(gcnc_shader* s, gcnc_label label) { call(s, &Builder::place, label); }
void gcnc_branch(gcnc_shader* s, gcnc_label target) { call(s, &Builder::branch, target); }
void gcnc_branch_if(gcnc_shader* s, gcnc_value condition, gcnc_label if_true, gcnc_label if_false) {
  call(s, &Builder::branchIf, condition, if_true, if_false);
}
gcnc_value gcnc_phi(gcnc_shader* s, gcnc_type type) { return call(s, &Builder::phi, type); }
void gcnc_add_incoming(gcnc_shader* s, gcnc_value phi, gcnc_value value, gcnc_label from) {
  call(s, &Builder::addIncoming, phi, value, from);
}

gcnc_value gcnc_derivative_x(gcnc_shader* s, gcnc_value a, bool is_fine) {
  return call(s, &Builder::derivativeX, a, is_fine);
}
gcnc_value gcnc_derivative_y(gcnc_shader* s, gcnc_value a, bool is_fine) {
  return call(s, &Builder::derivativeY, a, is_fine);
}
gcnc_value gcnc_is_helper(gcnc_shader* s) { return call(s, &Builder::isHelper); }
void gcnc_kill_if(gcnc_shader* s, gcnc_value condition) { call(s, &Builder::killIf, condition); }
void gcnc_demote_if(gcnc_shader* s, gcnc_value condition) {
  call(s, &Builder::demoteIf, condition);
}
gcnc_value gcnc_interpolate(gcnc_shader* s, gcnc_value barycentrics, uint32_t attribute,
                            uint32_t channel) {
  return call(s, &Builder::interpolate, barycentrics, attribute, channel);
}
gcnc_value gcnc_flat_attribute(gcnc_shader* s, uint32_t attribute, uint32_t channel) {
  return call(s, &Builder::flatAttribute, attribute, channel);
}
void gcnc_output(gcnc_shader* s, uint32_t target, const gcnc_value channels[4]) {
  call(s, &Builder::output, ExportTarget{target}, Channels<4>{channels});
}
void gcnc_export_to(gcnc_shader* s, uint32_t target, const gcnc_value channels[4], bool done,
                    bool valid_mask) {
  call(s, &Builder::exportTo, ExportTarget{target}, Channels<4>{channels},
       ExportFlags{done, valid_mask});
}
void gcnc_export_packed(gcnc_shader* s, uint32_t target, const gcnc_value pairs[2], bool done,
                        bool valid_mask) {
  call(s, &Builder::exportPacked, ExportTarget{target}, Channels<2>{pairs},
       ExportFlags{done, valid_mask});
}
// NOLINTEND(readability-identifier-naming)
