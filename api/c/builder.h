// Building a shader, from C. Each call does what the method of gcnc::Builder with its name does.
//
// None reports an error. The first misuse is remembered, later calls do nothing, and
// gcnc_compile_shader() returns it. That holds for a null shader too.
#pragma once

#include "gcnc/api/c/compiler.h"

// NOLINTBEGIN(readability-identifier-naming, modernize-*)

// The members of these three are private. One that is all zero names nothing.
typedef struct gcnc_value {
  const void* owner;
  uint32_t id;
} gcnc_value;
typedef struct gcnc_variable {
  const void* owner;
  uint32_t id;
} gcnc_variable;
typedef struct gcnc_label {
  const void* owner;
  uint32_t id;
} gcnc_label;

typedef struct gcnc_type {
  uint16_t bits;   // of an element; ignored for a pointer
  uint16_t count;  // of elements
  bool is_pointer;
  gcnc_address_space space;
} gcnc_type;

GCNC_API gcnc_type gcnc_scalar_type(uint16_t bits);
GCNC_API gcnc_type gcnc_pointer_type(gcnc_address_space space);
GCNC_API gcnc_type gcnc_vector_type(uint16_t count, gcnc_type element);

// Null if there is no memory, or `memory` is not valid. A null name means "main".
GCNC_API gcnc_shader* gcnc_shader_create(gcnc_stage stage, const char* name,
                                         const gcnc_memory* memory);
GCNC_API void gcnc_shader_destroy(gcnc_shader* shader);

GCNC_API gcnc_type gcnc_type_of(gcnc_shader* s, gcnc_value value);

// ---- Arguments and results. A register of -1 follows the last in its bank.

typedef struct gcnc_result {
  gcnc_value value;
  gcnc_bank bank;
  int32_t first_register;
} gcnc_result;

GCNC_API gcnc_value gcnc_kernel_argument(gcnc_shader* s, gcnc_type type);
GCNC_API gcnc_value gcnc_sgpr_argument(gcnc_shader* s, gcnc_type type, int32_t first_register);
GCNC_API gcnc_value gcnc_vgpr_argument(gcnc_shader* s, gcnc_type type, int32_t first_register);
GCNC_API void gcnc_ret(gcnc_shader* s, const gcnc_result* results, size_t count);

// ---- What the hardware provides

GCNC_API gcnc_value gcnc_workitem_id(gcnc_shader* s, uint32_t axis);
GCNC_API gcnc_value gcnc_workgroup_id(gcnc_shader* s, uint32_t axis);
GCNC_API gcnc_value gcnc_wave_size(gcnc_shader* s);
GCNC_API gcnc_value gcnc_lane_id(gcnc_shader* s);
GCNC_API gcnc_value gcnc_dispatch_pointer(gcnc_shader* s);
GCNC_API gcnc_value gcnc_dispatch_id(gcnc_shader* s);
GCNC_API gcnc_value gcnc_queue_pointer(gcnc_shader* s);
GCNC_API gcnc_value gcnc_hidden_argument_pointer(gcnc_shader* s);
GCNC_API gcnc_value gcnc_read_pixel_input(gcnc_shader* s, gcnc_pixel_input input);
GCNC_API gcnc_value gcnc_primitive_mask(gcnc_shader* s);

// ---- Constants

GCNC_API gcnc_value gcnc_constant(gcnc_shader* s, gcnc_type type, uint64_t bits);
GCNC_API gcnc_value gcnc_signed_constant(gcnc_shader* s, gcnc_type type, int64_t number);
GCNC_API gcnc_value gcnc_float_constant(gcnc_shader* s, gcnc_type type, double number);
GCNC_API gcnc_value gcnc_undefined(gcnc_shader* s, gcnc_type type);

// ---- Operations. gcnc/api/builder.h shows the values, immediates and type that each takes.

typedef struct gcnc_pair {
  gcnc_value first;
  gcnc_value second;  // if the operation has one
} gcnc_pair;

