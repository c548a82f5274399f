#include "oracle/storage.h"

#include "oracle/float_sum.h"

namespace tilefuzz::oracle {

Storage::Storage(int id, ir::Variable buffer, ir::Geometry geometry, Value contents,
                 const Timeline& timeline)
    : id_(id),
      buffer_(std::move(buffer)),
      geometry_(std::move(geometry)),
      contents_(std::move(contents)),
      timeline_(timeline),
      initialised_(type().isGlobal() && type().access != launch::Access::Out) {}

std::string Storage::describe(int64_t cell) const {
  return buffer_.name() + showIndex(coordinatesOf(cell, geometry_.shape, geometry_.strides));
}

int64_t Storage::rowOf(int64_t cell) const {
  return cell -
         coordinatesOf(cell, geometry_.shape, geometry_.strides).back() * geometry_.strides.back();
}

void Storage::load(std::span<const int64_t> cells, const Access& access, Value& into) {
  if (!isReadOnly()) {
    reads_.resize(contents_.size());
    forEachLane(cells.size(), [&](size_t lane) {
      const int64_t cell = cells[lane];
      if (cell < 0) return;
      const uint32_t actor = access.actors[lane];
      if (wasEverWritten())
        if (const Touch rival = access.rivalIn(writes_[cell].latest, actor))
          race(cell, access, rival);
      requireValue(cell);
      access.recordIn(reads_[cell], actor);
    });
  }
  const bool noted = !contents_.notes.empty() || !into.notes.empty();
  for (size_t lane = 0; lane < cells.size(); ++lane) {
    if (cells[lane] < 0) continue;
    if (noted)
      into.set(lane, contents_[cells[lane]]);
    else
      into.words[lane] = contents_.words[cells[lane]];
  }
}

void Storage::store(std::span<const int64_t> cells, const Access& access, const Value& values) {
  writes_.resize(contents_.size());
  forEachLane(cells.size(), [&](size_t lane) {
    const int64_t cell = cells[lane];
    if (cell < 0) return;
    const uint32_t actor = access.actors[lane];
    const Touch last = writes_[cell].latest.first;
    if (!values.notes.empty() || !contents_.notes.empty() || access.isRival(last, actor))
      return storeNoted(cell, access, actor, values[lane]);
    const Word word = values.words[lane];
    recordWrite(cell, access, actor,
                word == contents_.words[cell] && timeline_.opOf(last) == access.op);
    contents_.words[cell] = word;
  });
}

void Storage::storeNoted(int64_t cell, const Access& access, uint32_t actor, Lane value) {
  const Touches& latest = writes_[cell].latest;
  // Zeros of both signs are two values here, as the simulator sees only their bits.
  const bool commutes = timeline_.opOf(latest.first) == access.op &&
                        value.word == contents_.words[cell] &&
                        interchangeable(contents_[cell], value, type().element);
  if (commutes && access.rivalIn(latest, actor))
    value.note.signUnknown |= contents_.note(cell).signUnknown;
  recordWrite(cell, access, actor, commutes);
  contents_.set(cell, withoutTerms(value));
}

Company Storage::beginAtomic(int64_t cell, const Access& access, uint32_t actor) {
  writes_.resize(contents_.size());
  pools_.resize(contents_.size(), -1);
  const Touches earlier = writes_[cell].latest;
  const bool commutes = timeline_.opOf(earlier.first) == access.op &&
                        access.op != ir::Op::AtomicExch && access.op != ir::Op::AtomicCas;
  requireValue(cell);
  recordWrite(cell, access, actor, commutes);
  if (access.isOtherBlock(earlier.first)) return Company::OtherBlocks;
  if (!commutes || !access.isRecent(earlier.first)) return Company::None;
  return access.rivalIn(earlier, actor) ? Company::Rivals : Company::Itself;
}

inline void Storage::recordWrite(int64_t cell, const Access& access, uint32_t actor,
                                 bool commutes) {
  if (!reads_.empty())
    if (const Touch rival = access.rivalIn(reads_[cell], actor)) race(cell, access, rival);
  Writes& writes = writes_[cell];
  if (commutes) {
    if (access.isRival(writes.superseded, actor)) race(cell, access, writes.superseded);
    return access.recordIn(writes.latest, actor);
  }
  if (const Touch rival = access.rivalIn(writes.latest, actor)) race(cell, access, rival);
  writes = {{{access.moment, actor}}, writes.latest.first};
}

inline void Storage::requireValue(int64_t cell) const {
  if (!hasValue(cell))
    fail(kind::kUnwrittenRead, "{} is read, but nothing wrote it", describe(cell));
}

void Storage::race(int64_t cell, const Access& access, Touch rival) const {
  const std::string_view within = type().isShared() ? kind::kSharedRace : kind::kGlobalRace;
  throw Violation{access.isOtherBlock(rival) ? kind::kBlockRace : within,
                  fmt::format("{} is {}", describe(cell), participleOf(access.op)),
                  timeline_.describe(rival)};
}

}  // namespace tilefuzz::oracle
