// Parts of global buffers, and the transfers between them and tiles.
#pragma once

#include <string>
#include <vector>

#include "launch/binding.h"
#include "targets/pto/windows.h"

namespace tilefuzz::targets::pto {

// It has at least two axes. As a tile, its rows run over all but the last.
struct Partition {
  std::string pointer;
  std::string tensor;
  ElementType element = ElementType::F32;
  bool isInput = false;
  std::vector<Index> strides;
  std::vector<Index> offsets;
  std::vector<int64_t> sizes;

  [[nodiscard]] int64_t columns() const { return sizes.back(); }
  [[nodiscard]] int64_t rows() const;
};

// The function's parameters, and what each receives.
class Signature {
 public:
  explicit Signature(int64_t cores) : cores_(cores) {}

  // Gives its name.
  std::string add(const std::string& name, const std::string& type, const launch::Binding& binding);
  // Global memory that belongs to the running core.
  [[nodiscard]] Partition addScratch(Writer& w, ElementType element, int64_t rows, int64_t columns);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::vector<launch::Binding>& bindings() const { return bindings_; }

 private:
  int64_t cores_;
  std::string text_;
  std::vector<launch::Binding> bindings_;
};

[[nodiscard]] std::string pointerType(ElementType element);
// All of a dense buffer. The size of an axis that is not constant is left for `narrow` to give.
[[nodiscard]] Partition describeBuffer(Writer& w, const std::string& pointer, ElementType element,
                                       std::vector<Index> extents);
[[nodiscard]] Partition narrow(Writer& w, Partition partition, int axis, const Index& offset,
                               int64_t size);

// The tile has the partition's rows and columns.
void load(Writer& w, const Tile& to, const Partition& from);
void store(Writer& w, const Partition& to, const Tile& from);
[[nodiscard]] Scalar loadCell(Writer& w, const Partition& from);

}  // namespace tilefuzz::targets::pto
