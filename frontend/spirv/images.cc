// Sampling, fetching, storing and querying images and texel buffers. The IR's operations are the
// hardware's, so cube faces, layers and the oddities of each chip are worked out here.
#include <algorithm>

#include "gcnc/amdgcn/abi/registers.h"
#include "gcnc/frontend/spirv/translator.h"
#include "gcnc/ir/resources.h"

namespace gcnc::spirv {
namespace {

using enum spv::Op;
using spv::Dim;

// Fields of descriptors.
constexpr abi::RegisterField kBufferStride{16, 14};  // of the second dword
constexpr abi::RegisterField kLastLevel{16, 4};      // of the fourth; the samples' logarithm too

// Up to four dwords.
struct Coordinates {
  void add(Value value) { values[count++] = value; }
  Values all() const { return std::span(values).first(count); }
  Value& operator[](unsigned index) { return values[index]; }

  std::array<Value, 4> values;
  unsigned count = 0;
};

class ImageAccess {
 public:
  ImageAccess(Translator& t, const DataType& image, Value descriptor)
      : t_(t),
        out_(t.out),
        image_(image),
        axes_(image.dim == Dim::Dim1D || image.dim == Dim::Buffer ? 1
              : image.dim == Dim::Dim3D || image.dim == Dim::Cube ? 3
                                                                  : 2),
        isPadded_(image.dim == Dim::Dim1D && t.target.gen == isa::Gen::Gfx9),
        call_{.image = descriptor} {
    call_.access.space = AddressSpace::Global;
    call_.access.isNonUniform = t.mayIndexNonUniformly;
  }

  void sample(Value sampler) {
    const Opcode opcode = t_.opcode;
    const bool gathers = opcode == OpImageGather || opcode == OpImageDrefGather;
    const bool isProjective =
        opcode >= OpImageSampleProjImplicitLod && opcode <= OpImageSampleProjDrefExplicitLod;
    const bool compares = opcode == OpImageSampleDrefImplicitLod ||
                          opcode == OpImageSampleDrefExplicitLod ||
                          opcode == OpImageSampleProjDrefImplicitLod ||
                          opcode == OpImageSampleProjDrefExplicitLod || opcode == OpImageDrefGather;
    startSampling(sampler, image_.isArrayed);
    call_.op = gathers ? Op::ImageGather : Op::ImageSample;
    Coordinates position =
        operandAt(4, TypeKind::Float, axes_ + (image_.isArrayed || isProjective));
    if (compares) {
      call_.compare = operandAt(5, TypeKind::Float, 1)[0];
      call_.channels = 1;
    } else if (gathers) {
      call_.channels = 1U << (t_.constantAt(5) & 3);
    }
    readOptions(compares || gathers ? 6 : 5, TypeKind::Float);
    t_.require(!call_.bias || t_.isStage(ir::Convention::Pixel),
               "only a fragment shader has a level of detail to bias");
    if (isProjective) project(position);
    const bool hasLevel = call_.lod || gradients_[0].count != 0;
    if (!hasLevel && (gathers ? !call_.bias : !t_.isStage(ir::Convention::Pixel)))
      call_.lod = call_.minLod ? std::exchange(call_.minLod, {}) : out_.word(0);
    if (gathers && t_.resultType().scalarKind == TypeKind::Int && t_.target.gen < isa::Gen::Gfx9)
      shiftByHalfATexel(position);
    placeSample(position, image_.isArrayed);
    if (offsets_.empty()) return bindTexel(emit());

    // The last texel of a footprint is the one at its offset.
    t_.require(gathers, "only a gather takes four offsets");
    Coordinates texels;
    for (unsigned n = 0; n < 4; ++n) {
      call_.offset = packOffset(offsets_.subspan(size_t{2} * n, 2));
      texels.add(emit()[3]);
    }
    bindTexel(texels);
  }

  void queryLevel(Value sampler) {
    t_.require(t_.isStage(ir::Convention::Pixel), "only a fragment shader has implicit levels");
    startSampling(sampler, false);
    call_.op = Op::ImageLod;
    call_.channels = 0b11;
    placeSample(operandAt(4, TypeKind::Float, axes_), false);
    bindTexel(emit());
  }

