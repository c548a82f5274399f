// What the parts of the printer share: the text so far, the names, and where each tile is kept.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "ir/kernel.h"
#include "ir/uniformity.h"
#include "targets/printing/code.h"
#include "targets/printing/names.h"
#include "targets/tilelang/settings.h"
#include "targets/tilelang/signs.h"

namespace tilefuzz::targets::tilelang {

// The counters of every T.Parallel.
inline constexpr std::string_view kAxisNames = "ijuw";

enum class Scope : uint8_t { Global, Shared, Fragment };

// Such as "T.float16".
[[nodiscard]] std::string dtypeOf(ElementType element);
[[nodiscard]] std::string tupleOf(const std::vector<std::string>& items);
[[nodiscard]] std::string tupleOf(const ir::Shape& shape);

[[nodiscard]] constexpr bool isFloat8(ElementType element) {
  return isFloat(element) && byteSize(element) == 1;
}

class Writer {
 public:
  // The kernel has been prepared.
  Writer(const ir::Kernel& kernel, Settings settings);

  const ir::Kernel& kernel;
  const Settings settings;
  const ir::Uniformity uniformity;
  Names names;
  Signs signs;
  Code code{Code::Style::Python};
  // Whether all threads run the line at hand together, outside any pipeline.
  bool converged = true;
  // Whether it stands under uniform conditions, and whether in a T.Pipelined.
  bool uniform = true;
  bool pipelined = false;

  // The lines that `write` adds, after the allocations that they need.
  [[nodiscard]] std::vector<std::string> section(const std::function<void()>& write);

  // Writes a call that the block makes as one.
  void operation(std::string_view text);
  // Where blame has switched TileLang's barriers off, writes one.
  void settle();

  // `padding` is the cells to add to each row.
  void allocate(const ir::Variable& buffer, Scope scope, int64_t padding = 0);
  void allocateScalar(const ir::Variable& variable);
  void annotate(std::string text) { allocations_.push_back(std::move(text)); }
  [[nodiscard]] ir::Expr temporary(std::string name, ElementType element, ir::Shape shape,
                                   Scope scope);
  // TileLang lays a fragment out only if no thread gets more elements than another that gets any.
  [[nodiscard]] bool fitsFragment(const ir::Shape& shape) const;
  // For a tile that nothing needs in a particular place.
  [[nodiscard]] Scope usualScope(const ir::Shape& shape) const;
  // For a named tile, by what the program does with it.
  [[nodiscard]] Scope scopeFor(const ir::Stmt& declaration) const;

  [[nodiscard]] Scope scopeOf(const ir::Variable& buffer) const;
  [[nodiscard]] bool hasPaddedRows(const ir::Variable& buffer) const {
    return paddedRows_.contains(buffer);
  }
  // The value outside a padded parameter's bounds.
  [[nodiscard]] std::optional<ir::Expr> paddingOf(const ir::Variable& buffer) const;
  // True once at most: two fixed layouts that meet in a loop are refused.
  [[nodiscard]] bool mayFixLayout() { return std::exchange(mayFixLayout_, false); }

 private:
  std::vector<std::string> allocations_;
  std::map<ir::Variable, Scope> scopes_;
  std::set<ir::Variable> paddedRows_;
  std::set<ir::Variable> needShared_;
  bool mayFixLayout_ = true;
};

}  // namespace tilefuzz::targets::tilelang
