#include "gcnc/benchmarks/builder_shaders.h"

#include <array>

#include "gcnc/api/builder.h"

namespace gcnc::benchmarks {
namespace {

using Vec3 = std::array<Value, 3>;

template <typename Component>
Vec3 each(Component component) {
  return {component(0), component(1), component(2)};
}

Value dot(Builder& b, const Vec3& u, const Vec3& v) {
  return b.fmulAdd(u[2], v[2], b.fmulAdd(u[1], v[1], b.fmul(u[0], v[0])));
}

Vec3 normalize(Builder& b, const Vec3& v) {
  const Value scale = b.rsq(dot(b, v, v));
  return each([&](uint32_t i) { return b.fmul(v[i], scale); });
}

}  // namespace

Shader buildMatrixMultiply() {
  constexpr uint32_t kTile = 16;
  Shader shader(Stage::Kernel, "matrix_multiply");
  Builder b(shader);
  const Type pointer = Type::pointer(AddressSpace::Global);
  const Value product = b.kernelArgument(pointer);
  const Value left = b.kernelArgument(pointer);
  const Value right = b.kernelArgument(pointer);
  const Value size = b.kernelArgument(Type::i32());
  const Value leftTile = b.sharedMemory(kTile * kTile * 4);
  const Value rightTile = b.sharedMemory(kTile * kTile * 4);
  const auto cell = [&](Value matrix, Value width, Value row, Value column) {
    return b.element(matrix, b.add(b.mul(row, width), column), 4);
  };

  const Value tile = b.i32(kTile);
  const Value x = b.workitemId(0);
  const Value y = b.workitemId(1);
  const Value column = b.add(b.mul(b.workgroupId(0), tile), x);
  const Value row = b.add(b.mul(b.workgroupId(1), tile), y);
  const Variable sum = b.variable(b.f32(0));
  const Variable start = b.variable(b.i32(0));
  b.beginLoop();
  const Value k = b.read(start);
  b.breakIf(b.icmp(IntPredicate::Uge, k, size));
  b.store(b.load(Type::f32(), cell(left, size, row, b.add(k, x))), cell(leftTile, tile, y, x));
  b.store(b.load(Type::f32(), cell(right, size, b.add(k, y), column)), cell(rightTile, tile, y, x));
  b.barrier();
  for (uint32_t i = 0; i < kTile; ++i) {
    const Value fromLeft = b.load(Type::f32(), cell(leftTile, tile, y, b.i32(i)));
    const Value fromRight = b.load(Type::f32(), cell(rightTile, tile, b.i32(i), x));
    b.write(sum, b.fmulAdd(fromLeft, fromRight, b.read(sum)));
  }
  b.barrier();
  b.write(start, b.add(k, tile));
  b.endLoop();
  b.store(b.read(sum), cell(product, size, row, column));
  return shader;
}

Shader buildLighting() {
  constexpr uint32_t kLights = 4;
  Shader shader(Stage::Pixel, "lighting");
  Builder b(shader);
  const Value lights = b.sgprArgument(Type::pointer(AddressSpace::Constant));
  const Value barycentrics = b.pixelInput(PixelInput::PerspectiveCenter);
  const auto attribute = [&](uint32_t index) {
    return each([&](uint32_t i) { return b.interpolate(barycentrics, index, i); });
  };
  const auto constants = [&](uint32_t first) {
    return each(
        [&](uint32_t i) { return b.load(Type::f32(), b.element(lights, b.i32(first + i), 4)); });
  };

  const Vec3 position = attribute(0);
  const Vec3 normal = normalize(b, attribute(1));
  const Vec3 albedo = attribute(2);
  const Vec3 toEye = normalize(b, each([&](uint32_t i) { return b.fneg(position[i]); }));
  Vec3 color = each([&](uint32_t i) { return b.fmul(albedo[i], b.f32(0.1F)); });
  for (uint32_t light = 0; light < kLights; ++light) {
    const Vec3 place = constants(8 * light);
    const Vec3 tint = constants(8 * light + 4);
    const Vec3 toLight =
        normalize(b, each([&](uint32_t i) { return b.fsub(place[i], position[i]); }));
    const Vec3 halfway =
        normalize(b, each([&](uint32_t i) { return b.fadd(toLight[i], toEye[i]); }));
    const Value diffuse = b.maxNum(dot(b, normal, toLight), b.f32(0));
    const Value alignment = b.maxNum(dot(b, normal, halfway), b.f32(0));
    const Value specular = b.hardwareExp2(b.fmul(b.hardwareLog2(alignment), b.f32(32)));
    for (uint32_t i = 0; i < 3; ++i)
      color[i] = b.fmulAdd(b.fmulAdd(albedo[i], diffuse, specular), tint[i], color[i]);
  }
  const Value redGreen = b.packHalvesRtz(color[0], color[1]);
  const Value blueAlpha = b.packHalvesRtz(color[2], b.f32(1));
  b.exportPacked(ExportTarget::color(0), {redGreen, blueAlpha}, {.done = true, .validMask = true});
  return shader;
}

}  // namespace gcnc::benchmarks
