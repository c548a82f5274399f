#include "targets/pto/windows.h"

#include <utility>

#include "targets/pto/scalars.h"

namespace tilefuzz::targets::pto {
namespace {

bool fits(const Index& offset, int64_t size, int64_t extent) {
  return offset.isConstant() ? offset.multiple >= 0 && offset.multiple + size <= extent
                             : size <= extent;
}

// The tile through which the scalar unit reaches a cell, and the cell's offset in it. An offset in
// a view that is narrower than its root would depend on the release.
std::pair<Tile, std::string> locate(Writer& w, const Window& window, const Index& row,
                                    const Index& column) {
  const bool isNear = window.nearest.width == window.root.width;
  const Index i =
      w.add(isNear ? window.rowInNearest : window.row, window.rows == 1 ? Index{} : row);
  const Index j = w.add(isNear ? window.columnInNearest : window.column,
                        window.columns == 1 ? Index{} : column);
  return {isNear ? window.nearest : window.root,
          w.nameOf(w.add(w.multiply(i, constant(window.root.width)), j))};
}

Tile subview(Writer& w, const Tile& parent, const Index& row, const Index& column, int64_t rows,
             int64_t columns) {
  if (row.is(0) && column.is(0) && rows == parent.rows && columns == parent.columns) return parent;
  Tile view{"", parent.element, rows, columns, rows, paddedWidth(parent.element, columns)};
  const std::string operands = fmt::format("{}[{}] sizes [{}, {}]", parent.name,
                                           w.namesOf({row, column}), view.height, view.width);
  if (w.style().viewOp == ViewOp::Subset) {
    view.openRows = parent.openRows || !row.isConstant();
    view.openColumns = parent.openColumns || !column.isConstant();
    view.name = w.define("pto.subset {} : {}", operands, w.typeOf(parent));
    return view;
  }
  const std::string valid =
      view.width == columns
          ? ""
          : fmt::format(" valid [{}]", w.namesOf({constant(rows), constant(columns)}));
  view.name =
      w.define("pto.subview {}{} : {} -> {}", operands, valid, w.typeOf(parent), w.typeOf(view));
  return view;
}

}  // namespace

Window narrow(Writer& w, Window window, int axis, const Index& offset, int64_t size) {
  Index& inRoot = axis == 0 ? window.row : window.column;
  Index& inNearest = axis == 0 ? window.rowInNearest : window.columnInNearest;
  const bool areOne = inRoot.name == inNearest.name && inRoot.multiple == inNearest.multiple;
  inNearest = w.add(inNearest, offset);
  inRoot = areOne ? inNearest : w.add(inRoot, offset);
  (axis == 0 ? window.rows : window.columns) = size;
  return window;
}

bool tryToView(Writer& w, Window& window) {
  const Tile parent = window.nearest;
  const Index column = window.columnInNearest;
  if (!fits(window.rowInNearest, window.rows, parent.rows)) return false;
  const int64_t unit = paddedWidth(parent.element, 1);
  // A subset has no valid extent of its own, so only its parent's padding may follow it.
  const bool endsWell = w.style().viewOp == ViewOp::Subview || window.columns % unit == 0 ||
                        column.is(parent.columns - window.columns);
  const bool mayNarrow =
      !w.style().viewsOfRows || paddedWidth(parent.element, window.columns) == parent.width;
  const bool isAligned = column.multiple % unit == 0 && endsWell && mayNarrow &&
                         fits(column, window.columns, parent.columns);
  if (isAligned && w.style().viewsByAxis) {
    const Tile band = subview(w, parent, {}, column, parent.rows, window.columns);
    window.nearest = subview(w, band, window.rowInNearest, {}, window.rows, window.columns);
    window.rowInNearest = window.columnInNearest = {};
    return true;
  }
  window.nearest = subview(w, parent, std::exchange(window.rowInNearest, {}),
                           isAligned ? std::exchange(window.columnInNearest, {}) : Index{},
                           window.rows, isAligned ? window.columns : parent.columns);
  return isAligned;
}

Tile tileOf(Writer& w, Window window) {
  if (tryToView(w, window)) return window.nearest;
  const Tile result = w.allocate(window.element(), window.rows, window.columns);
  copy(w, result, window);
  return result;
}

Scalar getCell(Writer& w, const Window& window, const Index& row, const Index& column) {
  const auto [tile, offset] = locate(w, window, row, column);
  const Scalar stored{w.define("pto.tgetval ins({}, {} : {}, index) outs : {}", tile.name, offset,
                               w.typeOf(tile), cellType(window.element())),
                      storedAs(window.element())};
  return cast(w, stored, window.element());
}

void setCells(Writer& w, const Window& window,
              const std::function<Scalar(const Index&, const Index&)>& value) {
  w.repeat(window.rows, [&](const Index& row) {
    w.repeat(window.columns, [&](const Index& column) {
      const Scalar stored = cast(w, value(row, column), storedAs(window.element()));
      const auto [tile, offset] = locate(w, window, row, column);
      w.line("pto.tsetval ins({}, {} : index, {}) outs({} : {})", offset, stored.name,
             cellType(stored.element), tile.name, w.typeOf(tile));
    });
  });
}

void fill(Writer& w, Window to, const Scalar& value) {
  if (byteSize(value.element) > 1 && tryToView(w, to))
    return w.instruction("texpands", {}, to.nearest, value);
  setCells(w, to, [&](const Index&, const Index&) { return value; });
}

void copy(Writer& w, Window to, Window from) {
  if (tryToView(w, to) && tryToView(w, from))
    return w.instruction("tmov", {from.nearest}, to.nearest);
  setCells(w, to, [&](const Index& i, const Index& j) { return getCell(w, from, i, j); });
}

Window transpose(Writer& w, const Window& window) {
  const Tile from = tileOf(w, window);
  // The instruction lays whole boxes out in it.
  const int64_t box = byteSize(from.element) == 1 ? 32 : 16;
  const Tile scratch = w.allocate(from.element, roundUp(from.rows, box), from.width);
  const Tile result = w.allocate(from.element, from.columns, from.rows);
  w.instruction("ttrans", {from, scratch}, result);
  return result;
}

Window reshape(Writer& w, const Window& window, int64_t rows, int64_t columns) {
  if (window.rows == rows) return window;
  if (window.rows == columns && (rows == 1 || columns == 1)) return transpose(w, window);
  const Tile result = w.allocate(window.element(), rows, columns);
  setCells(w, result, [&](const Index& i, const Index& j) {
    const std::string operands =
        w.namesOf({w.add(w.multiply(i, constant(columns)), j), constant(window.columns)});
    const Index row{w.define("arith.divsi {} : index", operands), 1};
    return getCell(w, window, row, {w.define("arith.remsi {} : index", operands), 1});
  });
  return result;
}

Window broadcast(Writer& w, Window window, int64_t rows, int64_t columns) {
  const auto expand = [&](std::string_view name, int64_t newRows) {
    const Tile from = tileOf(w, window);
    window = w.allocate(from.element, newRows, columns);
    w.instruction(name, {from}, window.root);
  };
  if (window.columns != columns) expand("trowexpand", window.rows);
  if (window.rows != rows) expand("tcolexpand", rows);
  return window;
}

}  // namespace tilefuzz::targets::pto