  void read() {
    setQualifiers(t_.opcode == OpImageRead && image_.dim != Dim::SubpassData);
    readOptions(5, TypeKind::Int);
    placeTexel(4);
    bindTexel(access(Op::Load, {}));
  }

  void write() {
    setQualifiers(true);
    readOptions(4, TypeKind::Int);
    placeTexel(2);
    const DataType& type = *t_.dataAt(3).type;
    if (type.scalars > 4 ||
        (type.scalarKind != TypeKind::Int && type.scalarKind != TypeKind::Float))
      t_.rejectType(3);
    const Coordinates texel = operandAt(3, type.scalarKind, type.scalars);
    call_.channels = (1U << texel.count) - 1;
    access(Op::Store, std::array{out_.gather(texel.all())});
  }

  // Of an OpImageTexelPointer, as one value.
  Value locate() {
    if (image_.isMultisampled) sample_ = t_.dwordAt(5);
    placeTexel(4);
    return out_.gather(position_.all());
  }

  Value accessAtomically(Value coordinates, Op op, Values data, ir::MemoryAccess how) {
    how.space = AddressSpace::Global;
    how.isNonUniform = t_.mayIndexNonUniformly;
    call_.access = how;
    call_.channels = 1;
    call_.dim = dimOf(image_.isArrayed, false);
    position_.count = out_.typeOf(coordinates).count();
    out_.scatter(coordinates, s32, std::span(position_.values).first(position_.count));
    return access(op, data)[0];
  }

  void querySize() {
    if (image_.dim == Dim::Buffer) {
      std::array<Value, 4> dwords;
      out_.scatter(call_.image, s32, dwords);
      // On gfx8 the size is in bytes.
      if (t_.target.gen != isa::Gen::Gfx8) return bindTexel({{dwords[2]}, 1});
      const Value stride = out_.field(dwords[1], kBufferStride.shift, kBufferStride.width);
      return bindTexel({{out_.integer(Op::UDiv, dwords[2], stride)}, 1});
    }
    call_.lod = t_.opcode == OpImageQuerySizeLod ? t_.dwordAt(4) : out_.word(0);
    Coordinates size = measure();
    if (t_.opcode == OpImageQueryLevels) return bindTexel({{size[3]}, 1});
    if (isPadded_) size[1] = size[2];
    if (image_.dim == Dim::Cube) size[2] = out_.integer(Op::UDiv, size[2], 6);
    bindTexel(size);
  }

  void querySamples() {
    t_.require(image_.isMultisampled, "the image is not multisampled");
    std::array<Value, 8> dwords;
    out_.scatter(call_.image, s32, dwords);
    const Value logarithm = out_.field(dwords[3], kLastLevel.shift, kLastLevel.width);
    bindTexel({{out_.integer(Op::Shl, out_.word(1), logarithm)}, 1});
  }

 private:
  // Without a sampler, the faces of a cube are layers. On gfx9 a 1D image is one row of a 2D one.
  ImageDim dimOf(bool hasLayer, bool isSampled) const {
    using enum ImageDim;
    if (image_.dim == Dim::Cube) return isSampled ? Cube : D2Array;
    if (image_.dim == Dim::Dim3D) return D3;
    if (image_.dim == Dim::Dim1D && !isPadded_) return hasLayer ? D1Array : D1;
    hasLayer |= image_.dim == Dim::SubpassData;
    if (image_.isMultisampled) return hasLayer ? D2MsaaArray : D2Msaa;
    return hasLayer ? D2Array : D2;
  }

  // The first `count` components, in 32 bits each.
  Coordinates operandAt(uint32_t n, TypeKind kind, unsigned count) {
    const Data data = t_.numbers(n, kind);
    if (data.size() < count) t_.rejectType(n);
    Coordinates dwords;
    for (const Value value : data.values.first(count))
      dwords.add(kind == TypeKind::Float ? out_.resizeFloat(value, s32)
                                         : out_.resize(value, s32, data.type->isSigned));
    return dwords;
  }

