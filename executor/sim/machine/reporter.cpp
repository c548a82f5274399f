#include "executor/sim/machine/reporter.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "ptx/module.h"

namespace tilefuzz::executor::sim {
namespace {

// Past this many, a doubtful read is explained by an earlier one of the same instruction.
constexpr size_t kMaxRememberedReads = 1 << 20;

std::string_view nameOf(Space space) {
  constexpr std::array kNames = {"generic", "global", "shared", "local", "constant", "parameter"};
  return kNames[std::to_underlying(space)];
}

std::string_view verbOf(Use use) {
  constexpr std::array kVerbs = {"stores", "forms an address from", "branches on", "loads"};
  return kVerbs[std::to_underlying(use)];
}

std::string raceKind(Space space) { return fmt::format("{}-race", nameOf(space)); }

std::string_view missingOrder(Stamp a, Stamp b) {
  return blockOf(a.thread) == blockOf(b.thread) ? "with no barrier between"
                                                : "and nothing orders the two blocks";
}

}  // namespace

Origin Reporter::unwrittenRead(Place place, Stamp read) {
  return remember(Origin::Cause::UnwrittenMemory, {.byte = byteAt(place), .read = read});
}

Origin Reporter::racingRead(Place place, Stamp read, Stamp write, bool writeIsLater) {
  return remember(Origin::Cause::Race, {byteAt(place), read, write, writeIsLater});
}

Origin Reporter::staleRead(Place place, Stamp read, Stamp write) {
  return remember(Origin::Cause::Race,
                  {.byte = byteAt(place), .read = read, .write = write, .isStale = true});
}

Origin Reporter::remember(Origin::Cause cause, const DoubtfulRead& read) {
  latestAtStep_.resize(2 * program_.steps.size(), Origin{});
  Origin& latest = latestAtStep_[2 * read.read.pc + (cause == Origin::Cause::Race ? 1 : 0)];
  if (reads_.size() < kMaxRememberedReads || latest == Origin{}) {
    latest = Origin(cause, reads_.size());
    reads_.push_back(read);
  }
  return latest;
}

void Reporter::doubtfulUse(Stamp user, Use use, Origin origin) {
  if (finding_) return;
  const std::string does = fmt::format("{} {}", describe(user.thread), verbOf(use));
  switch (origin.cause()) {
    case Origin::Cause::Race: reportRace(reads_[origin.index()], {"use", user}); break;
    case Origin::Cause::UnwrittenMemory: {
      const DoubtfulRead& read = reads_[origin.index()];
      note(Verdict::IllegalAccess, "unwritten-memory",
           fmt::format("{} a value from {}, which nothing wrote", does, describe(read.byte)),
           {{"read", read.read}, {"use", user}});
      break;
    }
    case Origin::Cause::AbsentLane:
      note(Verdict::IllegalAccess, "absent-lane",
           fmt::format("{} a value from a lane that took no part in the {}", does,
                       describeStep(origin.index())),
           {{"use", user}});
      break;
    case Origin::Cause::UnwrittenRegister:
    case Origin::Cause::None: {
      const std::string_view name = program_.slotNames[origin.index()];
      note(Verdict::IllegalAccess, "unwritten-register",
           fmt::format("{} a value from {}, which nothing wrote", does,
                       name.empty() ? "a register" : name),
           {{"use", user}});
    }
  }
}

void Reporter::reportRace(const DoubtfulRead& race, const Evidence::value_type& use) {
  const std::string reader = describe(race.read.thread);
  const std::string writer = describe(race.write.thread);
  const std::string byte = describe(race.byte);
  const Evidence evidence = {
      {"read", race.read}, {isCopy(race.write) ? "copy" : "write", race.write}, use};
  if (race.isStale) {
    note(Verdict::Race, "stale-load",
         fmt::format("{} reads {} through the read-only cache, after {} has written it", reader,
                     byte, writer),
         evidence);
  } else if (race.write.time != kInFlight) {
    note(Verdict::Race, raceKind(race.byte.space),
         fmt::format("{} reads {}, which {} writes, {}", reader, byte, writer,
                     missingOrder(race.read, race.write)),
         evidence);
  } else if (race.writeIsLater) {
    note(Verdict::Race, "copy-over-read",
         fmt::format("{} starts a copy over {}, which {} reads, with no barrier between", writer,
                     byte, reader),
         evidence);
  } else {
    note(Verdict::Race, "missing-wait",
         fmt::format("{} reads {} before {} has waited for its copy", reader, byte, writer),
         evidence);
  }
}

void Reporter::writesRace(Place place, Stamp first, Stamp second) {
  const Byte byte = byteAt(place);
  const Evidence evidence = {{"write", second}, {isCopy(first) ? "copy" : "other write", first}};
  if (first.time == kInFlight) {
    note(Verdict::Race, "missing-wait",
         fmt::format("{} writes {} before {} has waited for its copy", describe(second.thread),
                     describe(byte), describe(first.thread)),
         evidence);
  } else {
    note(Verdict::Race, raceKind(byte.space),
         fmt::format("{} and {} write different values to {}, {}", describe(first.thread),
                     describe(second.thread), describe(byte), missingOrder(first, second)),
         evidence);
  }
  throw Halt();
}

void Reporter::outOfBounds(Stamp access, const Region& region, int64_t offset, int64_t bytes,
                           bool writes) {
  if (finding_) return;
  note(Verdict::IllegalAccess, fmt::format("{}-out-of-bounds", nameOf(region.space)),
       fmt::format("{} {} {} byte{} at {}, which has {}", describe(access.thread),
                   writes ? "writes" : "reads", bytes, bytes == 1 ? "" : "s",
                   describe({region.name, region.space, offset - region.begin}),
                   region.end - region.begin),
       {{writes ? "write" : "read", access}});
}

void Reporter::wildAccess(Stamp access, Space space, uint64_t address) {
  if (finding_) return;
  note(Verdict::IllegalAccess, fmt::format("{}-out-of-bounds", nameOf(space)),
       fmt::format("{} accesses {} address {:#x}, which is near no buffer or variable",
                   describe(access.thread), nameOf(space), address),
       {{"access", access}});
}

void Reporter::misaligned(Stamp access, Place place, uint32_t alignment) {
  if (finding_) return;
  note(Verdict::IllegalAccess, "misaligned",
       fmt::format("{} accesses {}, whose address is no multiple of {}", describe(access.thread),
                   describe(byteAt(place)), alignment),
       {{"access", access}});
}

void Reporter::readOnly(Stamp access, Place place) {
  if (finding_) return;
  note(Verdict::IllegalAccess, "write-to-input",
       fmt::format("{} writes {}, which is read-only", describe(access.thread),
                   describe(byteAt(place))),
       {{"write", access}});
}

void Reporter::stop(Verdict verdict, std::string kind, Stamp at, std::string_view does) {
  note(verdict, std::move(kind), fmt::format("{} {}", describe(at.thread), does), {{"at", at}});
  throw Halt();
}

void Reporter::deadlock(const std::vector<Stamp>& waiting) {
  Evidence evidence;
  for (const Stamp& stamp : waiting) evidence.emplace_back("waits", stamp);
  note(Verdict::Hang, "deadlock",
       fmt::format("{} waits for threads that will never arrive", describe(waiting[0].thread)),
       evidence);
  throw Halt();
}

void Reporter::bypassedBarrier(Stamp waiter, Stamp bypasser) {
  note(Verdict::Hang, "divergent-barrier",
       fmt::format("{} waits at a barrier that {} went past", describe(waiter.thread),
                   describe(bypasser.thread)),
       {{"waits", waiter}, {"went on to", bypasser}});
  throw Halt();
}

void Reporter::note(Verdict verdict, std::string kind, std::string summary,
                    const Evidence& evidence) {
  if (finding_) return;
  finding_ = {.verdict = verdict,
              .kind = std::move(kind),
              .summary = std::move(summary),
              .line = program_.steps[evidence.front().second.pc].instruction->location.line};
  for (const auto& [label, stamp] : evidence) {
    const uint32_t warp = (stamp.thread & lowBits(kThreadBits)) / kLanes;
    finding_->evidence.emplace_back(label, fmt::format("{}, {} (warp {})", describeStep(stamp.pc),
                                                       describe(stamp.thread), warp));
  }
}

Reporter::Byte Reporter::byteAt(Place place) {
  return {place.region->name, place.region->space, int64_t{place.offset} - place.region->begin};
}

std::string Reporter::describe(const Byte& byte) {
  return fmt::format("{} byte {} of {}", nameOf(byte.space), byte.offset, byte.region);
}

std::string Reporter::describe(ThreadId thread) const {
  const std::string name = fmt::format("thread {}", thread & lowBits(kThreadBits));
  return launch_.grid.count() == 1 ? name : fmt::format("{} of block {}", name, blockOf(thread));
}

std::string Reporter::describeStep(Pc pc) const {
  const ptx::Instruction& instruction = *program_.steps[pc].instruction;
  return fmt::format("{}, PTX line {}", instruction.mnemonic(), instruction.location.line);
}

bool Reporter::isCopy(Stamp access) const {
  return program_.steps[access.pc].instruction->opcode == "cp";
}

}  // namespace tilefuzz::executor::sim
