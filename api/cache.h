// Keeping compiled shaders: a key to find one by, and bytes to store it as.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "gcnc/api/options.h"
#include "gcnc/api/spirv.h"

namespace gcnc {

// A hash of the input, the options and kVersion. It withstands chance, but not an adversary.
using CacheKey = std::array<uint8_t, 16>;

absl::StatusOr<CacheKey> cacheKey(const Shader& shader, const CompileOptions& options) noexcept;
CacheKey cacheKey(const SpirvShader& shader, const CompileOptions& options) noexcept;

absl::StatusOr<std::vector<uint8_t>> serialize(const ShaderBinary& binary) noexcept;
absl::StatusOr<std::vector<uint8_t>> serialize(const SpirvBinary& binary) noexcept;
// Reads what this release or an earlier one wrote; a ShaderBinary comes back with an empty linkage.
// Damaged data is InvalidArgument, and that of a later format Unimplemented.
absl::StatusOr<SpirvBinary> deserialize(absl::Span<const uint8_t> bytes) noexcept;

}  // namespace gcnc
