#include "generator/pool.h"

#include <algorithm>

#include "ir/indexing.h"
#include "ir/rewrite.h"

namespace tilefuzz::generator {
namespace {

bool isWorthRepeating(const ir::Node& node) {
  return node.type().isValue() && node.size() > 0 && !node.is(Op::Field) &&
         !hasAny(node.effects(), ir::Effects::Write);
}

void noteWrite(Pool& pool, const Expr& target) {
  const Variable& base = ir::baseOf(target);
  for (Named& named : pool.values)
    if (named.assignable && ir::baseOf(named.target) == base &&
        (!target.is(Op::Field) || named.target == target))
      named.pending = true;
  const auto written = std::ranges::find(pool.memories, base, &Memory::name);
  if (written == pool.memories.end()) return;
  // A view has served once something is written through it, and its buffer is due to be read.
  written->pending = false;
  std::ranges::find(pool.memories, written->root, &Memory::root)->pending = true;
}

}  // namespace

Expr Memory::at(const std::vector<Expr>& parts) const {
  std::vector<Expr> all = prefix;
  for (size_t axis = 0; axis < parts.size(); ++axis) {
    const bool needsSlice =
        parts[axis].is(Op::All) && name.type().shape[all.size()] == ir::kRunTimeExtent;
    all.push_back(needsSlice ? ir::slice(ir::i32(0), shape[axis]) : parts[axis]);
  }
  return subscript(ir::ref(name), all);
}

Expr Memory::whole() const { return at(std::vector(shape.size(), ir::leaf(Op::All))); }

void Pool::note(const ir::Node& node, size_t surelyReadFrom) {
  std::vector<Expr> targets;
  ir::visit(node, [&](const ir::Node& each) {
    if (hasAny(each.info().effects, ir::Effects::Write)) targets.push_back(each[0]);
    if (isWorthRepeating(each)) expressions.push_back(each);
    for (Named& named : values)
      if (named.pending && named.depth >= surelyReadFrom && named.target == each)
        named.pending = false;
    const bool reads = each.info().effects == ir::Effects::Read;
    if (!reads && !each.is(Op::View)) return;
    for (Memory& memory : memories)
      if (memory.depth >= surelyReadFrom && memory.name == ir::baseOf(each[0]) &&
          (reads || memory.name.role() == ir::Role::View))
        memory.pending = false;
  });
  for (const Expr& target : targets) noteWrite(*this, target);
}

void Pool::leave(size_t depth) {
  std::erase_if(values, [&](const Named& named) { return named.depth == depth; });
  std::erase_if(memories, [&](const Memory& memory) { return memory.depth == depth; });
}

void Pool::setHidden(const Variable& root, bool hidden) {
  for (Memory& memory : memories)
    if (memory.root == root) memory.hidden = hidden;
}

bool Pool::reaches(const Expr& value) const {
  return !ir::contains(value, [&](const ir::Node& node) {
    if (!node.is(Op::Ref)) return false;
    if (node.type().isPlace())
      return std::ranges::none_of(memories, [&](const Memory& memory) {
        return memory.name == node.variable() && !memory.hidden;
      });
    return node.variable().role() != ir::Role::Parameter &&
           std::ranges::find(values, node, &Named::target) == values.end();
  });
}

}  // namespace tilefuzz::generator