  void readOptions(uint32_t n, TypeKind levelKind) {
    using enum spv::ImageOperandsShift;
    const uint32_t mask = n < t_.length ? t_.word(n++) : 0;
    const auto has = [&](spv::ImageOperandsShift bit) {
      return (mask >> static_cast<unsigned>(bit) & 1) != 0;
    };
    if (has(Bias)) call_.bias = operandAt(n++, TypeKind::Float, 1)[0];
    if (has(Lod)) call_.lod = operandAt(n++, levelKind, 1)[0];
    for (unsigned axis = 0; has(Grad) && axis < 2; ++axis)
      gradients_[axis] = operandAt(n++, TypeKind::Float, axes_);
    if (has(ConstOffset) || has(Offset)) offset_ = operandAt(n++, TypeKind::Int, axes_);
    if (has(ConstOffsets)) readOffsets(n++);
    if (has(Sample)) sample_ = t_.dwordAt(n++);
    if (has(MinLod)) call_.minLod = operandAt(n++, TypeKind::Float, 1)[0];
    if (has(MakeTexelAvailable) || has(MakeTexelVisible)) call_.access.ordering = Ordering::Relaxed;
    if (has(VolatileTexel)) call_.access.isVolatile = true;
    if (has(Offsets)) readOffsets(n + has(MakeTexelAvailable) + has(MakeTexelVisible));
    t_.require(has(Bias) + has(Lod) + has(Grad) <= 1, "the level of detail is given twice");
  }

  void readOffsets(uint32_t n) {
    const Data data = t_.dataAt(n);
    if (data.size() != 8 || withoutArrays(*data.type).scalarKind != TypeKind::Int) t_.rejectType(n);
    offsets_ = data.values;
  }

  void setQualifiers(bool isStorage) {
    call_.access = accessOf(isStorage ? t_.imageQualifiers : 0);
    call_.access.isNonUniform = t_.mayIndexNonUniformly;
    call_.access.isUnclobbered = !isStorage;
  }

  void startSampling(Value sampler, bool hasLayer) {
    t_.require(image_.dim != Dim::Buffer && image_.dim != Dim::SubpassData,
               "this image cannot be sampled");
    t_.beginFloats();
    call_.sampler = sampler;
    call_.dim = dimOf(hasLayer, true);
  }

  void project(Coordinates& position) {
    t_.require(!image_.isArrayed, "an image with layers cannot be sampled projectively");
    const Value divisor = position[--position.count];
    for (unsigned axis = 0; axis < axes_; ++axis)
      position[axis] = out_.fdiv(position[axis], divisor);
    if (call_.compare) call_.compare = out_.fdiv(call_.compare, divisor);
  }

  Coordinates measure() {
    ir::ImageCall query{.op = Op::ImageSize,
                        .dim = dimOf(image_.isArrayed, false),
                        .image = call_.image,
                        .lod = call_.op == Op::ImageGather ? out_.word(0) : call_.lod};
    query.access.isNonUniform = t_.mayIndexNonUniformly;
    Coordinates size{.count = 4};
    out_.scatter(ir::emitImageOp(out_, query).def(), s32, size.values);
    return size;
  }

  // Before gfx9, a gather of integers picks its texels as if it were not filtering.
  void shiftByHalfATexel(Coordinates& position) {
    if (image_.dim != Dim::Dim2D)
      t_.unsupported("before gfx9, a gather of integers is supported for 2D images only");
    Coordinates size = measure();
    for (unsigned axis = 0; axis < 2; ++axis) {
      const Value texel = out_.apply(Op::Rcp, out_.apply(Op::UIToFP, size[axis]));
      position[axis] = t_.real(texel).mad(-0.5, position[axis]);
    }
  }

  Value packOffset(Values offsets) {
    Value packed = out_.word(0);
    for (unsigned axis = 0; axis < offsets.size(); ++axis) {
      const Value field = out_.integer(Op::And, out_.resize(offsets[axis], s32), 0x3f);
      packed = out_.integer(Op::Or, packed, out_.integer(Op::Shl, field, uint64_t{8} * axis));
    }
    return t_.fn.constantOf(packed) == 0 ? Value() : packed;
  }

  void placeSample(Coordinates position, bool hasLayer) {
    const Value layer = hasLayer ? out_.apply(Op::FRint, position[axes_]) : Value();
    call_.offset = packOffset(offset_.all());
    if (image_.dim == Dim::Cube) return selectFace(position, layer);
    for (unsigned axis = 0; axis < axes_; ++axis) position_.add(position[axis]);
    if (isPadded_) {
      position_.add(out_.number(s32, 0.5));
      for (Coordinates& gradient : gradients_) {
        if (gradient.count != 0) gradient.add(out_.word(0));
      }
    }
    if (layer) position_.add(layer);
  }

