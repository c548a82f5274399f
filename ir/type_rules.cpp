#include "ir/type_rules.h"

#include <algorithm>
#include <cassert>
#include <numeric>
#include <utility>

#include "ir/indexing.h"

namespace tilefuzz::ir {
namespace {

struct ElementClass {
  std::string_view description;
  bool (*contains)(ElementType);
};

constexpr ElementClass kAny{"values", [](ElementType) { return true; }};
constexpr ElementClass kNumbers{"numbers", [](ElementType t) { return t != ElementType::Bool; }};
constexpr ElementClass kIntegers{"integers", isInteger};
constexpr ElementClass kFloats{"floats", isFloat};
constexpr ElementClass kBools{"bools", [](ElementType t) { return t == ElementType::Bool; }};
constexpr ElementClass kBits{"integers or bools", [](ElementType t) { return !isFloat(t); }};
constexpr ElementClass kDotOperands{"numbers of at most 32 bits", [](ElementType t) {
                                      return t != ElementType::Bool && byteSize(t) <= 4;
                                    }};

// The types that hardware has atomics for.
ElementClass atomicElements(Op op) {
  if (op == Op::AtomicAdd)
    return {"32- or 64-bit integers, or floats of 16 bits or more",
            [](ElementType t) { return byteSize(t) >= (isFloat(t) ? 2 : 4); }};
  if (op == Op::AtomicMin || op == Op::AtomicMax || op == Op::AtomicExch)
    return {"32- or 64-bit numbers", [](ElementType t) { return byteSize(t) >= 4; }};
  return {"32- or 64-bit integers", [](ElementType t) { return isInteger(t) && byteSize(t) >= 4; }};
}

bool isAssignable(const Node& target) {
  if (target.is(Op::Index) || target.is(Op::Field))
    return target[0].is(Op::Ref) && isAssignable(target[0]);
  return target.is(Op::Ref) && target.variable().role() == Role::Var;
}

// Checks one node. It keeps the first broken requirement, so that a rule reads as a list of them.
class Checker {
 public:
  Checker(Op op, const std::vector<Node>& operands, const Attributes& attributes)
      : op_(op), operands_(operands), attributes_(attributes) {}

  Result<Type> check() {
    Type type = infer();
    if (problem_) return std::unexpected(*problem_);
    return type;
  }

 private:
  template <class... Args>
  bool require(bool holds, fmt::format_string<Args...> format, Args&&... args) {
    if (!holds && !problem_) problem_ = Error{fmt::format(format, std::forward<Args>(args)...)};
    return !problem_;
  }
  // For messages that are costly to build.
  void requireType(bool holds, std::string_view wanted, const Type& got) {
    if (!holds) require(false, "{} needs {}, got {}", name(), wanted, toString(got));
  }

  [[nodiscard]] std::string name() const {
    if (op_ == Op::Cast) return "a cast";
    if (op_ == Op::Call) return attributes_.variable.name();
    if (op_ == Op::MakeRecord) return attributes_.record->name;
    if (op_ == Op::Update) return fmt::format("'{}='", infoOf(attributes_.combiner).spelling);
    const OpInfo& info = infoOf(op_);
    return info.syntax == Syntax::Call ? std::string(info.spelling)
                                       : fmt::format("'{}'", info.spelling);
  }

  [[nodiscard]] const Type& type(size_t position) const { return operands_[position].type(); }

  bool arity(size_t count) {
    return operands_.size() == count || require(false, "{} takes {} operand{}, got {}", name(),
                                                count, count == 1 ? "" : "s", operands_.size());
  }

  void value(const Type& got, ElementClass wanted) {
    requireType(got.isValue() && wanted.contains(got.element), wanted.description, got);
  }
  void scalar(const Type& got, ElementType element) {
    if (!got.isScalar() || got.element != element)
      requireType(false, fmt::format("a scalar {}", nameOf(element)), got);
  }
  bool tile(const Type& got, ElementClass wanted) {
    requireType(got.isTile(), "a tile", got);
    value(got, wanted);
    return !problem_;
  }
  void sameElement(const Type& a, const Type& b) {
    if (a.element != b.element)
      require(false, "{} needs operands of one type, got {} and {}; nothing converts by itself",
              name(), nameOf(a.element), nameOf(b.element));
  }

