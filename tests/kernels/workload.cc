#include "gcnc/tests/kernels/workload.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <random>

#include "gcnc/sim/floats.h"
#include "gcnc/tests/support/commands.h"

namespace gcnc::kernels {
namespace {

using Kind = Parameter::Kind;

template <typename T>
Bytes bytesOf(const std::vector<T>& values) {
  const auto* first = reinterpret_cast<const uint8_t*>(values.data());
  return {first, first + values.size() * sizeof(T)};
}

template <typename T>
Parameter value(T x) {
  return {Kind::Value, bytesOf(std::vector{x})};
}

Parameter lds(size_t bytes) { return {Kind::Lds, Bytes(bytes)}; }

template <typename T, typename Generate>
Parameter buffer(size_t count, Generate generate) {
  std::vector<T> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<T>(generate(i));
  return {Kind::Buffer, bytesOf(values), std::is_floating_point_v<T> ? unsigned{sizeof(T)} : 0};
}

template <typename T>
Parameter filled(size_t count, T x = 0) {
  return buffer<T>(count, [&](size_t) { return x; });
}

Parameter within(double tolerance, Parameter floats) {
  floats.tolerance = tolerance;
  return floats;
}

// The standard fixes this engine's output, but not that of its distributions.
class Inputs {
 public:
  uint64_t below(uint64_t limit) { return engine_() % limit; }
  double between(double low, double high) { return low + (high - low) * (engine_() * 0x1p-64); }

  template <typename T>
  Parameter integers(size_t count, uint64_t limit = UINT64_MAX) {
    return buffer<T>(count, [&](size_t) { return below(limit); });
  }
  template <typename T>
  Parameter reals(size_t count, double low = -1, double high = 1) {
    return buffer<T>(count, [&](size_t) { return between(low, high); });
  }
  // The bounds of `rows` runs, each of fewer than `limit` items.
  Parameter runStarts(size_t rows, uint32_t limit) {
    uint64_t start = 0;
    return buffer<uint32_t>(rows + 1, [&](size_t) { return start += below(limit); });
  }

