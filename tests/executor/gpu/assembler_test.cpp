#include "executor/gpu/assembler.h"

#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include "diagnostic/file.h"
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
