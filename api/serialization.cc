#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "gcnc/api/flatten.h"
#include "gcnc/api/storage.h"
#include "gcnc/support/error.h"

namespace gcnc::api {
namespace {

constexpr uint32_t kMagic = 0x434e4347;  // "GCNC"
constexpr uint32_t kFormatVersion = 1;
using Checksum = XXH64_hash_t;

[[noreturn]] void damaged(std::string_view how) {
  fail(ErrorKind::InvalidInput, "the stored binary is damaged: {}; compile the shader again", how);
}

// The reverse of flatten().
class Reader {
 public:
  explicit Reader(std::span<const uint8_t> bytes) : rest_(bytes) {}

  bool isAtEnd() const { return rest_.empty(); }

  template <Number T>
  T next() {
    T value{};
    take(&value, sizeof(value));
    return value;
  }

  template <typename T>
  void read(T& value) {
    if constexpr (std::same_as<T, bool>) {
      const auto byte = next<uint8_t>();
      if (byte > 1) damaged("a flag is neither 0 nor 1");
      value = byte != 0;
    } else if constexpr (Number<T>) {
      value = next<T>();
    } else if constexpr (std::ranges::range<T>) {
      readList(value);
    } else {
      std::apply([&](auto&... fields) { (read(fields), ...); }, fieldsOf(value));
    }
  }

 private:
  template <typename List>
  void readList(List& list) {
    const auto count = next<uint64_t>();
    if (count > rest_.size()) damaged("a list is longer than the data");
    if constexpr (requires { list.resize(count); }) list.resize(count);
    if (list.size() != count) damaged("a list has the wrong length");
    if constexpr (Number<std::ranges::range_value_t<List>>) {
      if (count != 0) take(list.data(), count * sizeof(list[0]));
    } else {
      for (auto& item : list) read(item);
    }
  }

  void take(void* to, size_t size) {
    if (size > rest_.size()) damaged("it ends too soon");
    std::memcpy(to, rest_.data(), size);
    rest_ = rest_.subspan(size);
  }

  std::span<const uint8_t> rest_;
};

// A driver copies and patches memory on the word of these fields.
void checkPlaces(const ShaderBinary& binary) {
  const size_t codeBytes = binary.code.size() * sizeof(uint32_t);
  const auto liesInCode = [&](Relocation relocation) {
    return relocation.offset < codeBytes && relocation.offset % sizeof(uint32_t) == 0;
  };
  if (binary.instructionBytes > codeBytes || binary.constantDataOffset > codeBytes ||
      !std::ranges::all_of(binary.relocations, liesInCode)) {
    damaged("an offset lies outside the code");
  }
}

}  // namespace

std::vector<uint8_t> writeBinary(const ShaderBinary& binary, const ShaderLinkage& linkage) {
  std::vector<uint8_t> bytes;
  const auto append = [&](const void* data, size_t size) {
    bytes.resize(bytes.size() + size);
    std::memcpy(&*(bytes.end() - static_cast<ptrdiff_t>(size)), data, size);
  };
  flatten(kMagic, append);
  flatten(kFormatVersion, append);
  flatten(binary, append);
  flatten(linkage, append);
  flatten(XXH3_64bits(bytes.data(), bytes.size()), append);
  return bytes;
}

SpirvBinary readBinary(std::span<const uint8_t> bytes) {
  if (bytes.size() < sizeof(Checksum) || Reader(bytes).next<uint32_t>() != kMagic)
    fail(ErrorKind::InvalidInput, "the data is not a binary that gcnc stored");
  const std::span<const uint8_t> body = bytes.first(bytes.size() - sizeof(Checksum));
  if (Reader(bytes.last(sizeof(Checksum))).next<Checksum>() !=
      XXH3_64bits(body.data(), body.size()))
    damaged("its checksum is wrong");

  Reader reader(body);
  reader.next<uint32_t>();
  if (const auto version = reader.next<uint32_t>(); version != kFormatVersion) {
    fail(ErrorKind::Unsupported, "the stored binary has format {}, but this release reads up to {}",
         version, kFormatVersion);
  }
  SpirvBinary binary;
  reader.read<ShaderBinary>(binary);
  reader.read(binary.linkage);
  if (!reader.isAtEnd()) damaged("there are bytes after its end");
  checkPlaces(binary);
  return binary;
}

}  // namespace gcnc::api
