// What an id can stand for. A composite is the list of its scalars, so taking one apart or putting
// one together makes no IR.
#pragma once

#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp11>

#include "gcnc/api/spirv.h"
#include "gcnc/ir/function.h"

namespace gcnc::spirv {

using ir::Value;
using Values = std::span<const Value>;

// docs/spirv.md states these.
inline constexpr uint32_t kMaxIdBound = 4'194'303;
inline constexpr uint32_t kMaxTypeDepth = 64;
inline constexpr uint32_t kMaxScalars = 1 << 16;  // of a value, or of a private variable
inline constexpr uint32_t kMaxValues = 1'000'000;
inline constexpr uint32_t kMaxSteps = 8'000'000;  // words translated, and scalars moved
inline constexpr uint32_t kMaxDistances = 8;      // for clipping and culling together
inline constexpr uint32_t kMaxPushConstantBytes = 256;

inline constexpr uint32_t kAbsent = UINT32_MAX;

// These are newer than the headers that we build with.
inline constexpr spv::Op kOpExtInstWithForwardRefs{4433};
inline constexpr spv::Op kOpConstantCompositeReplicate{4461};
inline constexpr spv::Op kOpSpecConstantCompositeReplicate{4462};
inline constexpr spv::Op kOpCompositeConstructReplicate{4463};
inline constexpr spv::ExecutionMode kMaximallyReconverges{6023};
inline constexpr spv::ExecutionMode kFastMathDefault{6028};

enum Qualifier : uint16_t {
  kBlock = 1 << 0,
  kBufferBlock = 1 << 1,
  kRowMajor = 1 << 2,
  kFlat = 1 << 3,
  kNoPerspective = 1 << 4,
  kCentroid = 1 << 5,
  kPerSample = 1 << 6,
  kNonWritable = 1 << 7,
  kCoherent = 1 << 8,
  kVolatile = 1 << 9,
  kAliased = 1 << 10,
  kNoContraction = 1 << 11,
};

// As it stands in the module; those of one id form a list.
struct Decoration {
  spv::Decoration kind;
  uint32_t operand;
  uint32_t member;  // or kAbsent
  const Decoration* next;
};

// Those of one id or member, together.
struct Decorations {
  void add(const Decoration& decoration);

  uint32_t location = kAbsent;
  uint32_t component = 0;
  uint32_t index = 0;
  uint32_t builtIn = kAbsent;
  uint32_t set = 0;
  uint32_t binding = 0;
  uint32_t specId = kAbsent;
  uint32_t offset = kAbsent;
  uint32_t arrayStride = 0;
  uint32_t matrixStride = 0;
  uint32_t roundingMode = kAbsent;
  uint16_t qualifiers = 0;
};

enum class TypeKind : uint8_t {
  Void,
  Bool,
  Int,
  Float,
  Address,  // a pointer to physical storage, which is a 64-bit scalar
  Vector,
  Matrix,
  Array,
  Struct,
  // The scalars of these three are their descriptors.
  Image,
  Sampler,
  SampledImage,
  Pointer,
  Function,
};

struct DataType;

struct Member {
  const DataType* type = nullptr;
  uint32_t firstScalar = 0;
  Decorations decorations;  // always with an offset
};

// Where the module gives no layout in memory, it has the natural one.
struct DataType {
  static constexpr uint32_t kHuge = 1 << 30;  // sizes stop growing here

  // A scalar, a vector or a matrix.
  bool isNumeric() const { return scalarKind != TypeKind::Void; }
  bool isHandle() const { return kind >= TypeKind::Image && kind <= TypeKind::SampledImage; }
  bool isComposite() const { return kind >= TypeKind::Vector && kind <= TypeKind::Struct; }
  bool isData() const { return kind != TypeKind::Void && kind < TypeKind::Pointer; }

  TypeKind kind = TypeKind::Void;
  TypeKind scalarKind = TypeKind::Void;
  uint8_t depth = 0;
  bool isSigned = false;
  bool hasArray = false;
  bool hasHandle = false;
  bool has64Bits = false;
  uint16_t qualifiers = 0;
  Type scalar;
  uint32_t count = 0;  // of elements, columns or members; zero for an array without a length
  uint32_t scalars = 0;
  uint32_t stride = 0;  // between the elements, or for a pointer's arithmetic
  uint32_t bytes = 0;
  uint32_t align = 1;
  const DataType* element = nullptr;  // or what it points to, samples or holds in a texel
  std::span<const Member> members;
  spv::StorageClass storage{};
  spv::Dim dim{};
  bool isArrayed = false;
  bool isMultisampled = false;
  mutable std::span<const Type> leaves;  // the type of each scalar: see Translator::leavesOf()
};

inline const DataType& withoutArrays(const DataType& type) {
  const DataType* inner = &type;
  while (inner->kind == TypeKind::Array) inner = inner->element;
  return *inner;
}

struct Data {
  Value operator[](size_t index) const { return values[index]; }
  uint32_t size() const { return values.size(); }