// For all but comparisons, loads, stores and exports. `type` counts only where the operands do not
// settle that of a result.
GCNC_API gcnc_pair gcnc_apply(gcnc_shader* s, gcnc_operation operation, const gcnc_value* values,
                              size_t value_count, const uint32_t* immediates,
                              size_t immediate_count, gcnc_type type);
// Its usual cases.
GCNC_API gcnc_value gcnc_unary(gcnc_shader* s, gcnc_operation operation, gcnc_value a);
GCNC_API gcnc_value gcnc_binary_op(gcnc_shader* s, gcnc_operation operation, gcnc_value a,
                                   gcnc_value b);
GCNC_API gcnc_value gcnc_ternary(gcnc_shader* s, gcnc_operation operation, gcnc_value a,
                                 gcnc_value b, gcnc_value c);
GCNC_API gcnc_value gcnc_convert(gcnc_shader* s, gcnc_operation operation, gcnc_value a,
                                 gcnc_type to);

GCNC_API gcnc_value gcnc_icmp(gcnc_shader* s, gcnc_int_predicate predicate, gcnc_value a,
                              gcnc_value b);
GCNC_API gcnc_value gcnc_fcmp(gcnc_shader* s, gcnc_float_predicate predicate, gcnc_value a,
                              gcnc_value b);

enum {
  GCNC_NO_NANS = 1 << 0,
  GCNC_NO_INFINITIES = 1 << 1,
  GCNC_NO_SIGNED_ZEROS = 1 << 2,
  GCNC_ALLOW_RECIPROCAL = 1 << 3,
  GCNC_ALLOW_CONTRACTION = 1 << 4,
  GCNC_ALLOW_REASSOCIATION = 1 << 5,
  GCNC_APPROXIMATE = 1 << 6,
  GCNC_RELAXED_PRECISION = 1 << 7,
};
GCNC_API void gcnc_set_float_flags(gcnc_shader* s, uint32_t flags);

// ---- Vectors

GCNC_API gcnc_value gcnc_vector(gcnc_shader* s, const gcnc_value* elements, size_t count);
GCNC_API gcnc_value gcnc_extract(gcnc_shader* s, gcnc_value vector, gcnc_value index);
GCNC_API gcnc_value gcnc_insert(gcnc_shader* s, gcnc_value vector, gcnc_value element,
                                gcnc_value index);
GCNC_API gcnc_value gcnc_shuffle(gcnc_shader* s, gcnc_value a, gcnc_value b,
                                 const uint32_t* indices, size_t count);

// ---- Memory. A null `access` means the default one.

typedef struct gcnc_access {  // gcnc::Access
  size_t size;
  uint32_t align;
  gcnc_ordering ordering;
  bool has_scope;  // else it is the device
  gcnc_scope scope;
  bool is_volatile;
  bool is_non_temporal;
  bool is_read_only;
} gcnc_access;

GCNC_API gcnc_value gcnc_shared_memory(gcnc_shader* s, uint32_t bytes, uint32_t align);
GCNC_API gcnc_value gcnc_private_memory(gcnc_shader* s, uint32_t bytes, uint32_t align);
GCNC_API gcnc_value gcnc_constant_table(gcnc_shader* s, const void* bytes, size_t size,
                                        uint32_t align);
GCNC_API gcnc_value gcnc_dynamic_shared_memory(gcnc_shader* s, uint32_t align);
GCNC_API gcnc_value gcnc_element(gcnc_shader* s, gcnc_value array, gcnc_value index,
                                 uint32_t stride);

GCNC_API gcnc_value gcnc_load(gcnc_shader* s, gcnc_type type, gcnc_value pointer,
                              const gcnc_access* access);
GCNC_API void gcnc_store(gcnc_shader* s, gcnc_value value, gcnc_value pointer,
                         const gcnc_access* access);
GCNC_API gcnc_value gcnc_atomic(gcnc_shader* s, gcnc_atomic_op op, gcnc_value pointer,
                                gcnc_value value, const gcnc_access* access);
