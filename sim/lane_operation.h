// A vector operation once its operands have been fetched, selected and modified.
#pragma once

#include <array>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "gcnc/sim/wave.h"

namespace gcnc::sim {

// A result for a VGPR, and a bit for a lane mask.
template <typename T>
struct WithCarry {
  T value;
  bool carry;
};

// An operation's parameter of this type gets the number of the lane.
struct LaneId {
  unsigned number;
};

struct LaneOperation {
  // Calls `function` for each active lane. Its parameters take the sources in order, cut to their
  // types; a bool takes the lane's bit of `maskIn`. It gives a value, a bool or both.
  template <typename Function>
  void apply(Function function) {
    applyAs(function, &Function::operator());
  }
  template <typename Result, typename... Parameters>
  void apply(Result (*function)(Parameters...)) {
    applyTo<Parameters...>(function, std::index_sequence_for<Parameters...>());
  }

  uint64_t active = 0;
  std::array<const uint32_t*, 3> low{};
  std::array<const uint32_t*, 3> high{};
  uint64_t maskIn = 0;
  uint32_t* resultLow = nullptr;
  uint32_t* resultHigh = nullptr;
  uint64_t maskOut = 0;
  bool saturates = false;  // the clamp bit, for integer results
  bool ieee = false;
  isa::Gen gen{};
  uint64_t errorSeed = 0;

 private:
  template <typename Function, typename Result, typename... Parameters>
  void applyAs(Function function, Result (Function::*)(Parameters...) const) {
    applyTo<Parameters...>(function, std::index_sequence_for<Parameters...>());
  }

  template <typename... Parameters, typename Function, size_t... Indices>
  void applyTo(Function function, std::index_sequence<Indices...>) {
    forEachLane(active,
                [&](unsigned lane) { put(lane, function(get<Parameters>(Indices, lane)...)); });
  }

  template <typename T>
  T get(size_t source, unsigned lane) const {
    if constexpr (std::is_same_v<T, bool>) {
      return (maskIn >> lane & 1) != 0;
    } else if constexpr (std::is_same_v<T, LaneId>) {
      return {lane};
    } else if constexpr (sizeof(T) == 8) {
      return static_cast<T>(low[source][lane] | uint64_t{high[source][lane]} << 32);
    } else {
      return static_cast<T>(low[source][lane]);
    }
  }

  void put(unsigned lane, bool bit) { maskOut |= uint64_t{bit} << lane; }
  template <typename T>
  void put(unsigned lane, WithCarry<T> result) {
    put(lane, result.value);
    put(lane, result.carry);
  }
  template <typename T>
  void put(unsigned lane, T value) {
    resultLow[lane] = static_cast<uint32_t>(value);
    if constexpr (sizeof(T) == 8) resultHigh[lane] = static_cast<uint32_t>(value >> 32);
  }
};

// Each gives false if the opcode is not of its kind.
bool applyInteger(isa::Opcode opcode, LaneOperation& op);
bool applyFloat(isa::Opcode opcode, LaneOperation& op);
void applyComparison(isa::Opcode opcode, LaneOperation& op);
void applyInterpolation(Wave& wave, const isa::Instruction& inst, LaneOperation& op);

}  // namespace gcnc::sim
