#include "generator/repair.h"

#include <algorithm>
#include <set>

#include "generator/facts.h"
#include "ir/rewrite.h"

namespace tilefuzz::generator {
namespace {

// What was the whole of an axis becomes a slice of the old extent, if the axis grows.
Expr keepingExtents(const Expr& buffer, std::vector<Expr> parts, const Shape& larger) {
  size_t axis = 0;
  for (Expr& part : parts) {
    if (part.is(Op::NewAxis)) continue;
    if (part.is(Op::All)) part = sliceOf(ir::i32(0), buffer.shape()[axis], larger[axis]);
    ++axis;
  }
  return ir::index(buffer, parts);
}

}  // namespace

ir::Kernel enlargeBuffers(const ir::Kernel& kernel) {
  Facts facts(kernel);
  facts.run(kernel.body);
  const std::map<Variable, Shape>& demands = facts.demands();
  if (demands.empty()) return kernel;

  const ir::Before keepExtents = [&](const Expr& node) -> std::optional<Expr> {
    const Expr& base = node.is(Op::Index) ? node[0] : node;
    const auto demand = base.is(Op::Ref) ? demands.find(base.variable()) : demands.end();
    if (demand == demands.end()) return std::nullopt;
    std::vector<Expr> parts;
    for (size_t i = 1; i < node.size(); ++i) parts.push_back(ir::rewrite(node[i], {}, keepExtents));
    if (parts.empty()) parts.assign(base.shape().size(), ir::leaf(Op::All));
    return keepingExtents(base, parts, demand->second);
  };
  ir::Kernel result = ir::rewrite(kernel, {}, keepExtents);
  for (ir::Parameter& parameter : result.parameters)
    if (const auto demand = demands.find(parameter.variable); demand != demands.end()) {
      Type type = parameter.variable.type();
      type.shape = demand->second;
      parameter.variable = parameter.variable.withType(type);
    }
  return ir::retype(result);
}

ir::Kernel dropUnused(const ir::Kernel& kernel) {
  std::set<Variable> used;
  std::set<const ir::Record*> usedRecords;
  const auto note = [&](const ir::Node& root) {
    ir::visit(root, [&](const ir::Node& node) {
      used.insert(node.variable());
      usedRecords.insert(node.type().record.get());
    });
  };
  note(kernel.body);
  // A function calls only those before it.
  std::for_each(kernel.functions.rbegin(), kernel.functions.rend(), [&](const ir::Node& function) {
    if (used.contains(function.variable())) note(function);
  });
  for (const ir::Parameter& buffer : kernel.parameters) {
    if (!used.contains(buffer.variable)) continue;
    std::ranges::for_each(buffer.extents, note);
    std::ranges::for_each(buffer.strides, note);
  }

  ir::Kernel result = kernel;
  std::erase_if(result.parameters, [&](const auto& each) { return !used.contains(each.variable); });
  std::erase_if(result.functions,
                [&](const auto& each) { return !used.contains(each.variable()); });
  std::erase_if(result.records,
                [&](const auto& each) { return !usedRecords.contains(each.get()); });
  return result;
}

}  // namespace tilefuzz::generator
