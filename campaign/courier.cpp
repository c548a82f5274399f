#include "campaign/courier.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "campaign/pack_format.h"
#include "campaign/scratch_folder.h"
#include "diagnostic/file.h"
#include "ir/printer.h"
#include "oracle/interpreter.h"
#include "process/command.h"
#include "targets/controls.h"
#include "triage/stopwatch.h"

namespace tilefuzz::campaign {
namespace {

using namespace std::chrono_literals;
using triage::Outcome;

// The command may wait in a cluster's queue.
constexpr auto kTripLimit = 24h;
constexpr size_t kLeastInPack = 8;
constexpr int kTriesForWrongOutput = 3;

Pool::JudgeMaker compilersFor(triage::Setup setup) {
  // The programs have the options already, and reduction may have dropped some.
  setup.options.clear();
  setup.executor = triage::ExecutorChoice::Sim;
  return [setup](int) { return triage::makeJudge(setup); };
}

}  // namespace

Courier::Courier(triage::Judge& judge, triage::Setup setup, std::string command, int jobs)
    : Bench(judge),
      command_(std::move(command)),
      manifest_(
          writeManifest({setup.target, judge.target().identify(), setup.faults}, Cargo::Code)),
      pool_(jobs, compilersFor(std::move(setup))) {}

triage::Case Courier::examine(const ir::Kernel& kernel, int gpuTries) {
  triage::Case tested{judge().withOptions(kernel)};
  if (const Result<void> portable = checkPortable(kernel); !portable)
    throw Abort(portable.error().message);
  Judged<oracle::Expectation> expectation = oracle::interpret(kernel);
  if (!expectation) return {tested.kernel, {}, {expectation.error()}};
  tested.expectation = std::move(*expectation);
  const Order order{.program = ir::print(tested.kernel), .tries = gpuTries};
  known_.erase(order);
  ship({&order, 1});
  tested.outcome = known_.at(order);
  return tested;
}

Outcome Courier::retry(const Outcome& failure, const triage::Query& query) {
  const Order order = orderFor(failure, query);
  if (!known_.contains(order)) {
    // Those that were foreseen after it are the likeliest to come next.
    std::vector<Order> orders = foreseen_;
    if (const auto at = std::ranges::find(orders, order); at != orders.end())
      std::ranges::rotate(orders, at);
    else
      orders = {order};
    std::erase_if(orders, [&](const Order& one) { return known_.contains(one); });
    ship(orders);
  }
  return known_.at(order);
}

void Courier::foresee(const Outcome& failure, std::span<const triage::Query> queries) {
  foreseen_.clear();
  for (const triage::Query& query : queries) foreseen_.push_back(orderFor(failure, query));
}

Courier::Order Courier::orderFor(const Outcome& failure, const triage::Query& query) const {
  const targets::Target& target = judge().target();
  targets::PassNames disabled = query.variation.disabled;
  if (const auto own = targets::controlsOf(query.kernel.options, target.name(), target.passes()))
    disabled.insert(disabled.end(), own->disabled.begin(), own->disabled.end());
  const bool chancy = triage::onlyGpuObjects(failure) && failure.verdict() == Verdict::Mismatch;
  return {ir::print(targets::withDisabled(query.kernel, target.name(), disabled)),
          query.variation.ptxasLevel, query.variation.repeat, chancy ? kTriesForWrongOutput : 1};
}

// Most of a wide round is wasted once an early candidate is taken. Compiling for as long as a trip
// takes bounds that waste by the cost of the trip, however slow the compiler or the journey is.
std::map<std::string, std::string> Courier::compile(std::span<const Order> orders) {
  const triage::Stopwatch stopwatch;
  std::map<std::string, std::string> lines;
  for (const Order& order : orders) {
    if (lines.contains(order.program)) continue;
    while (!pool_.hasRoom()) pool_.collect(process::after(1s));
    if (lines.size() >= kLeastInPack && stopwatch.seconds() > quickestTrip_) break;
    pool_.start({Build{Source{"candidate", order.program}},
                 [&line = lines[order.program]](Answer answer) { line = std::move(answer.line); }});
  }
  while (pool_.busy() > 0) pool_.collect(process::after(1s));
  return lines;
}

void Courier::ship(std::span<const Order> orders) {
  const std::map<std::string, std::string> compiled = compile(orders);
  std::vector<std::string> lines;
  std::vector<const Order*> owners;
  for (const Order& order : orders) {
    const auto line = compiled.find(order.program);
    if (line == compiled.end()) continue;
    Result<PackedCode> entry = readCode(line->second);
    if (!entry) {
      known_[order] = {
          {Verdict::Unsupported, "internal-error", "a worker of tilefuzz gave no code"}};
    } else if (!entry->compiled) {
      known_[order] = {entry->compiled.error()};
    } else {
      entry->kernel = triage::Query{entry->kernel, {}, {.ptxasLevel = order.ptxasLevel}}.program();
      for (int tries = 0; tries < order.tries; ++tries) {
        entry->name = fmt::format("trip {}, program {}", trips_, lines.size());
        lines.push_back(writeEntry(*entry));
        owners.push_back(&order);
      }
    }
  }
  if (lines.empty()) return;
  std::vector<Outcome> outcomes = travel(lines);
  for (size_t position = 0; position < owners.size(); ++position)
    if (Outcome& outcome = known_[*owners[position]]; outcome.verdict() == Verdict::Match)
      outcome = std::move(outcomes[position]);
}

std::vector<Outcome> Courier::travel(const std::vector<std::string>& lines) {
  const ScratchFolder folder;
  ArchiveWriter writer(folder.file("pack"));
  writer.add(manifest_);
  for (const std::string& line : lines) writer.add(line);
  writer.close();

  const triage::Stopwatch stopwatch;
  const process::Completed done = orAbort(
      process::run({{"sh", "-c", command_}}, kTripLimit, orAbort(readFile(folder.file("pack")))));
  quickestTrip_ = trips_ == 0 ? stopwatch.seconds() : std::min(quickestTrip_, stopwatch.seconds());

  // Its exit status says nothing, since `run` exits with 1 for the very findings that we want.
  const std::string path = folder.file("verdicts");
  const auto refuse = [&](const std::string& reason) {
    const llvm::StringRef log = llvm::StringRef(done.ending.log).trim();
    throw Abort(fmt::format("'{}' {} and {}{}{}", command_, done.ending.describe(), reason,
                            log.empty() ? "" : ". It said:\n", log.str()));
  };
  if (const Result<void> written = writeFile(path, done.output); !written)
    throw Abort(written.error().message);
  if (!isArchive(path))
    refuse(done.output.empty() ? "printed no verdicts"
                               : "printed something other than the verdicts of 'tilefuzz run -'");
  const Result<std::vector<Outcome>> outcomes = catchAbort([&] {
    ArchiveReader reader(path);
    executors_ = readManifest(reader, Cargo::Verdicts).executors;
    std::vector<Outcome> all;
    while (const std::optional<std::string> line = reader.next()) {
      PackedVerdict verdict = orAbort(readVerdict(*line));
      if (verdict.name != fmt::format("trip {}, program {}", trips_, all.size()))
        throw Abort("they are not those of the pack that it was given");
      all.push_back(std::move(verdict.outcome));
    }
    return all;
  });
  if (!outcomes) refuse("its verdicts are of no use: " + outcomes.error().message);
  if (outcomes->size() != lines.size())
    refuse(fmt::format("judged {} of {} programs", outcomes->size(), lines.size()));
  ++trips_;
  return *outcomes;
}

}  // namespace tilefuzz::campaign
