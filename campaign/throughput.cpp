#include "campaign/throughput.h"

#include <sched.h>

#include <algorithm>

#include "campaign/abort.h"
#include "campaign/scratch_folder.h"
#include "campaign/survey.h"
#include "campaign/task.h"
#include "diagnostic/file.h"
#include "executor/gpu/batch_assembler.h"
#include "executor/gpu/device_process.h"
#include "executor/gpu/toolkit.h"
#include "oracle/compare.h"
#include "oracle/inputs.h"
#include "process/command.h"
#include "process/encoding.h"
#include "triage/conveyor.h"
#include "triage/stopwatch.h"

namespace tilefuzz::campaign {
namespace {

namespace gpu = executor::gpu;
using namespace std::chrono_literals;
using process::Channel;
using process::Child;
using triage::Stopwatch;

constexpr auto kLongestNvccRun = 120s;
// Of the campaign's time. The usual way's tests cost nearly the same, so a few of them tell.
constexpr double kUsualShare = 0.15;
constexpr double kOneCoreShare = 0.5;

CampaignRate timeCampaign(Plan plan) {
  const ScratchFolder scratch;
  plan.folder = scratch.file("night");
  plan.reduce = false;
  std::optional<double> start;
  const Summary summary =
      orAbort(run(plan, {[&](const Summary& sofar) { start = start.value_or(sofar.seconds); }}));
  if (summary.judged() == 0) throw Abort("no program was judged in that time");
  return {{summary.programs(), summary.seconds - *start}, *start, summary.tally};
}

// Keeps this process, and all that it starts, on the core that it is on.
class OneCore {
 public:
  OneCore() {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    if (sched_getaffinity(0, sizeof all_, &all_) != 0 ||
        sched_setaffinity(0, sizeof one, &one) != 0)
      throw Abort(systemFailure("cannot keep to one core").error().message);
  }
  OneCore(const OneCore&) = delete;
  OneCore& operator=(const OneCore&) = delete;
  ~OneCore() { sched_setaffinity(0, sizeof all_, &all_); }

 private:
  cpu_set_t all_{};
};

// What a worker has prepared, and is timed. It gives the number of programs that it got through.
using Work = std::function<int64_t()>;

// The workers start together. The time is their mean, so none counts as idle while the last ends.
Rate timeWorkers(int jobs, const std::function<Work(int worker)>& prepare) {
  std::vector<Child> children;
  children.reserve(jobs);
  for (int worker = 0; worker < jobs; ++worker)
    children.push_back(orAbort(Child::fork([&](Channel& channel) {
      const Result<Rate> rate = catchAbort([&] {
        const Work work = prepare(worker);
        channel.send(process::encode(Result<Rate>()));
        std::ignore = channel.receive();
        const Stopwatch stopwatch;
        return Rate{work(), stopwatch.seconds()};
      });
      return channel.send(process::encode(rate)) ? 0 : 1;
    })));
  const auto hear = [](Child& child) {
    const auto message = child.receive();
    if (!message)
      throw Abort(fmt::format("a worker {}\n{}", message.error().describe(), message.error().log));
    return orAbort(process::decode<Result<Rate>>(*message).value());
  };
  std::ranges::for_each(children, hear);
  for (Child& child : children) std::ignore = child.send({});
  Rate all;
  for (Child& child : children) {
    const Rate rate = hear(child);
    all.programs += rate.programs;
    all.seconds += rate.seconds / jobs;
  }
  if (all.programs == 0) throw Abort("no program got through");
  return all;
}

class Baselines {
 public:
  explicit Baselines(const Plan& plan) : plan_(plan), survey_(survey(plan)) {}

  [[nodiscard]] const std::string& executors() const { return survey_.night.executors; }

  [[nodiscard]] Rate limit(int64_t programs) const {
    return timeWorkers(plan_.jobs, [&](int worker) -> Work {
      const auto judge = std::make_shared<triage::Judge>(compilerAlone());
      std::vector<triage::Case> cases;
      for (int64_t position = worker; position < programs; position += plan_.jobs) {
        ir::Kernel kernel = programFor(*judge, position);
        std::vector<launch::Argument> inputs = orAbort(oracle::makeArguments(kernel));
        cases.push_back({std::move(kernel), {std::move(inputs)}});
      }
      return [this, judge, cases = std::move(cases)] { return compileAll(*judge, cases); };
    });
  }

