#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <map>

#include "diagnostic/file.h"
#include "launch/launch.h"
#include "launch/verdict.h"
#include "process/command.h"
#include "process/encoding.h"
#include "process/parallel.h"

namespace tilefuzz::process {
namespace {

using namespace std::chrono_literals;

int echo(Channel& channel) {
  while (auto message = channel.receive()) channel.send(*message);
  return 7;
}

int waitForever(Channel&) { return pause(); }

TEST(Child, EchoesMessagesOfAnySize) {
  Child child = Child::fork(echo).value();
  for (const std::string& message : {std::string(), std::string(5 << 20, 'x')})
    EXPECT_TRUE(child.ask(message, after(30s)).value() == message);
  EXPECT_EQ(child.finish(after(30s)).describe(), "exited with status 7");
}

TEST(Child, ReportsACrashWithWhatItPrinted) {
  Child child = Child::fork([](Channel&) {
                  std::fputs("last words", stderr);
                  return std::raise(SIGABRT);
                }).value();
  const Ending ending = child.receive(after(30s)).error();
  EXPECT_EQ(ending.describe(), "was killed by SIGABRT");
  EXPECT_EQ(ending.log, "last words");
  EXPECT_EQ(child.send("more").error().code, SIGABRT);
}

TEST(Child, IsKilledAtTheDeadline) {
  EXPECT_EQ(Child::fork(waitForever)->receive(after(20ms)).error().cause, Ending::Cause::Timeout);
  EXPECT_EQ(Child::fork(waitForever)->send(std::string(5 << 20, 'x'), after(20ms)).error().cause,
            Ending::Cause::Timeout);
}

TEST(Child, WaitsForWhicheverAnswers) {
  Child quiet = Child::fork(echo).value();
  Child asked = Child::fork(echo).value();
  const std::vector<const Child*> both = {&quiet, &asked};
  EXPECT_TRUE(Child::waitForAny(both, after(5ms)).empty());
  ASSERT_TRUE(asked.send("hello"));
  EXPECT_EQ(Child::waitForAny(both, after(30s)), std::vector<size_t>{1});
}

TEST(Child, HasItsOwnGroupAndNoDescriptorOfOurs) {
  const Child sibling = Child::fork(echo).value();
  Child child = Child::fork([](Channel&) {
                  for (int number = kChildChannel + 1; number < 100; ++number)
                    if (fcntl(number, F_GETFD) >= 0) return 1;
                  return getpgrp() == getpid() ? 0 : 2;
                }).value();
  EXPECT_EQ(child.finish(after(30s)).describe(), "exited with status 0");
}

TEST(Child, EndsWhenItsParentIsKilled) {
  Child parent = Child::fork([](Channel& channel) {
                   const Child child = Child::fork(waitForever).value();
                   channel.send(std::to_string(child.id()));
                   return pause();
                 }).value();
  const std::string status = "/proc/" + parent.receive(after(30s)).value() + "/stat";
  kill(parent.id(), SIGKILL);
  const auto hasEnded = [&] { return readFile(status).value_or(") Z").contains(") Z"); };
  for (const Deadline deadline = after(30s); !hasEnded() && Clock::now() < deadline;) usleep(1000);
  EXPECT_TRUE(hasEnded());
}

TEST(Child, GivesAProgramItsChannel) {
  Child child = Child::spawn({{"sh", "-c", "cat <&3 >&3"}}).value();
  EXPECT_EQ(child.ask("hello", after(30s)).value(), "hello");
}

TEST(Parallel, DealsEachNumberOnce) {
  using Hand = std::vector<size_t>;
  const auto hands = onEachCore<Hand>(37, [](const Hand& hand) { return hand; }).value();
  std::vector<int> dealt(37);
  for (const Hand& hand : hands)
    for (const size_t number : hand) ++dealt.at(number);
  EXPECT_EQ(dealt, std::vector<int>(37, 1));
}

TEST(Command, CapturesBothStreams) {
  const Command command{{"sh", "-c", "cat; echo $HOME; echo oops >&2; exit 3"}, {"HOME=there"}};
  const Completed done = run(command, 30s, "hello ").value();
  EXPECT_EQ(done.output, "hello there\n");
  EXPECT_EQ(done.ending.log, "oops\n");
  EXPECT_EQ(done.ending.code, 3);
}

TEST(Command, RunsOutOfTime) {
  EXPECT_EQ(run({{"sleep", "100"}}, 20ms)->ending.describe(), "ran out of time");
}

TEST(Command, NamesAMissingProgram) {
  EXPECT_EQ(run({{"no-such-program"}}, 30s).error().message,
            "cannot run no-such-program: No such file or directory");
  EXPECT_FALSE(findProgram("no-such-program"));
  EXPECT_FALSE(findProgram("/"));
  EXPECT_TRUE(findProgram("sh")->ends_with("/sh"));
}

TEST(Encoding, RoundTripsALaunchAndRefusesEveryPrefix) {
  const launch::Launch sent{
      .entry = "kernel",
      .grid = {1, 2, 3},
      .arguments = {launch::Buffer::poisoned("x", ElementType::F16, {2, 3}, launch::Access::Out),
                    launch::Scalar{"n", ElementType::I64, 7}}};
  const std::string bytes = encode(sent);
  const launch::Launch received = decode<launch::Launch>(bytes).value();
  EXPECT_EQ(received.entry, sent.entry);
  EXPECT_EQ(received.grid, sent.grid);
  EXPECT_EQ(received.arguments, sent.arguments);
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_FALSE(decode<launch::Launch>(bytes.substr(0, size))) << size;
  EXPECT_FALSE(decode<launch::Launch>(bytes + "x"));
}

TEST(Encoding, RoundTripsEitherSideOfAJudgedValue) {
  using Answer = Judged<std::map<std::string, std::optional<int>>>;
  const Answer value = Answer::value_type{{"a", 1}, {"b", std::nullopt}};
  EXPECT_EQ(decode<Answer>(encode(value))->value(), *value);
  const Answer race = std::unexpected(Judgement{Verdict::Race, "kind", "summary", {{"a", "b"}}, 4});
  const Judgement received = decode<Answer>(encode(race))->error();
  EXPECT_EQ(received.verdict, Verdict::Race);
  EXPECT_EQ(received.evidence, race.error().evidence);
  EXPECT_EQ(received.line, 4);
}

}  // namespace
}  // namespace tilefuzz::process