GCNC_API gcnc_value gcnc_compare_exchange(gcnc_shader* s, gcnc_value pointer, gcnc_value expected,
                                          gcnc_value value, const gcnc_access* access);
GCNC_API void gcnc_copy_memory(gcnc_shader* s, gcnc_value to, gcnc_value from, gcnc_value bytes,
                               const gcnc_access* access);
GCNC_API void gcnc_fill_memory(gcnc_shader* s, gcnc_value to, gcnc_value byte, gcnc_value bytes,
                               const gcnc_access* access);
GCNC_API void gcnc_fence(gcnc_shader* s, gcnc_ordering ordering, gcnc_scope scope);
GCNC_API void gcnc_barrier(gcnc_shader* s);
GCNC_API void gcnc_execution_barrier(gcnc_shader* s);

// ---- Buffers

typedef struct gcnc_buffer_address {  // gcnc::BufferAddress
  size_t size;
  gcnc_value descriptor;
  gcnc_value offset;
  gcnc_value index;
  gcnc_value scalar_offset;
  bool is_non_uniform;
} gcnc_buffer_address;

GCNC_API gcnc_value gcnc_buffer_load(gcnc_shader* s, gcnc_type type,
                                     const gcnc_buffer_address* address, const gcnc_access* access);
GCNC_API void gcnc_buffer_store(gcnc_shader* s, gcnc_value value,
                                const gcnc_buffer_address* address, const gcnc_access* access);
GCNC_API gcnc_value gcnc_buffer_load_format(gcnc_shader* s, const gcnc_buffer_address* address,
                                            gcnc_data_format data, gcnc_number_format number,
                                            const gcnc_access* access);
GCNC_API void gcnc_buffer_store_format(gcnc_shader* s, gcnc_value channels,
                                       const gcnc_buffer_address* address, gcnc_data_format data,
                                       gcnc_number_format number, const gcnc_access* access);
GCNC_API gcnc_value gcnc_buffer_atomic(gcnc_shader* s, gcnc_atomic_op op,
                                       const gcnc_buffer_address* address, gcnc_value value,
                                       const gcnc_access* access);
GCNC_API gcnc_value gcnc_buffer_compare_exchange(gcnc_shader* s, const gcnc_buffer_address* address,
                                                 gcnc_value expected, gcnc_value value,
                                                 const gcnc_access* access);

// ---- Images

typedef struct gcnc_image_address {  // gcnc::ImageAddress
  size_t size;
  gcnc_value descriptor;
  gcnc_image_dim dim;
  gcnc_value coordinates;
  gcnc_value level;
  bool is_non_uniform;
} gcnc_image_address;

typedef struct gcnc_sampling {  // gcnc::Sampling
  size_t size;
  gcnc_value sampler;
  gcnc_value bias;
  gcnc_value gradients_x;
  gcnc_value gradients_y;
  gcnc_value min_level;
  gcnc_value offset;
  gcnc_value compare;
  bool is_unnormalized;
} gcnc_sampling;

GCNC_API gcnc_value gcnc_image_load(gcnc_shader* s, const gcnc_image_address* address,
                                    const gcnc_access* access);
GCNC_API void gcnc_image_store(gcnc_shader* s, gcnc_value channels,
                               const gcnc_image_address* address, const gcnc_access* access);
GCNC_API gcnc_value gcnc_image_atomic(gcnc_shader* s, gcnc_atomic_op op,
                                      const gcnc_image_address* address, gcnc_value value,
                                      const gcnc_access* access);
GCNC_API gcnc_value gcnc_image_compare_exchange(gcnc_shader* s, const gcnc_image_address* address,
                                                gcnc_value expected, gcnc_value value,
                                                const gcnc_access* access);
GCNC_API gcnc_value gcnc_image_size(gcnc_shader* s, const gcnc_image_address* address);
GCNC_API gcnc_value gcnc_image_sample(gcnc_shader* s, const gcnc_image_address* address,
                                      const gcnc_sampling* sampling);
