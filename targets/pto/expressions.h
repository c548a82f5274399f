// Evaluates a program's expressions into scalars and tiles.
#pragma once

#include <map>
#include <optional>
#include <variant>
#include <vector>

#include "ir/kernel.h"
#include "targets/pto/places.h"
#include "targets/pto/vectors.h"

namespace tilefuzz::targets::pto {

// Memory, or a tile's storage, as the program indexes it.
struct Place {
  static constexpr int kNewAxis = -1;

  std::variant<Window, Partition> storage;
  std::vector<int> axes;  // For each of the program's, that of the storage.
};

// What stands for each variable at this point of the text.
struct Bindings {
  std::map<ir::Variable, Scalar> scalars;
  std::map<ir::Variable, Place> places;  // Tiles too.
  std::map<ir::Variable, int64_t> multiples;
};

// The rows and columns of the tile that holds a value of this shape.
[[nodiscard]] std::pair<int64_t, int64_t> extentsOf(const ir::Shape& shape);
[[nodiscard]] Place placeOf(const Window& window, const ir::Shape& shape);

class Evaluator {
 public:
  Evaluator(Writer& writer, const ir::Kernel& kernel, Signature& signature, Bindings& bindings)
      : w_(writer), kernel_(kernel), signature_(signature), bindings_(bindings) {}

  [[nodiscard]] Scalar scalar(const ir::Expr& expr);
  [[nodiscard]] Index index(const ir::Expr& expr);
  // A number that surely divides an integer.
  [[nodiscard]] int64_t multipleOf(const ir::Expr& expr) const;
  [[nodiscard]] Place place(const ir::Expr& expr);

  // Its cells in row order, in rows of any length. It may be a variable's own storage.
  [[nodiscard]] Window tile(const ir::Expr& expr);
  // Broadcasts the value to `shape`, whose cells the window has. The value may read the window only
  // as a whole, and only as an operand of its outermost elementwise op.
  void evaluateInto(const Window& to, const ir::Shape& shape, const ir::Expr& value);
  void evaluateInto(const Partition& to, const ir::Shape& shape, const ir::Expr& value);

 private:
  [[nodiscard]] Scalar id(ir::Op op);
  [[nodiscard]] Scalar lazily(const ir::Expr& expr);
  [[nodiscard]] Window matrix(const ir::Expr& expr);
  [[nodiscard]] Window computed(const ir::Expr& expr);
  [[nodiscard]] Window reduced(const ir::Expr& expr);
  [[nodiscard]] Partition inGlobalMemory(const ir::Expr& matrix);
  // Writes an op's result straight into a window that has its rows and columns, if it can.
  bool tryToCompute(const Window& to, const ir::Expr& value);

  Writer& w_;
  const ir::Kernel& kernel_;
  Signature& signature_;
  Bindings& bindings_;
};

}  // namespace tilefuzz::targets::pto
