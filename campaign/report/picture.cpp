#include "campaign/report/picture.h"

#include <fmt/format.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "campaign/report/text.h"
#include "diagnostic/json.h"

namespace tilefuzz::campaign::report {
namespace {

namespace json = llvm::json;

constexpr int64_t kMostCells = int64_t{1} << 26;
constexpr int64_t kWarp = 32;
// Beyond so many, a square stands for several cells.
constexpr int64_t kMostSquares = 64;
constexpr int64_t kLeft = 38;
constexpr int64_t kTop = 16;
constexpr int64_t kPixels = 330;

struct WrongCells {
  std::string buffer;
  std::vector<int64_t> shape;
  int64_t wrong = 0;
  std::vector<std::vector<int64_t>> runs;
  int64_t cells = 1;
  int64_t listed = 0;  // In the runs.
  int64_t end = 0;     // Of the last run.
};

std::optional<WrongCells> parse(const std::string& text) {
  const Result<json::Value> value = parseJson(text);
  if (!value) return std::nullopt;
  WrongCells result;
  json::Path::Root root;
  json::ObjectMapper mapper(*value, root);
  if (!mapper || !mapper.map("buffer", result.buffer) || !mapper.map("shape", result.shape) ||
      !mapper.map("wrong", result.wrong) || !mapper.map("runs", result.runs))
    return std::nullopt;
  for (const int64_t extent : result.shape) {
    if (extent < 1 || extent > kMostCells / result.cells) return std::nullopt;
    result.cells *= extent;
  }
  for (const std::vector<int64_t>& run : result.runs) {
    if (run.size() != 2 || run[0] < result.end || run[1] < 1 || run[1] > result.cells - run[0])
      return std::nullopt;
    result.listed += run[1];
    result.end = run[0] + run[1];
  }
  return result;
}

// The last axis runs across, and all others down. A vector is cut into rows of whole warps.
struct Grid {
  int64_t columns;
  int64_t rows;
  int64_t across;  // Cells in a square.
  int64_t down;
  int64_t width;  // In squares.
  int64_t height;

  explicit Grid(const WrongCells& wrong)
      : columns(wrong.shape.size() > 1
                    ? wrong.shape.back()
                    : std::min(wrong.cells, wrong.cells > kWarp * kWarp ? 2 * kWarp : kWarp)),
        rows(llvm::divideCeil(wrong.cells, columns)),
        across(llvm::divideCeil(columns, kMostSquares)),
        down(llvm::divideCeil(rows, kMostSquares)),
        width(llvm::divideCeil(columns, across)),
        height(llvm::divideCeil(rows, down)) {}

  [[nodiscard]] int64_t squareOf(int64_t cell) const {
    return cell / columns / down * width + cell % columns / across;
  }
};

// The class of style.css for each square. One past the buffer's end has none.
std::vector<std::string_view> shade(const WrongCells& wrong, const Grid& grid) {
  std::vector<int64_t> all(grid.width * grid.height);
  std::vector<int64_t> bad(all.size());
  std::vector<std::string_view> classes(all.size());
  // The store keeps only the first runs.
  const int64_t known = wrong.listed < wrong.wrong ? wrong.end : wrong.cells;
  for (int64_t cell = 0; cell < wrong.cells; ++cell) {
    ++all[grid.squareOf(cell)];
    classes[grid.squareOf(cell)] = cell < known ? "right" : "unknown";
  }
  for (const std::vector<int64_t>& run : wrong.runs)
    for (int64_t cell = run[0]; cell < run[0] + run[1]; ++cell) ++bad[grid.squareOf(cell)];
  for (size_t square = 0; square < all.size(); ++square)
    if (bad[square] > 0) classes[square] = bad[square] == all[square] ? "wrong" : "mixed";
  return classes;
}

std::string labels(const WrongCells& wrong, const Grid& grid, int64_t size) {
  const auto every = [&](int64_t pixels) {
    return llvm::PowerOf2Ceil(llvm::divideCeil(pixels, size));
  };
  std::string svg;
  for (int64_t column = 0; column < grid.width; column += every(36))
    svg += fmt::format(R"(<text x="{}" y="{}">{}</text>)", kLeft + column * size + 1, kTop - 5,
                       column * grid.across);
  for (int64_t row = 0; row < grid.height; row += every(18))
    svg += fmt::format(R"(<text x="{}" y="{}" text-anchor="end">{}</text>)", kLeft - 5,
                       kTop + row * size + size / 2 + 4,
                       row * grid.down * (wrong.shape.size() > 1 ? 1 : grid.columns));
  return svg;
}

}  // namespace

std::string drawWrongCells(const std::string& cells) {
  const std::optional<WrongCells> wrong = parse(cells);
  if (!wrong) return "";
  const Grid grid(*wrong);
  const std::vector<std::string_view> classes = shade(*wrong, grid);
  const int64_t size = std::min<int64_t>(22, kPixels / std::max(grid.width, grid.height));
  std::string svg = labels(*wrong, grid, size);
  std::string legend;
  constexpr std::pair<std::string_view, std::string_view> kShades[] = {
      {"wrong", "wrong"}, {"mixed", "some wrong"}, {"right", "right"}, {"unknown", "not recorded"}};
  for (const auto& [name, meaning] : kShades) {
    // A dashed stroke draws a whole run of squares.
    std::string path;
    for (int64_t first = 0, end = 0; first < std::ssize(classes); first = end) {
      for (end = first + 1; end % grid.width != 0 && classes[end] == classes[first];) ++end;
      const int64_t top = kTop + first / grid.width * size;
      if (classes[first] == name)
        path += fmt::format("M{} {}h{}", kLeft + first % grid.width * size, top + (size - 1) / 2.0,
                            (end - first) * size);
    }
    if (path.empty()) continue;
    svg += fmt::format(
        R"(<path class="squares {0}" stroke-width="{1}" stroke-dasharray="{1} 1" d="{2}"/>)", name,
        size - 1, path);
    legend += fmt::format(R"(<span><i class="{}"></i>{}</span>)", name, meaning);
  }
  if (grid.across * grid.down > 1)
    legend += fmt::format("<span>a square is {} × {} cells</span>", grid.down, grid.across);
  return fmt::format(
      R"(<figure><figcaption>Wrong cells of <code>{0}[{1}]</code>: {2} of {3}</figcaption><svg role="img" aria-label="The wrong cells" width="{4}" height="{5}" viewBox="0 0 {4} {5}">{6}</svg><div class="legend">{7}</div></figure>)",
      escaped(wrong->buffer), fmt::join(wrong->shape, ", "), grouped(wrong->wrong),
      grouped(wrong->cells), kLeft + grid.width * size + 12, kTop + grid.height * size + 4, svg,
      legend);
}

}  // namespace tilefuzz::campaign::report
