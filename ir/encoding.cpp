#include "ir/encoding.h"

#include <array>
#include <bit>
#include <map>

#include "ir/rewrite.h"
#include "process/encoding.h"

namespace tilefuzz::ir {
namespace {

constexpr int kNoVariable = -1;

using Halves = std::pair<uint64_t, uint64_t>;

struct FlatVariable {
  std::string name;
  Role role;
  Type::Kind kind;
  ElementType element;
  Shape shape;
  launch::Access access;
  bool unordered;
  Layout layout;
};

// Its operands follow it.
struct FlatNode {
  Op op;
  size_t operands;
  Location location;
  int variable;
  std::variant<Halves, double> number;
  ElementType element;
  std::vector<int64_t> ints;
  Op combiner;
  std::vector<Hint> hints;
  Layout layout;
};

struct FlatKernel {
  std::string name;
  launch::Dim3 grid;
  int threads;
  int subblocks;
  size_t parameters;  // The first variables.
  std::vector<FlatVariable> variables;
  std::vector<FlatNode> nodes;
};

Node rebuild(const FlatNode*& next, const std::vector<Variable>& variables) {
  const FlatNode& flat = *next++;
  std::vector<Node> operands;
  while (operands.size() < flat.operands) operands.push_back(rebuild(next, variables));
  const auto* halves = std::get_if<Halves>(&flat.number);
  return {
      flat.op,
      std::move(operands),
      {.variable = flat.variable == kNoVariable ? Variable() : variables[flat.variable],
       .number = halves == nullptr
                     ? Number(std::get<double>(flat.number))
                     : Number(std::bit_cast<Integer>(std::array{halves->first, halves->second})),
       .element = flat.element,
       .ints = flat.ints,
       .combiner = flat.combiner,
       .hints = flat.hints,
       .layout = flat.layout},
      flat.location};
}

}  // namespace

std::string encode(const Kernel& kernel) {
  FlatKernel flat{kernel.name, kernel.grid, kernel.threads, kernel.subblocks,
                  kernel.parameters.size()};
  std::map<Variable, int> positions;
  const auto positionOf = [&](const Variable& variable) {
    if (!variable) return kNoVariable;
    const Type& type = variable.type();
    if (positions.try_emplace(variable, positions.size()).second)
      flat.variables.push_back({variable.name(), variable.role(), type.kind, type.element,
                                type.shape, type.access, type.unordered, type.layout});
    return positions.at(variable);
  };
  for (const Parameter& parameter : kernel.parameters) positionOf(parameter.variable);
  visit(kernel.body, [&](const Node& node) {
    const auto& [variable, number, element, ints, combiner, hints, record, layout] =
        node.attributes();
    flat.nodes.push_back({node.op(),
                          node.size(),
                          node.location(),
                          positionOf(variable),
                          {},
                          element,
                          ints,
                          combiner,
                          hints,
                          layout});
    if (const auto* integer = std::get_if<Integer>(&number)) {
      const auto [first, second] = std::bit_cast<std::array<uint64_t, 2>>(*integer);
      flat.nodes.back().number = Halves(first, second);
    } else {
      flat.nodes.back().number = std::get<double>(number);
    }
  });
  return process::encode(flat);
}

Kernel decode(std::string_view bytes) {
  const FlatKernel flat = process::decode<FlatKernel>(bytes).value();
  std::vector<Variable> variables;
  variables.reserve(flat.variables.size());
  for (const auto& [name, role, kind, element, shape, access, unordered, layout] : flat.variables)
    variables.emplace_back(name, role,
                           Type{kind, element, shape, access, unordered, nullptr, layout});
  Kernel kernel{
      .name = flat.name, .grid = flat.grid, .threads = flat.threads, .subblocks = flat.subblocks};
  for (size_t position = 0; position < flat.parameters; ++position)
    kernel.parameters.push_back({variables[position]});
  const FlatNode* next = flat.nodes.data();
  kernel.body = rebuild(next, variables);
  return kernel;
}

}  // namespace tilefuzz::ir
