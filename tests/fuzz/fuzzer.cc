// What libFuzzer calls. GCNC_FUZZ_TARGET names one of kTargets.
#include <algorithm>
#include <stdexcept>

#include "gcnc/tests/fuzz/targets.h"

namespace {

using gcnc::fuzz::kChoiceBytes;
using gcnc::fuzz::kTargets;
using gcnc::fuzz::Target;

constexpr const Target& kTarget = *std::ranges::find(kTargets, GCNC_FUZZ_TARGET, &Target::name);

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t maxSize);

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const absl::Status status = kTarget.run({reinterpret_cast<const char*>(data), size});
  if (absl::IsInternal(status)) throw std::logic_error(status.ToString());
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize,
                                          unsigned seed) {
  if (size > kChoiceBytes && seed % 8 == 0) {
    data[seed / 8 % (seed % 16 == 0 ? 12 : kChoiceBytes)] = seed >> 16;
    return size;
  }
  if (size <= kChoiceBytes || kTarget.mutate == nullptr || seed % 8 == 1)
    return LLVMFuzzerMutate(data, size, maxSize);
  std::string payload(data + kChoiceBytes, data + size);
  kTarget.mutate(payload, seed);
  return kChoiceBytes +
         payload.copy(reinterpret_cast<char*>(data) + kChoiceBytes, maxSize - kChoiceBytes);
}
// NOLINTEND(readability-identifier-naming)
