// Puts findings into words, and keeps the first of a pass.
//
// Most findings do not end the pass. An unwritten value or a wild address may be the effect of a
// race whose other half is yet to come, and the race is what the user needs to hear of.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "executor/sim/doubt.h"
#include "executor/sim/memory/clock.h"
#include "executor/sim/memory/region.h"
#include "launch/launch.h"
#include "launch/verdict.h"

namespace tilefuzz::executor::sim {

enum class Use : uint8_t { Store, Address, Branch, Load };

// Thrown to end a pass. The reporter has the finding.
struct Halt {};

class Reporter {
 public:
  Reporter(const Program& program, const launch::Launch& launch)
      : program_(program), launch_(launch) {}

  [[nodiscard]] const std::optional<Judgement>& finding() const { return finding_; }

  // These remember a read, in case its value comes to be used.
  [[nodiscard]] Origin unwrittenRead(Place place, Stamp read);
  [[nodiscard]] Origin racingRead(Place place, Stamp read, Stamp write, bool writeIsLater);
  [[nodiscard]] Origin staleRead(Place place, Stamp read, Stamp write);

  void doubtfulUse(Stamp user, Use use, Origin origin);
  void outOfBounds(Stamp access, const Region& region, int64_t offset, int64_t bytes, bool writes);
  void wildAccess(Stamp access, Space space, uint64_t address);
  void misaligned(Stamp access, Place place, uint32_t alignment);
  void readOnly(Stamp access, Place place);

  [[noreturn]] void writesRace(Place place, Stamp first, Stamp second);
  // "thread 3 DOES", of a step that the thread cannot get past.
  [[noreturn]] void stop(Verdict verdict, std::string kind, Stamp at, std::string_view does);
  // `waiting` has a thread of each place at which some wait.
  [[noreturn]] void deadlock(const std::vector<Stamp>& waiting);
  [[noreturn]] void bypassedBarrier(Stamp waiter, Stamp bypasser);

 private:
  // The facts of a region, which may not outlive its block.
  struct Byte {
    std::string_view region;
    Space space;
    int64_t offset;
  };
  struct DoubtfulRead {
    Byte byte;
    Stamp read;
    Stamp write;
    bool writeIsLater;
    bool isStale;
  };
  using Evidence = std::vector<std::pair<std::string, Stamp>>;

  Origin remember(Origin::Cause cause, const DoubtfulRead& read);
  void reportRace(const DoubtfulRead& race, const Evidence::value_type& use);
  // The first of the evidence gives the finding's line.
  void note(Verdict verdict, std::string kind, std::string summary, const Evidence& evidence);

  [[nodiscard]] static Byte byteAt(Place place);
  [[nodiscard]] static std::string describe(const Byte& byte);
  [[nodiscard]] std::string describe(ThreadId thread) const;
  [[nodiscard]] std::string describeStep(Pc pc) const;
  [[nodiscard]] bool isCopy(Stamp access) const;

  const Program& program_;
  const launch::Launch& launch_;
  std::vector<DoubtfulRead> reads_;
  std::vector<Origin> latestAtStep_;
  std::optional<Judgement> finding_;
};

}  // namespace tilefuzz::executor::sim
