// Short ways to build nodes. An op with no attributes needs none: Node(Op::Add, {a, b}).
#pragma once

#include <string>
#include <vector>

#include "ir/node.h"

namespace tilefuzz::ir {

// For a float type the value becomes a double.
[[nodiscard]] Expr literal(Integer value, ElementType element);
[[nodiscard]] Expr floatLiteral(double value, ElementType element);
[[nodiscard]] Expr i32(int64_t value);
[[nodiscard]] Expr boolean(bool value);
[[nodiscard]] Expr ref(const Variable& variable);
[[nodiscard]] Expr leaf(Op op);

// The value itself if it has that type already.
[[nodiscard]] Expr cast(const Expr& value, ElementType element);
[[nodiscard]] Expr bitcast(const Expr& value, ElementType element);
[[nodiscard]] Expr arange(int64_t extent);
// With no axes given, reverses them.
[[nodiscard]] Expr transpose(const Expr& tile, std::vector<int64_t> axes = {});
[[nodiscard]] Expr reshape(const Expr& tile, Shape shape);
// A reduction or a scan.
[[nodiscard]] Expr along(Op op, const Expr& tile, int axis);

[[nodiscard]] Expr index(const Expr& base, const std::vector<Expr>& parts);
[[nodiscard]] Expr slice(const Expr& offset, int64_t size);
// The value of a place; any other node is returned as it is.
[[nodiscard]] Expr read(const Expr& place);

[[nodiscard]] Expr call(const Variable& function, std::vector<Expr> arguments);
[[nodiscard]] Expr makeRecord(std::shared_ptr<const Record> record, std::vector<Expr> fields);
[[nodiscard]] Expr field(const Expr& record, int position);

// Each declaration makes a new variable, which `variable()` of the statement gives.
[[nodiscard]] Stmt let(std::string name, const Expr& value);
[[nodiscard]] Stmt var(std::string name, Type type, const Expr& value);
[[nodiscard]] Stmt shared(std::string name, Type type);
[[nodiscard]] Stmt view(std::string name, const Expr& place);

[[nodiscard]] Stmt block(std::vector<Stmt> statements);
[[nodiscard]] Stmt assign(const Expr& target, const Expr& value);
[[nodiscard]] Stmt update(Op combiner, const Expr& target, const Expr& value);
// A branch or a body may be one statement or a block.
[[nodiscard]] Stmt ifElse(const Expr& condition, const Stmt& then, const Stmt& otherwise = {});
[[nodiscard]] Stmt whileLoop(const Expr& condition, const Stmt& body);
[[nodiscard]] Variable counter(std::string name, ElementType element = ElementType::I32);
[[nodiscard]] Stmt forLoop(const Variable& counter, const Expr& from, const Expr& to,
                           const Expr& step, const Stmt& body, std::vector<Hint> hints = {});

}  // namespace tilefuzz::ir
