// c_api_test.cc builds the same in C++. Each call stands alone, since their order counts.
#include "tests/embedding/c_shaders.h"

void buildKernelInC(gcnc_shader* s) {
  const gcnc_type i32 = gcnc_scalar_type(32);
  const gcnc_value p = gcnc_kernel_argument(s, gcnc_pointer_type(GCNC_SPACE_GLOBAL));
  const gcnc_value id = gcnc_workitem_id(s, 1);
  const gcnc_value group = gcnc_workgroup_id(s, 2);
  const gcnc_value lane = gcnc_lane_id(s);
  const gcnc_value size = gcnc_wave_size(s);
  gcnc_dispatch_pointer(s);
  gcnc_dispatch_id(s);
  gcnc_queue_pointer(s);
  gcnc_hidden_argument_pointer(s);
  const gcnc_value five = gcnc_constant(s, gcnc_type_of(s, id), 5);
  gcnc_signed_constant(s, gcnc_scalar_type(96), -2);
  gcnc_undefined(s, gcnc_vector_type(3, i32));

  const gcnc_value operands[] = {id, group};
  const gcnc_pair sum = gcnc_apply(s, GCNC_OP_UADDO, operands, 2, NULL, 0, i32);
  const uint32_t reduction[] = {GCNC_REDUCE_UMAX, 8};
  gcnc_apply(s, GCNC_OP_REDUCE, operands, 1, reduction, 2, i32);
  gcnc_ternary(s, GCNC_OP_SELECT, sum.second, sum.first, lane);
  const gcnc_value pair = gcnc_vector(s, operands, 2);
  gcnc_extract(s, pair, lane);
  const gcnc_value changed = gcnc_insert(s, pair, size, lane);
  const uint32_t indices[] = {3, 0, 1};
  gcnc_shuffle(s, pair, changed, indices, 3);

  const gcnc_value shared = gcnc_shared_memory(s, 64, 8);
  const gcnc_value own = gcnc_private_memory(s, 32, 16);
  const gcnc_value table = gcnc_constant_table(s, "abcd", 4, 4);
  gcnc_dynamic_shared_memory(s, 32);
  const gcnc_value cell = gcnc_element(s, p, id, 12);
  const gcnc_access careful = {.size = sizeof(careful), .align = 2, .is_volatile = true};
  const gcnc_access acquire = {.size = sizeof(acquire), .ordering = GCNC_ORDERING_ACQUIRE};
  const gcnc_access local = {
      .size = sizeof(local), .has_scope = true, .scope = GCNC_SCOPE_WORKGROUP};
  gcnc_load(s, i32, table, NULL);
  gcnc_store(s, lane, cell, &careful);
  gcnc_atomic(s, GCNC_ATOMIC_XOR, cell, five, &acquire);
  gcnc_compare_exchange(s, shared, id, five, &local);
  gcnc_copy_memory(s, own, shared, five, NULL);
  const gcnc_value byte = gcnc_convert(s, GCNC_OP_TRUNC, lane, gcnc_scalar_type(8));
  gcnc_fill_memory(s, own, byte, five, NULL);
  gcnc_fence(s, GCNC_ORDERING_RELEASE, GCNC_SCOPE_SYSTEM);
  gcnc_barrier(s);
  gcnc_execution_barrier(s);

  const gcnc_variable count = gcnc_new_variable(s, i32);
  gcnc_write(s, count, id);
  gcnc_begin_loop(s);
  const gcnc_value isSmall = gcnc_icmp(s, GCNC_ICMP_SLT, gcnc_read(s, count), five);
  gcnc_break_if(s, isSmall);
  gcnc_begin_if(s, sum.second);
  gcnc_continue_loop(s);
  gcnc_begin_else(s);
  gcnc_break_loop(s);
  gcnc_end_if(s);
  gcnc_end_loop(s);

  const gcnc_label start = gcnc_current_label(s);
  const gcnc_label side = gcnc_new_label(s);
  const gcnc_label join = gcnc_new_label(s);
  gcnc_branch_if(s, sum.second, side, join);
  gcnc_place(s, side);
  gcnc_branch(s, join);
  gcnc_place(s, join);
  const gcnc_value phi = gcnc_phi(s, i32);
  gcnc_add_incoming(s, phi, id, start);
  gcnc_add_incoming(s, phi, lane, side);
  gcnc_trap(s);
}

