#include "executor/gpu/gpu.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "executor/gpu/assembler.h"
#include "executor/gpu/device_process.h"
#include "executor/gpu/sanitizer.h"
#include "executor/gpu/toolkit.h"
#include "kernels.h"

namespace tilefuzz::executor::gpu {
namespace {

using namespace std::chrono_literals;
using launch::kPoisonByte;
using testing::Each;
using testing::HasSubstr;

const std::vector<uint8_t>& output(const std::vector<launch::Argument>& run) {
  return std::get<launch::Buffer>(run[0]).bytes;
}

Options realDriver() { return {.timeout = 1000ms}; }
Options fakeDriver() {
  return {.driver = std::filesystem::read_symlink("/proc/self/exe")
                        .replace_filename("libfake_driver.so")
                        .string(),
          .timeout = 1000ms};
}

class WithDriver : public testing::TestWithParam<Options (*)()> {
 protected:
  void SetUp() override {
    auto made = makeGpu(GetParam()());
    if (!made) GTEST_SKIP() << made.error().message;
    gpu_ = std::move(*made);
  }

  Judged<Runs> run(const Source& code, const launch::Launch& launch) {
    return gpu_->run(code, launch);
  }

  BatchExecutor& batcher() { return dynamic_cast<BatchExecutor&>(*gpu_); }

  void expectWorking(int64_t bytes = 100) {
    const Judged<Runs> runs = run(poke(), launchOf(1, bytes, bytes - 1));
    ASSERT_TRUE(runs) << runs.error().summary;
    std::vector<uint8_t> expected(bytes, kPoisonByte);
    expected.back() = 1;
    ASSERT_EQ(runs->size(), 1U);
    EXPECT_TRUE(output(runs->front()) == expected);
  }

