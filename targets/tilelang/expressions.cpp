#include "targets/tilelang/expressions.h"

#include <fmt/format.h>
#include <llvm/ADT/APFloat.h>

#include <algorithm>
#include <cmath>

#include "ir/build.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"

namespace tilefuzz::targets::tilelang {
namespace {

using namespace ir;
using enum ElementType;

// Python's, from the loosest.
enum class Binding : uint8_t {
  Choice,
  Or,
  And,
  Not,
  Compare,
  BitOr,
  BitXor,
  BitAnd,
  Shift,
  Sum,
  Product,
  Prefix,
  Atom
};

struct Text {
  std::string text;
  Binding binding = Binding::Atom;

  [[nodiscard]] std::string within(Binding least) const {
    return binding < least ? "(" + text + ")" : text;
  }
};

Binding tighter(Binding binding) { return static_cast<Binding>(std::to_underlying(binding) + 1); }

// TileLang folds constants in double precision, so a literal must arrive rounded.
double rounded(double value, ElementType element) {
  using llvm::APFloat;
  const llvm::fltSemantics& format = element == F16      ? APFloat::IEEEhalf()
                                     : element == BF16   ? APFloat::BFloat()
                                     : element == F32    ? APFloat::IEEEsingle()
                                     : element == F8E4M3 ? APFloat::Float8E4M3FN()
                                     : element == F8E5M2 ? APFloat::Float8E5M2()
                                                         : APFloat::IEEEdouble();
  APFloat number(value);
  bool inexact = false;
  number.convert(format, APFloat::rmNearestTiesToEven, &inexact);
  return number.convertToDouble();
}

// Python's own numbers are TileLang's int32 and float32.
Text literalText(const Expr& literal, bool typed) {
  const ElementType element = literal.element();
  const std::string dtype = dtypeOf(element);
  std::string digits;
  if (element == Bool) {
    digits = literal.integer() == 0 ? "False" : "True";
  } else if (literal.integer()) {
    digits = fmt::format("{}", *literal.integer());
  } else {
    const double value = rounded(std::get<double>(literal.attributes().number), element);
    if (std::isinf(value))
      return {fmt::format("{}T.infinity({})", value < 0 ? "-" : "", dtype), Binding::Prefix};
    digits = fmt::format("{}", value);
    if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  }
  if (typed || (element != I32 && element != F32 && element != Bool))
    return {fmt::format("{}({})", dtype, digits)};
  return {digits, digits.starts_with('-') ? Binding::Prefix : Binding::Atom};
}

// Whether it may be evaluated where the program would have skipped it. Global loads are guarded.
bool isHarmless(const Expr& value) {
  return !contains(value, [](const Node& node) {
    if (node.is(Op::Index)) return !node.type().isGlobal();
    const bool divides = node.is(Op::Div) || node.is(Op::Rem) || node.is(Op::FloorDiv) ||
                         node.is(Op::FloorMod) || node.is(Op::CeilDiv);
    return divides && !node[1].is(Op::Literal);
  });
}

class Printer {
 public:
  explicit Printer(Writer& writer) : writer_(writer) {}

  Text typed(const Expr& value) {
    return value.is(Op::Literal) ? literalText(value, true) : print(value);
  }

  Text print(const Expr& value) {
    if (const std::optional<ElementType> wide = widerType(value)) return print(widen(value, *wide));
    if (isAtomic(value.op())) return atomic(value);
    switch (value.op()) {
      case Op::Literal: return literalText(value, false);
      case Op::Ref: return reference(value.variable());
      case Op::Thread: return {"tx"};
      case Op::BlockX: return {"bx"};
      case Op::BlockY: return {"by"};
      case Op::BlockZ: return {"bz"};
      case Op::Index: return cell(value);
      case Op::Load: return load(value[0]);
      case Op::MaskedLoad: return print(Expr(Op::Ternary, {value[1], read(value[0]), value[2]}));
      case Op::Call: return call(writer_.names.of(value.variable()), value.operands());
      case Op::Cast: return conversion(value[0], value.element());
      case Op::Bitcast:
        return {
            fmt::format("T.reinterpret({}, {})", typed(value[0]).text, dtypeOf(value.element()))};
      case Op::Ternary:
      case Op::Select: return choice(value);
      case Op::LogicalAnd:
      case Op::LogicalOr: return logical(value);
      default: return value.size() == 1 ? unary(value) : binary(value);
    }
  }

 private:
  // 8-bit floats only hold numbers. Narrow integers compute, unless blame asks otherwise.
  [[nodiscard]] std::optional<ElementType> widerType(const Expr& value) const {
    if (!isElementwise(value.op()) || value.is(Op::Cast) || value.is(Op::Bitcast) ||
        value.size() > 2)
      return std::nullopt;
    const ElementType element = value[0].element();
    if (isFloat8(element)) return F32;
    if (!isInteger(element) || byteSize(element) >= 4 ||
        writer_.settings.uses(feature::kNarrowArithmetic))
      return std::nullopt;
    return isSigned(element) ? I32 : U32;
  }

