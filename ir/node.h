// The one node type of programs. Nodes are immutable, cheap to copy, and share their subtrees.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "diagnostic/source.h"
#include "ir/hint.h"
#include "ir/op.h"
#include "ir/type.h"
#include "ir/variable.h"

namespace tilefuzz::ir {

// A number as written. A float literal holds a double, and means that double rounded to its type.
// An integer or bool literal holds an Integer.
using Number = std::variant<Integer, double>;

// All that a node has beside its operands. ops.def says which op uses which.
struct Attributes {
  Variable variable;
  Number number;
  ElementType element = ElementType::I32;
  std::vector<int64_t> ints;
  Op combiner = Op::Add;
  std::vector<Hint> hints;
  std::shared_ptr<const Record> record;
  Layout layout;  // Of a computed tile; it becomes part of the type.

  bool operator==(const Attributes&) const = default;
};

class Node {
 public:
  // An empty block.
  Node();
  // Infers the type. It never fails: a node that breaks its rule gets an invalid type, which the
  // verifier explains. A block among the operands of a block is spliced into it.
  Node(Op op, std::vector<Node> operands, Attributes attributes = {}, Location location = {});

  [[nodiscard]] Op op() const { return data_->op; }
  [[nodiscard]] bool is(Op op) const { return data_->op == op; }
  [[nodiscard]] const OpInfo& info() const { return infoOf(op()); }
  [[nodiscard]] bool isStatement() const { return info().syntax == Syntax::Statement; }
  [[nodiscard]] const Type& type() const { return data_->type; }
  [[nodiscard]] ElementType element() const { return type().element; }
  [[nodiscard]] const Shape& shape() const { return type().shape; }
  [[nodiscard]] Location location() const { return data_->location; }

  [[nodiscard]] const std::vector<Node>& operands() const { return data_->operands; }
  [[nodiscard]] size_t size() const { return operands().size(); }
  [[nodiscard]] const Node& operator[](size_t position) const;

  [[nodiscard]] const Attributes& attributes() const;
  [[nodiscard]] const Variable& variable() const { return attributes().variable; }
  [[nodiscard]] const std::vector<int64_t>& ints() const { return attributes().ints; }
  [[nodiscard]] std::optional<int64_t> hint(HintKind kind) const;
  // The value of an integer or bool literal; nothing for any other node.
  [[nodiscard]] std::optional<Integer> integer() const;
  // Whether this node brings its variable into being.
  [[nodiscard]] bool declares() const { return variable() && isStatement(); }

  // Of this node and all below it.
  [[nodiscard]] Effects effects() const { return data_->effects; }
  [[nodiscard]] int depth() const { return data_->depth; }
  // Whether it holds a tile outside its nested blocks. That makes a statement a tile statement.
  [[nodiscard]] bool holdsTile() const { return data_->holdsTile; }

  [[nodiscard]] Node withOperands(std::vector<Node> operands) const;
  [[nodiscard]] Node withOperand(size_t position, Node operand) const;
  [[nodiscard]] Node withAttributes(Attributes attributes) const;
  [[nodiscard]] Node withVariable(Variable variable) const;
  [[nodiscard]] Node withHint(Hint hint) const;
  [[nodiscard]] Node withoutHint(HintKind kind) const;
  [[nodiscard]] Node withLocation(Location location) const;

  // The same for all copies of one node, and different from that of any other living node.
  [[nodiscard]] const void* identity() const { return data_.get(); }
  // The same tree over the same variables, wherever it stands in the text.
  bool operator==(const Node& other) const;

 private:
  struct Data {
    Op op;
    Effects effects;
    bool holdsTile;
    int depth;
    Location location;
    Type type;
    std::vector<Node> operands;
    std::unique_ptr<const Attributes> attributes;  // Null where all are the default.
  };
  std::shared_ptr<const Data> data_;
};

using Expr = Node;
using Stmt = Node;

}  // namespace tilefuzz::ir
