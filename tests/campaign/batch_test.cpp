#include <elf.h>

#include <cstring>
#include <fstream>

#include "campaign/database.h"
#include "campaign/scratch_folder.h"
#include "campaign/task.h"
#include "campaign/throughput.h"
#include "diagnostic/file.h"
#include "executor/gpu/batch_assembler.h"
#include "executor/gpu/toolkit.h"
#include "fixture.h"
#include "triage/conveyor.h"

namespace tilefuzz::campaign {
namespace {

namespace gpu = executor::gpu;
using executor::Order;
using executor::Yield;
using testing::ElementsAre;
using testing::Pair;

// The real compiler and the real executor, on a GPU that the simulator plays.
class SimulatedGpu : public Campaign {
 protected:
  void SetUp() override {
    plan.setup.executor = triage::ExecutorChoice::Gpu;
    plan.setup.gpu.driver =
        fs::read_symlink("/proc/self/exe").replace_filename("libfake_driver.so");
    plan.setup.gpu.ptxas = script("ptxas", fmt::format("echo >> '{}'; exec cat", calls));
    plan.setup.gpu.delayedRuns = 1;
    plan.reduce = false;
    if (const auto made = triage::makeExecutors(plan.setup); !made)
      GTEST_SKIP() << made.error().message;
  }

  std::string script(const std::string& name, const std::string& text) {
    const std::string path = scratch.file(name);
    std::ofstream(path) << "#!/bin/sh\n" << text << '\n';
    fs::permissions(path, fs::perms::owner_all);
    return path;
  }

  // Each program's verdict, and each finding's programs.
  std::vector<std::string> digestWith(int size, int jobs) {
    fs::remove_all(plan.folder);
    plan.batching.size = size;
    plan.jobs = jobs;
    std::vector<std::string> lines;
    for (const Finding& finding : run(plan).value().findings)
      for (const auto& [position, program] : finding.programs)
        lines.push_back(fmt::format("{} {} {}", finding.id, position, program));
    Database(plan.folder + "/store.sqlite")
        .run("SELECT verdict || ' ' || hash FROM programs ORDER BY position", {},
             [&](Database::Row& row) { lines.push_back(row.text()); });
    return lines;
  }

