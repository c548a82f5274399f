// Atomic operations: `atom` and `red`.
#include <algorithm>
#include <utility>

#include "executor/sim/instructions/float_format.h"
#include "executor/sim/instructions/instructions.h"
#include "executor/sim/instructions/plumbing.h"
#include "executor/sim/instructions/transfer.h"
#include "executor/sim/machine/grid.h"
#include "executor/sim/memory/port.h"

namespace tilefuzz::executor::sim {
namespace {

enum class Update : uint8_t { And, Or, Xor, Swap, Exchange, Add, Increment, Decrement, Min, Max };

// Each byte of the result is all ones if that of `bits` is not zero.
uint64_t bytesOf(uint64_t bits) {
  uint64_t mask = 0;
  for (int shift = 0; shift < 64; shift += 8)
    if ((bits >> shift & 0xFF) != 0) mask |= uint64_t{0xFF} << shift;
  return mask;
}

// Global memory has adders of its own, which flush f32 subnormals and pass an f64 NaN on as it is.
uint64_t addFloats(Type type, Space space, uint64_t a, uint64_t b) {
  if (type == Type::F64) {
    const auto x = std::bit_cast<double>(a);
    const auto y = std::bit_cast<double>(b);
    return std::bit_cast<uint64_t>(space == Space::Global
                                       ? withPreferredNaN(x + y, x, y, 0)
                                       : NativeF64::store(withPreferredNaN(x + y, y, x, 0)));
  }
  FloatFormat format(elementOf(type));
  format.flushesSubnormals = type == Type::F32 && space == Space::Global;
  const int bits = bitWidth(elementOf(type));
  uint64_t sums = 0;
  for (int shift = 0; shift < bitWidth(type); shift += bits)
    sums |= format.encode(format.decode(a >> shift) + format.decode(b >> shift)) << shift;
  return sums;
}

struct AtomicForm {
  Update update;
  Type type;
  Strength strength;
  Address address;
  Operand result;
  Operand operand;
  Operand replacement;  // Of a compare-and-swap, whose operand is the expected value.
  bool isInFunction;    // Its caller may then hold the loop.
};

class Atomic final : public Operation {
 public:
  explicit Atomic(const AtomicForm& form) : form_(form), bits_(bitWidth(form.type)) {}

  void run(Warp& warp, LaneMask lanes) const override {
    const PerLane<uint64_t> addresses = evaluate(warp, lanes, form_.address);
    warp.rely(form_.operand, lanes, Use::Store);
    warp.rely(form_.replacement, lanes, Use::Store);
    Port port(warp, Intent::Update, form_.strength);
    for (const int lane : LanesOf(lanes)) {
      const Place place = port.locate(lane, form_.address.space, addresses[lane], bits_ / 8);
      if (place.region && form_.update == Update::Swap) findRetryLoop(warp, lane, place);
      warp.registers.set(form_.result, lane,
                         place.region ? apply(warp, port, lane, place) : Value());
    }
    if (form_.result.slot != kDiscard) warp.poll();
  }

 private:
  // A load is exempt from all checks once it counts as a guess, so much must fit: the swap can come
  // round again, and expects what its thread has just loaded from there, with no barrier since.
  void findRetryLoop(Warp& warp, int lane, Place place) const {
    Grid& grid = warp.grid();
    for (const RecentLoad& load : warp.recentLoads) {
      if (!hasLane(load.lanes, lane) || load.barrierTime != warp.block().barrierTime() ||
          !expects(warp, lane, place, load) ||
          !(form_.isInFunction || grid.canReach(warp.site(), warp.site())))
        continue;
      grid.retryLoops.add(load.pc);
      grid.retryLoops.add(warp.site());
    }
  }

  // A swap of a byte or a half takes its whole word, and has two guesses: a load of the word for
  // the rest of it, and a narrow load for the part that it may change.
  [[nodiscard]] bool expects(const Warp& warp, int lane, Place place,
                             const RecentLoad& load) const {
    const Place loaded = load.places[lane];
    const uint32_t expected = warp.registers[form_.operand.slot][lane];
    if (std::cmp_equal(8 * load.bytes, bits_)) {
      const uint32_t other = (load.firstWords[lane] ^ expected) & lowBits(bits_);
      return loaded == place &&
             (other == 0 || (bits_ == 32 && (other >> 16 == 0 || other << 16 == 0)));
    }
    if (bits_ != 32 || load.bytes > 2 || loaded.region != place.region ||
        loaded.word() != place.word())
      return false;
    const uint32_t part = lowBits(8 * load.bytes) << loaded.shift();
    const uint32_t changed = expected ^ warp.registers[form_.replacement.slot][lane];
    return (changed & ~part) == 0 &&
           ((load.firstWords[lane] << loaded.shift() ^ expected) & part) == 0;
  }

  [[nodiscard]] uint64_t updated(uint64_t old, uint64_t b, uint64_t c, Space space) const {
    const auto isLess = [&] {
      return isSigned(form_.type) ? signExtend(old, bits_) < signExtend(b, bits_) : old < b;
    };
    switch (form_.update) {
      case Update::And: return old & b;
      case Update::Or: return old | b;
      case Update::Xor: return old ^ b;
      case Update::Swap: return old == b ? c : old;
      case Update::Exchange: return b;
      case Update::Add: return isFloat(form_.type) ? addFloats(form_.type, space, old, b) : old + b;
      case Update::Increment: return old >= b ? 0 : old + 1;
      case Update::Decrement: return old == 0 || old > b ? b : old - 1;
      case Update::Min: return isLess() ? old : b;
      case Update::Max: return isLess() ? b : old;
    }
    std::unreachable();
  }