void buildPixelShaderInC(gcnc_shader* s) {
  const gcnc_type f32 = gcnc_scalar_type(32);
  const gcnc_value none = {0};
  const gcnc_value picture = gcnc_sgpr_argument(s, gcnc_vector_type(8, f32), -1);
  const gcnc_value four = gcnc_sgpr_argument(s, gcnc_vector_type(4, f32), 12);
  gcnc_primitive_mask(s);
  const gcnc_value u =
      gcnc_interpolate(s, gcnc_read_pixel_input(s, GCNC_PIXEL_LINEAR_CENTER), 1, 2);
  const gcnc_value v = gcnc_flat_attribute(s, 3, 0);
  gcnc_set_float_flags(s, GCNC_NO_INFINITIES | GCNC_ALLOW_CONTRACTION | GCNC_RELAXED_PRECISION);
  const gcnc_value half = gcnc_float_constant(s, f32, 0.5);
  const gcnc_value dx = gcnc_derivative_x(s, gcnc_binary_op(s, GCNC_OP_FDIV, u, v), true);
  const gcnc_value dy = gcnc_derivative_y(s, gcnc_unary(s, GCNC_OP_FSQRT, u), false);
  gcnc_kill_if(s, gcnc_fcmp(s, GCNC_FCMP_UGE, dx, half));
  gcnc_demote_if(s, gcnc_is_helper(s));

  const gcnc_buffer_address buffer = {.size = sizeof(buffer),
                                      .descriptor = four,
                                      .offset = u,
                                      .index = v,
                                      .scalar_offset = half,
                                      .is_non_uniform = true};
  gcnc_buffer_store(s, gcnc_buffer_load(s, f32, &buffer, NULL), &buffer, NULL);
  const gcnc_value texel =
      gcnc_buffer_load_format(s, &buffer, GCNC_DATA_X16Y16, GCNC_NUMBER_FLOAT, NULL);
  gcnc_buffer_store_format(s, texel, &buffer, GCNC_DATA_X8, GCNC_NUMBER_SINT, NULL);
  gcnc_buffer_atomic(s, GCNC_ATOMIC_SMIN, &buffer, u, NULL);
  gcnc_buffer_compare_exchange(s, &buffer, u, v, NULL);

  const gcnc_value parts[] = {u, v, dy};
  const gcnc_value place = gcnc_vector(s, parts, 3);
  const gcnc_image_address image = {.size = sizeof(image),
                                    .descriptor = picture,
                                    .dim = GCNC_IMAGE_D2_ARRAY,
                                    .coordinates = place};
  const gcnc_sampling sampling = {.size = sizeof(sampling),
                                  .sampler = four,
                                  .bias = dx,
                                  .min_level = half,
                                  .offset = v,
                                  .compare = dy};
  gcnc_image_store(s, gcnc_image_load(s, &image, NULL), &image, NULL);
  gcnc_image_atomic(s, GCNC_ATOMIC_ADD, &image, u, NULL);
  gcnc_image_compare_exchange(s, &image, u, v, NULL);
  gcnc_image_size(s, &image);
  gcnc_image_sample(s, &image, &sampling);
  gcnc_image_gather(s, &image, &sampling, 0);
  gcnc_image_level(s, &image, four);
  gcnc_cube_coordinates(s, place, half);

  const gcnc_value channels[] = {u, none, dx, half};
  gcnc_output(s, GCNC_TARGET_COLOR + 1, channels);
}

void buildShaderPartInC(gcnc_shader* s) {
  const gcnc_value x = gcnc_vgpr_argument(s, gcnc_scalar_type(32), 3);
  const gcnc_value channels[] = {x, x, x, x};
  gcnc_export_to(s, GCNC_TARGET_POSITION + 1, channels, true, false);
  gcnc_export_packed(s, GCNC_TARGET_PARAMETER + 2, channels, false, false);
  const gcnc_result result = {x, GCNC_BANK_VGPR, 5};
  gcnc_ret(s, &result, 1);
}
