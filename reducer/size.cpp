#include "reducer/size.h"

#include <cmath>

#include "ir/rewrite.h"
#include "reducer/operators.h"

namespace tilefuzz::reducer {
namespace {

using ir::Op;

// With these, a name is worth inlining if that adds at most four nodes.
constexpr int kLiteral = 1;
constexpr int kNode = 2;
constexpr int kStatement = 8;
constexpr int kParameter = 3;
constexpr int kRecord = 24;

int weightOf(const ir::Node& node) {
  if (node.is(Op::Block) || node.is(Op::Load)) return 0;
  if (node.is(Op::Literal) || node.is(Op::All)) return kLiteral;
  // `thread > 0` is longer than `bool(thread)`, but reads better.
  if (node.is(Op::Cast) && node.element() == ElementType::Bool) return 2 * kNode;
  if (!node.isStatement()) return kNode;
  const bool plain = node.is(Op::Assign) || node.is(Op::Eval) || node.is(Op::If);
  const bool unordered = node.is(Op::Shared) && node.variable().type().unordered;
  return kStatement + !plain + unordered + static_cast<int>(node.attributes().hints.size());
}

int weightOf(ElementType element) {
  if (element == ElementType::I32) return 0;
  return element == ElementType::F32 ? 1 : 2;
}

// 0 and 1 are equally plain, then 2, and all else by magnitude.
int weightOf(const ir::Number& number) {
  const double value = std::visit([](auto n) { return static_cast<double>(n); }, number);
  if (value == 0 || value == 1) return 0;
  return value == 2 ? 1 : 2 + static_cast<int>(std::log2(1 + std::min(std::abs(value), 1e30)));
}

int weightOf(const ir::Initializer& initializer) {
  int weight = 0;
  for (const ir::Number& number : initializer.numbers) weight += 1 + weightOf(number);
  // The kinds are in order of how much they make a reader think.
  constexpr int kFile = 1000;
  return weight + (initializer.kind == ir::Initializer::Kind::File
                       ? kFile
                       : static_cast<int>(initializer.kind));
}

void add(Size& size, const ir::Type& type) {
  size.types += weightOf(type.element);
  for (const int64_t extent : type.shape) size.extents += extent;
}

}  // namespace

Size sizeOf(const ir::Kernel& kernel) {
  Size size;
  ir::visit(kernel, [&](const ir::Node& node) {
    size.structure += weightOf(node);
    size.types += !plainerThan(node.op()).empty();
    add(size, node.declares() ? node.variable().type() : node.type());
    if (node.is(Op::Literal)) size.numbers += weightOf(node.attributes().number);
    if (node.is(Op::Index))
      for (const ir::Node& part : node.operands()) size.numbers += part.integer().value_or(0) != 0;
    for (const ir::Hint& hint : node.attributes().hints) size.numbers += hint.value;
  });
  for (const ir::Parameter& parameter : kernel.parameters) {
    const ir::Type& type = parameter.variable.type();
    size.structure += kParameter + !parameter.extents.empty() + !parameter.strides.empty() +
                      parameter.padding.has_value() + type.unordered +
                      (parameter.isBuffer() && type.access == launch::Access::InOut);
    add(size, type);
    size.numbers += weightOf(parameter.initializer);
    if (parameter.padding) size.numbers += weightOf(parameter.padding->attributes().number);
  }
  size.structure += kRecord * std::ssize(kernel.records) + std::ssize(kernel.options);
  // Threads are the plainest way to run code twice, and sub-blocks the least plain.
  const launch::Dim3& grid = kernel.grid;
  size.extents += kernel.threads + 2 * grid.x + 3 * grid.y + 4 * grid.z + 5 * kernel.subblocks;
  return size;
}

}  // namespace tilefuzz::reducer