  // Compilers update a byte with a bitwise operation or a swap on its word. The other bytes, which
  // that leaves alone, are not written.
  [[nodiscard]] uint64_t writtenBits(uint64_t old, uint64_t b, uint64_t next) const {
    switch (form_.update) {
      case Update::And: return bytesOf(~b);
      case Update::Or:
      case Update::Xor: return bytesOf(b);
      case Update::Swap: return bytesOf(old ^ next);
      default: return ~uint64_t{0};
    }
  }

  [[nodiscard]] Doubt remainingDoubt(Doubt old, uint64_t b) const {
    switch (form_.update) {
      case Update::And: return old.within(b);
      case Update::Or: return old.within(~b);
      case Update::Xor: return old;
      case Update::Exchange: return {};
      default: return old.spread();
    }
  }

  Value apply(Warp& warp, Port& port, int lane, Place place) const {
    const int words = bits_ > 32 ? 2 : 1;
    const auto mask = static_cast<uint32_t>(lowBits(bits_));
    Value old{Port::peek(place) & mask};
    if (words == 2) old.bits |= uint64_t{Port::peek(place.wordsOn(1))} << 32;
    const uint64_t b = warp.registers.bits(form_.operand, lane);
    const uint64_t next =
        updated(old.bits, b, warp.registers.bits(form_.replacement, lane), place.region->space) &
        lowBits(bits_);
    const uint64_t written = writtenBits(old.bits, b, next) & lowBits(bits_);

    port.acquire(lane, place);
    for (int i = 0; i < words; ++i) {
      const Place word = place.wordsOn(i);
      const Doubt doubt =
          (next == old.bits ? port.read(lane, word, mask) : port.readToUpdate(lane, word, mask))
              .doubt;
      old.doubt |= {doubt.bits << 32 * i, doubt.origin};
    }
    if (form_.update == Update::Swap && old.doubt)
      warp.grid().reporter.doubtfulUse(warp.stamp(lane), Use::Branch, old.doubt.origin);
    checkWithinBuffer(warp, lane, place, written);
    const Doubt doubt = remainingDoubt(old.doubt, b);
    for (int i = 0; i < words; ++i)
      port.write(lane, place.wordsOn(i), written >> 32 * i,
                 {next >> 32 * i, {doubt.bits >> 32 * i, doubt.origin}});
    port.publish(lane, place);
    return old;
  }

  // The word may reach past its buffer, but what is written may not.
  static void checkWithinBuffer(Warp& warp, int lane, Place place, uint64_t written) {
    if (written == 0) return;
    const uint32_t first = place.offset + std::countr_zero(written) / 8;
    const uint32_t end = place.offset + std::bit_width(written) / 8;
    if (first < place.region->begin || end > place.region->end)
      warp.grid().reporter.outOfBounds(warp.stamp(lane), *place.region, first, end - first, true);
  }

  AtomicForm form_;
  int bits_;
};

TypeSet typesOf(Update update) {
  switch (update) {
    case Update::Swap: return kUntyped;
    case Update::Add: return kWordIntegers | kFloats | kHalves;
    case Update::Increment:
    case Update::Decrement: return {Type::U32};
    case Update::Min:
    case Update::Max: return kWordIntegers;
    default: return {Type::B32, Type::B64};
  }
}

void decodeAtomic(Decoder& d) {
  AtomicForm form{};
  form.update = static_cast<Update>(
      d.expectOneOf({"and", "or", "xor", "cas", "exch", "add", "inc", "dec", "min", "max"}));
  form.type = d.type(typesOf(form.update));
  if (d.acceptOneOf({"v2", "v4", "v8"})) d.unsupported();
  if (kHalves.contains(form.type)) d.expect("noftz");
  const bool releases = d.acceptOneOf({"relaxed", "acquire", "release", "acq_rel"}) >= 2;
  form.strength = acceptScope(d);
  acceptCacheHints(d);
  const size_t first = d.is("atom") ? 1 : 0;
  form.result = d.is("atom") ? d.result(0, form.type) : Operand{kDiscard, bitWidth(form.type)};
  d.program().hasAtomicResult |= d.is("atom");
  form.address = d.address(first, d.space());
  form.operand = d.source(first + 1, form.type);
  if (form.update == Update::Swap) {
    form.replacement = d.source(first + 2, form.type);
    form.isInFunction = !d.inKernel();
    d.program().hasCompareAndSwap = true;
  }
  if (releases) emitFence(d, form.strength);
  d.emit<Atomic>(3 * kAccessCost, form);
}

}  // namespace

std::span<const Opcode> atomicOpcodes() {
  static constexpr auto kOpcodes =
      std::to_array<Opcode>({{"atom", decodeAtomic}, {"red", decodeAtomic}});
  return kOpcodes;
}

}  // namespace tilefuzz::executor::sim