GCNC_API gcnc_value gcnc_image_gather(gcnc_shader* s, const gcnc_image_address* address,
                                      const gcnc_sampling* sampling, uint32_t channel);
GCNC_API gcnc_value gcnc_image_level(gcnc_shader* s, const gcnc_image_address* address,
                                     gcnc_value sampler);
GCNC_API gcnc_value gcnc_cube_coordinates(gcnc_shader* s, gcnc_value direction, gcnc_value layer);

// ---- Variables and control flow

GCNC_API gcnc_variable gcnc_new_variable(gcnc_shader* s, gcnc_type type);
GCNC_API gcnc_value gcnc_read(gcnc_shader* s, gcnc_variable variable);
GCNC_API void gcnc_write(gcnc_shader* s, gcnc_variable variable, gcnc_value value);

GCNC_API void gcnc_begin_if(gcnc_shader* s, gcnc_value condition);
GCNC_API void gcnc_begin_else(gcnc_shader* s);
GCNC_API void gcnc_end_if(gcnc_shader* s);
GCNC_API void gcnc_begin_loop(gcnc_shader* s);
GCNC_API void gcnc_break_loop(gcnc_shader* s);
GCNC_API void gcnc_break_if(gcnc_shader* s, gcnc_value condition);
GCNC_API void gcnc_continue_loop(gcnc_shader* s);
GCNC_API void gcnc_end_loop(gcnc_shader* s);
GCNC_API void gcnc_trap(gcnc_shader* s);

GCNC_API gcnc_label gcnc_new_label(gcnc_shader* s);
GCNC_API gcnc_label gcnc_current_label(gcnc_shader* s);
GCNC_API void gcnc_place(gcnc_shader* s, gcnc_label label);
GCNC_API void gcnc_branch(gcnc_shader* s, gcnc_label target);
GCNC_API void gcnc_branch_if(gcnc_shader* s, gcnc_value condition, gcnc_label if_true,
                             gcnc_label if_false);
GCNC_API gcnc_value gcnc_phi(gcnc_shader* s, gcnc_type type);
GCNC_API void gcnc_add_incoming(gcnc_shader* s, gcnc_value phi, gcnc_value value, gcnc_label from);

// ---- Graphics

GCNC_API gcnc_value gcnc_derivative_x(gcnc_shader* s, gcnc_value a, bool is_fine);
GCNC_API gcnc_value gcnc_derivative_y(gcnc_shader* s, gcnc_value a, bool is_fine);
GCNC_API gcnc_value gcnc_is_helper(gcnc_shader* s);
GCNC_API void gcnc_kill_if(gcnc_shader* s, gcnc_value condition);
GCNC_API void gcnc_demote_if(gcnc_shader* s, gcnc_value condition);
GCNC_API gcnc_value gcnc_interpolate(gcnc_shader* s, gcnc_value barycentrics, uint32_t attribute,
                                     uint32_t channel);
GCNC_API gcnc_value gcnc_flat_attribute(gcnc_shader* s, uint32_t attribute, uint32_t channel);

// The first export target of each kind. Add the index of a colour, a position or a parameter.
enum {
  GCNC_TARGET_COLOR = 0,
  GCNC_TARGET_DEPTH = 8,
  GCNC_TARGET_NULL = 9,
  GCNC_TARGET_POSITION = 12,
  GCNC_TARGET_PARAMETER = 32,
};

GCNC_API void gcnc_output(gcnc_shader* s, uint32_t target, const gcnc_value channels[4]);
GCNC_API void gcnc_export_to(gcnc_shader* s, uint32_t target, const gcnc_value channels[4],
                             bool done, bool valid_mask);
GCNC_API void gcnc_export_packed(gcnc_shader* s, uint32_t target, const gcnc_value pairs[2],
                                 bool done, bool valid_mask);

// NOLINTEND(readability-identifier-naming, modernize-*)
