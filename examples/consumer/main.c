// Builds a shader that multiplies two floats, and prints its code.
#include <gcnc.h>
#include <stdio.h>

int main(void) {
  gcnc_shader* shader = gcnc_shader_create(GCNC_STAGE_PIXEL, "main", NULL);
  const gcnc_value scale = gcnc_sgpr_argument(shader, gcnc_scalar_type(32), -1);
  const gcnc_value x = gcnc_vgpr_argument(shader, gcnc_scalar_type(32), -1);
  const gcnc_result product = {gcnc_binary_op(shader, GCNC_OP_FMUL, x, scale), GCNC_BANK_VGPR, -1};
  gcnc_ret(shader, &product, 1);

  gcnc_options options;
  gcnc_options_init(&options, sizeof(options), 0x900);
  options.wants_assembly = true;

  gcnc_compiler* compiler = gcnc_compiler_create(NULL);
  const gcnc_binary* binary;
  gcnc_error error;
  const gcnc_status status = gcnc_compile_shader(compiler, shader, &options, &binary, &error);
  if (status == GCNC_OK)
    printf("%s\nfirst word: %08x\n", binary->assembly, binary->code[0]);
  else
    fprintf(stderr, "%s\n", error.message);

  gcnc_binary_destroy(binary);
  gcnc_compiler_destroy(compiler);
  gcnc_shader_destroy(shader);
  return status != GCNC_OK;
}