  Shape commonShape() {
    Shape shape;
    for (const Node& operand : operands_) {
      if (operand.shape().empty()) continue;
      std::optional<Shape> wider = broadcast(shape, operand.shape());
      if (wider)
        shape = std::move(*wider);
      else
        require(false, "{} cannot broadcast {} with {}", name(), toString(shape),
                toString(operand.shape()));
    }
    return shape;
  }

  // `from` can fill `to`, by broadcasting at most.
  void fits(const Type& from, const Type& to) {
    const bool holds =
        to.isRecord() ? from.record == to.record
                      : from.isValue() && from.element == to.element &&
                            (from.shape.empty() || broadcast(from.shape, to.shape) == to.shape);
    if (!holds) requireType(false, toString(to), from);
  }
  void exactly(const Type& from, const Type& to) {
    fits(from, to);
    if (from.shape != to.shape) requireType(false, toString(to), from);
  }

  void place(const Type& got) {
    requireType(got.isPlace(), "a buffer or view", got);
    require(!std::ranges::count(got.shape, kRunTimeExtent),
            "a buffer with a run-time extent must be indexed or sliced, as in a[offset +: size]");
  }
  void writablePlace(const Type& got) {
    place(got);
    require(got.access != launch::Access::In, "an 'in' buffer cannot be written");
  }
  void mask(size_t position) {
    fits(type(position), Type::value(ElementType::Bool, type(0).shape));
  }
  [[nodiscard]] Type loaded() const { return Type::value(type(0).element, type(0).shape); }

  Type elementwise(size_t count, ElementClass wanted, std::optional<ElementType> result = {}) {
    if (!arity(count)) return {};
    for (const Node& operand : operands_) value(operand.type(), wanted);
    if (count == 2 && infoOf(op_).rule != Rule::Shift) sameElement(type(0), type(1));
    return Type::value(result.value_or(type(0).element), commonShape());
  }

  Type literal() {
    const bool holdsFloat = std::holds_alternative<double>(attributes_.number);
    require(holdsFloat == isFloat(attributes_.element), "this literal cannot be of type {}",
            nameOf(attributes_.element));
    return Type::value(attributes_.element);
  }

  Type bitcast() {
    Type result = elementwise(1, kNumbers, attributes_.element);
    if (problem_) return result;
    require(result.element != ElementType::Bool &&
                byteSize(result.element) == byteSize(type(0).element),
            "bitcast needs numbers of one size, got {} and {}", nameOf(result.element),
            nameOf(type(0).element));
    return result;
  }

  Type lazy() {
    for (const Node& operand : operands_)
      require(!operand.type().isTile(), "{} takes scalars; for tiles use {}", name(),
              op_ == Op::Ternary ? "select(c, a, b)" : "'&' and '|'");
    if (op_ != Op::Ternary) return elementwise(2, kBools);
    scalar(type(0), ElementType::Bool);
    if (!type(1).isRecord()) return select();
    exactly(type(2), type(1));
    return type(1);
  }

  Type select() {
    if (!arity(3)) return {};
    value(type(0), kBools);
    value(type(1), kAny);
    value(type(2), kAny);
    sameElement(type(1), type(2));
    return Type::value(type(1).element, commonShape());
  }

  Type shaped(ElementType element, const Shape& shape) {
    require(!shape.empty() && std::ssize(shape) <= kMaxRank, "a tile has rank 1 to {}", kMaxRank);
    require(std::ranges::all_of(shape, [](int64_t extent) { return extent > 0; }),
            "an extent must be at least 1");
    return Type::value(element, shape);
  }

  Type transpose() {
    if (!arity(1) || !tile(type(0), kAny)) return {};
    Shape axes(type(0).rank());
    std::iota(axes.begin(), axes.end(), 0);
    if (!require(std::ranges::is_permutation(axes, attributes_.ints),
                 "transpose needs each of the tile's {} axes once", axes.size()))
      return {};
    Shape shape;
    for (const int64_t axis : attributes_.ints) shape.push_back(type(0).shape[axis]);
    return Type::value(type(0).element, shape);
  }

  Type reshape() {
    if (!arity(1) || !tile(type(0), kAny)) return {};
    Type result = shaped(type(0).element, attributes_.ints);
    require(cellCount(result.shape) == cellCount(type(0).shape),
            "reshape needs equal numbers of elements, got {} and {}", cellCount(type(0).shape),
            cellCount(result.shape));
    return result;
  }

