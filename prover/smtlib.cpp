#include "prover/smtlib.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

namespace tilefuzz::prover {
namespace {

constexpr std::string_view kPreamble =
    "; A proof by induction that a pipeline has no race. It holds if the answer is unsat.\n"
    "(set-logic QF_UFLIA)\n"
    "(declare-fun nonlinear (Int Int Int) Int)\n";

std::string numeral(Integer value) {
  return value < 0 ? fmt::format("(- {})", -value) : fmt::format("{}", value);
}

const char* sortOf(const Terms::Node& node) { return node.isBool ? "Bool" : "Int"; }

class Printer {
 public:
  explicit Printer(const Terms& terms) : terms_(terms), uses_(terms.size()), texts_(terms.size()) {}

  void count(Term term) {
    if (uses_[static_cast<size_t>(term)]++ > 0) return;
    const Terms::Node& node = terms_[term];
    // These are spelled with their first operand several times.
    if (node.op >= Operator::Div && node.op <= Operator::Wrap) count(node.operands.front());
    for (const Term operand : node.operands) count(operand);
  }

  // A term that is used more than once gets a name.
  std::string print(Term term) {
    std::string& name = texts_[static_cast<size_t>(term)];
    if (!name.empty()) return name;
    const Terms::Node& node = terms_[term];
    if (node.op == Operator::Constant)
      return name = !node.isBool ? numeral(node.value) : node.value != 0 ? "true" : "false";
    if (node.op == Operator::Variable) {
      std::string words = terms_.nameOf(term);
      std::ranges::replace_if(words, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
      name = fmt::format("v{}_{}", ++names_, words);
      declarations += fmt::format("(declare-const {} {})\n", name, sortOf(node));
      return name;
    }
    std::string text = spell(node);
    if (uses_[static_cast<size_t>(term)] == 1) return text;
    name = fmt::format("t{}", ++names_);
    bindings += fmt::format("(let (({} {}))\n", name, text);
    closers += ')';
    return name;
  }

  std::string declarations;
  // Z3 reads nested bindings ten times faster than as many definitions.
  std::string bindings;
  std::string closers;

 private:
  std::string spell(const Terms::Node& node) {
    std::vector<std::string> parts;
    parts.reserve(node.operands.size());
    for (const Term operand : node.operands) parts.push_back(print(operand));
    const auto call = [&](std::string_view name) {
      return fmt::format("({} {})", name, fmt::join(parts, " "));
    };
    switch (node.op) {
      case Operator::Add: return call("+");
      case Operator::Less: return call("<");
      case Operator::Equal: return call("=");
      case Operator::Not: return call("not");
      case Operator::And: return call("and");
      case Operator::Or: return call("or");
      case Operator::Choice: return call("ite");
      default: return arithmetic(node, parts);
    }
  }

  [[nodiscard]] std::string arithmetic(const Terms::Node& node,
                                       const std::vector<std::string>& parts) const {
    const std::string& a = parts[0];
    const std::string& b = parts[1];
    if (node.op == Operator::Fit) return a;
    // The end of the range that is not 0 tells the types apart.
    if (node.op == Operator::Wrap)
      return fmt::format("(ite (<= {1} {0} {2}) {0} (nonlinear {3} {0} {4}))", a, b, parts[2],
                         std::to_underlying(node.op), b == "0" ? parts[2] : b);
    std::string unknown = fmt::format("(nonlinear {} {} {})", std::to_underlying(node.op), a, b);
    const std::optional<Integer> constant = terms_.constant(node.operands[1]);
    if (constant && node.op == Operator::Mul) return fmt::format("(* {} {})", b, a);
    if (constant.value_or(0) <= 0) return unknown;
    switch (node.op) {
      case Operator::FloorDiv: return fmt::format("(div {} {})", a, b);
      case Operator::FloorMod: return fmt::format("(mod {} {})", a, b);
      case Operator::Div:
      case Operator::Rem:
        return fmt::format("(ite (< {1} 0) (- ({0} (- {1}) {2})) ({0} {1} {2}))",
                           node.op == Operator::Div ? "div" : "mod", a, b);
      case Operator::BitAnd:
        if ((*constant & (*constant + 1)) != 0) return unknown;
        return fmt::format("(mod {} {})", a, *constant + 1);
      case Operator::BitXor:
        if (*constant != 1) return unknown;
        return fmt::format("(ite (<= 0 {0} 1) (- 1 {0}) {1})", a, unknown);
      default: return unknown;
    }
  }

  const Terms& terms_;
  std::vector<int> uses_;
  std::vector<std::string> texts_;
  int names_ = 0;
};

}  // namespace

Query queryFor(const Terms& terms, Term formula, std::span<const Term> probes) {
  Printer printer(terms);
  printer.count(formula);
  for (const Term probe : probes) printer.count(probe);
  std::string assertion = printer.print(formula);
  Query query;
  for (const Term probe : probes) {
    const std::string& name = query.probes.emplace_back(fmt::format("p{}", query.probes.size()));
    assertion += fmt::format("\n(= {} {})", name, printer.print(probe));
    printer.declarations += fmt::format("(declare-const {} {})\n", name, sortOf(terms[probe]));
  }
  query.text = fmt::format("{}{}(assert\n{}(and true {}){})\n(check-sat)\n", kPreamble,
                           printer.declarations, printer.bindings, assertion, printer.closers);
  return query;
}

}  // namespace tilefuzz::prover