  [[nodiscard]] Rate usual() const {
    if (survey_.gpuChip == 0) throw Abort("it needs a GPU");
    const std::string nvcc = orAbort(gpu::findTool("nvcc"));
    return timeWorkers(plan_.jobs, [&](int worker) -> Work {
      return [&, worker] {
        const Stopwatch stopwatch;
        int64_t judged = 0;
        for (int64_t position = worker; stopwatch.seconds() < kUsualShare * *plan_.seconds;
             position += plan_.jobs) {
          Child test = orAbort(Child::fork([&](Channel&) {
            return catchAbort([&] { return testAlone(nvcc, position); }).value_or(false) ? 0 : 1;
          }));
          judged += test.finish(process::kNever).succeeded();
        }
        return judged;
      };
    });
  }

 private:
  [[nodiscard]] triage::Judge compilerAlone() const {
    triage::Setup setup = survey_.night.setup;
    setup.executor = triage::ExecutorChoice::Sim;
    return orAbort(plan_.makeJudge(setup));
  }

  [[nodiscard]] ir::Kernel programFor(const triage::Judge& judge, int64_t position) const {
    return judge.withOptions(programAt(*plan_.seed, position, judge.target(), survey_.newestChip));
  }

  int64_t compileAll(triage::Judge& judge, std::span<const triage::Case> cases) const {
    const triage::Setup& setup = survey_.night.setup;
    std::optional<gpu::Assembler> assembler;
    if (survey_.gpuChip != 0)
      assembler = {orAbort(gpu::findTool(setup.gpu.ptxas)), survey_.gpuChip};
    std::vector<executor::Order> orders;
    for (const triage::Case& each : cases) {
      if (const Judged<targets::Compiled> compiled = judge.compile(each.kernel);
          compiled && assembler)
        orders.push_back(triage::orderOf(each, *compiled));
      if (assembler && (std::ssize(orders) == plan_.batching.size || &each == &cases.back()))
        std::ignore =
            gpu::assembleBatch(*assembler, std::exchange(orders, {}), triage::delayedRunsOf(setup));
    }
    return std::ssize(cases);
  }

  // Whether the program ran and matched.
  [[nodiscard]] bool testAlone(const std::string& nvcc, int64_t position) const {
    triage::Judge judge = compilerAlone();
    const triage::Case tested = judge.interpret(programFor(judge, position));
    if (tested.outcome.verdict() != Verdict::Match) return false;
    const Judged<triage::Executable> built = judge.build(tested.kernel, tested.expectation);
    if (!built) return false;
    const Judged<ptx::Binding> binding = ptx::bindLaunch(built->code, built->launch);
    if (!binding) return false;

    const ScratchFolder scratch;
    const std::string code = scratch.file("test.ptx");
    const std::string cubin = scratch.file("test.cubin");
    if (!writeFile(code, built->code.text)) return false;
    std::ignore = process::run(
        {{nvcc, "-cubin", fmt::format("-arch=sm_{}", survey_.gpuChip), code, "-o", cubin}},
        kLongestNvccRun);
    gpu::Job job = gpu::makeJob(*binding, built->launch);
    job.cubin = orAbort(readFile(cubin));
    job.variants = {{}};
    gpu::Options options = survey_.night.setup.gpu;
    options.device = position % plan_.jobs;
    const Judged<executor::Runs> runs = orAbort(gpu::DeviceProcess::start(options)).run(job);
    return runs && oracle::compare(tested.expectation, runs->front()).verdict == Verdict::Match;
  }

  const Plan& plan_;
  Survey survey_;
};

}  // namespace

Result<Throughput> measureThroughput(const Plan& plan,
                                     const std::function<void(std::string_view)>& onPart) {
  return catchAbort([&] {
    const Baselines baselines(plan);
    Throughput result{baselines.executors()};
    onPart("a campaign");
    result.ours = timeCampaign(plan);
    onPart("the compile limit");
    result.limit = baselines.limit(result.ours.rate.programs);
    onPart("the usual way");
    result.usual = catchAbort([&] { return baselines.usual(); });
    onPart("a campaign on one core");
    const OneCore oneCore;
    Plan alone = plan;
    alone.jobs = 1;
    *alone.seconds *= kOneCoreShare;
    result.oneCore = timeCampaign(alone);
    return result;
  });
}

}  // namespace tilefuzz::campaign
