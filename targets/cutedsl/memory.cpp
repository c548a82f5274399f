#include "targets/cutedsl/memory.h"

#include <fmt/format.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <bit>

#include "ir/build.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"

namespace tilefuzz::targets::cutedsl {
namespace {

using ir::Expr;
using ir::Op;

constexpr int64_t kAlignment = 16;
// The swizzle permutes eight chunks of 16 bytes by the number of their line, of eight.
constexpr int64_t kSwizzledBytes = kAlignment * 8 * 8;

struct SharedBuffer {
  ir::Variable variable;
  std::vector<int64_t> strides;
  int64_t bytes = 0;
  bool swizzled = false;
};

std::vector<SharedBuffer> sharedBuffers(const ir::Kernel& kernel) {
  std::vector<SharedBuffer> buffers;
  ir::visit(kernel.body, [&](const ir::Node& node) {
    if (!node.is(Op::Shared)) return;
    const ir::Type& type = node.variable().type();
    SharedBuffer buffer{node.variable(), type.shape};
    int64_t cells = 1;
    for (int axis = type.rank() - 1; axis >= 0; --axis) {
      buffer.strides[axis] = cells;
      cells *= type.shape[axis];
      if (axis == type.rank() - 1) cells += node.hint(ir::HintKind::Pad).value_or(0);
    }
    // A view moves the pointer, which a swizzle does not commute with.
    buffer.swizzled =
        node.hint(ir::HintKind::Swizzle) && !ir::contains(kernel.body, [&](const ir::Node& other) {
          return other.is(Op::View) && ir::baseOf(other[0]) == node.variable();
        });
    buffer.bytes = static_cast<int64_t>(llvm::alignTo(
        cells * byteSize(type.element), buffer.swizzled ? kSwizzledBytes : kAlignment));
    buffers.push_back(std::move(buffer));
  });
  return buffers;
}

std::vector<std::string> spelled(const std::vector<int64_t>& numbers) {
  std::vector<std::string> texts;
  texts.reserve(numbers.size());
  for (const int64_t number : numbers) texts.push_back(std::to_string(number));
  return texts;
}

std::string layout(const std::vector<std::string>& shape, const std::vector<std::string>& strides) {
  return fmt::format("cute.make_layout({}, stride={})", tuple(shape), tuple(strides));
}

// Which of the tiles of its size a slice is, if it is plainly one of them.
std::optional<Expr> tileNumber(const Expr& part) {
  if (part.is(Op::All)) return ir::i32(0);
  const int64_t size = part.ints().front();
  const Expr& offset = part[0];
  if (const auto constant = offset.integer(); constant && *constant >= 0 && *constant % size == 0)
    return ir::literal(*constant / size, offset.element());
  if (offset.is(Op::Mul) && isSigned(offset.element()) && offset[1].integer() == size)
    return offset[0];
  return size == 1 ? std::optional(offset) : std::nullopt;
}

}  // namespace

int64_t sharedBytes(const ir::Kernel& kernel) {
  int64_t bytes = 0;
  for (const SharedBuffer& buffer : sharedBuffers(kernel)) bytes += buffer.bytes;
  return bytes;
}

bool isSwizzled(const ir::Variable& buffer, const ir::Kernel& kernel) {
  return std::ranges::any_of(sharedBuffers(kernel), [&](const SharedBuffer& each) {
    return each.variable == buffer && each.swizzled;
  });
}

void allocateShared(Module& module, Code& code) {
  const int64_t bytes = sharedBytes(module.kernel());
  const bool isStatic = module.style().staticShared && bytes <= kStaticSharedBytes;
  if (bytes > 0 && !isStatic) code.line("smem = cutlass.utils.SmemAllocator()");
  for (const SharedBuffer& buffer : sharedBuffers(module.kernel())) {
    const ir::Type& type = buffer.variable.type();
    const std::string& name = module.names().of(buffer.variable);
    const std::string element = module.type(storedAs(type.element));
    const int64_t cells = buffer.bytes / byteSize(type.element);
    std::string cellsAt = layout(spelled(type.shape), spelled(buffer.strides));
    if (buffer.swizzled)
      cellsAt = fmt::format(
          "cute.make_composed_layout(cute.make_swizzle(3, {}, 3), 0, {})",
          std::countr_zero(static_cast<uint64_t>(kAlignment / byteSize(type.element))), cellsAt);
    if (isStatic)
      code.line("{} = cute.make_tensor(cute.arch.alloc_smem({}, {}, {}), {})", name, element, cells,
                kAlignment, cellsAt);
    else if (buffer.swizzled)  // It reaches past the size of its layout.
      code.line("{} = cute.make_tensor(cute.recast_ptr(smem.allocate({}, {}), dtype={}), {})", name,
                buffer.bytes, kAlignment, element, cellsAt);
    else
      code.line("{} = smem.allocate_tensor({}, {}, {})", name, element, cellsAt, kAlignment);
  }
}

std::string tensorOf(const ir::Parameter& buffer, Module& module) {
  Expressions expressions(module);
  const int rank = buffer.variable.type().rank();
  std::vector<std::string> shape(rank);
  std::vector<std::string> strides(rank);
  Expr dense = ir::i32(1);
  for (int axis = rank - 1; axis >= 0; --axis) {
    const Expr extent = buffer.extent(axis);
    shape[axis] = expressions.coordinate(extent).text;
    strides[axis] =
        expressions.coordinate(buffer.strides.empty() ? dense : buffer.strides[axis]).text;
    if (const auto a = dense.integer(), b = extent.integer(); a && b)
      dense = ir::literal(*a * *b, ElementType::I32);
    else
      dense = a == 1 ? extent : Expr(Op::Mul, {extent, dense});
  }
  return fmt::format("cute.make_tensor({}, {})", module.names().of(buffer.variable),
                     layout(shape, strides));
}

std::string viewOf(const Expr& place, Module& module, Expressions& expressions) {
  const std::string& parent = module.names().of(ir::baseOf(place));
  if (place.is(Op::Ref)) return parent;
  if (place.shape().empty())
    return fmt::format("cute.make_tensor({}, cute.make_layout((1,)))", expressions.address(place));

  std::vector<std::string> picks;
  std::vector<std::string> offsets;
  std::vector<std::string> strides;
  std::vector<std::string> tiles;
  for (size_t axis = 0; axis + 1 < place.size(); ++axis) {
    const Expr& part = place[axis + 1];
    const bool stays = part.is(Op::All) || part.is(Op::Slice);
    picks.push_back(stays ? "None" : expressions.coordinate(part).text);
    if (!stays) continue;
    offsets.push_back(part.is(Op::All) ? "0" : expressions.coordinate(part[0]).text);
    strides.push_back(fmt::format("{}.stride[{}]", parent, axis));
    if (const auto tile = tileNumber(part)) tiles.push_back(expressions.coordinate(*tile).text);
  }
  if (module.style().views == Style::Views::Pointer)
    return fmt::format("cute.make_tensor({}, {})", expressions.address(place),
                       layout(spelled(place.shape()), strides));
  std::string picked = picks.size() == offsets.size()
                           ? parent
                           : fmt::format("{}[{}]", parent, fmt::join(picks, ", "));
  if (module.style().views == Style::Views::Tile && tiles.size() == offsets.size())
    return fmt::format("cute.local_tile({}, {}, {})", picked, tuple(spelled(place.shape())),
                       tuple(tiles));
  if (std::ranges::all_of(offsets, [](const std::string& offset) { return offset == "0"; }))
    return picked;
  return fmt::format("cute.domain_offset({}, {})", tuple(offsets), picked);
}

}  // namespace tilefuzz::targets::cutedsl