  Type alongAxis() {
    if (!arity(1) || !tile(type(0), kNumbers)) return {};
    const int64_t axis = attributes_.ints.at(0);
    if (!require(axis >= 0 && axis < type(0).rank(), "a tile of rank {} has no axis {}",
                 type(0).rank(), axis))
      return {};
    Type result = loaded();
    if (infoOf(op_).rule == Rule::Reduce) result.shape.erase(result.shape.begin() + axis);
    if (op_ == Op::ReduceOwn) result.shape[axis] = attributes_.ints.at(1);
    return result;
  }

  Type dot() {
    if (!arity(2)) return {};
    for (const Node& operand : operands_) {
      tile(operand.type(), kDotOperands);
      requireType(operand.type().rank() == 2, "tiles of rank 2", operand.type());
    }
    sameElement(type(0), type(1));
    if (problem_) return {};
    require(type(0).shape[1] == type(1).shape[0], "dot needs equal inner extents, got {} and {}",
            type(0).shape[1], type(1).shape[0]);
    return Type::value(isFloat(type(0).element) ? ElementType::F32 : ElementType::I32,
                       {type(0).shape[0], type(1).shape[1]});
  }

  Type index() {
    Result<Indexing> indexing = analyseIndex(operands_);
    if (!indexing) {
      problem_ = indexing.error();
      return {};
    }
    Type result = type(0);
    result.shape = std::move(indexing->shape);
    result.layout = {};
    return result;
  }

  Type slice() {
    requireType(type(0).isScalar() && isInteger(type(0).element), "an integer offset", type(0));
    require(attributes_.ints.at(0) > 0, "a slice's size must be at least 1");
    return {};
  }

  Type load() {
    if (!arity(op_ == Op::Load ? 1 : 3)) return {};
    place(type(0));
    if (op_ == Op::MaskedLoad) {
      mask(1);
      fits(type(2), loaded());
    }
    return loaded();
  }

  Type atomic() {
    if (!arity(op_ == Op::AtomicCas ? 3 : 2)) return {};
    writablePlace(type(0));
    value(loaded(), atomicElements(op_));
    for (size_t i = 1; i < operands_.size(); ++i) fits(type(i), loaded());
    return loaded();
  }

  Type call() {
    const Variable& function = attributes_.variable;
    if (!arity(function.arguments().size())) return {};
    for (size_t i = 0; i < operands_.size(); ++i) exactly(type(i), function.arguments()[i].type());
    return function.type();
  }

  Type makeRecord() {
    if (!arity(attributes_.record->fields.size())) return {};
    for (size_t i = 0; i < operands_.size(); ++i)
      scalar(type(i), attributes_.record->fields[i].element);
    return Type::of(attributes_.record);
  }

  Type field() {
    requireType(type(0).isRecord(), "a record", type(0));
    const auto position = static_cast<size_t>(attributes_.ints.at(0));
    if (problem_ || !require(position < type(0).record->fields.size(), "there is no such field"))
      return {};
    return Type::value(type(0).record->fields[position].element);
  }

  void view() {
    requireType(type(0).isPlace() && type(0).rank() > 0, "a slice of a buffer or view", type(0));
    place(type(0));
    const Type& declared = attributes_.variable.type();
    require(declared.kind == type(0).kind && declared.element == type(0).element &&
                declared.shape == type(0).shape,
            "a view has the type of its slice");
    if (!operands_[0].is(Op::Index)) return;
    for (const Node& part : operands_[0].operands())
      require(!part.type().isTile() && !part.is(Op::NewAxis),
              "a view takes only integers and slices");
  }

  void assign() {
    if (type(0).isPlace())
      writablePlace(type(0));
    else
      require(isAssignable(operands_[0]), "only a buffer, a view or a 'var' can be assigned");
    if (op_ == Op::Assign) return fits(type(1), type(0).isPlace() ? loaded() : type(0));
    const Node old = type(0).isPlace() ? Node(Op::Load, {operands_[0]}) : operands_[0];
    const Result<Type> combined = inferType(attributes_.combiner, {old, operands_[1]}, {});
    if (combined)
      fits(*combined, loaded());
    else
      require(false, "{}", combined.error().message);
  }