  static Expr widen(const Expr& value, ElementType wide) {
    std::vector<Expr> operands;
    for (const Expr& operand : value.operands()) operands.push_back(cast(operand, wide));
    return cast(value.withOperands(std::move(operands)), value.element());
  }

  Text reference(const Variable& variable) {
    if (writer_.signs.isAxis(variable)) return {variable.name()};
    const bool isLocal = variable.role() == Role::Var && variable.type().isScalar() &&
                         writer_.settings.is("variables", "local");
    return {writer_.names.of(variable) + (isLocal ? "[0]" : "")};
  }

  Text cell(const Expr& place) {
    std::vector<std::string> parts;
    for (size_t i = 1; i < place.size(); ++i) {
      const bool keepsType = place[i].element() == I64;
      parts.push_back(print(keepsType ? place[i] : cast(place[i], I32)).text);
    }
    return {fmt::format("{}[{}]", print(place[0]).text, fmt::join(parts, ", "))};
  }

  Text load(const Expr& place) {
    const std::optional<Expr> guard = guardFor(writer_, place, inAtomic_);
    if (!guard) return cell(place);
    return {fmt::format("T.if_then_else({}, {}, {})", print(*guard).text, cell(place).text,
                        typed(*writer_.paddingOf(baseOf(place))).text)};
  }

  Text call(std::string_view callee, const std::vector<Expr>& arguments) {
    std::vector<std::string> texts;
    texts.reserve(arguments.size());
    for (const Expr& each : arguments)
      texts.push_back((each.element() == I32 ? print(each) : typed(each)).text);
    return {fmt::format("{}({})", callee, fmt::join(texts, ", "))};
  }

  Text atomic(const Expr& value) {
    // TileLang's guard for a load in an operand skips the whole atomic.
    inAtomic_ = true;
    std::string operands;
    for (size_t i = 1; i < value.size(); ++i) operands += ", " + typed(value[i]).text;
    const std::string place = cell(value[0]).text;
    if (value.is(Op::AtomicAdd) || value.is(Op::AtomicMin) || value.is(Op::AtomicMax))
      return {fmt::format("T.{}({}{}, return_prev=True)", value.info().spelling, place, operands)};
    const std::string_view name = value.info().name.substr(std::string_view("Atomic").size());
    return {fmt::format(R"(T.call_extern({}, "atomic{}", T.access_ptr({}, "rw"){}))",
                        dtypeOf(value.element()), value.is(Op::AtomicCas) ? "CAS" : name, place,
                        operands)};
  }

  Text conversion(const Expr& value, ElementType to) {
    const ElementType from = value.element();
    if (to == Bool) return print(Expr(Op::Ne, {value, literal(0, from)}));
    // CUDA converts 8-bit floats from and to these alone.
    const auto isPartner = [](ElementType each) {
      return each == F16 || each == BF16 || each == F32 || each == I32;
    };
    if ((isFloat8(from) && !isPartner(to)) || (isFloat8(to) && !isPartner(from)))
      return conversion(cast(value, F32), to);
    return {fmt::format("T.cast({}, {})", typed(value).text, dtypeOf(to))};
  }

  Text choice(const Expr& value) {
    const Settings& settings = writer_.settings;
    if (settings.is("choice", "python"))
      return {fmt::format("{} if {} else {}", typed(value[1]).within(Binding::Or),
                          print(value[0]).within(Binding::Or), typed(value[2]).text),
              Binding::Choice};
    // T.Select evaluates both arms, and the guard of a load in one may rely on the condition.
    const auto isPlain = [](const Expr& arm) {
      return arm.effects() == Effects::Pure && isHarmless(arm);
    };
    const bool selects = settings.is("choice", "select") &&
                         (value.is(Op::Select) || (isPlain(value[1]) && isPlain(value[2])));
    return call(selects ? "T.Select" : "T.if_then_else", value.operands());
  }

  // TileLang's `and` and `or` do not promise to skip their second operand.
  Text logical(const Expr& value) {
    const bool both = value.is(Op::LogicalAnd);
    if (isHarmless(value[1])) return print(Expr(both ? Op::And : Op::Or, value.operands()));
    return call("T.if_then_else",
                {value[0], both ? value[1] : boolean(true), both ? boolean(false) : value[1]});
  }

  Text unary(const Expr& value) {
    const bool wraps = isUnsigned(value.element());
    switch (value.op()) {
      case Op::Not: return {"not " + print(value[0]).within(Binding::Not), Binding::Not};
      case Op::BitNot: return {"~" + typed(value[0]).within(Binding::Atom), Binding::Prefix};
      case Op::Neg:
        if (wraps) return print(Expr(Op::Sub, {literal(0, value.element()), value[0]}));
        return {"-" + typed(value[0]).within(Binding::Atom), Binding::Prefix};
      default: return {fmt::format("T.{}({})", value.info().spelling, typed(value[0]).text)};
    }
  }

