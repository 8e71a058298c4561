// Cache keys and stored binaries, for the C++ API and the C API alike. Errors are exceptions.
// docs/embedding.md gives the format.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "gcnc/api/options.h"
#include "gcnc/api/spirv.h"

namespace gcnc::api {

std::array<uint8_t, 16> keyOf(const Shader& shader, const CompileOptions& options);
std::array<uint8_t, 16> keyOf(const SpirvShader& shader, const CompileOptions& options) noexcept;

std::vector<uint8_t> writeBinary(const ShaderBinary& binary, const ShaderLinkage& linkage);
SpirvBinary readBinary(std::span<const uint8_t> bytes);

}  // namespace gcnc::api
