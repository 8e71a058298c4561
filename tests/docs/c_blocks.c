#include "tests/docs/c_blocks.h"

#include <gcnc.h>
#include <stdio.h>

static size_t uploadedWords;

static void upload(const uint32_t* code, size_t count) { uploadedWords = code != NULL ? count : 0; }

size_t runSpirvBlock(const uint32_t* words, size_t count) {
  const size_t word_count = count;
#include "tests/docs/c-api.1.inc"
  return uploadedWords;
}

size_t runBuilderBlock(void) {
  gcnc_options options;
  gcnc_options_init(&options, sizeof(options), 0x900);
  gcnc_compiler* compiler = gcnc_compiler_create(NULL);
  const gcnc_binary* binary;
  gcnc_error error;
#include "tests/docs/c-api.2.inc"
  const size_t count = status == GCNC_OK ? binary->code_word_count : 0;
  gcnc_binary_destroy(binary);
  gcnc_compiler_destroy(compiler);
  return count;
}