  Text infix(const Expr& left, std::string_view sign, const Expr& right, Binding binding) {
    const Text first = right.is(Op::Literal) ? typed(left) : print(left);
    // Python would chain two comparisons.
    const Binding least = binding == Binding::Compare ? tighter(binding) : binding;
    return {
        fmt::format("{} {} {}", first.within(least), sign, print(right).within(tighter(binding))),
        binding};
  }

  Text ofBooleans(const Expr& value) {
    if (value.is(Op::And)) return infix(value[0], "and", value[1], Binding::And);
    if (value.is(Op::Or)) return infix(value[0], "or", value[1], Binding::Or);
    return print(
        Expr(value.is(Op::Eq) ? Op::Eq : Op::Ne, {cast(value[0], I32), cast(value[1], I32)}));
  }

  // `//` and `%` round down, which is the same as to truncate where nothing is negative.
  Text division(const Expr& value) {
    const Expr& a = value[0];
    const Expr& b = value[1];
    const ElementType element = value.element();
    if (isFloat(element)) return infix(a, "/", b, Binding::Product);
    if (value.is(Op::CeilDiv)) {
      // T.ceildiv adds b - 1 first.
      if (b.integer() > 0 && (element == I32 || element == I64)) return call("T.ceildiv", {a, b});
      const Expr inexact(Op::Ne, {Expr(Op::FloorMod, {a, b}), literal(0, element)});
      return print(Expr(Op::Add, {Expr(Op::FloorDiv, {a, b}), cast(inexact, element)}));
    }
    const bool isQuotient = value.is(Op::Div) || value.is(Op::FloorDiv);
    if (value.is(Op::FloorDiv) || value.is(Op::FloorMod) ||
        (writer_.signs.isNeverNegative(a) && writer_.signs.isNeverNegative(b)))
      return infix(a, isQuotient ? "//" : "%", b, Binding::Product);
    return call(isQuotient ? "T.truncdiv" : "T.truncmod", {a, b});
  }

  Text binary(const Expr& value) {
    if (value[0].element() == Bool) return ofBooleans(value);
    const auto plain = [&](Binding binding) {
      return infix(value[0], value.info().spelling, value[1], binding);
    };
    switch (value.op()) {
      case Op::Add:
      case Op::Sub: return plain(Binding::Sum);
      case Op::Mul: return plain(Binding::Product);
      case Op::And: return plain(Binding::BitAnd);
      case Op::Or: return plain(Binding::BitOr);
      case Op::Xor: return plain(Binding::BitXor);
      case Op::Min: return call("T.min", value.operands());
      case Op::Max: return call("T.max", value.operands());
      case Op::Shl:
      case Op::Shr: {
        // TileLang would give the result the wider of the two types.
        const std::optional<Integer> count = value[1].integer();
        return infix(value[0], value.info().spelling,
                     count ? literal(*count, value.element()) : cast(value[1], value.element()),
                     Binding::Shift);
      }
      default: return value.element() == Bool ? plain(Binding::Compare) : division(value);
    }
  }

  Writer& writer_;
  bool inAtomic_ = false;
};

bool isBelow(const Expr& index, const Expr& extent) {
  return index.integer() && extent.integer() && index.integer() < extent.integer();
}

}  // namespace

std::string expression(Writer& writer, const Expr& value) {
  return Printer(writer).print(value).text;
}

std::string typedExpression(Writer& writer, const Expr& value) {
  return Printer(writer).typed(value).text;
}

bool mayPassUnguarded(const Writer& writer, const Expr& index, const Expr& extent) {
  return !isBelow(index, extent) && writer.signs.mayBeConstant(index);
}

std::optional<Expr> guardFor(const Writer& writer, const Expr& cell, bool all) {
  if (!cell.is(Op::Index) || !writer.paddingOf(baseOf(cell))) return std::nullopt;
  std::optional<Expr> guard;
  const auto require = [&](const Expr& test) {
    guard = guard ? Expr(Op::And, {*guard, test}) : test;
  };
  const Parameter& buffer = *writer.kernel.findParameter(baseOf(cell));
  for (int axis = 0; axis < cell[0].type().rank(); ++axis) {
    const Expr& given = cell[axis + 1];
    const Expr part = given.element() == I64 ? given : cast(given, I32);
    const Expr extent = buffer.extent(axis);
    if (all ? !writer.signs.isNeverNegative(part) : writer.signs.mayWrapAround(part))
      require(Expr(Op::Ge, {part, literal(0, part.element())}));
    if (all ? !isBelow(part, extent) : mayPassUnguarded(writer, part, extent))
      require(Expr(Op::Lt, {part, cast(extent, part.element())}));
  }
  return guard;
}

}  // namespace tilefuzz::targets::tilelang