  // The hardware wants coordinates from 1 to 2 on the face. `major` is twice the largest component.
  void selectFace(Coordinates& direction, Value layer) {
    const auto cube = [&](Op op) {
      return t_.real(out_.emit(op, s32, {direction[0], direction[1], direction[2]}));
    };
    const Real major = cube(Op::CubeMa);
    const Real face = cube(Op::CubeId);
    const Real scale = major.abs().apply(Op::Rcp);
    const std::array onFace{cube(Op::CubeSc), cube(Op::CubeTc)};
    for (const Real coordinate : onFace) position_.add(coordinate.mad(scale, 1.5));
    position_.add(layer ? t_.real(layer).max(0.0).mad(8.0, face) : face);

    for (Coordinates& gradient : gradients_) {
      if (gradient.count == 0) continue;
      const Value isX = face < 2.0;
      const Value isZ = face > 3.0;
      const Real sign = major.with(1.0).withSignOf(major);
      const auto byAxis = [&](Value ifX, Value ifY, Value ifZ) {
        return t_.real(out_.select(isX, ifX, out_.select(isZ, ifZ, ifY)));
      };
      const std::array mirrored{sign * gradient[0], sign * gradient[1], sign * gradient[2]};
      const Value down = out_.fneg(gradient[1]);
      const std::array moves{byAxis(-mirrored[2], gradient[0], mirrored[0]),
                             byAxis(down, mirrored[2], down)};
      const Real shrinks = byAxis(mirrored[0], mirrored[1], mirrored[2]) * scale * -2.0;
      gradient.count = 0;
      for (unsigned axis = 0; axis < 2; ++axis)
        gradient.add(onFace[axis].mad(shrinks, moves[axis]) * scale);
    }
  }

  void placeTexel(uint32_t n) {
    const bool isAttachment = image_.dim == Dim::SubpassData;
    const bool hasLayer = image_.isArrayed && image_.dim != Dim::Cube && !isAttachment;
    Coordinates position = operandAt(n, TypeKind::Int, axes_ + hasLayer);
    t_.require(!isAttachment || t_.isStage(ir::Convention::Pixel),
               "only a fragment shader has input attachments");
    t_.require(image_.isMultisampled == static_cast<bool>(sample_),
               "just a multisampled image takes a sample");
    for (unsigned axis = 0; axis < axes_; ++axis) {
      const Value more = isAttachment ? out_.apply(Op::FPToSI, t_.arguments.vgpr(kPositionX + axis))
                                      : offset_[axis];
      position_.add(more ? out_.integer(Op::Add, more, position[axis]) : position[axis]);
    }
    if (isPadded_) position_.add(out_.word(0));
    if (hasLayer) position_.add(position[axes_]);
    if (isAttachment)
      position_.add(readInput(t_, {static_cast<uint32_t>(spv::BuiltIn::Layer)}, s32));
    if (sample_) position_.add(sample_);
    call_.dim = dimOf(image_.isArrayed, false);
  }

  // `op` is what it would be on an address.
  Coordinates access(Op op, Values data) {
    const bool isAtomic = op == Op::AtomicRmw || op == Op::AtomicCmpXchg;
    if (image_.dim != Dim::Buffer) {
      call_.op = op == Op::Load        ? Op::ImageLoad
                 : op == Op::Store     ? Op::ImageStore
                 : op == Op::AtomicRmw ? Op::ImageAtomic
                                       : Op::ImageCmpXchg;
      if (!data.empty()) call_.data = data.back();
      if (data.size() == 2) call_.expected = data[0];
      return emit();
    }
    std::array<ir::Operand, 6> uses{call_.image, position_[0], out_.word(0), out_.word(0)};
    unsigned count = 4;
    if (!isAtomic) uses[count++] = ir::Operand::immediate(0);
    for (const Value value : data) uses[count++] = value;
    call_.access.isIndexed = true;
    call_.access.alignLog2 = 2;
    const Op bufferOp = op == Op::Load        ? Op::BufferLoadFormat
                        : op == Op::Store     ? Op::BufferStoreFormat
                        : op == Op::AtomicRmw ? Op::BufferAtomic
                                              : Op::BufferCmpXchg;
    ir::Inst& inst =
        out_.inst(bufferOp, op != Op::Store, std::span(uses).first(count), call_.access.toAux());
    if (op != Op::Store) out_.define(inst, 0, Type::vector(std::popcount(call_.channels), s32));
    return finish(inst);
  }

