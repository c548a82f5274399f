// Writes expressions and types, and gives variables distinct names. Internal to the printer.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ir/node.h"

namespace tilefuzz::ir {

class ExpressionPrinter {
 public:
  // The type that the parser will give to literals at some place, if any.
  using Context = std::optional<ElementType>;

  // Gives the variable a name that nothing in scope has.
  const std::string& declare(const Variable& variable);
  // Frees the names declared since `scope()` returned `mark`.
  [[nodiscard]] size_t scope() const { return declared_.size(); }
  void endScope(size_t mark);
  // A variable that was never declared keeps its own name.
  [[nodiscard]] const std::string& nameOf(const Variable& variable) const;

  [[nodiscard]] std::string print(const Expr& expr, Context context = {},
                                  int leastPrecedence = 0) const;
  // What the parser will tell the open ones among operands that share a type.
  [[nodiscard]] static Context contextAmong(std::span<const Node> peers, Context outer);

 private:
  [[nodiscard]] std::string withoutParentheses(const Expr& expr, Context context) const;
  [[nodiscard]] std::string special(const Expr& expr, Context context) const;
  [[nodiscard]] std::string arguments(const Node& call, Context context) const;

  std::unordered_map<Variable, std::string> names_;
  std::vector<std::string> declared_;
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, int> suffixes_;
};

// Each is empty, or starts with a space.
[[nodiscard]] std::string printHints(const Node& node);
[[nodiscard]] std::string printLayout(const Layout& layout);

}  // namespace tilefuzz::ir