  const ScratchFolder scratch;
  const std::string calls = scratch.file("calls");
};

TEST_F(SimulatedGpu, RightCodeMatchesAndSharesItsCallsOfPtxas) {
  plan.jobs = 1;
  EXPECT_THAT(run(plan).value().tally.counts(topic::kVerdicts), ElementsAre(Pair("match", 20)));
  EXPECT_LT(readFile(calls)->size(), 10U);
}

TEST_F(SimulatedGpu, FindsTheSameHoweverItIsBatched) {
  plan.setup.faults = {"eager-ternary"};
  plan.count = 16;
  const std::vector<std::string> alone = digestWith(1, 1);
  EXPECT_GT(alone.size(), 16U);
  EXPECT_EQ(digestWith(5, 2), alone);
}

TEST_F(SimulatedGpu, IsMeasuredBesideItsBaselines) {
  script("nvcc", R"(cp "$3" "$5")");
  const std::string path = std::getenv("PATH");
  setenv("PATH", (scratch.file("") + ":" + path).c_str(), /*replace=*/1);
  plan.count = 3;
  plan.seconds = 6;
  const Result<Throughput> measured = measureThroughput(plan, [](std::string_view) {});
  setenv("PATH", path.c_str(), /*replace=*/1);
  ASSERT_TRUE(measured) << measured.error().message;
  EXPECT_EQ(measured->limit.programs, measured->ours.rate.programs);
  EXPECT_GE(measured->usual.value().programs, plan.jobs);
  EXPECT_GT(measured->oneCore.rate.programs, 0);
}

template <class T>
T readAt(const std::string& bytes, size_t offset) {
  T value;
  std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

std::optional<std::string> machineCode(const std::string& cubin, const std::string& entry) {
  const auto header = readAt<Elf64_Ehdr>(cubin, 0);
  const auto section = [&](size_t index) {
    return readAt<Elf64_Shdr>(cubin, header.e_shoff + index * header.e_shentsize);
  };
  for (size_t i = 0; i < header.e_shnum; ++i)
    if (&cubin[section(header.e_shstrndx).sh_offset + section(i).sh_name] == ".text." + entry)
      return cubin.substr(section(i).sh_offset, section(i).sh_size);
  return std::nullopt;
}

TEST(Batch, GivesEachKernelTheMachineCodeThatItGetsAlone) {
  const Result<std::string> ptxas = gpu::findTool("ptxas");
  if (!ptxas) GTEST_SKIP() << ptxas.error().message;
  triage::Judge judge = triage::makeJudge({.executor = triage::ExecutorChoice::Sim}).value();
  std::vector<Order> orders;
  for (int position = 0; position < 8; ++position) {
    const ir::Kernel kernel = programAt(1, position, judge.target(), 90);
    orders.push_back(triage::orderOf(judge.interpret(kernel), judge.compile(kernel).value()));
  }
  const gpu::Assembler assembler{*ptxas, 90};
  const gpu::Batch batch = gpu::assembleBatch(assembler, orders, /*delayedRuns=*/1);
  ASSERT_EQ(batch.items.size(), orders.size());
  EXPECT_LT(batch.cubins.size(), orders.size() / 2);
  for (const auto& [order, cubin, job] : batch.items) {
    const gpu::Job alone = assembler.prepare(orders[order].code, orders[order].launch, 1).value();
    EXPECT_TRUE(machineCode(batch.cubins[cubin], job.launch.entry).value() ==
                machineCode(alone.cubin, alone.launch.entry))
        << order;
    EXPECT_TRUE(machineCode(batch.cubins[cubin], gpu::delayedName(job.launch.entry)) ==
                machineCode(alone.cubin, gpu::delayedName(alone.launch.entry)))
        << order;
  }
}

// It runs the scripted compiler's code, and a test may spoil what a batch makes of that.
class ScriptedGpu final : public executor::BatchExecutor {
 public:
  explicit ScriptedGpu(std::function<void(Yield&)> spoil) : spoil_(std::move(spoil)) {}

  [[nodiscard]] std::string_view name() const override { return "gpu"; }
  Judged<executor::Runs> run(const Source& code, const launch::Launch& launch) override {
    return triage::ScriptedExecutor("gpu").run(code, launch);
  }
  void submit(std::span<const Order> orders) override {
    std::vector<Yield>& yields = batches_.emplace_back();
    for (const Order& order : orders)
      spoil_(
          yields.emplace_back(std::vector<executor::Runs>{run(order.code, order.launch).value()}));
  }
  std::optional<std::vector<Yield>> collect(bool wait) override {
    if (!wait) return std::nullopt;
    std::vector<Yield> yields = std::move(batches_.front());
    batches_.pop_front();
    return yields;
  }
  [[nodiscard]] std::optional<Error> failureToStart() const override { return std::nullopt; }

 private:
  std::function<void(Yield&)> spoil_;
  std::deque<std::vector<Yield>> batches_;
};

class Batched : public Campaign {
 protected:
  Tally tallyWith(const Script& script, const std::function<void(Yield&)>& spoil) {
    plan.batching = {.size = 4, .inputs = 1};
    plan.makeJudge = [&](auto&) {
      return triage::Judge(std::make_unique<triage::ScriptedTarget>(script),
                           {nullptr, std::make_unique<ScriptedGpu>(spoil)});
    };
    return run(plan).value().tally;
  }
};

TEST_F(Batched, AFaultOnlyInABatchIsNeitherFindingNorMatch) {
  const auto fault = [](Yield& yield) { yield = std::unexpected(Judgement{IllegalAccess}); };
  EXPECT_THAT(tallyWith(always(Match), fault).counts(topic::kUnjudged),
              ElementsAre(Pair("unsupported unconfirmed-fault", 20)));
}

TEST_F(Batched, AKernelThatABatchDidNotRunIsJudgedAlone) {
  EXPECT_EQ(
      tallyWith(always(Match), [](Yield& yield) { yield = {}; }).count(topic::kVerdicts, "match"),
      20);
}

TEST_F(Batched, AProgramThatKillsItsWorkerCostsNoOtherItsVerdict) {
  const std::string fatal = ir::print(programAt(1, 13, triage::ScriptedTarget({}), 0));
  const Script script = [&](const ir::Kernel& kernel, const IsOn&) {
    if (ir::print(kernel) == fatal) std::abort();
    return Match;
  };
  EXPECT_THAT(tallyWith(script, [](Yield&) {}).counts(topic::kVerdicts),
              ElementsAre(Pair("match", 19), Pair("unsupported", 1)));
}

// The scripted code gives the first input's answer, whatever it is launched with.
TEST(Conveyor, GivesTheProgramWithTheInputThatFails) {
  const ir::Kernel kernel = ir::parse({"copy", R"(
    kernel copy(a: in i32[32] = random(1, 0, 99), o: out i32[32]) grid(1) threads(32) {
      o[thread] = a[thread];
    })"})
                                .value();
  triage::Judge judge = triage::scriptedJudge(always(Match));
  const auto caseWith = [&](int inputs) {
    triage::Conveyor conveyor(judge, {.inputs = inputs});
    EXPECT_TRUE(conveyor.add(kernel));
    return conveyor.take(/*all=*/true).value().at(0);
  };
  EXPECT_EQ(caseWith(1).outcome.verdict(), Match);
  const triage::Case second = caseWith(2);
  EXPECT_EQ(second.outcome.verdict(), Mismatch);
  EXPECT_THAT(ir::print(second.kernel), HasSubstr("random(16385, 0, 99)"));
}

}  // namespace
}  // namespace tilefuzz::campaign
