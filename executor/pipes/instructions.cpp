#include "executor/pipes/instructions.h"

#include <algorithm>
#include <cmath>

namespace tilefuzz::executor::pipes {
namespace {

using Operands = std::span<const Value>;
using Cell = std::function<Number(const Actor&, int64_t row, int64_t column)>;
using Unary = Number (*)(const Number&);

// A tile's address and the length of its rows are multiples of this.
constexpr int64_t kAlignment = 32;
// What the vector unit takes at once. A row that is no longer is reduced with no scratch tile.
constexpr int64_t kRepeatBytes = 256;
constexpr int64_t kRepeatsOfLongResult = 16;

// clang-format off
// Each also has a form that ends in S, whose second operand is a scalar.
constexpr std::pair<std::string_view, Operator> kBinaries[] = {
    {"TADD", Operator::Add}, {"TSUB", Operator::Sub}, {"TMUL", Operator::Mul},
    {"TDIV", Operator::Div}, {"TMIN", Operator::Min}, {"TMAX", Operator::Max},
    {"TAND", Operator::And}, {"TOR", Operator::Or}, {"TSHL", Operator::Shl},
    {"TSHR", Operator::Shr}};
constexpr std::pair<std::string_view, Operator> kReductions[] = {
    {"SUM", Operator::Add}, {"MIN", Operator::Min}, {"MAX", Operator::Max}};
constexpr std::pair<std::string_view, Unary> kUnaries[] = {
    {"TNEG", negate},
    {"TNOT", [](const Number& x) { return combine(Operator::Xor, x, negate({.bits = 1})); }},
    {"TABS", [](const Number& x) { return x.real() < 0 ? negate(x) : x; }},
    {"TRELU", [](const Number& x) { return combine(Operator::Max, x, {}); }},
    {"TSQRT", [](const Number& x) {
       return x.unwritten != 0 ? x : Number::ofReal(x.type, std::sqrt(x.real())); }}};
constexpr std::pair<std::string_view, double (*)(double)> kRoundings[] = {
    {"RoundMode::CAST_RINT", [](double x) { return std::nearbyint(x); }},
    {"RoundMode::CAST_ROUND", [](double x) { return std::round(x); }},
    {"RoundMode::CAST_FLOOR", [](double x) { return std::floor(x); }},
    {"RoundMode::CAST_CEIL", [](double x) { return std::ceil(x); }},
    {"RoundMode::CAST_TRUNC", [](double x) { return std::trunc(x); }}};
// clang-format on

template <class Table>
auto lookUp(const Table& table, std::string_view name) {
  const auto* row = std::ranges::find_if(table, [&](const auto& r) { return r.first == name; });
  return row == std::end(table) ? std::nullopt : std::optional(row->second);
}

Number get(const Actor& actor, const Tile& tile, int64_t row, int64_t column) {
  return tile.data().memory->read(actor, tile.addressOf(row, column), tile.element);
}

void forEachCell(const Tile& tile, const auto& action) {
  for (int64_t row = 0; row < tile.validRows; ++row)
    for (int64_t column = 0; column < tile.validColumns; ++column) action(row, column);
}

// Computes all valid cells before it writes any. What it leaves in `scratch` counts as unwritten.
Instruction filling(Pipe pipe, const Tile& result, Cell cell, int64_t cost = 1,
                    const std::optional<Tile>& scratch = {}) {
  const auto work = [=, cell = std::move(cell)](const Actor& actor) {
    std::vector<Number> values;
    forEachCell(result, [&](int64_t i, int64_t j) { values.push_back(cell(actor, i, j)); });
    if (scratch)
      forEachCell(*scratch, [&](int64_t i, int64_t j) {
        scratch->data().memory->write(actor, scratch->addressOf(i, j),
                                      {scratch->element, 0, actor.line()});
      });
    auto next = values.begin();
    forEachCell(result, [&](int64_t i, int64_t j) {
      result.data().memory->write(actor, result.addressOf(i, j), convert(*next++, result.element));
    });
  };
  return {pipe, work, result.validRows * result.validColumns * cost};
}

const Tile& in(Space space, const Value& operand) {
  const Tile& tile = as<Tile>(operand);
  if (tile.space != space)
    refuse("this instruction on a tile in {}", kSpaces[std::to_underlying(tile.space)].name);
  return tile;
}

// The cells of a tile, or a scalar for each.
Cell cellsOf(const Value& operand, ElementType element) {
  if (const auto* scalar = std::get_if<Number>(&operand))
    return [value = convert(*scalar, element)](const Actor&, int64_t, int64_t) { return value; };
  return [tile = in(Space::Vec, operand)](const Actor& actor, int64_t i, int64_t j) {
    return get(actor, tile, i, j);
  };
}

// Refuses what a transfer cannot do as a plain copy of rows or of columns.
void checkTransfer(const Tile& tile, const Tensor& tensor) {
  if (tile.validRows > tensor.rows() || tile.validColumns > tensor.shape[4])
    refuse("a transfer of {} by {} cells with a tensor of {} by {}", tile.validRows,
           tile.validColumns, tensor.rows(), tensor.shape[4]);
  const bool alongRows = tensor.strides[4] == 1 || tile.validColumns == 1;
  const bool alongColumns = tensor.strides[3] == 1 || tile.validRows == 1;
  if (!(tile.isPlain() ? (tile.boxesByRow ? alongRows : alongColumns) : alongRows || alongColumns))
    refuse("a transfer whose cells are no neighbours in global memory");
  if (tile.space != Space::Acc && byteSize(tile.element) != byteSize(tensor.base.element))
    refuse("a transfer between cells of two sizes");
}

Instruction load(const Tile& tile, const Tensor& from) {
  checkTransfer(tile, from);
  if (tile.space != Space::Vec && tile.space != Space::Mat) refuse("a load past UB and L1");
  return filling(Pipe::Mte2, tile, [=](const Actor& actor, int64_t i, int64_t j) {
    return from.base.memory->read(actor, from.addressOf(i, j), tile.element);
  });
}

Instruction store(const Tensor& to, const Tile& tile) {
  checkTransfer(tile, to);
  const bool converts = tile.space == Space::Acc;
  const auto work = [=](const Actor& actor) {
    std::vector<Number> values;
    forEachCell(tile, [&](int64_t i, int64_t j) { values.push_back(get(actor, tile, i, j)); });
    auto next = values.begin();
    forEachCell(tile, [&](int64_t i, int64_t j) {
      to.base.memory->write(actor, to.addressOf(i, j),
                            convert(*next++, converts ? to.base.element : tile.element));
    });
  };
  return {converts ? Pipe::Fix : Pipe::Mte3, work, tile.validRows * tile.validColumns};
}

Instruction moveFrom(const Tile& to, const Tile& from, int64_t row, int64_t column) {
  using enum Space;
  const bool feeds = from.space == Mat && (to.space == Left || to.space == Right);
  const bool drains = from.space == Acc && to.space == Mat;
  if (!feeds && !drains && (from.space != Vec || to.space != Vec))
    refuse("a move between these memories");
  if (!drains && from.element != to.element) refuse("a move between two types");
  const Pipe pipe = feeds ? Pipe::Mte1 : drains ? Pipe::Fix : Pipe::V;
  return filling(pipe, to, [=](const Actor& actor, int64_t i, int64_t j) {
    return get(actor, from, row + i, column + j);
  });
}

Instruction multiply(Operands operands) {
  const Tile& result = in(Space::Acc, operands.front());
  const Tile& a = in(Space::Left, operands[operands.size() - 2]);
  const Tile& b = in(Space::Right, operands.back());
  const auto start =
      operands.size() == 4 ? std::optional(in(Space::Acc, operands[1])) : std::nullopt;
  if (a.validRows != result.validRows || b.validColumns != result.validColumns)
    refuse("a product whose extents differ from its result's");
  const auto cell = [=](const Actor& actor, int64_t i, int64_t j) {
    Number sum = start ? get(actor, *start, i, j) : Number{result.element};
    for (int64_t k = 0; k < a.validColumns; ++k)
      sum = combine(Operator::Add, sum,
                    combine(Operator::Mul, convert(get(actor, a, i, k), result.element),
                            get(actor, b, k, j)));
    return sum;
  };
  return filling(Pipe::M, result, cell, a.validColumns);
}

Instruction reduce(Operator op, bool eachRow, Operands operands) {
  const Tile& from = in(Space::Vec, operands[1]);
  Tile result = in(Space::Vec, operands[0]);
  result.setValid(eachRow ? from.validRows : 1, eachRow ? 1 : from.validColumns);
  const int64_t length = eachRow ? from.validColumns : from.validRows;
  if (length == 0) refuse("a reduction of nothing");
  const auto cell = [=](const Actor& actor, int64_t i, int64_t j) {
    Number total = get(actor, from, i, j);
    for (int64_t k = 1; k < length; ++k)
      total = combine(op, total, get(actor, from, eachRow ? i : k, eachRow ? k : j));
    return total;
  };
  const bool usesScratch = eachRow && length * byteSize(from.element) > kRepeatBytes;
  return filling(Pipe::V, result, cell, length,
                 usesScratch ? std::optional(in(Space::Vec, operands[2])) : std::nullopt);
}

// It goes through the scratch tile only if the result's rows are whole boxes.
Instruction transpose(const Tile& result, const Cell& from, const Tile& scratch) {
  const bool usesScratch = result.columns % (byteSize(result.element) == 1 ? 32 : 16) == 0;
  return filling(
      Pipe::V, result, [=](const Actor& actor, int64_t i, int64_t j) { return from(actor, j, i); },
      1, usesScratch ? std::optional(scratch) : std::nullopt);
}

// With a scratch tile it is vector code that has barriers of its own, and else a scalar loop.
Instruction countUp(const Tile& result, const Cell& first, const std::optional<Tile>& scratch) {
  if (result.validRows != 1) refuse("a TCI of several rows");
  if (scratch && byteSize(result.element) != 4) refuse("this variant of TCI");
  const auto cell = [=](const Actor& actor, int64_t, int64_t j) {
    return combine(Operator::Add, first(actor, 0, 0), Number::ofInteger(ElementType::I32, j));
  };
  Instruction instruction = filling(scratch ? Pipe::V : Pipe::S, result, cell, 1, scratch);
  instruction.betweenBarriers = scratch.has_value();
  return instruction;
}

Number rounded(const Number& value, ElementType type, std::string_view mode) {
  if (value.unwritten != 0) return value;
  const auto toWhole = lookUp(kRoundings, mode);
  if (isFloat(value.type) && !isFloat(type) && toWhole)
    return Number::ofReal(type, (*toWhole)(value.real()));
  const Number result = convert(value, type);
  if (result.real() != value.real() && !(isFloat(type) && mode == kRoundings[0].first))
    refuse("a conversion of {} to {} by {}", value.real(), nameOf(type), mode);
  return result;
}

// (result, source, scratch?, rounding, saturation?)
Instruction convertTile(const Tile& result, const Cell& from, Operands rest) {
  const auto* scratch = std::get_if<Tile>(&rest.front());
  if (scratch != nullptr) rest = rest.subspan(1);
  if (rest.empty() || rest.size() > 2) refuse("this variant of TCVT");
  const std::string_view mode = as<Symbol>(rest.front()).name;
  const auto cell = [=](const Actor& actor, int64_t i, int64_t j) {
    const Number value = from(actor, i, j);
    const Number converted = rounded(value, result.element, mode);
    // Whether it would saturate depends on the release.
    if (converted.unwritten == 0 && std::isinf(converted.real()))
      refuse("a conversion of {} to {}", value.real(), nameOf(result.element));
    return converted;
  };
  return filling(Pipe::V, result, cell, 1,
                 scratch != nullptr ? std::optional(*scratch) : std::nullopt);
}

// Those whose result is a vector tile.
std::optional<Instruction> decodeVector(std::string_view name, Operands operands) {
  const size_t count = operands.size();
  if (const auto op = lookUp(kReductions, name.substr(std::min<size_t>(4, name.size())))) {
    if (name.starts_with("TROW") && count == 3) return reduce(*op, true, operands);
    if (name.starts_with("TCOL") && count == 2) return reduce(*op, false, operands);
  }
  const auto* result = std::get_if<Tile>(&operands.front());
  if (result == nullptr || result->space != Space::Vec) return std::nullopt;
  const auto operand = [&](size_t at) { return cellsOf(operands[at], result->element); };
  const auto each = [&](Cell cell) { return filling(Pipe::V, *result, std::move(cell)); };
  using Index = int64_t;

  if (const auto op = lookUp(kBinaries, name.substr(0, name.size() - name.ends_with('S')));
      op && count == 3)
    return each([op, a = operand(1), b = operand(2)](const Actor& actor, Index i, Index j) {
      const Number left = a(actor, i, j);
      return combine(*op, left, b(actor, i, j));
    });
  if (const auto op = lookUp(kUnaries, name); op && count == 2)
    return each([op, a = operand(1)](const Actor& actor, Index i, Index j) {
      return (*op)(a(actor, i, j));
    });
  if (name == "TEXPANDS" && count == 2) return each(operand(1));
  if (name == "TROWEXPAND" && count == 2)
    return each([a = operand(1)](const Actor& actor, Index i, Index) { return a(actor, i, 0); });
  if (name == "TCOLEXPAND" && count == 2)
    return each([a = operand(1)](const Actor& actor, Index, Index j) { return a(actor, 0, j); });
  if (name == "TCVT" && count >= 3) return convertTile(*result, operand(1), operands.subspan(2));
  if (name == "TCI" && count <= 3)
    return countUp(*result, operand(1),
                   count == 3 ? std::optional(in(Space::Vec, operands[2])) : std::nullopt);
  if (name == "TTRANS" && count == 3)
    return transpose(*result, operand(1), in(Space::Vec, operands[2]));
  return std::nullopt;
}

void checkAlignment(const Tile& tile) {
  const int64_t line = (tile.boxesByRow ? tile.columns : tile.rows) * byteSize(tile.element);
  if (tile.data().address % kAlignment != 0 || (tile.isPlain() && line % kAlignment != 0))
    refuse("a tile whose lines do not start at multiples of {} bytes", kAlignment);
}

Streams streamsOf(Operands operands) {
  Streams streams;
  const Tile& result = as<Tile>(operands.front());
  const int64_t bytes = result.validRows * result.validColumns * byteSize(result.element);
  if (bytes > (kRepeatsOfLongResult - 1) * kRepeatBytes) streams.longResult = result.data().address;
  for (const Value& operand : operands.subspan(1))
    if (const auto* tile = std::get_if<Tile>(&operand))
      streams.sources.push_back(tile->data().address);
  return streams;
}

Instruction choose(const Type& callee, Operands operands) {
  const std::string_view name = callee.name;
  const size_t count = operands.size();
  // A template's arguments ask for a variant, such as an atomic store.
  const bool ascends = name == "TCI" && callee.arguments.size() == count + 1 &&
                       callee.arguments.back().name.empty() && callee.arguments.back().number == 0;
  if (!callee.arguments.empty() && !ascends) refuse("this variant of {}", name);
  if (count < 2) refuse("{}", name);
  for (const Value& operand : operands)
    if (const auto* tile = std::get_if<Tile>(&operand)) checkAlignment(*tile);

  if (name == "TLOAD" && count == 2) return load(as<Tile>(operands[0]), as<Tensor>(operands[1]));
  if (name == "TSTORE" && count == 2) return store(as<Tensor>(operands[0]), as<Tile>(operands[1]));
  if (name == "TMOV" && count == 2)
    return moveFrom(as<Tile>(operands[0]), as<Tile>(operands[1]), 0, 0);
  if (name == "TEXTRACT" && count == 4)
    return moveFrom(as<Tile>(operands[0]), as<Tile>(operands[1]), decisive(as<Number>(operands[2])),
                    decisive(as<Number>(operands[3])));
  if ((name == "TMATMUL" && count == 3) || (name == "TMATMUL_ACC" && count == 4))
    return multiply(operands);
  if (std::optional<Instruction> vector = decodeVector(name, operands)) return std::move(*vector);
  refuse("{} with {} operands", name, count);
}

}  // namespace

Instruction decode(const Type& callee, Operands operands) {
  Instruction instruction = choose(callee, operands);
  if (instruction.pipe == Pipe::V) instruction.streams = streamsOf(operands);
  return instruction;
}

}  // namespace tilefuzz::executor::pipes
