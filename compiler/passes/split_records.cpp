// Gives each field of a record a variable of its own, so that no record is left.
//
//   var p = Pair(a, b); p = Pair(p.y, p.x);
//   =>   var p_x = a; var p_y = b; let next_x = p_y; let next_y = p_x; p_x = next_x; p_y = next_y;
//
// A ternary of records becomes a ternary for each field. Fields are then evaluated apart, or not at
// all, so a field with an atomic and the condition of such a ternary are bound first. An assignment
// that reads its own target goes through temporaries.
#include <array>
#include <unordered_map>

#include "compiler/analysis/editing.h"
#include "compiler/analysis/splitter.h"
#include "compiler/passes/source_passes.h"
#include "ir/build.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kAssignFieldsInPlace{
    "assign-fields-in-place",
    "a record is assigned field by field, so a later field reads an earlier one's new value",
    "record variable, assignment that reads it"};
constexpr std::array kFaults{kAssignFieldsInPlace};

// Needs record expressions whose fields can be evaluated apart.
class FieldSplitter {
 public:
  Node operator()(const Node& node) {
    if (node.is(Op::Field)) return fieldOf(node[0], node.ints()[0]);
    if (!node.isStatement() || node.size() == 0 || !node[0].type().isRecord()) return node;
    std::vector<Stmt> statements;
    for (const Record::Field& field : node[0].type().record->fields) {
      const size_t position = statements.size();
      const Expr first = fieldOf(node[0], position);
      if (node.is(Op::Assign)) {
        statements.push_back(assign(first, fieldOf(node[1], position)));
      } else {
        const std::string name = node.variable().name() + "_" + field.name;
        statements.push_back(node.is(Op::Let) ? let(name, first) : var(name, first.type(), first));
        fields_[node.variable()].push_back(ref(statements.back().variable()));
      }
    }
    return block(std::move(statements));
  }

 private:
  [[nodiscard]] Expr fieldOf(const Expr& record, size_t position) const {
    if (record.is(Op::MakeRecord)) return record[position];
    if (record.is(Op::Ref)) return fields_.at(record.variable())[position];
    return {Op::Ternary, {record[0], fieldOf(record[1], position), fieldOf(record[2], position)}};
  }

  std::unordered_map<Variable, std::vector<Expr>> fields_;
};

Kernel splitAfter(const Kernel& kernel, const Splitter::Expand& prepare) {
  if (kernel.records.empty()) return kernel;
  Kernel result = withSimplifiedBody(
      kernel, rewriteKeepingLevels(Splitter::run(kernel.body, prepare), FieldSplitter()));
  result.records.clear();
  return result;
}

bool choosesRecord(const Node& node) { return node.is(Op::Ternary) && node.type().isRecord(); }

Expr withBoundFields(const Expr& record, Splitter& splitter) {
  std::vector<Expr> fields = splitter.splitOperands(record).operands();
  for (Expr& field : fields) field = splitter.bind("field", field);
  return record.withOperands(std::move(fields));
}

Expr withBoundCondition(const Expr& ternary, Splitter& splitter) {
  const Splitter::Choice choice = splitter.splitChoice(ternary);
  if (choice.needsStatements()) return splitter.branch(choice);
  const Expr condition =
      isAtom(choice.condition) ? choice.condition : splitter.bind("first", choice.condition);
  return ternary.withOperands({condition, choice.then.value, choice.otherwise.value});
}

Kernel splitRecords(const Kernel& kernel, const Faults& faults) {
  return splitAfter(kernel, [&](const Node& node, Splitter& splitter) -> std::optional<Node> {
    if (node.is(Op::MakeRecord) && writesMemory(node)) return withBoundFields(node, splitter);
    if (choosesRecord(node)) return withBoundCondition(node, splitter);
    if (!faults.has(kAssignFieldsInPlace) && node.is(Op::Assign) && node[0].type().isRecord() &&
        uses(node[1], node[0].variable()))
      return node.withOperand(1, splitter.bind("next", splitter.splitOperands(node)[1]));
    return std::nullopt;
  });
}

Kernel bindEveryField(const Kernel& kernel) {
  return splitAfter(kernel, [](const Node& node, Splitter& splitter) -> std::optional<Node> {
    if (node.is(Op::MakeRecord)) return withBoundFields(node, splitter);
    if (choosesRecord(node)) return splitter.branch(splitter.splitChoice(node));
    return std::nullopt;
  });
}

}  // namespace

const Pass kSplitRecords{"split-records", splitRecords, bindEveryField, kFaults};

}  // namespace tilefuzz::compiler
