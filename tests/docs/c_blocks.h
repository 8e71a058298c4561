#pragma once

#include <stddef.h>  // NOLINT(modernize-deprecated-headers): C includes this too
#include <stdint.h>  // NOLINT(modernize-deprecated-headers)

// Both return how many words of code the manual's block gave.
size_t runSpirvBlock(const uint32_t* words, size_t count);
size_t runBuilderBlock(void);  // NOLINT(modernize-redundant-void-arg)
