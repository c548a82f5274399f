#include "targets/cutedsl/fragments.h"

#include <fmt/format.h>

#include "ir/build.h"
#include "ir/indexing.h"
#include "targets/cutedsl/memory.h"

namespace tilefuzz::targets::cutedsl {

using ir::Expr;
using ir::Op;

std::string Fragments::fragment(ElementType element) {
  const std::string name = module_.names().fresh("frag");
  code_.line("{} = cute.make_rmem_tensor({}, {})", name, loop_.turns, module_.type(element));
  return name;
}

void Fragments::eachTurn(const std::string& statement) {
  code_.block(fmt::format("for {} in cutlass.range_constexpr({})", module_.names().of(loop_.turn),
                          loop_.turns),
              [&] { code_.line("{}", statement); });
}

std::optional<std::string> Fragments::tensorFor(const Expr& place) {
  const auto steps = loop_.stepsOf(place, expressions_);
  if (!steps || isSwizzled(ir::baseOf(place), module_.kernel())) return std::nullopt;
  std::vector<std::string> texts;
  for (const int64_t step : *steps) texts.push_back(std::to_string(step));
  return fmt::format("{}({}, {}, {})", module_.helper(Helper::Run),
                     expressions_.tensorAndCoordinates(loop_.atFirstTurn(place)), tuple(texts),
                     loop_.turns);
}

Text Fragments::cellByCell(const Expr& expr) {
  const std::string name = fragment(expr.element());
  eachTurn(fmt::format("{}[{}] = {}", name, module_.names().of(loop_.turn),
                       expressions_.value(expr).text));
  return {name + ".load()"};
}

Text Fragments::convert(const Text& value, ElementType from, ElementType to) {
  if (to == ElementType::Bool)
    return Operator{"!=", Precedence::Comparison}.apply(value,
                                                        expressions_.value(ir::literal(0, from)));
  Text source = value;
  if (!module_.style().stages.conversions && isInteger(from) && isInteger(to))
    source = {fmt::format("{}.to({})", value.atLeast(Precedence::Atom),
                          module_.type(integerType(byteSize(to), isSigned(from))))};
  return {fmt::format("{}.to({})", source.atLeast(Precedence::Atom), module_.type(to))};
}

std::optional<Text> Fragments::operation(const Expr& expr) {
  const auto call = [&](std::string_view function) {
    std::vector<std::string> arguments;
    for (const Expr& operand : expr.operands()) arguments.push_back(vector(operand).text);
    return Text{fmt::format("{}({})", function, fmt::join(arguments, ", "))};
  };
  switch (expr.op()) {
    case Op::Load: {
      const std::optional<std::string> tensor = tensorFor(expr[0]);
      if (!tensor) return std::nullopt;
      const ElementType stored = storedAs(expr.element());
      Text loaded{*tensor + ".load()"};
      if (const std::string& copy = module_.style().copy; !copy.empty()) {
        const std::string name = fragment(stored);
        code_.line("cute.{}({}, {})", copy, *tensor, name);
        loaded = {name + ".load()"};
      }
      const bool converts = stored != expr.element() || !module_.style().stages.elementTypes;
      if (converts) loaded.text += fmt::format(".to({})", module_.type(stored));
      return stored == expr.element() ? loaded : convert(loaded, stored, expr.element());
    }
    case Op::Cast: return convert(vector(expr[0]), expr[0].element(), expr.element());
    case Op::Neg: return Text{"-" + vector(expr[0]).atLeast(Precedence::Atom), Precedence::Unary};
    case Op::Sqrt: return call("cute.math.sqrt");
    case Op::Exp2: return call("cute.math.exp2");
    case Op::Select: return call("cute.where");
    case Op::Min: return call("cutlass.min");
    case Op::Max: return call("cutlass.max");
    default: break;
  }
  const bool isInfix =
      expr.info().syntax == ir::Syntax::Infix || expr.info().rule == ir::Rule::Integer2;
  if (!isInfix || ir::isLazy(expr.op()) || expr.info().rule == ir::Rule::Shift) return std::nullopt;
  const std::optional<Operator> infix = expressions_.operatorOf(expr);
  if (!infix) return std::nullopt;
  const Text left = vectorOrScalar(expr[0]);
  return infix->apply(left, vectorOrScalar(expr[1]));
}

Text Fragments::vectorOrScalar(const Expr& expr) {
  return loop_.varies(expr) ? vector(expr) : expressions_.operand(expr);
}

Text Fragments::vector(const Expr& expr) {
  if (!loop_.varies(expr))
    return {fmt::format("cute.full({}, {}, {})", loop_.turns, expressions_.value(expr).text,
                        module_.type(expr.element()))};
  const std::optional<Text> text = operation(expr);
  return text ? *text : cellByCell(expr);
}

void Fragments::store(const Expr& place, const Expr& value) {
  const ElementType stored = storedAs(place.element());
  const std::string values = vector(ir::cast(value, stored)).text;
  const std::optional<std::string> tensor = tensorFor(place);
  const std::string& copy = module_.style().copy;
  if (tensor && copy.empty()) return code_.line("{}.store({})", *tensor, values);
  const std::string name = fragment(stored);
  code_.line("{}.store({})", name, values);
  if (tensor) return code_.line("cute.{}({}, {})", copy, name, *tensor);
  eachTurn(
      fmt::format("{} = {}[{}]", expressions_.cell(place), name, module_.names().of(loop_.turn)));
}

void Fragments::write() {
  expressions_.markAsPython(loop_.turn);
  if (!loop_.combiner) return store(loop_.target, loop_.value);
  const std::string values = vector(loop_.value).atLeast(Precedence::Atom);
  code_.line("{0} = {1}({2}.reduce(cute.ReductionOp.{3}, {0}, 0))",
             module_.names().of(loop_.target.variable()), module_.type(loop_.target.element()),
             values,
             loop_.combiner == Op::Add   ? "ADD"
             : loop_.combiner == Op::Min ? "MIN"
                                         : "MAX");
}

}  // namespace tilefuzz::targets::cutedsl
