#include "prover/trials.h"

#include <algorithm>
#include <random>

namespace tilefuzz::prover {
namespace {

constexpr int kRandomTrials = 48;
constexpr size_t kMostScales = 6;
constexpr Integer kLargestScale = 1 << 20;

// The constants that stand between an input and a trip count, and those that it is compared with.
struct Constants {
  std::vector<Integer> scales = {1};
  std::vector<Integer> landmarks = {-1};
  bool chooses = false;

  explicit Constants(const Model& model) : terms_(model.terms) {
    visit(model.body, [&](const Statement& statement) {
      chooses = chooses || statement.as<Choose>();
      if (const auto* branch = statement.as<Branch>()) search(branch->condition, 1);
      if (const auto* assign = statement.as<Assign>())
        for (const auto& [variable, value] : assign->values) search(value, 1);
      if (const auto* loop = statement.as<Loop>()) {
        const Integer step = loop->range ? terms_.constant(loop->range->step).value_or(1) : 1;
        addScale(step);
        search(loop->condition, step);
      }
    });
  }

 private:
  void addScale(Integer scale) {
    scale = std::max(scale, -scale);
    if (scale > 1 && scale <= kLargestScale && scales.size() < kMostScales &&
        std::ranges::count(scales, scale) == 0)
      scales.push_back(scale);
  }

  void search(Term term, Integer step) {
    terms_.visit(term, [&](Term part) {
      const Terms::Node& node = terms_[part];
      for (const Term operand : node.operands) {
        const std::optional<Integer> value = terms_.constant(operand);
        if (!value) continue;
        if (node.op == Operator::Div || node.op == Operator::FloorDiv) addScale(*value * step);
        if (node.op == Operator::Less || node.op == Operator::Equal) landmarks.push_back(*value);
      }
      return true;
    });
  }

  const Terms& terms_;
};

// The nearest value that the input can have, at or above this one where there is one.
Integer admit(const Input& input, Integer value) {
  const Integer unit = input.multipleOf;
  value = std::clamp(value, input.least, input.most - unit + 1);
  return value + ((unit - (value % unit)) % unit);
}

}  // namespace

int64_t mostTripsOfTrial(const Model& model) { return (3 * mostSlots(model)) + 3; }

std::vector<Trial> trialsFor(const Model& model, const Given& given) {
  const Constants constants(model);
  const std::vector<Input>& inputs = model.inputs;
  std::vector<Trial> trials;
  std::set<std::vector<Integer>> seen;
  const auto add = [&](Integer memory, const std::function<Integer(const Input&)>& valueOf) {
    Trial trial{.memory = memory, .seed = trials.size()};
    for (const Input& input : inputs) trial.inputs.push_back(admit(input, valueOf(input)));
    if (seen.insert(trial.inputs).second || constants.chooses) trials.push_back(std::move(trial));
  };
  const int64_t mostTrips = mostTripsOfTrial(model);
  const auto forEachSize = [&](const std::function<void(Integer)>& callback) {
    for (int64_t trips = 0; trips <= mostTrips; ++trips)
      for (const Integer scale : constants.scales) callback(trips * scale);
  };

  if (!given.empty()) {
    const auto launched = [&](const Input& input) {
      return input.position && given.contains(*input.position) ? given.at(*input.position) : 0;
    };
    add(0, launched);
    for (const Input& varied : inputs)
      forEachSize([&](Integer size) {
        add(size, [&](const Input& input) { return &input == &varied ? size : launched(input); });
      });
  }
  forEachSize([&](Integer size) {
    add(size, [&](const Input& input) { return input.position ? size : 0; });
  });

  // NOLINTNEXTLINE(bugprone-random-generator-seed): a verdict must not change from run to run.
  std::minstd_rand random;
  const auto pick = [&](const std::vector<Integer>& values) {
    return values[random() % values.size()];
  };
  const auto anySize = [&]() -> Integer {
    const auto way = random() % 4;
    if (way == 0) return pick(constants.landmarks) + pick({-1, 0, 0, 1});
    const Integer trips = random() % (way == 1 ? 3 : mostTrips);
    return trips * pick(constants.scales);
  };
  for (int count = 0; count < kRandomTrials; ++count)
    add(anySize(), [&](const Input& input) {
      return input.position || random() % 4 == 0 ? anySize() : pick({0, 0, 1, 2});
    });
  return trials;
}

std::vector<Trial> blend(const std::vector<Trial>& trials, const std::vector<Integer>& hint) {
  std::vector<Trial> blends = {{hint}};
  for (size_t position = 0; position < hint.size(); ++position) {
    for (const Trial& trial : trials) {
      blends.emplace_back(trial).inputs[position] = hint[position];
      blends.emplace_back(Trial{hint, trial.memory, trial.seed}).inputs[position] =
          trial.inputs[position];
    }
  }
  return blends;
}

}  // namespace tilefuzz::prover
