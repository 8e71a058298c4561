#include "gcnc/api/cache.h"

#include "gcnc/api/status.h"
#include "gcnc/api/storage.h"

namespace gcnc {

absl::StatusOr<CacheKey> cacheKey(const Shader& shader, const CompileOptions& options) noexcept {
  return api::orStatus([&] { return api::keyOf(shader, options); });
}

CacheKey cacheKey(const SpirvShader& shader, const CompileOptions& options) noexcept {
  return api::keyOf(shader, options);
}

absl::StatusOr<std::vector<uint8_t>> serialize(const ShaderBinary& binary) noexcept {
  return api::orStatus([&] { return api::writeBinary(binary, {}); });
}

absl::StatusOr<std::vector<uint8_t>> serialize(const SpirvBinary& binary) noexcept {
  return api::orStatus([&] { return api::writeBinary(binary, binary.linkage); });
}

absl::StatusOr<SpirvBinary> deserialize(absl::Span<const uint8_t> bytes) noexcept {
  return api::orStatus([&] { return api::readBinary(bytes); });
}

}  // namespace gcnc
