// Any value as a run of bytes that no other value of its type has: a number as it lies in memory,
// a list as its length in 64 bits and then its items, a struct as its fields.
#pragma once

#include <bit>
#include <ranges>
#include <span>

#include "gcnc/api/fields.h"

namespace gcnc::api {

static_assert(std::endian::native == std::endian::little, "numbers are copied as they lie");

template <typename T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

// It has no bearing on the result of a compile.
template <typename Write>
void flatten(const std::atomic<bool>* /*cancel*/, Write& /*write*/) {}

// Calls `write(data, size)` for each piece.
template <typename T, typename Write>
void flatten(const T& value, Write& write) {
  if constexpr (Number<T>) {
    write(&value, sizeof(value));
  } else if constexpr (std::ranges::range<T>) {
    flatten(uint64_t{value.size()}, write);
    if constexpr (Number<std::ranges::range_value_t<T>>) {
      if (!value.empty()) write(value.data(), value.size() * sizeof(value[0]));
    } else {
      for (const auto& item : value) flatten(item, write);
    }
  } else if constexpr (requires { value.has_value(); }) {
    flatten(value.has_value(), write);
    if (value) flatten(*value, write);
  } else {
    std::apply([&](const auto&... fields) { (flatten(fields, write), ...); }, fieldsOf(value));
  }
}

}  // namespace gcnc::api