  const DataType* type = nullptr;
  Values values;
};

// What one scalar of a variable was last known to hold: see Flow.
struct Slot {
  Value value;  // none if it is undefined
  uint32_t block = 0;
  uint32_t lastWrite = 0;       // zero if it was never written
  uint32_t variable = kAbsent;  // in the IR, once a read has needed one
};

// Where one scalar of an input or an output goes.
struct Port {
  uint32_t builtIn = kAbsent;
  uint16_t location = 0;  // for a built-in, the scalar's index in it
  uint8_t component = 0;
  bool isFloat = false;
  bool isSigned = false;
  uint16_t qualifiers = 0;
};

enum class Space : uint8_t {
  // Offsets count scalars.
  Slots,
  Input,
  Stack,
  Table,  // constant data
  // Offsets count bytes.
  Shared,
  PushConstants,
  Buffer,
  Address,
  Handles,  // offsets are of the descriptor alone
  Texel,
};

struct Variable;

struct Pointer {
  const DataType* type = nullptr;  // what it points to
  Variable* variable = nullptr;    // null for an address
  Space space = Space::Slots;
  uint8_t alignLog2 = 4;  // of all but `offset`
  uint16_t qualifiers = 0;
  uint32_t offset = 0;
  Value dynamic;       // more offset; the rest of an address; or a texel's coordinates
  uint32_t reach = 0;  // in slots, `dynamic` is a multiple of the step and at most this
  uint32_t step = 0;
  uint32_t matrixStride = 0;
  uint32_t descriptorOffset = 0;  // from the binding's first
  Value dynamicDescriptorOffset;
  uint32_t descriptorArrays = 0;  // how many more indices choose the descriptor
};

// It is set up when it is first used.
struct Variable {
  uint32_t id = 0;
  uint32_t initializer = 0;
  const DataType* type = nullptr;  // of the pointer
  Decorations decorations;

  // What the survey of all functions found.
  bool isIndexed = false;  // by something other than a constant
  bool escapes = false;    // its pointer goes somewhere that may write to it
  uint32_t storeCount = 0;
  uint32_t storedConstant = 0;  // the id, if the last store fills it with one

  bool isSetUp = false;
  Pointer pointer;
  std::span<Slot> slots;
  std::span<Port> ports;
  uint32_t object = 0;  // a stack object or a global
  DescriptorBinding binding;
  std::array<Slot, 2> descriptors{};  // its first two, while they are at hand
};

// What each scalar takes in a stack object or a table.
inline uint32_t cellBytesOf(const Variable& variable) {
  return variable.type->element->has64Bits ? 8 : 4;
}

// Matrices that are multiplied only when it is known that no vector follows.
struct Product {
  static constexpr unsigned kMaxFactors = 6;

  std::array<Data, kMaxFactors> factors;
  unsigned count = 0;
};

struct Routine;
struct Label;

// A loop as the module has it, with the blocks that only lead out of it.
struct LoopConstruct {
  Label* header;
  const Label* merge;
  const LoopConstruct* outer;
  uint32_t subgroupOperations;  // how many had been translated before it
};

struct Label {
  Routine* routine = nullptr;
  uint32_t id = 0;
  uint32_t first = 0;  // the words of its first instruction and of its terminator
  uint32_t terminator = 0;
  uint32_t position = kAbsent;   // in Routine::order
  uint32_t lastLatch = kAbsent;  // the position of the last block that branches back to it

  // The rest is of the call that is being translated. Blocks have Flow's numbers.
  ir::Block* block = nullptr;  // once something branches to it
  uint32_t dominator = 0;
  uint32_t firstBlock = kAbsent;
  uint32_t lastBlock = kAbsent;         // stays absent if it runs on into the next label's code
  const LoopConstruct* loop = nullptr;  // the innermost
};

struct Routine {
  uint32_t word = 0;  // of OpFunction
  uint32_t labelCount = 0;
  Label* entry = nullptr;
  std::span<Label*> order;  // reverse postorder, from the first call on
  bool isActive = false;
};

struct Entry {
  enum class Kind : uint8_t {
    Undefined,
    Type,
    Data,
    Product,
    Pointer,
    Variable,
    Label,
    Routine,
    GlslSet,
    IgnoredSet,
    OtherSet,
  };

  Kind kind = Kind::Undefined;
  bool isWideInteger = false;  // so the literals of a switch on it take two words
  uint32_t word = 0;           // of the instruction that defines it
  uint32_t block = 0;          // Flow's number
  const DataType* type = nullptr;
  union {
    const Value* values = nullptr;
    const Product* product;
    const Pointer* pointer;
    Label* label;
    Routine* routine;
  };
  Variable* variable = nullptr;  // that it is, or that the survey saw it point into
  const Decoration* decorations = nullptr;
};

}  // namespace gcnc::spirv
