#include "ir/signature_verifier.h"

#include <algorithm>

#include "ir/literals.h"
#include "ir/printer.h"

namespace tilefuzz::ir {
namespace {

using Complaint = std::optional<std::string>;
using Kind = Initializer::Kind;

Complaint checkLaunch(const Kernel& kernel) {
  if (kernel.threads < 1 || kernel.threads > kMaxThreads)
    return fmt::format("threads takes 1 to {}, got {}", kMaxThreads, kernel.threads);
  if (kernel.subblocks < 1 || kernel.subblocks > kMaxSubblocks)
    return fmt::format("subblocks takes 1 to {}, got {}", kMaxSubblocks, kernel.subblocks);
  const auto [x, y, z] = kernel.grid;
  if (std::min({x, y, z}) < 1 || x > kMaxGridX || std::max(y, z * kernel.subblocks) > kMaxGridYZ)
    return fmt::format("a grid's extents run from 1 to {} in x, and to {} in y and z", kMaxGridX,
                       kMaxGridYZ);
  return std::nullopt;
}

Complaint checkNumbers(const Parameter& parameter, int64_t count) {
  const std::vector<Number>& numbers = parameter.initializer.numbers;
  if (std::ssize(numbers) != count)
    return fmt::format("needs {} value{}, got {}", count, count == 1 ? "" : "s", numbers.size());
  for (const Number& number : numbers)
    if (!fits(number, parameter.variable.type().element))
      return fmt::format("cannot hold {}", toString(number));
  return std::nullopt;
}

Complaint checkRandom(const Parameter& parameter) {
  const std::vector<Number>& numbers = parameter.initializer.numbers;
  const auto isInteger = [](const Number& n) { return std::holds_alternative<Integer>(n); };
  if (numbers.size() != 3 || !std::ranges::all_of(numbers, isInteger))
    return "needs random(seed, lo, hi) with three integers";
  if (!fits(numbers[0], ElementType::U64)) return "needs a seed that is not negative";
  if (numbers[1] > numbers[2]) return "needs random(seed, lo, hi) with lo at most hi";
  const ElementType element = parameter.variable.type().element;
  for (const Number& bound : {numbers[1], numbers[2]})
    if (!fits(isFloat(element) ? Number(static_cast<double>(std::get<Integer>(bound))) : bound,
              element))
      return fmt::format("cannot hold {}", toString(bound));
  return std::nullopt;
}

Complaint checkContents(const Parameter& buffer, int64_t cells) {
  const Kind kind = buffer.initializer.kind;
  if (buffer.variable.type().access == launch::Access::Out)
    return kind == Kind::Poison ? Complaint() : "is 'out' and starts as poison; use 'inout'";
  switch (kind) {
    case Kind::Poison: return "needs contents, such as '= zeros' or '= iota'";
    case Kind::Fill: return checkNumbers(buffer, 1);
    case Kind::List: return checkNumbers(buffer, cells);
    case Kind::Random: return checkRandom(buffer);
    default: return std::nullopt;
  }
}

Complaint checkSizes(const Kernel& kernel, const std::vector<Node>& sizes, int rank,
                     std::string_view what) {
  if (!sizes.empty() && std::ssize(sizes) != rank)
    return fmt::format("needs {} {}, got {}", rank, what, sizes.size());
  for (const Node& size : sizes)
    if (size.type() != Type::value(ElementType::I32) ||
        !(size.is(Op::Literal) || (size.is(Op::Ref) && kernel.findParameter(size.variable()))))
      return fmt::format("needs {} that are constants or i32 parameters, got '{}'", what,
                         print(size));
  return std::nullopt;
}

// Sorted by stride, each axis must step over all that the smaller ones cover.
bool overlaps(const Geometry& geometry) {
  std::vector<std::pair<int64_t, int64_t>> axes;
  for (size_t axis = 0; axis < geometry.shape.size(); ++axis)
    if (geometry.shape[axis] > 1) axes.emplace_back(geometry.strides[axis], geometry.shape[axis]);
  std::ranges::sort(axes);
  int64_t covered = 1;
  for (const auto& [stride, extent] : axes) {
    if (stride < covered) return true;
    covered += stride * (extent - 1);
  }
  return false;
}

Complaint checkBuffer(const Kernel& kernel, const Parameter& buffer) {
  const Type& type = buffer.variable.type();
  if (type.rank() == 0) return "needs a shape";
  if (auto complaint = checkSizes(kernel, buffer.extents, type.rank(), "extents")) return complaint;
  if (auto complaint = checkSizes(kernel, buffer.strides, type.rank(), "strides")) return complaint;
  const Geometry geometry = geometryOf(kernel, buffer);
  for (int axis = 0; axis < type.rank(); ++axis)
    if (type.shape[axis] !=
        (buffer.extent(axis).is(Op::Ref) ? kRunTimeExtent : geometry.shape[axis]))
      return "has extents that differ from its type";
  if (auto complaint = findShapeProblem(Type::global(type.element, geometry.shape, type.access)))
    return "is out of range: " + *complaint;
  if (std::ranges::min(geometry.strides) < 1) return "needs strides of at least 1";
  if (geometry.span() > kMaxBufferCells)
    return fmt::format("spans more than the limit of {} cells", kMaxBufferCells);
  if (overlaps(geometry)) return "has strides that make its cells overlap";
  if (buffer.padding && (buffer.padding->element() != type.element ||
                         !fits(buffer.padding->attributes().number, type.element)))
    return "cannot hold its padding value";
  return checkContents(buffer, cellCount(geometry.shape));
}

}  // namespace

std::optional<Problem> verifySignature(const Kernel& kernel) {
  if (Complaint complaint = checkLaunch(kernel))
    return Problem{kernel.launchLocation, std::move(*complaint)};
  // Scalars first: extents and strides take their values.
  for (const bool buffers : {false, true}) {
    for (const Parameter& parameter : kernel.parameters) {
      if (parameter.isBuffer() != buffers) continue;
      if (Complaint complaint =
              buffers ? checkBuffer(kernel, parameter) : checkNumbers(parameter, 1))
        return Problem{parameter.location,
                       fmt::format("'{}' {}", parameter.variable.name(), *complaint)};
    }
  }
  return std::nullopt;
}

}  // namespace tilefuzz::ir
