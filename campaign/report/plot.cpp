#include "campaign/report/plot.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "campaign/report/text.h"

namespace tilefuzz::campaign::report {
namespace {

constexpr double kWidth = 340;
constexpr double kHeight = 170;
constexpr double kLeft = 48;
constexpr double kRight = kWidth - 8;
constexpr double kTop = 10;
constexpr double kBottom = kHeight - 24;
constexpr size_t kMostDots = 40;

// The least of 1, 2 and 5 times a power of ten that covers the span in so many steps.
double stepFor(double span, int steps) {
  const double power = std::pow(10, std::floor(std::log10(span / steps)));
  for (const double factor : {1, 2, 5})
    if (factor * power * steps >= span) return factor * power;
  return 10 * power;
}

class Canvas {
 public:
  Canvas(const Plot& plot, const std::vector<int64_t>& nights) : plot_(plot), nights_(nights) {
    double most = 0;
    bool whole = true;
    for (size_t at = 0; at < nights.size(); ++at) {
      double stack = 0;
      for (const Series& series : plot.series) {
        const double value = series.values[at].value_or(0);
        stack = (plot.kind == Plot::Kind::StackedBars ? stack : 0) + value;
        most = std::max(most, stack);
        whole = whole && value == std::floor(value);
      }
    }
    step_ = std::max(stepFor(most > 0 ? most : 1, 4), whole ? 1 : 0.001);
    steps_ = std::max(1, static_cast<int>(std::ceil(most / step_)));
  }

  [[nodiscard]] std::string axes() const {
    std::string svg;
    for (int n = 0; n <= steps_; ++n)
      svg += fmt::format(
          R"(<path class="{}" d="M{} {:.1f}H{}"/><text x="{}" y="{:.1f}" text-anchor="end">{}{}</text>)",
          n == 0 ? "axis" : "grid", kLeft, y(n * step_), kRight, kLeft - 6, y(n * step_) + 4,
          rounded(n * step_), plot_.unit == "%" ? "%" : "");
    const int64_t every = std::llround(std::max(1.0, stepFor(nights_.size(), 8)));
    for (size_t at = 0; at < nights_.size(); ++at)
      if (nights_[at] % every == 0)
        svg += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", x(at),
                           kBottom + 16, nights_[at]);
    return svg + fmt::format(R"(<text x="{}" y="{}" text-anchor="end">night</text>)", kLeft - 6,
                             kBottom + 16);
  }

  [[nodiscard]] std::string line(const Series& series) const {
    std::string path;
    std::string dots;
    const auto has = [&](size_t at) { return at < nights_.size() && series.values[at]; };
    for (size_t at = 0; at < nights_.size(); ++at) {
      if (!has(at)) continue;
      const double height = y(*series.values[at]);
      path += fmt::format("{}{:.1f} {:.1f}", has(at - 1) ? 'L' : 'M', x(at), height);
      if (nights_.size() <= kMostDots || !(has(at - 1) || has(at + 1)))
        dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"/>)", x(at), height);
    }
    return fmt::format(R"(<g class="{}"><path class="line" d="{}"/>{}</g>)", series.colour, path,
                       dots);
  }

  [[nodiscard]] std::string bars() const {
    const double width = std::min(slot() * (nights_.size() > kMostDots ? 1 : 0.7), 28.0);
    std::vector<double> stacks(nights_.size());
    std::string svg;
    for (const Series& series : plot_.series) {
      std::string path;
      for (size_t at = 0; at < nights_.size(); ++at) {
        const double base = y(stacks[at]);
        const double top = y(stacks[at] += series.values[at].value_or(0));
        if (top < base)
          path += fmt::format("M{:.2f} {:.1f}h{:.2f}V{:.1f}h-{:.2f}z", x(at) - width / 2, top,
                              width, base, width);
      }
      svg += fmt::format(R"(<path class="{}" d="{}"/>)", series.colour, path);
    }
    return svg;
  }

  // A strip for each night, which gives its values to a pointer that rests there.
  [[nodiscard]] std::string tips() const {
    std::string svg;
    for (size_t at = 0; at < nights_.size(); ++at) {
      std::string tip = fmt::format("Night {}", nights_[at]);
      for (const Series& series : plot_.series)
        if (series.values[at])
          tip += fmt::format("\n{}: {}{}", series.name, rounded(*series.values[at]), plot_.unit);
      svg += fmt::format(
          R"(<rect class="tip" x="{:.2f}" y="{}" width="{:.2f}" height="{}"><title>{}</title></rect>)",
          x(at) - slot() / 2, kTop, slot(), kBottom - kTop, escaped(tip));
    }
    return svg;
  }

 private:
  [[nodiscard]] double slot() const { return (kRight - kLeft) / nights_.size(); }
  [[nodiscard]] double x(size_t at) const { return kLeft + (at + 0.5) * slot(); }
  [[nodiscard]] double y(double value) const {
    return kBottom - (kBottom - kTop) * value / (steps_ * step_);
  }

  const Plot& plot_;
  const std::vector<int64_t>& nights_;
  double step_ = 1;
  int steps_ = 1;
};

}  // namespace

std::string draw(const Plot& plot, const std::vector<int64_t>& nights) {
  const Canvas canvas(plot, nights);
  std::string marks = plot.kind == Plot::Kind::StackedBars ? canvas.bars() : "";
  std::string legend;
  for (const Series& series : plot.series) {
    if (plot.kind == Plot::Kind::Lines) marks += canvas.line(series);
    if (plot.series.size() > 1)
      legend +=
          fmt::format(R"(<span><i class="{}"></i>{}</span>)", series.colour, escaped(series.name));
  }
  return fmt::format(
      R"(<figure class="card"><figcaption>{0}</figcaption><svg role="img" aria-label="{0}" viewBox="0 0 {1} {2}">{3}{4}{5}</svg><div class="legend">{6}</div></figure>
)",
      escaped(plot.title), kWidth, kHeight, canvas.axes(), marks, canvas.tips(), legend);
}

}  // namespace tilefuzz::campaign::report
