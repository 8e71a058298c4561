// The builder's buffers, images, pixel operations and outputs.
#include <bit>

#include "gcnc/api/builder.h"
#include "gcnc/api/shader_state.h"
#include "gcnc/ir/resources.h"
#include "gcnc/ir/verifier.h"

namespace gcnc {
namespace {

using ir::Op;
using ir::Operand;
using ir::s32;
using State = api::ShaderState;

ir::Value ifGiven(State& s, Value value) { return value ? s.unwrap(value) : ir::Value(); }

ir::Value dwordIfGiven(State& s, Value value, std::string_view name) {
  const ir::Value own = ifGiven(s, value);
  if (own && s.fn.typeOf(own) != s32)
    s.misuse("the {} is {}, but must be s32", name, ir::nameOf(s.fn.typeOf(own)));
  return own;
}

// Empty for a default Value.
std::span<const ir::Value> dwordsOf(State& s, Value vector, unsigned count, std::string_view name) {
  if (!vector) return {};
  const ir::Value whole = s.unwrap(vector);
  if (s.fn.typeOf(whole) != Type::vector(count, s32)) {
    s.misuse("the {} are {}, but must be {}", name, ir::nameOf(s.fn.typeOf(whole)),
             ir::nameOf(Type::vector(count, s32)));
  }
  const std::span<ir::Value> dwords = s.arena.array<ir::Value>(count, whole);
  if (count == 1) return dwords;
  ir::Inst& split = s.open().inst(Op::Unmerge, count, {whole});
  for (unsigned n = 0; n < count; ++n) dwords[n] = s.out.define(split, n, s32);
  return dwords;
}

ir::MemoryAccess detailsOf(const State& s, Op op, Type type, const Access& access,
                           bool isNonUniform) {
  ir::MemoryAccess details = s.accessIn(AddressSpace::Global, type, access);
  if (hasTrait(op, ir::kReads) && hasTrait(op, ir::kWrites))
    details.ordering = std::max(details.ordering, Ordering::Relaxed);
  details.isUnclobbered = access.isReadOnly && !hasTrait(op, ir::kWrites);
  details.isNonUniform = isNonUniform;
  return details;
}

struct BufferCall {
  Op op;
  Type type;  // of the data
  std::optional<BufferFormat> format;
  Value expected;
  Value data;
  AtomicOp atomicOp = AtomicOp::Exchange;
};

Value addBufferOp(State& s, const BufferCall& call, const BufferAddress& address,
                  const Access& access) {
  const auto orZero = [&](Value value) { return value ? s.unwrap(value) : s.fn.constant(s32, 0); };
  std::array<Operand, 6> uses{s.unwrap(address.descriptor), orZero(address.index),
                              orZero(address.offset), orZero(address.scalarOffset)};
  unsigned count = ir::kFormat;
  if (call.format) {
    if (call.format->data > DataFormat::X32Y32Z32W32 || call.format->number > NumberFormat::Float)
      s.misuse("the format is not valid");
    uses[count++] = Operand::immediate(ir::bufferFormat(call.format->data, call.format->number));
  }
  if (call.op == Op::BufferCmpXchg) uses[count++] = s.unwrap(call.expected);
  if (hasTrait(call.op, ir::kWrites)) uses[count++] = s.unwrap(call.data);
  ir::MemoryAccess details = detailsOf(s, call.op, call.type, access, address.isNonUniform);
  details.isIndexed = static_cast<bool>(address.index);
  details.atomicOp = call.atomicOp;
  const auto operands = std::span<const Operand>(uses).first(count);
  if (hasTrait(call.op, ir::kReads)) return s.add(call.op, call.type, operands, details.toAux());
  s.add(call.op, operands, details.toAux());
  return {};
}

ir::ImageCall imageCall(State& s, Op op, const ImageAddress& address, const Access& access = {}) {
  if (address.dim > ImageDim::D2MsaaArray) s.misuse("the dimension is not an ImageDim");
  if (op != Op::ImageSize && !address.coordinates) s.misuse("it needs coordinates");
  return {.op = op,
          .dim = address.dim,
          .image = s.unwrap(address.descriptor),
          .coordinates = dwordsOf(s, op == Op::ImageSize ? Value() : address.coordinates,
                                  ir::coordinateCountOf(address.dim), "coordinates"),
          .lod = dwordIfGiven(s, address.level, "level"),
          .access = detailsOf(s, op, s32, access, address.isNonUniform)};
}

ir::ImageCall samplerCall(State& s, Op op, const ImageAddress& address, const Sampling& sampling) {
  ir::ImageCall call = imageCall(s, op, address);
  const bool hasGradients = sampling.gradientsX || sampling.gradientsY;
  if (int{hasGradients} + int{static_cast<bool>(address.level)} +
          int{static_cast<bool>(sampling.bias)} >
      1)
    s.misuse("it takes only one of a level, a bias and gradients");
  if (hasGradients && !(sampling.gradientsX && sampling.gradientsY))
    s.misuse("it needs gradients along both axes");
  call.sampler = s.unwrap(sampling.sampler);
  call.bias = dwordIfGiven(s, sampling.bias, "bias");
  call.minLod = dwordIfGiven(s, sampling.minLevel, "least level");
  call.offset = dwordIfGiven(s, sampling.offset, "offset");
  call.compare = dwordIfGiven(s, sampling.compare, "value to compare with");
  call.gradientsX = dwordsOf(s, sampling.gradientsX, ir::gradientCountOf(call.dim), "gradients");
  call.gradientsY = dwordsOf(s, sampling.gradientsY, ir::gradientCountOf(call.dim), "gradients");
  call.isUnnormalized = sampling.isUnnormalized;
  return call;
}

Value addImageOp(State& s, const ir::ImageCall& call) {
  const ir::Inst& inst = ir::emitImageOp(s.open(), call);
  ir::verifyInstruction(s.fn, inst);
  return inst.defCount != 0 ? s.wrap(inst.def()) : Value();
}

void requirePixel(const State& s, std::string_view what) {
  if (s.stage != Stage::Pixel) s.misuse("only a Pixel shader {}", what);
}

ir::Value negation(State& s, Value condition) {
  return s.unwrap(s.add(Op::Xor, ir::s1, {s.unwrap(condition), s.fn.constant(ir::s1, 1)}));
}

Value addDerivative(State& s, Value value, bool isInY, bool isFine) {
  const ir::Value x = s.unwrap(value);
  const Type type = s.fn.typeOf(x);
  const auto of = [&](ir::Value scalar) {
    return s.add(Op::Derivative, type.element(),
                 {scalar, Operand::immediate(isInY), Operand::immediate(isFine)});
  };
  if (!type.isVector()) return of(x);
  ir::Inst& split = s.open().inst(Op::Unmerge, type.count(), {x});
  const std::span<Operand> results = s.arena.array<Operand>(type.count());
  for (unsigned n = 0; n < results.size(); ++n)
    results[n] = s.unwrap(of(s.out.define(split, n, type.element())));
  return s.add(Op::BuildVector, type, std::span<const Operand>(results));
}

}  // namespace

Value Builder::bufferLoad(Type type, const BufferAddress& address, const Access& access) {
  return State::guarded(state_, [&](State& s) {
    return addBufferOp(s, {.op = Op::BufferLoad, .type = type}, address, access);
  });
}

void Builder::bufferStore(Value value, const BufferAddress& address, const Access& access) {
  State::guarded(state_, [&](State& s) {
    const Type type = s.fn.typeOf(s.unwrap(value));
    addBufferOp(s, {.op = Op::BufferStore, .type = type, .data = value}, address, access);
  });
}

Value Builder::bufferLoadFormat(const BufferAddress& address, BufferFormat format,
                                const Access& access) {
  return State::guarded(state_, [&](State& s) {
    return addBufferOp(s, {Op::BufferLoadFormat, Type::vector(4, s32), format}, address, access);
  });
}

void Builder::bufferStoreFormat(Value channels, const BufferAddress& address, BufferFormat format,
                                const Access& access) {
  State::guarded(state_, [&](State& s) {
    addBufferOp(s, {.op = Op::BufferStoreFormat, .type = s32, .format = format, .data = channels},
                address, access);
  });
}

Value Builder::bufferAtomic(AtomicOp op, const BufferAddress& address, Value value,
                            const Access& access) {
  return State::guarded(state_, [&](State& s) {
    const Type type = s.fn.typeOf(s.unwrap(value));
    return addBufferOp(s, {.op = Op::BufferAtomic, .type = type, .data = value, .atomicOp = op},
                       address, access);
  });
}

Value Builder::bufferCompareExchange(const BufferAddress& address, Value expected, Value value,
                                     const Access& access) {
  return State::guarded(state_, [&](State& s) {
    const Type type = s.fn.typeOf(s.unwrap(value));
    return addBufferOp(s,
                       {.op = Op::BufferCmpXchg, .type = type, .expected = expected, .data = value},
                       address, access);
  });
}

Value Builder::imageLoad(const ImageAddress& address, const Access& access) {
  return State::guarded(state_, [&](State& s) {
    return addImageOp(s, imageCall(s, Op::ImageLoad, address, access));
  });
}

void Builder::imageStore(Value channels, const ImageAddress& address, const Access& access) {
  State::guarded(state_, [&](State& s) {
    ir::ImageCall call = imageCall(s, Op::ImageStore, address, access);
    call.data = s.unwrap(channels);
    call.channels = (1U << std::min(s.fn.typeOf(call.data).dwords(), 4U)) - 1;
    addImageOp(s, call);
  });
}

Value Builder::imageAtomic(AtomicOp op, const ImageAddress& address, Value value,
                           const Access& access) {
  return State::guarded(state_, [&](State& s) {
    ir::ImageCall call = imageCall(s, Op::ImageAtomic, address, access);
    call.data = s.unwrap(value);
    call.access.atomicOp = op;
    return addImageOp(s, call);
  });
}

Value Builder::imageCompareExchange(const ImageAddress& address, Value expected, Value value,
                                    const Access& access) {
  return State::guarded(state_, [&](State& s) {
    ir::ImageCall call = imageCall(s, Op::ImageCmpXchg, address, access);
    call.expected = s.unwrap(expected);
    call.data = s.unwrap(value);
    return addImageOp(s, call);
  });
}

Value Builder::imageSize(const ImageAddress& address) {
  return State::guarded(
      state_, [&](State& s) { return addImageOp(s, imageCall(s, Op::ImageSize, address)); });
}

Value Builder::imageSample(const ImageAddress& address, const Sampling& sampling) {
  return State::guarded(state_, [&](State& s) {
    ir::ImageCall call = samplerCall(s, Op::ImageSample, address, sampling);
    if (call.compare) call.channels = 1;
    return addImageOp(s, call);
  });
}

Value Builder::imageGather(const ImageAddress& address, const Sampling& sampling,
                           uint32_t channel) {
  return State::guarded(state_, [&](State& s) {
    if (channel > 3) s.misuse("the channel is {}, but must be 0 to 3", channel);
    ir::ImageCall call = samplerCall(s, Op::ImageGather, address, sampling);
    call.channels = 1U << channel;
    return addImageOp(s, call);
  });
}

Value Builder::imageLevel(const ImageAddress& address, Value sampler) {
  return State::guarded(state_, [&](State& s) {
    ir::ImageCall call = samplerCall(s, Op::ImageLod, address, {.sampler = sampler});
    call.channels = 3;
    return addImageOp(s, call);
  });
}

// The hardware takes a face from 1 to 2, and cubeMa() gives twice the major axis.
Value Builder::cubeCoordinates(Value direction, Value layer) {
  const Value x = extract(direction, 0U);
  const Value y = extract(direction, 1);
  const Value z = extract(direction, 2);
  const Value scale = rcp(fabs(cubeMa(x, y, z)));
  const Value middle = f32(1.5F);
  const Value s = fmulAdd(cubeSc(x, y, z), scale, middle);
  const Value t = fmulAdd(cubeTc(x, y, z), scale, middle);
  const Value face = cubeId(x, y, z);
  if (!layer) return vector({s, t, face});
  const Value rounded = roundToEven(layer);
  const Value first = maxNum(rounded, f32(0));
  return vector({s, t, fmulAdd(first, f32(8), face)});
}

Value Builder::derivativeX(Value a, bool isFine) {
  return State::guarded(state_, [&](State& s) { return addDerivative(s, a, false, isFine); });
}

Value Builder::derivativeY(Value a, bool isFine) {
  return State::guarded(state_, [&](State& s) { return addDerivative(s, a, true, isFine); });
}

Value Builder::isHelper() {
  return State::guarded(
      state_, [&](State& s) { return s.wrap(negation(s, s.add(Op::IsLive, ir::s1, {}))); });
}

void Builder::killIf(Value condition) {
  State::guarded(state_, [&](State& s) {
    requirePixel(s, "can kill lanes");
    s.add(Op::Kill, {negation(s, condition)});
  });
}

void Builder::demoteIf(Value condition) {
  State::guarded(state_, [&](State& s) {
    requirePixel(s, "can demote lanes");
    s.add(Op::Demote, {negation(s, condition)});
  });
}

void Builder::output(ExportTarget target, const std::array<Value, 4>& channels) {
  State::guarded(state_, [&](State& s) {
    std::array<Operand, 5> uses{Operand::immediate(target.number)};
    for (unsigned n = 0; n < channels.size(); ++n)
      uses[1 + n] = channels[n] ? s.unwrap(channels[n]) : s.fn.undef(s32);
    s.add(Op::Output, uses);
  });
}

}  // namespace gcnc
