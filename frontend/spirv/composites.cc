// Composites: moving their scalars about, and products of vectors and matrices.
#include <algorithm>

#include "gcnc/frontend/spirv/translator.h"

namespace gcnc::spirv {
namespace {

using enum spv::Op;

struct Part {
  const DataType* type;
  uint32_t firstScalar = 0;
};

// Follows the literal indices from word `first` on.
Part partOf(const Translator& t, const DataType& whole, uint32_t first) {
  Part part{&whole};
  for (uint32_t n = first; n < t.length; ++n) {
    const DataType& type = *part.type;
    const uint32_t index = t.word(n);
    t.require(type.isComposite() && index < type.count, "an index is outside its composite");
    const bool isStruct = type.kind == TypeKind::Struct;
    part.type = isStruct ? type.members[index].type : type.element;
    part.firstScalar += isStruct ? type.members[index].firstScalar : index * part.type->scalars;
  }
  return part;
}

void construct(Translator& t) {
  const DataType& type = t.resultType();
  const std::span<Value> values = t.fresh(type.scalars);
  uint32_t filled = 0;
  for (uint32_t n = 3; n < t.length; ++n) {
    const Data part = t.dataAt(n);
    t.require(part.size() <= values.size() - filled, "the composite has too many parts");
    if (type.isNumeric() && !(part.type->isNumeric() && part.type->scalar == type.scalar))
      t.rejectType(n);
    for (const Value value : part.values) values[filled++] = value;
  }
  t.require(filled == values.size(), "the composite has too few parts");
  t.bind(values);
}

void insert(Translator& t) {
  const Values whole = t.operand(4, t.resultType());
  const Part part = partOf(t, t.resultType(), 5);
  const std::span<Value> values = t.fresh(whole.size());
  std::ranges::copy(whole, values.begin());
  std::ranges::copy(t.operand(3, *part.type), values.begin() + part.firstScalar);
  t.bind(values);
}

Values vectorAt(Translator& t, uint32_t n) {
  const Data data = t.dataAt(n);
  if (data.type->kind != TypeKind::Vector || data.type->scalar != t.resultType().scalar)
    t.rejectType(n);
  return data.values;
}

void shuffle(Translator& t) {
  const Values a = vectorAt(t, 3);
  const Values b = vectorAt(t, 4);
  t.bindEach([&](uint32_t n) {
    const uint32_t index = t.word(5 + n);
    if (index == UINT32_MAX) return t.fn.undef(t.fn.typeOf(a[0]));
    t.require(index < a.size() + b.size(), "an index is outside both vectors");
    return index < a.size() ? a[index] : b[index - a.size()];
  });
}

void accessComponent(Translator& t) {
  const Values vector = vectorAt(t, 3);
  const bool inserts = t.opcode == OpVectorInsertDynamic;
  const Value index = t.dwordAt(4 + inserts);
  const auto isAt = [&](uint32_t n) { return t.out.compare(IntPredicate::Eq, index, n); };
  if (inserts) {
    t.operand(3, t.resultType());
    const Value component = t.operand(4, *t.dataAt(3).type->element)[0];
    return t.bindEach([&](uint32_t n) { return t.out.select(isAt(n), component, vector[n]); });
  }
  Value result = vector[0];
  for (uint32_t n = 1; n < vector.size(); ++n) result = t.out.select(isAt(n), vector[n], result);
  t.bind(result);
}

void transpose(Translator& t) {
  const Data a = t.dataAt(3);
  if (a.type->kind != TypeKind::Matrix || a.size() != t.resultType(TypeKind::Float).scalars)
    t.rejectType(3);
  const uint32_t columns = a.type->count;
  t.bindEach([&](uint32_t n) { return a[n % columns * a.type->element->count + n / columns]; });
}

void copy(Translator& t) {
  if (t.resultType().kind == TypeKind::Pointer) return t.bind(t.pointerAt(3));
  t.bind(t.operand(3, t.resultType()));
}

uint32_t rowsOf(const Data& matrix) { return matrix.type->element->count; }

// `right` has any number of columns.
Values multiply(Translator& t, const Data& left, Values right) {
  const uint32_t rows = rowsOf(left);
  const uint32_t inner = left.type->count;
  const std::span<Value> result = t.fresh(right.size() / inner * rows);
  for (uint32_t n = 0; n < result.size(); ++n)
    result[n] =
        t.out.dot(&left.values[n % rows], rows, right.subspan(size_t{n} / rows * inner, inner));
  return result;
}

Values multiplyFromLeft(Translator& t, Values vector, const Data& matrix) {
  const std::span<Value> result = t.fresh(matrix.type->count);
  for (uint32_t n = 0; n < result.size(); ++n)
    result[n] = t.out.dot(matrix.values.subspan(n * vector.size(), vector.size()), vector);
  return result;
}

// Vulkan lets products be regrouped, and a vector takes each matrix at a quarter of the cost.
Product factorsAt(Translator& t, uint32_t n, unsigned most) {
  const Entry& entry = t.available(t.word(n));
  const bool isOpen =
      entry.kind == Entry::Kind::Product && t.out.isLoose() && entry.product->count <= most;
  const Product product = isOpen ? *entry.product : Product{{t.dataAt(n)}, 1};
  const DataType& type = *product.factors[0].type;
  if (type.kind != TypeKind::Matrix || type.scalar != t.resultType().scalar) t.rejectType(n);
  return product;
}

uint32_t columnsOf(const Product& product) {
  return product.factors[product.count - 1].type->count;
}

void multiplyMatrices(Translator& t, const DataType& type) {
  Product product = factorsAt(t, 3, Product::kMaxFactors - 1);
  const Product right = factorsAt(t, 4, Product::kMaxFactors - product.count);
  t.require(type.kind == TypeKind::Matrix && columnsOf(product) == rowsOf(right.factors[0]) &&
                type.count == columnsOf(right) && type.element->count == rowsOf(product.factors[0]),
            "the sizes of the matrices do not agree");
  for (unsigned n = 0; n < right.count; ++n) product.factors[product.count++] = right.factors[n];
  if (!t.out.isLoose()) return t.bind(multiplyOut(t, product));
  t.define(t.word(2), Entry::Kind::Product, &type).product = t.scratch.make<Product>(product);
}

}  // namespace

void translateComposite(Translator& t) {
  switch (t.opcode) {
    case OpUndef:
    case OpConstantNull: {
      if (t.resultType().kind == TypeKind::Pointer)
        t.unsupported("a pointer is null or undefined; VariablePointers is not supported");
      const std::span<const Type> leaves = t.leavesOf(t.resultType());
      return t.bindEach([&](uint32_t n) {
        const bool isUndefined = t.opcode == OpUndef || leaves[n].isVector();
        return isUndefined ? t.fn.undef(leaves[n]) : t.fn.constant(leaves[n], 0);
      });
    }
    case OpCompositeExtract: {
      const Data whole = t.dataAt(3);
      const Part part = partOf(t, *whole.type, 4);
      return t.bind(whole.values.subspan(part.firstScalar, part.type->scalars));
    }
    case OpCompositeConstruct: return construct(t);
    case OpCompositeInsert: return insert(t);
    case OpVectorShuffle: return shuffle(t);
    case OpVectorExtractDynamic:
    case OpVectorInsertDynamic: return accessComponent(t);
    case OpTranspose: return transpose(t);
    default: return copy(t);
  }
}

void translateReplication(Translator& t) {
  const Data part = t.dataAt(3);
  t.require(t.resultType().isComposite() && part.size() != 0, "the result must be a composite");
  t.bindEach([&](uint32_t n) { return part[n % part.size()]; });
}

void translateSelect(Translator& t) {
  const Values a = t.operand(4, t.resultType());
  const Values b = t.operand(5, t.resultType());
  const Data conditions = t.numbers(3, TypeKind::Bool);
  if (conditions.size() != 1 && conditions.size() != a.size()) t.rejectType(3);
  t.bindEach(
      [&](uint32_t n) { return t.out.select(conditions[n % conditions.size()], a[n], b[n]); });
}

Values multiplyOut(Translator& t, const Product& product) {
  Values result = product.factors[product.count - 1].values;
  for (unsigned n = product.count - 1; n-- > 0;) result = multiply(t, product.factors[n], result);
  return result;
}

void translateMatrixArithmetic(Translator& t) {
  const DataType& type = t.resultType(TypeKind::Float);
  t.beginFloats();
  if (t.opcode == OpMatrixTimesMatrix) return multiplyMatrices(t, type);
  if (t.opcode == OpDot || t.opcode == OpOuterProduct) {
    const Values a = vectorAt(t, 3);
    const Values b = vectorAt(t, 4);
    t.require(t.opcode == OpDot ? a.size() == b.size() : a.size() * b.size() == type.scalars,
              "the sizes of the vectors do not agree");
    if (t.opcode == OpDot) return t.bind(t.out.dot(a, b));
    return t.bindEach([&](uint32_t n) { return t.out.fmul(a[n % a.size()], b[n / a.size()]); });
  }
  const bool isVectorFirst = t.opcode == OpVectorTimesMatrix;
  Values vector = vectorAt(t, isVectorFirst ? 3 : 4);
  const Product product = factorsAt(t, isVectorFirst ? 4 : 3, Product::kMaxFactors);
  t.require(vector.size() == (isVectorFirst ? rowsOf(product.factors[0]) : columnsOf(product)),
            "the sizes of the matrix and the vector do not agree");
  for (unsigned n = 0; n < product.count; ++n) {
    vector = isVectorFirst ? multiplyFromLeft(t, vector, product.factors[n])
                           : multiply(t, product.factors[product.count - 1 - n], vector);
  }
  t.bind(vector);
}

}  // namespace gcnc::spirv