  void maskedStore() {
    if (!arity(3)) return;
    writablePlace(type(0));
    fits(type(1), loaded());
    mask(2);
  }

  void loop() {
    value(type(0), kIntegers);
    for (size_t i = 0; i < 3; ++i) scalar(type(i), attributes_.variable.type().element);
    require(operands_[2].integer() != 0, "a loop's step cannot be 0");
  }

  void checkStatement() {
    switch (infoOf(op_).rule) {
      case Rule::Bind:
        return op_ == Op::Let ? exactly(type(0), attributes_.variable.type())
                              : fits(type(0), attributes_.variable.type());
      case Rule::View: return view();
      case Rule::Assign: return assign();
      case Rule::MaskedStore: return maskedStore();
      case Rule::Eval:
        require(isAtomic(operands_[0].op()) || operands_[0].is(Op::Call),
                "this value is not used; a statement assigns or calls");
        return;
      case Rule::Branch: return scalar(type(0), ElementType::Bool);
      case Rule::For: return loop();
      case Rule::Function: return exactly(type(1), attributes_.variable.type());
      default: return;
    }
  }

  Type infer() {
    switch (infoOf(op_).rule) {
      case Rule::Literal: return literal();
      case Rule::Ref: return attributes_.variable.type();
      case Rule::Id: return Type::value(ElementType::I32);
      case Rule::Numeric1: return elementwise(1, kNumbers);
      case Rule::Integer1: return elementwise(1, kIntegers);
      case Rule::Float1: return elementwise(1, kFloats);
      case Rule::Bool1: return elementwise(1, kBools);
      case Rule::Cast: return elementwise(1, kAny, attributes_.element);
      case Rule::Bitcast: return bitcast();
      case Rule::Numeric2: return elementwise(2, kNumbers);
      case Rule::Integer2:
      case Rule::Shift: return elementwise(2, kIntegers);
      case Rule::Bitwise: return elementwise(2, kBits);
      case Rule::Equality: return elementwise(2, kAny, ElementType::Bool);
      case Rule::Order: return elementwise(2, kNumbers, ElementType::Bool);
      case Rule::Logical:
      case Rule::Ternary: return lazy();
      case Rule::Select: return select();
      case Rule::Arange: return shaped(ElementType::I32, attributes_.ints);
      case Rule::Transpose: return transpose();
      case Rule::Reshape: return reshape();
      case Rule::Reduce:
      case Rule::Scan:
      case Rule::Partial: return alongAxis();
      case Rule::Dot: return dot();
      case Rule::Index: return index();
      case Rule::Slice: return slice();
      case Rule::Part: return {};
      case Rule::Load:
      case Rule::MaskedLoad: return load();
      case Rule::Atomic: return atomic();
      case Rule::Call: return call();
      case Rule::MakeRecord: return makeRecord();
      case Rule::Field: return field();
      case Rule::Block:
      case Rule::Bind:
      case Rule::Shared:
      case Rule::View:
      case Rule::Assign:
      case Rule::MaskedStore:
      case Rule::Eval:
      case Rule::Branch:
      case Rule::For:
      case Rule::Marker:
      case Rule::Function: checkStatement(); return {};
      case Rule::Broadcast:
        fits(type(0), Type::value(type(0).element, attributes_.ints));
        [[fallthrough]];
      case Rule::Reinterpret: return Type::value(type(0).element, attributes_.ints);
      case Rule::Same: return loaded();
      case Rule::At: return {type(0).kind, type(0).element, attributes_.ints, type(0).access};
      case Rule::Pack: return Type::value(type(0).element, {std::ssize(operands_)});
      case Rule::Lanes: return Type::value(ElementType::U32);
      case Rule::LoadMatrix:
        return Type::value(type(0).element,
                           {attributes_.ints.at(0) * 4 / byteSize(type(0).element)});
    }
    std::unreachable();
  }

  Op op_;
  const std::vector<Node>& operands_;
  const Attributes& attributes_;
  std::optional<Error> problem_;
};

}  // namespace

Result<Type> inferType(Op op, const std::vector<Node>& operands, const Attributes& attributes) {
  for (const Node& operand : operands)
    if (!operand.type().isValid()) return failure("an operand has no type");
  return Checker(op, operands, attributes).check();
}

}  // namespace tilefuzz::ir
