#include "executor/pipes/memory.h"

#include <algorithm>

#include "executor/pipes/stop.h"

namespace tilefuzz::executor::pipes {

uint32_t History::add(Pipe pipe, int line) {
  instructions_.push_back({static_cast<int>(cores_.size()) - 1, pipe, line});
  return instructions_.size();
}

Memory::Memory(int id, std::string name, int64_t bytes)
    : id_(id), name_(std::move(name)), size_(bytes), pages_(bytes / kPageBytes + 1) {}

Memory::Memory(int id, launch::Buffer& buffer)
    : Memory(id, fmt::format("'{}'", buffer.name), std::ssize(buffer.bytes)) {
  buffer_ = &buffer;
}

Memory::Byte& Memory::at(int64_t address) {
  std::unique_ptr<Page>& page = pages_[address / kPageBytes];
  if (!page) page = std::make_unique<Page>();
  return (*page)[address % kPageBytes];
}

void Memory::enter(const Actor& actor, const Touch& touch) const {
  if (touch.begin < 0 || touch.begin > size_ || touch.end > size_)
    throw Stop{Verdict::IllegalAccess, isGlobal() ? "global-out-of-bounds" : "local-out-of-bounds",
               fmt::format("{} {} byte {} of {}, which has {}", actor.history.coreOf(actor.id),
                           touch.writes ? "writes" : "reads", touch.begin, name_, size_)};
  if (touch.writes && isGlobal() && buffer_->access == launch::Access::In)
    throw Stop{Verdict::IllegalAccess, "write-to-input",
               fmt::format("{} writes byte {} of the input {}", actor.history.coreOf(actor.id),
                           touch.begin, name_)};
  if (actor.touches == nullptr) return;
  Touch* last = actor.touches->empty() ? nullptr : &actor.touches->back();
  if (last != nullptr && last->memory == id_ && last->writes == touch.writes &&
      last->end == touch.begin)
    last->end = touch.end;
  else
    actor.touches->push_back(touch);
}

void Memory::checkOrder(const Actor& actor, bool writes, uint32_t earlier, bool wrote,
                        int64_t address) const {
  if (earlier == 0 || earlier == actor.id) return;
  const History& history = actor.history;
  const History::Instruction& first = history[earlier];
  const History::Instruction& second = history[actor.id];
  const bool oneCore = first.core == second.core;
  // The scalar unit has its value before it issues anything else.
  const bool isScalarRead = first.pipe == Pipe::S && !wrote;
  if (oneCore && (isScalarRead || earlier <= actor.after[std::to_underlying(first.pipe)])) return;
  if (wrote && std::ranges::count(actor.trails, earlier) > 0) return;

  const auto who = [&](uint32_t id) {
    return oneCore ? nameOf(history[id].pipe) : history.coreOf(id);
  };
  const std::string_view missing = !oneCore                    ? "order"
                                   : first.pipe == second.pipe ? "barrier"
                                                               : "flag";
  throw Stop{Verdict::Race,
             fmt::format("missing-{}", missing),
             fmt::format("{} {} byte {} of {}, which {} {}, with no {} between", who(actor.id),
                         writes ? "writes" : "reads", address, name_, who(earlier),
                         wrote ? "wrote" : "read", missing),
             {{wrote ? "write" : "read", first.line}, {writes ? "write" : "read", second.line}}};
}

Number Memory::read(const Actor& actor, int64_t address, ElementType type) {
  enter(actor, {id_, address, address + byteSize(type), false});
  const bool hasContents = isGlobal() && buffer_->access != launch::Access::Out;
  const auto pipe = std::to_underlying(actor.history[actor.id].pipe);
  Number value{type};
  for (int64_t offset = 0; offset < byteSize(type); ++offset) {
    Byte& byte = at(address + offset);
    checkOrder(actor, false, byte.writer, true, address + offset);
    byte.readers[pipe] = actor.id;
    if (byte.firstReader == 0) byte.firstReader = actor.id;
    value.bits |= uint64_t{isGlobal() ? buffer_->bytes[address + offset] : byte.value}
                  << 8 * offset;
    if (value.unwritten == 0)
      value.unwritten = byte.writer == 0 && !hasContents ? actor.line() : byte.unwritten;
  }
  return value;
}

void Memory::write(const Actor& actor, int64_t address, const Number& value) {
  enter(actor, {id_, address, address + byteSize(value.type), true});
  const History& history = actor.history;
  for (int64_t where = address; where < address + byteSize(value.type); ++where) {
    Byte& byte = at(where);
    const auto bits = static_cast<uint8_t>(value.bits >> 8 * (where - address));
    const bool isForeign = byte.writer != 0 && history[byte.writer].core != history[actor.id].core;
    // Either core's store may be the last.
    if (isForeign && byte.unwritten != 0)
      reportUnwritten(history, byte.writer, byte.unwritten, where);
    if (isForeign && value.unwritten != 0)
      reportUnwritten(history, actor.id, value.unwritten, where);
    // Cores may write one value to a cell. The first stays its writer, for later accesses to meet.
    const bool repeats = isForeign && byte.value == bits;
    if (!repeats) checkOrder(actor, true, byte.writer, true, where);
    checkOrder(actor, true, byte.firstReader, false, where);
    for (const uint32_t reader : byte.readers) checkOrder(actor, true, reader, false, where);
    if (repeats) continue;
    byte = {.writer = actor.id, .unwritten = value.unwritten, .value = bits};
    if (isGlobal()) buffer_->bytes[where] = bits;
  }
}

void Memory::checkWritten(const History& history) const {
  for (int64_t page = 0; page < std::ssize(pages_); ++page)
    for (int64_t offset = 0; pages_[page] && offset < kPageBytes; ++offset)
      if (const Byte& byte = (*pages_[page])[offset]; byte.unwritten != 0)
        reportUnwritten(history, byte.writer, byte.unwritten, page * kPageBytes + offset);
}

void Memory::reportUnwritten(const History& history, uint32_t writer, int readAt,
                             int64_t address) const {
  Stop stop{Verdict::IllegalAccess,
            "unwritten-memory",
            fmt::format("{} stores data that it never wrote to byte {} of {}",
                        history.coreOf(writer), address, name_),
            {{"read", readAt}}};
  if (readAt != history[writer].line) stop.citations.push_back({"store", history[writer].line});
  throw std::move(stop);
}

}  // namespace tilefuzz::executor::pipes
