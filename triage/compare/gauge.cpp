#include "triage/compare/gauge.h"

#include <algorithm>

#include "executor/gpu/resources.h"
#include "executor/gpu/toolkit.h"
#include "process/encoding.h"
#include "targets/ptxas.h"

namespace tilefuzz::triage::compare {
namespace {

namespace gpu = executor::gpu;
using enum Measure;

// Enough for an interval even where a million programs share the risk.
constexpr int kRounds = 40;

Result<std::string> findNvdisasm() {
  const Result<std::string> own = gpu::findTool("nvdisasm");
  return own ? own : targets::installNvdisasm();
}

gpu::Assembler assemblerOf(const Build& build, int chip) {
  return {gpu::findTool(build.ptxas).value_or(build.ptxas), chip, build.ptxasLevel};
}

// The inputs are the same on both sides, and may be large.
std::string shapeOf(const launch::Launch& launch) {
  return process::encode(
      std::tuple(launch.grid, launch.block, launch.dynamicSharedBytes, launch.bindings));
}

bool haveSameSource(const Build& base, const Build& head) {
  const auto key = [](const Build& one) {
    return std::tuple(std::string_view(one.executable.code.text), shapeOf(one.executable.launch),
                      one.ptxas, one.ptxasLevel, one.chip);
  };
  return key(base) == key(head);
}

Result<gpu::Resources> resourcesOf(const Build& build) {
  Judged<gpu::Resources> counted = gpu::countResources(
      assemblerOf(build, build.chip), build.executable.code, build.executable.launch);
  if (!counted) return failure("{}", counted.error().summary);
  return std::move(*counted);
}

}  // namespace

Result<Instruments> findInstruments(Criteria wanted, const Setup& base, const Setup& head,
                                    const std::optional<std::string>& nvdisasm) {
  Instruments result{.criteria = std::move(wanted), .gpu = head.gpu};
  std::set<Measure>& measures = result.criteria.measures;
  const auto lack = [&](std::initializer_list<Measure> lost, const std::string& reason) {
    for (const Measure measure : lost)
      if (measures.erase(measure) > 0) result.missing[measure] = reason;
  };
  for (const Setup* side : {&base, &head})
    if (const Result<std::string> ptxas = gpu::findTool(side->gpu.ptxas); !ptxas)
      lack({Registers, Live, Spills, Shared, Time},
           ptxas.error().message + "; '--ptxas 13.0' installs one");
  if (measures.contains(Live)) {
    const Result<std::string> path = nvdisasm ? gpu::findTool(*nvdisasm) : findNvdisasm();
    if (!path && nvdisasm) return std::unexpected(path.error());
    if (!path) lack({Live}, path.error().message);
    result.nvdisasm = path.value_or("");
  }
  if (measures.contains(Time))
    if (const Result<gpu::DriverInfo> driver = gpu::probeDriver(result.gpu); !driver)
      lack({Time}, driver.error().message);
  return result;
}

std::vector<Change> Comparison::regressions() const {
  std::vector<Change> worse = changes;
  std::erase_if(worse, [](const Change& change) { return change.trend != Trend::Worse; });
  return worse;
}

Comparison Gauge::count(const Build& base, const Build& head, bool thorough) const {
  Comparison result{.sameCode = haveSameSource(base, head)};
  const auto add = [&](Measure measure, const Result<int64_t>& one, const Result<int64_t>& other) {
    if (!wants(measure)) return;
    if (one && other)
      result.changes.push_back(changeInCount(measure, *one, *other, instruments_.criteria));
    else
      result.unmeasured[measure] = (one ? other : one).error().message;
  };
  if (std::ranges::any_of(std::array{Registers, Live, Spills, Shared},
                          [&](Measure measure) { return wants(measure); })) {
    const Result<gpu::Resources> before = resourcesOf(base);
    const Result<gpu::Resources> after = result.sameCode ? before : resourcesOf(head);
    if (before && after) {
      const bool sameCubin = before->cubin == after->cubin;
      result.sameCode =
          sameCubin && shapeOf(base.executable.launch) == shapeOf(head.executable.launch);
      add(Registers, before->registers, after->registers);
      if (wants(Live) && (thorough || !sameCubin)) {
        const Result<int64_t> live = gpu::countLiveRegisters(instruments_.nvdisasm, before->cubin);
        add(Live, live,
            sameCubin ? live : gpu::countLiveRegisters(instruments_.nvdisasm, after->cubin));
      }
      add(Spills, before->spillBytes, after->spillBytes);
      add(Shared, before->sharedBytes, after->sharedBytes);
    } else {
      for (const Measure measure : {Registers, Live, Spills, Shared})
        add(measure, std::unexpected((before ? after : before).error()), 0);
    }
  }
  if (wants(Branches))
    add(Branches, gpu::countBranches(base.executable.code),
        gpu::countBranches(head.executable.code));
  return result;
}

void Gauge::addTime(const Build& base, const Build& head, Comparison& comparison) {
  if (!wants(Time)) return;
  if (const Judged<Change> change = time(base, head))
    comparison.changes.push_back(*change);
  else
    comparison.unmeasured[Time] = change.error().summary;
}

Comparison Gauge::measure(const Build& base, const Build& head, bool thorough) {
  Comparison result = count(base, head, thorough);
  addTime(base, head, result);
  return result;
}

Judged<Change> Gauge::time(const Build& base, const Build& head) {
  if (!device_) {
    Result<gpu::DeviceProcess> started = gpu::DeviceProcess::start(instruments_.gpu);
    if (!started) return std::unexpected(Judgement{.summary = started.error().message});
    device_ = std::move(*started);
  }
  gpu::Duel duel{.rounds = kRounds};
  for (const Build* build : {&base, &head}) {
    Judged<gpu::Job> job = assemblerOf(*build, device_->chip())
                               .prepare(build->executable.code, build->executable.launch, 0);
    if (!job) return std::unexpected(job.error());
    duel.sides.push_back(std::move(*job));
  }
  const Judged<gpu::Laps> laps = device_->time(duel);
  if (!laps) return std::unexpected(laps.error());
  Change change = changeInTime(*laps, instruments_.criteria);
  // Whatever the clock says.
  if (duel.sides[0].cubin == duel.sides[1].cubin &&
      shapeOf(duel.sides[0].launch) == shapeOf(duel.sides[1].launch))
    change.trend = Trend::Same;
  return change;
}

}  // namespace tilefuzz::triage::compare