  Coordinates emit() {
    call_.coordinates = position_.all();
    call_.gradientsX = gradients_[0].all();
    call_.gradientsY = gradients_[1].all();
    ir::Inst& inst = ir::emitImageOp(out_, call_);
    if (const char* fault = ir::faultOf(inst.op, ir::imageModeOf(inst))) t_.invalid("{}", fault);
    return finish(inst);
  }

  Coordinates finish(ir::Inst& inst) {
    noteAccess(t_, inst);
    Coordinates texel;
    if (inst.defCount == 0) return texel;
    texel.count = out_.typeOf(inst.def()).count();
    out_.scatter(inst.def(), s32, std::span(texel.values).first(texel.count));
    return texel;
  }

  void bindTexel(Coordinates texel) {
    const DataType& type = t_.resultType();
    const bool isFloat = type.scalarKind == TypeKind::Float;
    t_.require((isFloat || type.scalarKind == TypeKind::Int) && type.scalars <= texel.count,
               "the instruction cannot have a result of this type");
    t_.bindEach([&](uint32_t n) {
      return isFloat ? out_.resizeFloat(texel[n], type.scalar)
                     : out_.resize(texel[n], type.scalar, type.isSigned);
    });
  }

  Translator& t_;
  Scalars& out_;
  const DataType& image_;
  const unsigned axes_;
  const bool isPadded_;
  ir::ImageCall call_;
  Coordinates position_;
  std::array<Coordinates, 2> gradients_;
  Coordinates offset_;
  Values offsets_;
  Value sample_;
};

Data handleAt(Translator& t, uint32_t n, TypeKind kind) {
  const Data data = t.dataAt(n);
  if (data.type->kind != kind) t.rejectType(n);
  return data;
}

void pointAtTexel(Translator& t) {
  Pointer pointer = t.pointerAt(3);
  if (pointer.space != Space::Handles || pointer.type->kind != TypeKind::Image) t.rejectType(3);
  const DataType& image = *pointer.type;
  if (image.element->scalar != s32) t.unsupported("atomic operations need an image of 32 bits");
  pointer.dynamic = ImageAccess(t, image, {}).locate();
  pointer.space = Space::Texel;
  pointer.type = image.element;
  t.require(!pointer.type->isComposite(), "a texel's type must be a scalar");
  t.bind(pointer);
}

}  // namespace

Value emitTexelAccess(Translator& t, const Pointer& texel, Op op, Values data,
                      ir::MemoryAccess access) {
  const DataType& image = withoutArrays(*texel.variable->type->element);
  return ImageAccess(t, image, loadDescriptor(t, texel, 0, image.scalar))
      .accessAtomically(texel.dynamic, op, data, access);
}

void translateImage(Translator& t) {
  switch (t.opcode) {
    case OpImageTexelPointer: return pointAtTexel(t);
    case OpSampledImage: {
      const Value parts[] = {handleAt(t, 3, TypeKind::Image)[0],
                             handleAt(t, 4, TypeKind::Sampler)[0]};
      return t.bind(t.scratch.copy<Value>(parts));
    }
    case OpImage: return t.bind(handleAt(t, 3, TypeKind::SampledImage)[0]);
    default: break;
  }
  const bool hasSampler =
      t.opcode == OpImageQueryLod || (t.opcode <= OpImageDrefGather && t.opcode != OpImageFetch);
  const Data handle = handleAt(t, t.opcode == OpImageWrite ? 1 : 3,
                               hasSampler ? TypeKind::SampledImage : TypeKind::Image);
  ImageAccess access(t, hasSampler ? *handle.type->element : *handle.type, handle[0]);
  switch (t.opcode) {
    case OpImageFetch:
    case OpImageRead: return access.read();
    case OpImageWrite: return access.write();
    case OpImageQueryLod: return access.queryLevel(handle[1]);
    case OpImageQuerySamples: return access.querySamples();
    case OpImageQuerySize:
    case OpImageQuerySizeLod:
    case OpImageQueryLevels: return access.querySize();
    default: return access.sample(handle[1]);
  }
}

}  // namespace gcnc::spirv
