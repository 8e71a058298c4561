// Compiling, from C. A struct means what the C++ one beside it does, field by field.
//
// One that you pass in starts with its `size`, so that later releases can add to it. One that gcnc
// hands out may grow at its end. The elements of arrays never change.
#pragma once

// NOLINTBEGIN(readability-identifier-naming, modernize-*)
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "gcnc/api/c/enums.h"

#ifdef __cplusplus
#define GCNC_API extern "C" __attribute__((visibility("default")))
#else
#define GCNC_API __attribute__((visibility("default")))
#endif

typedef struct gcnc_compiler gcnc_compiler;
typedef struct gcnc_cancellation gcnc_cancellation;
typedef struct gcnc_shader gcnc_shader;

GCNC_API const char* gcnc_version(void);

// ---- Errors

typedef enum gcnc_status {
  GCNC_OK,
  GCNC_INVALID_INPUT,  // it breaks a rule of its format or of the API
  GCNC_UNSUPPORTED,    // the chip, or gcnc, cannot do it
  GCNC_OVER_LIMIT,     // it is over a limit, or memory ran out
  GCNC_CANCELLED,
  GCNC_INTERNAL_ERROR,
} gcnc_status;

// A call that fails writes the cause and the place here, unless it is given a null pointer.
typedef struct gcnc_error {
  char message[1024];
} gcnc_error;

// ---- Memory. Wherever this is asked for, null means malloc() without a limit.

typedef struct gcnc_memory {
  size_t size;
  // Give both or neither. `allocate` returns null when it has no memory.
  void* (*allocate)(void* context, size_t bytes, size_t alignment);
  void (*deallocate)(void* context, void* memory, size_t bytes);
  void* context;
  size_t max_bytes;  // zero for no limit
} gcnc_memory;

// ---- Options

// Start with gcnc_options_init(): zero is not the default of every field.
typedef struct gcnc_options {  // gcnc::CompileOptions
  size_t size;
  uint16_t chip;  // its gfx number, read as hexadecimal: 0x1030
  uint32_t wave_size;
  bool uses_wgp_mode;
  bool allows_xnack;
  gcnc_optimization optimization;
  gcnc_bank_mode bank_mode;
  bool widens_uniform_16_bit_ops;
  bool verifies;
  bool keeps_denormals_32;
  bool keeps_denormals_16_and_64;
  uint32_t workgroup_size[3];
  uint32_t max_workgroup_size;
  uint32_t reserved_lds_bytes;
  uint32_t max_vgprs;
  uint32_t max_sgprs;
  uint32_t min_waves;
  uint32_t constant32_high_bits;
  int32_t user_sgprs;
  int32_t scratch_address_sgpr;
  int32_t scratch_offset_sgpr;
  uint32_t reserved_pixel_inputs;
  gcnc_color_format color_formats[8];
  uint32_t read_parameters;
  bool wants_assembly;
  bool wants_object;
  const gcnc_cancellation* cancel;
} gcnc_options;

// `size` is sizeof(gcnc_options).
GCNC_API void gcnc_options_init(gcnc_options* options, size_t size, uint16_t chip);

// Null if there is no memory. Any thread may cancel, which lasts until the object is destroyed.
GCNC_API gcnc_cancellation* gcnc_cancellation_create(void);
GCNC_API void gcnc_cancel(gcnc_cancellation* cancellation);
GCNC_API void gcnc_cancellation_destroy(gcnc_cancellation* cancellation);

// ---- SPIR-V

typedef struct gcnc_specialization {  // gcnc::Specialization
  uint32_t id;
  uint64_t bits;
} gcnc_specialization;

typedef struct gcnc_binding {  // gcnc::DescriptorBinding
  uint32_t set;
  uint32_t binding;
  gcnc_descriptor_type type;
  uint32_t table;
  uint32_t offset;
  uint32_t stride;
  uint32_t count;
} gcnc_binding;

typedef struct gcnc_vertex_attribute {  // gcnc::VertexAttribute
  uint32_t location;
  uint32_t buffer;
  uint32_t offset;
  uint32_t format;
  bool is_per_instance;
  uint32_t divisor;
} gcnc_vertex_attribute;

// The slots after the 32 locations.
#define GCNC_SLOT_CLIP_DISTANCES 32  // and the next
#define GCNC_SLOT_CULL_DISTANCES 34  // and the next
#define GCNC_SLOT_VIEWPORT_INDEX 36
#define GCNC_SLOT_PRIMITIVE_ID 37
#define GCNC_SLOT_POINT_COORD 38

typedef struct gcnc_varying {  // gcnc::Varying
  uint8_t slot;
  uint8_t components;
  bool is_flat;
} gcnc_varying;

// A null pointer leaves a field at its default. For a list that is empty instead, give any other.
typedef struct gcnc_spirv {  // gcnc::SpirvShader
  size_t size;
  const uint32_t* words;
  size_t word_count;
  const char* entry_point;
  const gcnc_stage* stage;
  const gcnc_specialization* specializations;
  size_t specialization_count;
  const gcnc_binding* bindings;
  size_t binding_count;
  const gcnc_vertex_attribute* attributes;
  size_t attribute_count;
  const gcnc_varying* next_stage_inputs;
  size_t next_stage_input_count;
  bool is_multiview;
} gcnc_spirv;

// ---- Results

