#include "executor/gpu/assembler.h"

#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include "diagnostic/file.h"
#include "executor/gpu/resources.h"
#include "executor/gpu/toolkit.h"
#include "kernels.h"

namespace tilefuzz::executor::gpu {
namespace {

using testing::HasSubstr;
using testing::Not;

class Ptxas : public testing::Test {
 protected:
  void SetUp() override {
    if (!path_) GTEST_SKIP() << path_.error().message;
  }

  [[nodiscard]] Judged<Job> prepare(const Source& code, int delayedRuns = 4) const {
    return Assembler{*path_, 86}.prepare(code, launchOf(128, 128), delayedRuns);
  }

 private:
  Result<std::string> path_ = findTool("ptxas");
};

TEST_F(Ptxas, AddsATwinOnlyWhereItCanShowSomething) {
  EXPECT_EQ(prepare(poke())->variants.size(), 2U);
  EXPECT_THAT(prepare(reverse(""), 0)->cubin, Not(HasSubstr(delayedName("reverse"))));
  const Job job = prepare(reverse("bar.sync 0;")).value();
  EXPECT_EQ(job.variants.size(), 6U);
  EXPECT_THAT(job.cubin, HasSubstr(delayedName("reverse")));
}

TEST_F(Ptxas, TakesALevel) {
  const auto cubinAt = [](int level) {
    return Assembler{*findTool("ptxas"), 86, level}
        .prepare(reverse(""), launchOf(128, 128), 0)
        ->cubin;
  };
  EXPECT_GT(cubinAt(0).size(), cubinAt(3).size());
}

TEST_F(Ptxas, CountsRegistersSpillsAndSharedMemory) {
  const Assembler assembler{*findTool("ptxas"), 80};
  launch::Launch launch = launchOf(1024, 4096);
  launch.dynamicSharedBytes = 1000;
  const Resources small = countResources(assembler, reverse(""), launch).value();
  EXPECT_THAT(small.registers, testing::AllOf(testing::Gt(2), testing::Lt(20)));
  EXPECT_EQ(small.spillBytes, 0);
  EXPECT_EQ(small.sharedBytes, 1128);

  // A thread of so large a block has 64 registers.
  std::string loads = ".reg .b32 %r<100>;";
  std::string stores;
  for (int i = 0; i < 100; ++i) {
    loads += fmt::format("ld.volatile.global.b32 %r{}, [%out+{}];", i, 4 * i);
    stores += fmt::format("st.volatile.global.b32 [%out+{}], %r{};", 4 * i + 4, i);
  }
  const Resources large = countResources(assembler, kernel("k", loads + stores), launch).value();
  EXPECT_LE(large.registers, 64);
  EXPECT_GE(large.spillBytes, 2 * 4 * 36);
}

TEST(Branches, AreThoseThatChoose) {
  EXPECT_EQ(countBranches(kernel("k", "@%p bra A; bra B; A: @!%p bra.uni B; B: @%p ret;")), 2);
}

TEST_F(Ptxas, RefusalNamesTheLineAsGiven) {
  const Judgement refusal = prepare(kernel("k", "bar.sync 0; frob.b32 %a;")).error();
  EXPECT_EQ(refusal.verdict, Verdict::Undefined);
  EXPECT_EQ(refusal.kind, "bad-input");
  EXPECT_THAT(refusal.summary, HasSubstr("'frob'"));
  EXPECT_EQ(refusal.line, 8);
}

TEST_F(Ptxas, CodeForANewerChipIsUnsupported) {
  const Source code{"new.ptx",
                    ".version 8.0\n.target sm_90\n.address_size 64\n"
                    ".entry k(.param .u64 a, .param .u64 b) { ret; }"};
  EXPECT_EQ(prepare(code).error().verdict, Verdict::Unsupported);
}

TEST(Assembler, TellsACrashFromBeingKilled) {
  const std::string path = fmt::format("{}ptxas{}", testing::TempDir(), getpid());
  const std::pair<std::string, Verdict> cases[] = {
      {"kill -SEGV $$", Verdict::CompilerCrash},
      {"echo 'ptxas fatal   : (C7907) Internal compiler error.' >&2; exit 255",
       Verdict::CompilerCrash},
      {"echo \"ptxas error   : Unknown symbol 'internal'\" >&2; exit 255", Verdict::Undefined},
      {"kill -KILL $$", Verdict::Unsupported}};
  for (const auto& [script, verdict] : cases) {
    ASSERT_TRUE(writeFile(path, "#!/bin/sh\n" + script));
    chmod(path.c_str(), S_IRWXU);
    EXPECT_EQ((Assembler{path, 80}.prepare(poke(), launchOf(1, 1), 0).error().verdict), verdict)
        << script;
  }
  unlink(path.c_str());
}

}  // namespace
}  // namespace tilefuzz::executor::gpu
