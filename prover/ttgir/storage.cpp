#include "prover/ttgir/storage.h"

#include <algorithm>

namespace tilefuzz::prover::ttgir {
namespace {

constexpr int64_t kMostOffset = int64_t{1} << 24;

// What stands between the first `open` of the text and the `close` after it.
std::string_view between(std::string_view text, char open, char close) {
  if (!text.contains(open)) return "";
  text.remove_prefix(text.find(open) + 1);
  return text.substr(0, text.find(close));
}

bool isInRowOrder(const View& view) {
  return view.place.isWhole && view.strides == view.type.strides();
}

}  // namespace

MemoryType Storage::resultType(const Operation& operation) const {
  const std::optional<MemoryType> type = lastMemoryType(operation.text);
  if (!type) builder_.refuse("malformed", "the type of its result cannot be read");
  return *type;
}

void Storage::declare(const Operation& allocation) {
  const int64_t bytes = resultType(allocation).bytes();
  const std::optional<int64_t> offset = integerAttribute(allocation.text, "allocation.offset");
  if (offset.value_or(0) < 0) builder_.refuse("malformed", "its offset is negative");
  if (offset > kMostOffset) builder_.refuse("malformed", "its offset is beyond shared memory");
  values_.buffers[&allocation] = static_cast<int>(facts_.size());
  builder_.model.buffers.push_back(
      {values_.nameOf(values_.result(allocation)), offset.value_or(nextStart_), bytes, bytes});
  facts_.push_back({values_.flows.lifetimeOf(allocation), offset.has_value()});
  nextStart_ += bytes;
}

std::vector<int> Storage::buffersWhere(const std::function<bool(int)>& predicate) const {
  std::vector<int> found;
  for (int buffer = 0; buffer < std::ssize(facts_); ++buffer)
    if (predicate(buffer)) found.push_back(buffer);
  return found;
}

Place Storage::placeOf(ValueId value, bool isSignal) {
  const Place place = values_.view(value).place;
  const std::vector<Buffer>& buffers = builder_.model.buffers;
  for (const int buffer : place.buffers) {
    Facts& facts = facts_[buffer];
    const std::string& name = buffers[buffer].name;
    if (facts.isFreed) builder_.refuse("malformed", fmt::format("{} has been freed", name));
    (isSignal ? facts.holdsSignals : facts.holdsData) = true;
    const auto clashes = [&](int other) {
      return (isSignal ? facts_[other].holdsData : facts_[other].holdsSignals) &&
             buffers[other].meets(buffers[buffer]) && facts_[other].lifetime.meets(facts.lifetime);
    };
    if (!buffersWhere(clashes).empty())
      builder_.refuse("unknown-buffer", fmt::format("{} holds both data and an mbarrier", name));
  }
  if (isSignal && (!place.isWhole || place.bytes != sizeof(uint64_t)))
    builder_.refuse("unknown-buffer", fmt::format("{} is not one mbarrier", values_.nameOf(value)));
  return place;
}

void Storage::occupy(const Place& place) {
  const std::vector<Buffer>& buffers = builder_.model.buffers;
  builder_.add(Reuse{buffersWhere([&](int other) {
    return std::ranges::any_of(place.buffers, [&](int own) {
      const bool apart =
          facts_[own].hasOffset && facts_[other].hasOffset && !buffers[own].meets(buffers[other]);
      return !apart && !facts_[own].lifetime.meets(facts_[other].lifetime);
    });
  })});
}

void Storage::useScratch(const Operation& operation) {
  const Lifetime own{operation.line, operation.lastLine};
  builder_.add(Reuse{buffersWhere([&](int other) { return !own.meets(facts_[other].lifetime); })});
}

void Storage::exit() {
  builder_.add(Reuse{buffersWhere([](int) { return true; }), /*isExit=*/true});
}

View Storage::slot(const View& base, Term index, const MemoryType& type) {
  if (!isInRowOrder(base) || base.place.bytes != base.type.shape.front() * type.bytes())
    builder_.refuse("unknown-buffer", "its result is not one of the stages of a buffer");
  return View::whole(builder_.slotOf(base.place, index, type.bytes()), type);
}

View Storage::part(View base, const std::vector<Term>& offsets, const MemoryType& type) {
  if (offsets.size() != base.strides.size() || offsets.size() != type.shape.size())
    builder_.refuse("unknown-buffer", "it does not have one offset for each axis");
  Terms& terms = values_.terms();
  for (size_t axis = 0; axis < offsets.size(); ++axis) {
    const Term room = terms.number(base.type.shape[axis] - type.shape[axis]);
    builder_.add(
        Require{terms.all({terms.atMost(kZero, offsets[axis]), terms.atMost(offsets[axis], room)}),
                "slot-outside-buffer", "the slice is outside its buffer"});
    if (std::optional<Term>& byte = base.place.knownByte)
      byte = terms.add(*byte, terms.times(offsets[axis], base.strides[axis]));
  }
  base.place.isWhole = base.place.isWhole && base.type.shape == type.shape;
  base.type = type;
  return base;
}

View Storage::transposed(View base, const Operation& operation, const MemoryType& type) const {
  const auto order =
      parseIntegers(between(attribute(operation.text, "order").value_or(""), ':', '>'));
  std::vector<int64_t> strides;
  for (const int64_t axis : order.value_or(std::vector<int64_t>()))
    if (axis >= 0 && axis < std::ssize(base.strides)) strides.push_back(base.strides[axis]);
  if (strides.size() != type.shape.size()) builder_.refuse("malformed", "its order cannot be read");
  return {std::move(base.place), type, std::move(strides)};
}

View Storage::viewFor(const Operation& operation) {
  const std::string& name = operation.name;
  View base = values_.view(values_.operand(operation, 0));
  const MemoryType type = resultType(operation);
  std::vector<Term> offsets;
  for (size_t position = 1; position < operation.operands.size(); ++position)
    offsets.push_back(values_.number(operation.operands[position]));

  if (name == "ttg.memdesc_index" && offsets.size() == 1) return slot(base, offsets[0], type);
  // Up to Triton 3.4 one operation gave both slots and slices.
  if (name == "ttg.memdesc_subview" && !offsets.empty()) {
    const bool isSlot =
        (type.shape.size() < offsets.size() || type.shape == std::vector<int64_t>{1}) &&
        std::ranges::count(offsets.begin() + 1, offsets.end(), kZero) + 1 == std::ssize(offsets);
    return isSlot ? slot(base, offsets[0], type) : part(base, offsets, type);
  }
  if (name == "ttg.memdesc_subslice" && offsets.empty()) {
    for (const int64_t offset :
         parseIntegers(between(operation.text, '[', ']')).value_or(std::vector<int64_t>()))
      offsets.push_back(values_.terms().number(offset));
    return part(base, offsets, type);
  }
  if (type.bytes() <= base.type.bytes()) {
    if (name == "ttg.memdesc_trans") return transposed(base, operation, type);
    // These keep the bytes, but which of them an element has is then a matter of two layouts.
    if (name == "ttg.memdesc_reshape" ||
        (name == "ttg.memdesc_reinterpret" && isInRowOrder(base))) {
      base.place.isWhole = base.place.isWhole && type.bytes() == base.type.bytes();
      View view = View::whole(base.place, type);
      if (!isInRowOrder(base)) std::ranges::fill(view.strides, 0);
      return view;
    }
  }
  builder_.refuse("unknown-op", "this view of a shared buffer is not modelled");
}

bool Storage::read(const Operation& operation) {
  if (operation.name == kAllocate) {
    const int number = values_.buffers.at(&operation);
    const Buffer& buffer = builder_.model.buffers[number];
    const Place place{{number}, values_.terms().number(buffer.start), buffer.bytes};
    values_[values_.result(operation)] = {.view = View::whole(place, resultType(operation))};
    facts_[number].isFreed = false;
    if (operation.operands.empty()) return true;
    builder_.add(Access{placeOf(values_.result(operation)), /*writes=*/true});
    occupy(place);
  } else if (operation.name == "ttg.local_dealloc") {
    const std::vector<int> buffers = values_.view(values_.operand(operation, 0)).place.buffers;
    for (const int buffer : buffers) facts_[buffer].isFreed = true;
    builder_.add(Free{buffers});
  } else if (operation.name.starts_with("ttg.memdesc_")) {
    values_[values_.result(operation)] = {.view = viewFor(operation)};
  } else {
    return false;
  }
  return true;
}

}  // namespace tilefuzz::prover::ttgir
