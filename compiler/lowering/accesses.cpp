#include "compiler/lowering/accesses.h"

#include "ir/rewrite.h"

namespace tilefuzz::compiler {

using namespace ir;

std::vector<Access> accessesOf(const Stmt& statement) {
  std::vector<Access> result;
  visit(statement, [&](const Node& node) {
    if (node.is(Op::WaitCopies)) {
      for (const Expr& ring : node.operands()) result.push_back({&node, &ring, true, false, true});
    } else if (node.is(Op::AsyncCopy)) {
      result.push_back({&node, &node[0], true, true, false});
      result.push_back({&node, &node[1], false});
    } else if (const Expr* place = placeOf(node)) {
      result.push_back({&node, place, hasAny(node.info().effects, Effects::Write)});
    }
  });
  std::erase_if(result,
                [](const Access& a) { return a.place->type().access == launch::Access::In; });
  return result;
}

bool isUniformControl(const Stmt& statement) {
  return statement.hint(HintKind::Uniform).has_value();
}

Storage::Storage(const Kernel& kernel) {
  visit(kernel.body, [&](const Node& node) {
    if (node.is(Op::Shared)) offsets_.emplace(node.variable(), node.hint(HintKind::Offset).value());
  });
}

bool Storage::overlap(const Variable& a, const Variable& b) const {
  if (!offsets_.contains(a) || !offsets_.contains(b)) return false;
  return offsets_.at(a) < offsets_.at(b) + storageBytes(b.type()) &&
         offsets_.at(b) < offsets_.at(a) + storageBytes(a.type());
}

}  // namespace tilefuzz::compiler
