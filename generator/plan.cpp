#include "generator/plan.h"

#include <algorithm>
#include <array>
#include <bit>

namespace tilefuzz::generator {
namespace {

using enum ElementType;

enum class Level : uint8_t { Scalar, Tile, Both };

struct Share {
  ir::Form form;
  double share;
};

struct OddsRow {
  double share;
  double chance;
};

// clang-format off
constexpr auto kLevels = std::to_array<Weighted<Level>>({
    {Level::Scalar, 36}, {Level::Tile, 40}, {Level::Both, 24}});

constexpr auto kThreads = std::to_array<Weighted<int>>({
    {32, 44}, {64, 64}, {128, 40}, {256, 6}, {512, 1},
    {96, 14}, {160, 3}, {192, 3},
    {1, 1}, {8, 1}, {31, 1}, {33, 2}, {48, 4}, {72, 1}, {100, 2}});

constexpr auto kGrids = std::to_array<Weighted<launch::Dim3>>({
    {{1, 1, 1}, 30}, {{2, 1, 1}, 40}, {{3, 1, 1}, 14}, {{4, 1, 1}, 4},
    {{1, 2, 1}, 2}, {{2, 2, 1}, 4}, {{2, 3, 1}, 1},
    {{1, 1, 3}, 1}, {{2, 1, 2}, 2}, {{1, 2, 2}, 1}, {{2, 2, 2}, 1}});

constexpr auto kSubblocks = std::to_array<Weighted<int>>({{1, 190}, {2, 9}, {3, 1}});

constexpr auto kElements = std::to_array<Weighted<ElementType>>({
    {I32, 30}, {F32, 20}, {F16, 9}, {BF16, 4}, {F64, 3}, {F8E4M3, 3}, {F8E5M2, 3}, {I8, 5},
    {I16, 4}, {I64, 5}, {U8, 4}, {U16, 3}, {U32, 6}, {U64, 3}, {Bool, 1}});

constexpr auto kElementCounts = std::to_array<Weighted<int>>({{1, 4}, {2, 5}, {3, 2}});
constexpr auto kRanks = std::to_array<Weighted<int>>({{1, 30}, {2, 55}, {3, 10}, {4, 5}});
constexpr auto kCellsPerThread = std::to_array<Weighted<int>>({
    {1, 44}, {2, 62}, {4, 64}, {8, 26}, {16, 3}, {32, 1}});
constexpr auto kCellsPerThreadInSketch = std::to_array<Weighted<int>>({
    {1, 1}, {2, 1}, {4, 5}, {8, 6}, {16, 3}});
// How many times a shape is halved from the largest that the plan allows.
constexpr auto kHalvings = std::to_array<Weighted<int>>({{0, 30}, {1, 4}, {2, 2}, {3, 1}, {5, 1}});

// The share of programs that may hold each of these. Index arithmetic needs most other ops.
constexpr auto kShares = std::to_array<Share>({
    {Feature::RaggedTile, 0.5}, {Feature::Gather, 0.7}, {Feature::Scatter, 0.7},
    {Op::FloorDiv, 0.8}, {Op::FloorMod, 0.8}, {Op::CeilDiv, 0.8},
    {Op::Shared, 0.85}, {Op::For, 0.9}, {Op::Call, 0.4}});
// clang-format on

constexpr std::array kOdds = {
#define ODDS(name, share, chance) OddsRow{share, chance},
#include "generator/odds.def"
};

constexpr int kFewestStatements = 7;
constexpr int kMostStatements = 24;
constexpr int kStatementsOfSketch = 7;
constexpr int kShapesPerPlan = 3;
constexpr int64_t kMostCells = 4096;

template <class Table, class Allowed>
auto drawAllowed(Random& random, const Table& table, Allowed allowed) {
  const auto* row =
      random.row(table, [&](const auto& r) { return allowed(r.value) ? r.weight : 0; });
  return row == nullptr ? std::nullopt : std::optional(row->value);
}

ir::Forms drawForms(Random& random, ir::Forms forms) {
  const bool hasBoth = forms.contains(Op::Thread) && forms.contains(Feature::Rank1);
  const Level level = hasBoth ? random.draw(kLevels) : Level::Both;
  if (level == Level::Scalar) forms = forms.without(tileLevel());
  if (level == Level::Tile) forms = forms.without(ir::scalarLevel());
  for (const auto& [form, share] : kShares)
    if (!random.chance(share)) forms.erase(form);
  return forms;
}

Shape drawShape(Random& random, const Plan& plan) {
  const int rank = *drawAllowed(random, kRanks,
                                [&](int each) { return plan.limits.has(ir::rankFeature(each)); });
  Shape shape(rank, 1);
  // Rows tend to be the longest axis, as in real kernels.
  for (int64_t cells = plan.maxCells >> random.draw(kHalvings); cells > 1; cells /= 2)
    shape[std::min<int64_t>(random.between(0, rank), rank - 1)] *= 2;
  if (rank > 1 && random.sometimes()) random.shuffle(shape);
  if (plan.limits.has(Feature::RaggedTile))
    for (int64_t& extent : shape)
      if (rank == 1 || random.coin()) extent = drawRaggedExtent(random, extent);
  return shape;
}

Plan emptyPlan(Random& random, const ir::Capabilities& capabilities) {
  return {.limits = capabilities,
          .salt = random.next(),
          .targetHasThreads = capabilities.has(Op::Thread)};
}

void drawShapes(Random& random, Plan& plan, int threads, int cellsPerThread) {
  const int64_t lanes = std::bit_floor(static_cast<unsigned>(threads));
  plan.maxCells = std::min(lanes * cellsPerThread, kMostCells);
  if (plan.limits.has(Feature::Rank1))
    for (int i = 0; i < kShapesPerPlan; ++i) plan.shapes.push_back(drawShape(random, plan));
}

void drawOdds(Random& random, Plan& plan) {
  for (const auto& [share, chance] : kOdds) plan.odds.push_back(random.chance(share) ? chance : 0);
}

}  // namespace

Plan drawPlan(Random& random, const ir::Capabilities& capabilities, int threads) {
  Plan plan = emptyPlan(random, capabilities);
  plan.limits.forms = drawForms(random, capabilities.forms);
  for (int count = random.draw(kElementCounts); count > 0; --count)
    plan.elements.push_back(drawElement(random, capabilities));
  drawShapes(random, plan, threads, random.draw(kCellsPerThread));
  plan.statements = static_cast<int>(random.between(kFewestStatements, kMostStatements));
  drawOdds(random, plan);
  return plan;
}

Plan drawSketchPlan(Random& random, const ir::Capabilities& capabilities, int threads) {
  Plan plan = emptyPlan(random, capabilities);
  plan.statements = kStatementsOfSketch;
  plan.limits.forms = capabilities.forms.without(ir::scalarLevel());
  if (random.coin()) plan.limits.forms.erase(Feature::RaggedTile);
  // Each width has code of its own for vectors, so the rare types get their turn.
  const ElementType any = random.pick(kElementTypes);
  plan.elements = {capabilities.has(any) && any != Bool && random.coin()
                       ? any
                       : drawElement(random, capabilities)};
  drawShapes(random, plan, threads, random.draw(kCellsPerThreadInSketch));
  drawOdds(random, plan);
  return plan;
}

int drawThreads(Random& random, const ir::Capabilities& capabilities) {
  return drawAllowed(random, kThreads, [&](int each) { return capabilities.hasThreadCount(each); })
      .value_or(capabilities.minThreads);
}

ir::Kernel drawLaunch(Random& random, const ir::Capabilities& capabilities) {
  ir::Kernel kernel;
  kernel.threads = drawThreads(random, capabilities);
  kernel.grid = *drawAllowed(random, kGrids, [&](const launch::Dim3& grid) {
    return (grid.x == 1 || capabilities.has(Op::BlockX)) &&
           (grid.y == 1 || capabilities.forms.containsAll({Op::BlockY, Feature::Grid2D})) &&
           (grid.z == 1 || capabilities.forms.containsAll({Op::BlockZ, Feature::Grid3D}));
  });
  if (capabilities.forms.containsAll({Op::Subblock, Feature::Subblocks}))
    kernel.subblocks = random.draw(kSubblocks);
  return kernel;
}

ElementType drawElement(Random& random, const ir::Capabilities& capabilities) {
  return drawAllowed(random, kElements, [&](ElementType each) { return capabilities.has(each); })
      .value_or(I32);
}

int64_t drawRaggedExtent(Random& random, int64_t powerOfTwo) {
  if (powerOfTwo < 4) return powerOfTwo;
  const int64_t least = powerOfTwo / 2 + 1;
  return std::max(least, random.pick({powerOfTwo - 1, least, powerOfTwo * 3 / 4, powerOfTwo * 5 / 8,
                                      powerOfTwo - 4, random.between(least, powerOfTwo - 1)}));
}

ir::Forms tileLevel() { return {Feature::Rank1, Feature::Rank2, Feature::Rank3, Feature::Rank4}; }

}  // namespace tilefuzz::generator