 private:
  std::mt19937_64 engine_;
};

double floatAt(const Parameter& floats, size_t offset) {
  uint64_t bits = 0;
  std::memcpy(&bits, &floats.bytes[offset], floats.floatBytes);
  return floats.floatBytes == 4 ? sim::toDouble(static_cast<uint32_t>(bits)) : sim::toDouble(bits);
}

}  // namespace

std::vector<Workload> realisticWorkloads(const std::string& folder) {
  Inputs in;
  const auto score = [&](size_t) { return sim::fromDouble<uint16_t>(in.between(-8, 8)); };
  const auto distance = [&](size_t) { return in.below(3) == 0 ? UINT32_MAX : in.below(900); };
  // Every fifth matrix is not positive definite.
  const auto matrixEntry = [&](size_t i) {
    return in.between(-1, 1) + (i % 36 % 7 == 0 && i % 180 != 21 ? 8 : 0);
  };
  // clang-format off
  std::vector<Workload> workloads{
    {"bitonic_sort", {256, 1, 1}, {128, 1, 1}, {in.integers<int32_t>(512), in.integers<uint16_t>(512)}},
    {"black_scholes", {192, 1, 1}, {96, 1, 1},
     {within(1e-4, filled<float>(384)), in.reals<float>(192, 5, 30), in.reals<float>(192, 1, 50),
      in.reals<float>(192, 0.25, 10), value(0.02F), value(0.3F)}},
    {"block_match", {8, 6, 1}, {8, 6, 1},
     {filled<int16_t>(96), filled<uint32_t>(48), in.integers<uint8_t>(64 * 48),
      in.integers<uint8_t>(64 * 48), value(64), value(48), value(3)}},
    {"cholesky", {80, 1, 1}, {40, 1, 1}, {within(1e-13, buffer<double>(80 * 36, matrixEntry)), value(0.125)}},
    {"fourier", {192, 1, 1}, {64, 1, 1}, {within(1e-4, in.reals<float>(768))}},
    {"histogram", {384, 1, 1}, {192, 1, 1}, {filled<uint32_t>(256, 1), in.integers<uint32_t>(1500), value(1500)}},
    {"mandelbrot", {32, 16, 1}, {16, 8, 1},
     {filled<uint16_t>(512), value(-(2 << 26)), value(-(1 << 26)), value(6 << 20), value(40)}},
    {"matrix_multiply", {48, 48, 1}, {16, 16, 1},
     {within(1e-5, filled<float>(37 * 37)), in.reals<float>(37 * 37), in.reals<float>(37 * 37), value(37)}},
    {"median_filter", {16, 16, 1}, {8, 8, 1},
     {filled<uint8_t>(15 * 11), in.integers<uint8_t>(15 * 11), value(15), value(11), value(2)}},
    {"modular_power", {128, 1, 1}, {64, 1, 1},
     {filled<uint32_t>(128), in.integers<uint32_t>(128), in.integers<uint32_t>(128, 5000),
      buffer<uint32_t>(128, [&](size_t i) { return in.below(uint64_t{2} << i % 32); })}},
    {"n_body", {128, 1, 1}, {64, 1, 1},
     {within(1e-5, in.reals<float>(512)), in.reals<float>(512, 0, 4), value(0.01F), value(0.1F)}},
    {"reduce", {768, 1, 1}, {256, 1, 1}, {filled<int64_t>(3), in.integers<int32_t>(5000), value(5000), lds(2048)}},
    {"scan", {384, 1, 1}, {128, 1, 1}, {filled<uint32_t>(768), filled<uint32_t>(3), in.integers<uint32_t>(768)}},
    {"sha256", {96, 1, 1}, {96, 1, 1}, {in.integers<uint32_t>(96 * 8), in.integers<uint32_t>(96 * 16)}},
    {"shortest_paths", {256, 1, 1}, {128, 1, 1},
     {filled<uint32_t>(200, UINT32_MAX), buffer<uint32_t>(200, distance), in.runStarts(200, 9),
      in.integers<uint32_t>(1809, 200), in.integers<uint8_t>(1809), value(200), value(700)}},
    {"softmax", {192, 1, 1}, {64, 1, 1},
     {within(1e-6, filled<float>(450)), buffer<uint16_t>(450, score), value(150), value(0.7F)}},
    {"sparse_multiply", {192, 1, 1}, {64, 1, 1},
     {within(1e-13, filled<double>(150)), in.runStarts(150, 12), in.integers<uint32_t>(1812, 90),
      in.reals<double>(1812), in.reals<double>(90), value(150)}},
    {"stencil", {16, 12, 8}, {8, 4, 4},
     {within(1e-6, filled<float>(13 * 11 * 7)), in.reals<float>(13 * 11 * 7), value(13), value(11),
      value(7), value(0.125F)}},
  };
  // clang-format on
  for (Workload& workload : workloads) workload.path = folder + "/" + workload.path + ".ll";
  return workloads;
}

std::vector<Workload> edgeWorkloads(const std::string& path) {
  constexpr size_t kWords = 1024;
  constexpr uint32_t kEdges[] = {
      0,          1,          2,          0x7f,       0x80,       0xff,       0x7fff,
      0x8000,     0xffff,     0x7fffff,   0x800000,   0xffffff,   0x1000000,  0x3f800000,
      0x7f800000, 0x7fc00000, 0x7f7fffff, 0x3f7fffff, 0xfffff,    0x100000,   0x3ff00000,
      0x7fefffff, 0x7ff00000, 0x7fffffff, 0x80000000, 0xffff8000, 0xfffffffe, 0xffffffff,
  };
  Inputs in;
  std::vector<Workload> workloads;
  const auto add = [&](Parameter input) {
    workloads.push_back(
        {path, {64, 1, 1}, {64, 1, 1}, {filled<uint32_t>(kWords, 0xa5a5a5a5), input}});
  };
  add(filled<uint32_t>(kWords, 0));
  add(filled<uint32_t>(kWords, UINT32_MAX));
  // None, half and all of the words are edge values.
  for (unsigned round = 0; round < 12; ++round) {
    add(buffer<uint32_t>(kWords, [&](size_t) {
      return in.below(2) < round % 3 ? kEdges[in.below(std::size(kEdges))] : in.below(UINT64_MAX);
    }));
  }
  return workloads;
}

absl::StatusOr<sim::Program> compileWith(const std::string& compiler, const std::string& path) {
  const test::CommandResult result =
      test::runCommand(fmt::format("cd '{}' && {} -filetype=obj -o - '{}'",
                                   std::filesystem::current_path().string(), compiler, path));
  if (!result.succeeded) return absl::InvalidArgumentError(result.errors);
  return sim::Program::loadObject(
      {reinterpret_cast<const uint8_t*>(result.output.data()), result.output.size()});
}

absl::StatusOr<Result> runOnSimulator(const sim::Program& program, const Workload& workload,
                                      const sim::Options& options) {
  sim::Memory memory;
  sim::Dispatch dispatch{.grid = workload.grid, .workgroup = workload.workgroup};
  std::vector<uint64_t> addresses;
  for (const Parameter& parameter : workload.parameters) {
    addresses.push_back(parameter.kind == Kind::Buffer ? memory.upload(parameter.bytes) : 0);
    switch (parameter.kind) {
      case Kind::Value: dispatch.arguments.add(std::as_bytes(std::span(parameter.bytes))); break;
      case Kind::Buffer:
        dispatch.arguments.add(std::as_bytes(std::span(&addresses.back(), 1)));
        break;
      case Kind::Lds: dispatch.arguments.addLds(static_cast<uint32_t>(parameter.bytes.size()));
    }
  }
  const absl::StatusOr<sim::Statistics> statistics = program.run(memory, dispatch, options);
  if (!statistics.ok()) return statistics.status();
  Result result{workload.parameters, *statistics};
  for (size_t i = 0; i < addresses.size(); ++i) {
    if (addresses[i] != 0) result.parameters[i].bytes = memory.download<uint8_t>(addresses[i]);
  }
  return result;
}

std::string firstDifference(const Result& expected, const Result& actual) {
  for (size_t i = 0; i < expected.parameters.size(); ++i) {
    const Parameter& wanted = expected.parameters[i];
    const Parameter& found = actual.parameters[i];
    if (wanted.kind != Kind::Buffer) continue;
    if (wanted.tolerance == 0) {
      const auto [a, b] = std::ranges::mismatch(wanted.bytes, found.bytes);
      if (a == wanted.bytes.end()) continue;
      return fmt::format("byte {} of argument {} is {:#x}, not {:#x}", a - wanted.bytes.begin(), i,
                         *b, *a);
    }
    for (size_t at = 0; at < wanted.bytes.size(); at += wanted.floatBytes) {
      const double a = floatAt(wanted, at);
      const double b = floatAt(found, at);
      if (std::abs(a - b) <= wanted.tolerance * std::max(std::abs(a), 1.0)) continue;
      return fmt::format("element {} of argument {} is {}, not {}", at / wanted.floatBytes, i, b,
                         a);
    }
  }
  return "";
}

}  // namespace gcnc::kernels