typedef struct gcnc_user_sgpr {  // gcnc::UserSgpr
  gcnc_user_sgpr_kind kind;
  uint32_t index;
} gcnc_user_sgpr;

typedef struct gcnc_linkage {  // gcnc::ShaderLinkage
  const gcnc_user_sgpr* user_sgprs;
  size_t user_sgpr_count;
  const gcnc_binding* bindings;
  size_t binding_count;
  uint32_t push_constant_bytes;
  const gcnc_varying* varyings;
  size_t varying_count;
  uint32_t workgroup_size[3];
  const gcnc_vertex_attribute* attributes;
  size_t attribute_count;
  bool writes_point_size;
  bool writes_layer;
  bool writes_viewport_index;
  uint8_t clip_distances;
  uint8_t cull_distances;
  bool has_early_fragment_tests;
  bool runs_per_sample;
} gcnc_linkage;

typedef struct gcnc_relocation {  // gcnc::Relocation
  gcnc_relocation_kind kind;
  uint32_t offset;
} gcnc_relocation;

typedef struct gcnc_config {  // gcnc::ShaderConfig
  uint32_t rsrc1;
  uint32_t rsrc2;
  uint32_t rsrc3;
  uint32_t wave_size;
  uint32_t sgprs;
  uint32_t vgprs;
  uint32_t user_sgprs;
  uint32_t float_mode;
  uint32_t lds_bytes;
  uint32_t scratch_bytes_per_lane;
  uint32_t scratch_bytes_per_wave;
  uint32_t kernel_code_properties;
  uint32_t kernel_argument_bytes;
  uint32_t pixel_input_addr;
  uint32_t pixel_input_ena;
  uint32_t read_attributes;
  uint32_t color_formats;
  uint32_t color_channels;
  uint32_t depth_format;
  uint32_t depth_channels;
  bool kills_pixels;
  uint32_t position_formats;
  uint32_t position_channels;
  uint32_t parameter_count;
  uint32_t vertex_out_config;
  uint64_t export_targets;
  bool writes_memory;
} gcnc_config;

typedef struct gcnc_statistics {  // gcnc::ShaderStatistics
  uint32_t instructions;
  uint32_t spilled_sgprs;
  uint32_t spilled_vgprs;
  uint32_t waves;
  gcnc_occupancy_limit limit;
} gcnc_statistics;

#define GCNC_CODE_ALIGNMENT 256

// It owns all that it points to, and may outlive its compiler. No pointer in it is null.
typedef struct gcnc_binary {  // gcnc::SpirvBinary
  uint16_t chip;
  gcnc_stage stage;
  const uint32_t* code;
  size_t code_word_count;
  uint32_t instruction_bytes;
  uint32_t constant_data_offset;
  const gcnc_relocation* relocations;
  size_t relocation_count;
  const uint32_t* kernel_argument_offsets;
  size_t kernel_argument_count;
  const gcnc_config* config;
  const gcnc_statistics* statistics;
  const char* assembly;
  const uint8_t* object;
  size_t object_bytes;
  const gcnc_linkage* linkage;  // all zero unless the source was SPIR-V
} gcnc_binary;

GCNC_API void gcnc_binary_destroy(const gcnc_binary* binary);

// ---- Compiling. Use one compiler for each thread; an error leaves it usable.

// Null if there is no memory, or `memory` is not valid.
GCNC_API gcnc_compiler* gcnc_compiler_create(const gcnc_memory* memory);
GCNC_API void gcnc_compiler_destroy(gcnc_compiler* compiler);

// After an error, `*binary` is null.
GCNC_API gcnc_status gcnc_compile_spirv(gcnc_compiler* compiler, const gcnc_spirv* spirv,
                                        const gcnc_options* options, const gcnc_binary** binary,
                                        gcnc_error* error);
GCNC_API gcnc_status gcnc_compile_shader(gcnc_compiler* compiler, const gcnc_shader* shader,
                                         const gcnc_options* options, const gcnc_binary** binary,
                                         gcnc_error* error);

// ---- Caching, as in gcnc/api/cache.h

typedef struct gcnc_cache_key {
  uint8_t bytes[16];
} gcnc_cache_key;

GCNC_API gcnc_status gcnc_spirv_cache_key(const gcnc_spirv* spirv, const gcnc_options* options,
                                          gcnc_cache_key* key, gcnc_error* error);
GCNC_API gcnc_status gcnc_shader_cache_key(const gcnc_shader* shader, const gcnc_options* options,
                                           gcnc_cache_key* key, gcnc_error* error);

// `*size` is the room in `buffer`, and becomes the size that is needed. With a null `buffer` that
// is all; one that is too small gives GCNC_OVER_LIMIT.
GCNC_API gcnc_status gcnc_serialize(const gcnc_binary* binary, void* buffer, size_t* size,
                                    gcnc_error* error);
GCNC_API gcnc_status gcnc_deserialize(const void* bytes, size_t size, const gcnc_binary** binary,
                                      gcnc_error* error);

// The buffer works as for gcnc_serialize(). The size counts the zero that ends the text.
GCNC_API gcnc_status gcnc_disassemble(const uint32_t* code, size_t word_count,
                                      const gcnc_options* options, char* buffer, size_t* size,
                                      gcnc_error* error);

// NOLINTEND(readability-identifier-naming, modernize-*)
