#include "targets/worker.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cassert>
#include <csignal>

namespace tilefuzz::targets {
namespace {

using namespace std::chrono_literals;

std::string misbehave(std::string_view request) {
  assert(request != "assert");
  if (request.starts_with("LLVM ERROR")) {
    fmt::print(stderr, "{}\n", request);
    _exit(1);
  }
  if (request == "segfault") std::raise(SIGSEGV);
  if (request == "kill") std::raise(SIGKILL);
  if (request == "hang") pause();
  return std::string(request);
}

TEST(Worker, NamesEachEndingAndGoesOn) {
  const std::tuple<std::string, Verdict, std::string> cases[] = {
      {"assert", Verdict::CompilerCrash, "request != \"assert\""},
      {"LLVM ERROR: Cannot select: t7", Verdict::CompilerCrash, "Cannot select"},
      {"segfault", Verdict::CompilerCrash, "was killed by SIGSEGV"},
      {"hang", Verdict::CompilerCrash, "ran out of time"},
      {"kill", Verdict::Unsupported, "compiler-killed"}};
  Worker worker(misbehave);
  for (const auto& [request, verdict, kind] : cases) {
    const Judged<std::string> answer = worker.ask(request, request == "hang" ? 20ms : 60s);
    ASSERT_FALSE(answer) << request;
    EXPECT_EQ(answer.error().verdict, verdict);
    EXPECT_EQ(answer.error().kind, kind);
    EXPECT_EQ(worker.ask("next", 60s).value(), "next");
  }
}

TEST(Worker, KeepsOneProcessForManyRequests) {
  Worker worker([](std::string_view) { return std::to_string(getpid()); });
  const std::string first = worker.ask("", 60s).value();
  EXPECT_NE(first, std::to_string(getpid()));
  EXPECT_EQ(worker.ask("", 60s).value(), first);
}

}  // namespace
}  // namespace tilefuzz::targets
