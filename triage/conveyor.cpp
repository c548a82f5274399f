#include "triage/conveyor.h"

#include <algorithm>

#include "oracle/compare.h"
#include "oracle/interpreter.h"
#include "triage/proofs.h"
#include "triage/stopwatch.h"

namespace tilefuzz::triage {
namespace {

using executor::Yield;

// Beside a slow compiler ptxas costs little, and a full batch would keep verdicts waiting.
constexpr double kLongestBatchSeconds = 2;
// Enough to compile on while a context is made, or a kernel hangs.
constexpr size_t kMostSubmitted = 3;
constexpr int kConfirmations = 3;
// A further input is dropped if the interpreter takes this many times the steps of the first.
constexpr int64_t kMostStepsForOne = 4;
// Above the seeds that the generator draws, so that buffers that differ stay different.
constexpr int kInputShift = 14;

// The program with other seeds in its `random(…)`, where that leaves it defined.
std::vector<Case> furtherCases(const Case& own, int inputs) {
  std::vector<Case> cases;
  for (int input = 1; input < inputs; ++input) {
    ir::Kernel kernel = own.kernel;
    bool differs = false;
    for (ir::Parameter& parameter : kernel.parameters) {
      if (parameter.initializer.kind != ir::Initializer::Kind::Random) continue;
      std::get<Integer>(parameter.initializer.numbers.front()) ^= Integer{input} << kInputShift;
      differs = true;
    }
    if (!differs) break;
    if (auto expectation =
            oracle::interpret(kernel, {.stepLimit = kMostStepsForOne * own.expectation.steps}))
      cases.push_back({std::move(kernel), std::move(*expectation)});
  }
  return cases;
}

// What the batch has against a kernel that it ran.
std::optional<Judgement> objectionOf(const Yield& yield, const Case& own,
                                     const std::vector<Case>& further) {
  if (!yield) return yield.error();
  for (size_t input = 0; input < yield->size(); ++input)
    for (const auto& run : (*yield)[input])
      if (Judgement judgement =
              oracle::compare((input == 0 ? own : further[input - 1]).expectation, run);
          judgement.verdict != Verdict::Match)
        return judgement;
  return std::nullopt;
}

}  // namespace

executor::Order orderOf(const Case& interpreted, const targets::Compiled& compiled) {
  Executable built = executableOf(compiled, interpreted.expectation);
  return {std::move(built.code), std::move(built.launch), {}, ptxasLevelOf(interpreted.kernel)};
}

Conveyor::Conveyor(Judge& judge, const Batching& batching)
    : judge_(judge),
      gpu_(dynamic_cast<executor::BatchExecutor*>(judge.executors().gpu.get())),
      size_(batching.size),
      inputs_(batching.inputsWith(judge.executors().gpu != nullptr)) {}

Judged<targets::Compiled> Conveyor::add(const ir::Kernel& kernel) {
  const Stopwatch compiling;
  Judged<targets::Compiled> compiled = judge_.compile(judge_.withOptions(kernel));
  Item item{.compiled = compiled};
  const double compileSeconds = compiling.seconds();
  item.own = judge_.interpret(kernel);
  item.own.outcome.seconds["compile"] = compileSeconds;
  if (item.runs() && inputs_ > 1) {
    const Stopwatch varying;
    item.further = furtherCases(item.own, inputs_);
    item.own.outcome.seconds["inputs"] = varying.seconds();
  }
  if (gpu_ == nullptr) {
    done_.push_back(conclude(std::move(item), {}));
    return compiled;
  }
  open_.push_back(std::move(item));
  openSeconds_ += compiling.seconds();
  if (open_.size() >= size_ || openSeconds_ > kLongestBatchSeconds) submit();
  return compiled;
}

Result<std::vector<Case>> Conveyor::take(bool all) {
  if (all && !open_.empty()) submit();
  while (!submitted_.empty() && collect(/*wait=*/all || submitted_.size() > kMostSubmitted)) {
  }
  if (const auto failure = gpu_ != nullptr ? gpu_->failureToStart() : std::nullopt)
    return std::unexpected(Error{"cannot use a GPU: " + failure->message});
  return std::exchange(done_, {});
}

void Conveyor::submit() {
  const Stopwatch assembling;
  std::vector<executor::Order> orders;
  for (const Item& item : open_) {
    if (!item.runs()) continue;
    executor::Order& order = orders.emplace_back(orderOf(item.own, *item.compiled));
    for (const Case& other : item.further)
      order.furtherInputs.push_back(orderOf(other, *item.compiled).launch.arguments);
  }
  gpu_->submit(orders);
  for (Item& item : open_)
    item.own.outcome.seconds["assemble"] = assembling.seconds() / open_.size();
  submitted_.push_back(std::exchange(open_, {}));
  openSeconds_ = 0;
}

bool Conveyor::collect(bool wait) {
  const Stopwatch waiting;
  const std::optional<std::vector<Yield>> yields = gpu_->collect(wait);
  if (!yields) return false;
  std::vector<Item> items = std::move(submitted_.front());
  submitted_.pop_front();
  const double secondsEach = waiting.seconds() / items.size();
  auto yield = yields->begin();
  for (Item& item : items) {
    item.own.outcome.seconds["gpu"] = secondsEach;
    const bool ran = item.runs();
    done_.push_back(ran ? conclude(std::move(item), *yield++) : conclude(std::move(item), {}));
  }
  return true;
}

Case Conveyor::conclude(Item item, const Yield& yield) {
  const std::optional<Judgement> objection = objectionOf(yield, item.own, item.further);
  const bool suspect = objection && isWrongCode(objection->verdict);
  const Conditions conditions{.gpuTries = suspect ? kConfirmations : 1,
                              .gpuMatched = !objection && !yield->empty()};
  judge_.run(item.own, item.compiled, conditions);
  Case result = proveExamined(judge_, std::move(item.own), item.compiled);
  if (result.outcome.verdict() != Verdict::Match || conditions.gpuMatched) return result;

  for (Case& other : item.further) {
    judge_.run(other, item.compiled, conditions);
    for (const auto& [stage, seconds] : other.outcome.seconds)
      result.outcome.seconds[stage] += seconds;
    if (!isFinding(other.outcome.verdict())) continue;
    other.outcome.seconds = result.outcome.seconds;
    other.outcome.proof = result.outcome.proof;
    return std::move(other);
  }
  if (suspect)
    result.outcome.judgement = {Verdict::Unsupported, "unconfirmed-fault",
                                objection->summary + " in a batch, but not alone"};
  return result;
}

}  // namespace tilefuzz::triage
