#include "targets/pto/writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace tilefuzz::targets::pto {
namespace {

struct Layout {
  std::string_view space;
  std::string_view boxes;
  std::string_view cells;
  int fractalBytes;
};

// One for each `Space`, as the A3 chips want them.
constexpr Layout kLayouts[] = {{"vec", "row_major", "none_box", 512},
                               {"mat", "col_major", "row_major", 512},
                               {"left", "row_major", "row_major", 512},
                               {"right", "row_major", "col_major", 512},
                               {"acc", "col_major", "row_major", 1024}};

// Larger factors say no more about alignment, and might overflow.
constexpr int64_t kMostMultiple = 1 << 10;

}  // namespace

std::string_view scalarType(ElementType element) {
  return element == ElementType::Bool ? "i1" : nameOf(element);
}

ElementType storedAs(ElementType element) {
  return element == ElementType::Bool ? ElementType::I8 : element;
}

std::string_view cellType(ElementType element) { return nameOf(storedAs(element)); }

int64_t paddedWidth(ElementType element, int64_t columns) {
  return roundUp(columns, kAlignmentBytes / byteSize(element));
}

int64_t roundUp(int64_t value, int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

void Writer::append(std::string_view text) {
  body_.push_back(std::string(2 * depth_, ' ').append(text));
}

void Writer::region(std::string_view head, const std::function<void()>& body) {
  line("{} {{", head);
  ++depth_;
  body();
  --depth_;
  append("}");
}

void Writer::otherwise(const std::function<void()>& body) {
  body_.pop_back();
  region("} else", body);
}

std::string Writer::fresh(std::string_view stem) { return fmt::format("%{}{}", stem, names_++); }

std::string Writer::literal(std::string_view text, std::string_view type) {
  const auto [entry, isNew] = literals_.try_emplace(fmt::format("{} : {}", text, type));
  if (isNew) {
    entry->second =
        fmt::format("%c{}{}{}", text, type == "index" ? "" : "_", type == "index" ? "" : type);
    std::erase(entry->second, '+');
    top_.push_back(fmt::format("{} = arith.constant {}", entry->second, entry->first));
  }
  return entry->second;
}

std::string Writer::nameOf(const Index& index) {
  return index.isConstant() ? literal(std::to_string(index.multiple), "index") : index.name;
}

std::string Writer::namesOf(const std::vector<Index>& indices) {
  std::string text;
  for (const Index& index : indices) text += (text.empty() ? "" : ", ") + nameOf(index);
  return text;
}

Index Writer::add(const Index& a, const Index& b) {
  if (a.isConstant() && b.isConstant()) return constant(a.multiple + b.multiple);
  if (a.is(0) || b.is(0)) return a.is(0) ? b : a;
  return {define("arith.addi {} : index", namesOf({a, b})), std::gcd(a.multiple, b.multiple)};
}

Index Writer::multiply(const Index& a, const Index& b) {
  if (a.isConstant() && b.isConstant()) return constant(a.multiple * b.multiple);
  if (a.is(0) || b.is(0)) return constant(0);
  if (a.is(1) || b.is(1)) return a.is(1) ? b : a;
  return {define("arith.muli {} : index", namesOf({a, b})),
          std::gcd(a.multiple * b.multiple, kMostMultiple)};
}

void Writer::repeat(int64_t count, const std::function<void(const Index&)>& body) {
  if (count == 1) return body(constant(0));
  const Index counter{fresh("i"), 1};
  const std::string zero = nameOf(constant(0));
  const std::string one = nameOf(constant(1));
  region(fmt::format("scf.for {} = {} to {} step {}", counter.name, zero, nameOf(constant(count)),
                     one),
         [&] { body(counter); });
}

std::string Writer::typeOf(const Tile& tile) {
  const Layout& layout = kLayouts[std::to_underlying(tile.space)];
  const auto extent = [](bool open, int64_t valid) { return open ? "?" : std::to_string(valid); };
  const std::string rows = extent(tile.openRows, tile.rows);
  const std::string columns = extent(tile.openColumns, tile.columns);
  const std::string whole = fmt::format("{}x{}", tile.height, tile.width);
  std::string valid = fmt::format("{}x{}", rows, columns);
  std::ranges::replace(valid, '?', 'N');
  std::string alias = fmt::format("!{}_{}_{}{}", layout.space, cellType(tile.element), valid,
                                  valid == whole ? "" : "_in_" + whole);
  aliases_.try_emplace(
      alias, fmt::format("!pto.tile_buf<loc={}, dtype={}, rows={}, cols={}, "
                         "v_row={}, v_col={}, blayout={}, slayout={}, "
                         "fractal={}, pad=0>",
                         layout.space, cellType(tile.element), tile.height, tile.width, rows,
                         columns, layout.boxes, layout.cells, layout.fractalBytes));
  return alias;
}

Tile Writer::allocate(ElementType element, int64_t rows, int64_t columns) {
  return allocate({"", element, rows, columns, rows, paddedWidth(element, columns)});
}

Tile Writer::allocate(Tile tile) {
  tile.name = fresh("t");
  const std::string text = fmt::format("{} = pto.alloc_tile : {}", tile.name, typeOf(tile));
  if (style_.tilesAtTop)
    top_.push_back(text);
  else
    append(text);
  return tile;
}

void Writer::instruction(std::string_view name, const std::vector<Tile>& inputs, const Tile& result,
                         const std::optional<Scalar>& scalar) {
  std::vector<std::string> names;
  std::vector<std::string> types;
  for (const Tile& input : inputs) {
    names.push_back(input.name);
    types.push_back(typeOf(input));
  }
  if (scalar) {
    names.push_back(scalar->name);
    types.emplace_back(scalarType(scalar->element));
  }
  line("pto.{} ins({} : {}) outs({} : {})", name, fmt::join(names, ", "), fmt::join(types, ", "),
       result.name, typeOf(result));
}

std::string Writer::module(std::string_view signature) const {
  std::string text;
  for (const auto& [alias, type] : aliases_) text += fmt::format("{} = {}\n", alias, type);
  text += fmt::format("module {{\n  func.func {} attributes {{pto.entry}} {{\n", signature);
  for (const auto* lines : {&top_, &body_})
    for (const std::string& each : *lines) text += fmt::format("    {}\n", each);
  return text + "    return\n  }\n}\n";
}

}  // namespace tilefuzz::targets::pto