 private:
  std::unique_ptr<Executor> gpu_;
};

class AnyDriver : public WithDriver {};
class FakeDriver : public WithDriver {};
class RealGpu : public WithDriver {};

std::string driverName(const testing::TestParamInfo<Options (*)()>& info) {
  return info.param == realDriver ? "real" : "fake";
}
INSTANTIATE_TEST_SUITE_P(, AnyDriver, testing::Values(realDriver, fakeDriver), driverName);
INSTANTIATE_TEST_SUITE_P(, FakeDriver, testing::Values(fakeDriver), driverName);
INSTANTIATE_TEST_SUITE_P(, RealGpu, testing::Values(realDriver), driverName);

TEST(MakeGpu, NamesAMissingDriver) {
  EXPECT_THAT(makeGpu({.driver = "libnone.so"}).error().message,
              testing::AnyOf(HasSubstr("no CUDA driver: libnone.so"), HasSubstr("built without")));
}

TEST_P(AnyDriver, NamesAMissingPtxas) {
  Options options = GetParam()();
  options.ptxas = "/no/ptxas";
  EXPECT_EQ(makeGpu(options).error().message, "/no/ptxas is not a program");
}

TEST_P(AnyDriver, RunsBuffersThatGrowAndShrink) {
  for (const int64_t bytes : {1, 100, 2 << 20, 5'000'000, 16}) expectWorking(bytes);
}

TEST_P(AnyDriver, CatchesOneByteOutsideAndGoesOn) {
  struct Case {
    int64_t bytes, offset;
    const char *kind, *guard;
  };
  for (const Case& test : {Case{96, 96, "illegal-address", "page after"},
                           Case{96, -1, "illegal-address", "page before"},
                           Case{100, 100, "stray-write", "page after"}}) {
    expectWorking();
    const Judgement fault = run(poke(), launchOf(1, test.bytes, test.offset)).error();
    EXPECT_EQ(fault.verdict, Verdict::IllegalAccess);
    EXPECT_EQ(fault.kind, test.kind);
    EXPECT_THAT(fault.evidence.at(0).second, HasSubstr(test.guard));
  }
}

TEST_P(AnyDriver, BindsParametersInTheCompilersOrder) {
  launch::Launch launch = launchOf(1, 8);
  launch.arguments = {launch::Scalar{"dropped"}, launch.arguments[0]};
  launch.bindings = {{launch::ArgumentAt{1}, launch::Scalar{"offset", ElementType::I64, 5}}};
  const Judged<Runs> runs = run(poke(), launch);
  ASSERT_TRUE(runs) << runs.error().summary;
  std::vector<uint8_t> expected(8, kPoisonByte);
  expected[5] = 1;
  EXPECT_EQ(std::get<launch::Buffer>(runs->front()[1]).bytes, expected);
}

Source spin() {
  return kernel("spin", R"(
    again: ld.volatile.global.u8 %v, [%out]; setp.ne.u32 %p, %v, 0; @%p bra again;)");
}

TEST_P(AnyDriver, EndsAHangAndGoesOn) {
  EXPECT_EQ(run(spin(), launchOf(1, 1)).error().verdict, Verdict::Hang);
  expectWorking();
}

TEST_P(AnyDriver, ABadKernelInABatchCostsNoOtherItsRuns) {
  std::vector<Order> orders = {{poke(), launchOf(1, 16, 0)},
                               {poke(), launchOf(1, 16, 16)},
                               {poke(), launchOf(1, 16, 2)},
                               {spin(), launchOf(1, 16)},
                               {poke(), launchOf(1, 16, 4)}};
  batcher().submit(orders);
  orders[1].code = kernel("refused", "no.such.instruction %v;");
  orders[3].code = kernel("crashes_driver", "trap;");
  batcher().submit(orders);
  expectWorking();
  for (int batch = 0; batch < 2; ++batch) {
    const std::vector<Yield> yields = batcher().collect(/*wait=*/true).value();
    for (const int good : {0, 2, 4}) EXPECT_EQ(output(yields[good]->at(0).at(0))[good], 1);
    EXPECT_TRUE(batch == 0 ? yields[1].error().kind == "illegal-address" : yields[1]->empty());
    EXPECT_TRUE(!yields[3] || yields[3]->empty());
  }
  EXPECT_FALSE(batcher().collect(/*wait=*/true));
}

TEST_P(AnyDriver, RunsEachFurtherInput) {
  Order order{poke(), launchOf(1, 2)};
  for (const uint8_t byte : {7, 9})
    std::get<launch::Buffer>(order.furtherInputs.emplace_back(order.launch.arguments)[0]).bytes[1] =
        byte;
  batcher().submit({&order, 1});
  const std::vector<Runs> runs = batcher().collect(/*wait=*/true).value().at(0).value();
  ASSERT_EQ(runs.size(), 3U);
  EXPECT_THAT(output(runs[0].at(0)), testing::ElementsAre(1, kPoisonByte));
  EXPECT_THAT(output(runs[1].at(0)), testing::ElementsAre(1, 7));
  EXPECT_THAT(output(runs[2].at(0)), testing::ElementsAre(1, 9));
}

TEST_P(FakeDriver, WorkersTakeInTurnTheGpusThatHaveTheFirstChip) {
  for (const auto [worker, device] : {std::pair(0, 0), {1, 2}, {2, 0}}) {
    Options options = GetParam()();
    options.device = worker;
    const Runs runs =
        makeGpu(options).value()->run(kernel("names_gpu", ""), launchOf(1, 3)).value();
    EXPECT_EQ(output(runs.at(0))[device], 1);
  }
}

TEST_P(FakeDriver, AStartInTheBackgroundFailsLater) {
  const auto gpu = makeGpu({.driver = "libnone.so", .chip = 86}).value();
  EXPECT_EQ(gpu->run(poke(), launchOf(1, 1)).error().kind, "driver-error");
  EXPECT_THAT(dynamic_cast<BatchExecutor&>(*gpu).failureToStart().value().message,
              HasSubstr("libnone.so"));
}

TEST_P(FakeDriver, IsDescribed) {
  const Probe found = probe(GetParam()());
  EXPECT_EQ(found.driver->cudaVersion, "12.4");
  EXPECT_EQ(found.driver->devices.at(0).name, "Fake");
  EXPECT_EQ(found.driver->devices.at(0).chip, 86);
  EXPECT_THAT(found.ptxas->version, testing::MatchesRegex("[0-9]+[.][0-9.]+"));
}

TEST_P(FakeDriver, AFaultThatDoesNotRecurIsNeitherFindingNorMatch) {
  expectWorking();
  EXPECT_EQ(run(kernel("faults_after_another", ""), launchOf(1, 1)).error().kind,
            "unconfirmed-fault");
}

TEST_P(FakeDriver, ACrashOfTheDriverIsNoFinding) {
  const Judgement crash = run(kernel("crashes_driver", ""), launchOf(1, 1)).error();
  EXPECT_EQ(crash.verdict, Verdict::Unsupported);
  EXPECT_THAT(crash.summary, HasSubstr("SIGABRT"));
  expectWorking();
}

Judged<Laps> timeBoth(DeviceProcess& device, const Source& code,
                      std::array<uint8_t, 2> firstBytes) {
  Duel duel{.rounds = 4};
  for (const uint8_t first : firstBytes) {
    launch::Launch launch = launchOf(1, 100);
    std::get<launch::Buffer>(launch.arguments[0]).bytes[0] = first;
    duel.sides.push_back(
        Assembler{*findTool("ptxas"), device.chip()}.prepare(code, launch, 0).value());
  }
  return device.time(duel);
}

TEST_P(FakeDriver, TimesEachSideAloneAndOnFreshInputs) {
  DeviceProcess device = DeviceProcess::start(GetParam()()).value();
  EXPECT_EQ(timeBoth(device, kernel("crashes_driver", ""), {}).error().kind, "driver-error");
  const Laps laps = timeBoth(device, kernel("wait", ""), {3, 7}).value();
  EXPECT_THAT(laps, testing::SizeIs(4));
  EXPECT_THAT(laps,
              Each(testing::Pair(testing::DoubleNear(3, 1e-3), testing::DoubleNear(7, 1e-3))));
}

TEST_P(RealGpu, DelaysShowAMissingBarrier) {
  std::vector<uint8_t> reversed(128);
  for (int i = 0; i < 128; ++i) reversed[i] = 127 - i;
  const Runs right = run(reverse("bar.sync 0;"), launchOf(128, 128)).value();
  ASSERT_EQ(right.size(), 1U);
  EXPECT_EQ(output(right[0]), reversed);
  const Runs racing = run(reverse(""), launchOf(128, 128)).value();
  EXPECT_THAT(output(racing.back()), testing::Contains(kPoisonByte));
}

TEST_P(RealGpu, PoisonsStaticAndDynamicSharedMemory) {
  const Source code = kernel("unwritten", R"(.shared .b8 fixed[1001];
    ld.volatile.shared.u8 %v, [fixed+1000]; add.u32 %v, %v, 1; st.global.u8 [%out], %v;
    ld.volatile.shared.u8 %v, [sized+59998]; add.u32 %v, %v, 1; st.global.u8 [%out+1], %v;)",
                             ".extern .shared .align 16 .b8 sized[];");
  launch::Launch launch = launchOf(1, 2);
  launch.dynamicSharedBytes = 59999;
  EXPECT_THAT(output(run(code, launch).value().back()), Each(kPoisonByte + 1));
}

TEST_P(RealGpu, EachRunStartsFromTheModulesInitialValues) {
  const Source code =
      kernel("counts", "atom.global.add.u32 %v, [counter], 1; st.global.u8 [%out], %v;",
             ".global .u32 counter = 7;");
  for (int attempt = 0; attempt < 2; ++attempt) {
    const Runs runs = run(code, launchOf(1, 1)).value();
    ASSERT_EQ(runs.size(), 1U);
    EXPECT_THAT(output(runs[0]), Each(7));
  }
}

TEST_P(RealGpu, SanitizerConfirmsFaultsAndOnlyFaults) {
  const auto clean = sanitize({}, reverse("bar.sync 0;"), launchOf(128, 128));
  if (!clean) GTEST_SKIP() << clean.error().message;
  EXPECT_EQ(*clean, std::nullopt);
  EXPECT_THAT(sanitize({}, reverse(""), launchOf(128, 128)).value().value(),
              testing::StartsWith("racecheck: "));
  EXPECT_THAT(sanitize({}, poke(), launchOf(1, 96, 96)).value().value(),
              testing::StartsWith("memcheck: Invalid __global__ write"));
}

}  // namespace
}  // namespace tilefuzz::executor::gpu

int main(int argc, char** argv) {
  if (auto status = tilefuzz::executor::gpu::replayIfAsked(argc, argv)) return *status;
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
