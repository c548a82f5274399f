#include "prover/ttgir/scalars.h"

#include <algorithm>

namespace tilefuzz::prover::ttgir {
namespace {

struct Binary {
  std::string_view name;
  Operator op;
};

constexpr Binary kBinaries[] = {{"addi", Operator::Add},    {"muli", Operator::Mul},
                                {"divsi", Operator::Div},   {"divui", Operator::Div},
                                {"remsi", Operator::Rem},   {"remui", Operator::Rem},
                                {"andi", Operator::BitAnd}, {"ori", Operator::BitOr},
                                {"xori", Operator::BitXor}, {"floordivsi", Operator::FloorDiv}};

// MLIR's integers have no sign. The model holds them as signed, and an `i1` as a truth value.
class Arithmetic {
 public:
  Arithmetic(const Operation& operation, Values& values, int bits)
      : operation_(operation), values_(values), terms_(values.terms()), width_{bits} {}

  std::optional<Term> constant(std::string_view text) {
    const std::optional<int64_t> number = parseInteger(text);
    if (!number) return std::nullopt;
    return narrowed(terms_.number(*number), width_.bits);
  }

  std::optional<Term> compare(std::string_view predicate) {
    const Term a = operand(0, predicate.starts_with('u'));
    const Term b = operand(1, predicate.starts_with('u'));
    if (predicate == "eq") return terms_.equal(a, b);
    if (predicate == "ne") return terms_.no(terms_.equal(a, b));
    if (predicate.ends_with("lt")) return terms_.less(a, b);
    if (predicate.ends_with("le")) return terms_.atMost(a, b);
    if (predicate.ends_with("gt")) return terms_.less(b, a);
    if (predicate.ends_with("ge")) return terms_.atMost(b, a);
    return std::nullopt;
  }

  Term cast(bool isUnsigned, int bits) {
    const Term value = operand(0, isUnsigned);
    return bits > width_.bits ? value : narrowed(value, bits);
  }

  std::optional<Term> binary(std::string_view name) {
    if (operation_.operands.size() != 2) return std::nullopt;
    if (width_.bits == 1) return logical(name);
    const bool isUnsigned = name.ends_with("ui");
    const std::optional<Term> value = exact(name, operand(0, isUnsigned), operand(1, isUnsigned));
    return value && isUnsigned ? values_.builder.wrap(*value, width_) : value;
  }

 private:
  Term operand(size_t position, bool asUnsigned) {
    const ValueId value = values_.operand(operation_, position);
    if (width_.bits == 1)
      return terms_.choice(values_.truth(value), terms_.number(asUnsigned ? 1 : -1), kZero);
    const Term number = values_.number(value);
    return asUnsigned ? values_.builder.wrap(number, {width_.bits, false}) : number;
  }

  Term narrowed(Term value, int bits) {
    if (bits > 1) return values_.builder.wrap(value, {bits});
    return terms_.asBool(terms_.make(Operator::FloorMod, {value, terms_.number(2)}));
  }

  std::optional<Term> logical(std::string_view name) {
    const Term a = values_.truth(operation_.operands[0]);
    const Term b = values_.truth(operation_.operands[1]);
    if (name == "andi") return terms_.all({a, b});
    if (name == "ori") return terms_.any({a, b});
    if (name == "xori") return terms_.no(terms_.equal(a, b));
    return std::nullopt;
  }

  std::optional<Term> exact(std::string_view name, Term a, Term b) {
    Builder& builder = values_.builder;
    if (const auto* found = std::ranges::find(kBinaries, name, &Binary::name);
        found != std::end(kBinaries))
      return builder.arithmetic(found->op, a, b, width_);
    if (name == "subi") return builder.arithmetic(Operator::Add, a, terms_.times(b, -1), width_);
    if (name == "ceildivsi" || name == "ceildivui") return terms_.ceilDiv(a, b);
    if (name == "minsi" || name == "minui") return terms_.min(a, b);
    if (name == "maxsi" || name == "maxui") return terms_.max(a, b);
    if (name == "shli" || name == "shrsi" || name == "shrui")
      return builder.shift(name == "shli", a, b, width_);
    return std::nullopt;
  }

  const Operation& operation_;
  Values& values_;
  Terms& terms_;
  Width width_;
};

}  // namespace

std::optional<Term> scalarResult(const Operation& operation, Values& values) {
  constexpr std::string_view kDialect = "arith.";
  if (!operation.name.starts_with(kDialect) || operation.isGeneric) return std::nullopt;
  const std::string_view name = std::string_view(operation.name).substr(kDialect.size());
  const std::string text = withoutAttributes(operation.text);
  const std::string_view start = split(split(text, ":").front(), ",").front();
  if (name == "constant" && (start == "true" || start == "false"))
    return start == "true" ? kTrue : kFalse;

  const std::vector<std::string_view> types = split(typesOf(text), " to ");
  const std::optional<int> from = bitsOf(types.front());
  const std::optional<int> to = bitsOf(types.back());
  if (!from || !to) return std::nullopt;
  Arithmetic arithmetic(operation, values, *from);
  if (name == "constant") return arithmetic.constant(start);
  if (name == "cmpi") return arithmetic.compare(start);
  if (name == "extsi" || name == "trunci" || name == "index_cast")
    return arithmetic.cast(false, *to);
  if (name == "extui" || name == "index_castui") return arithmetic.cast(true, *to);
  return arithmetic.binary(name);
}

}  // namespace tilefuzz::prover::ttgir
