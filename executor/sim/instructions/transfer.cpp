#include "executor/sim/instructions/transfer.h"

#include <algorithm>

#include "executor/sim/instructions/instructions.h"
#include "executor/sim/instructions/plumbing.h"
#include "executor/sim/machine/grid.h"
#include "executor/sim/memory/port.h"

namespace tilefuzz::executor::sim {
namespace {

constexpr TypeSet kMemoryTypes = kStorable | TypeSet{Type::B8, Type::U8, Type::S8};

// Other loads may stand between that of a retry loop and its compare-and-swap.
constexpr size_t kRecentLoads = 4;

// Each lane moves whole words, or a part of one.
struct Transfer {
  Address address;
  uint32_t bytes = 0;
  std::vector<Operand> words;
  Strength strength = Strength::Plain;

  [[nodiscard]] int cost() const { return kAccessCost * static_cast<int>(words.size()); }
};

// Compilers widen three loads to a vector of four, and mark the bytes that they added as unused.
// Those are not read, so they may lie out of bounds.
class Load final : public Operation {
 public:
  explicit Load(Transfer transfer, uint32_t usedBytes = ~0U, bool isCoherent = true)
      : transfer_(std::move(transfer)),
        isCoherent_(isCoherent),
        reach_(std::bit_width(usedBytes & lowBits(static_cast<int>(transfer_.bytes)))) {
    for (uint32_t byte = 0; byte < transfer_.bytes; ++byte)
      ((usedBytes >> byte & 1) != 0 ? used_ : unused_)[byte / 4] |= 0xFFU << 8 * (byte % 4);
  }

  void run(Warp& warp, LaneMask lanes) const override {
    const auto& [address, bytes, words, strength] = transfer_;
    const PerLane<uint64_t> addresses = evaluate(warp, lanes, address);
    Port port(warp, Intent::Read, strength);
    PerLane<Place> places;
    for (const int lane : LanesOf(lanes)) {
      const Place place = places[lane] =
          port.locate(lane, address.space, addresses[lane], reach_, bytes);
      for (size_t i = 0; i < words.size(); ++i) {
        Value value =
            place.region && used_[i] != 0 ? port.read(lane, place.wordsOn(i), used_[i]) : Value();
        if (!isCoherent_ && place.region)
          value.doubt |= port.staleness(lane, place.wordsOn(i), used_[i]);
        value.doubt |= {unused_[i], Origin(Origin::Cause::UnwrittenRegister, words[i].slot)};
        warp.registers.set(words[i], lane, value);
      }
      if (strength != Strength::Plain && place.region) port.acquire(lane, place);
    }
    if (strength != Strength::Plain) warp.poll();
    if (warp.grid().program.hasCompareAndSwap) remember(warp, lanes, places);
  }

  [[nodiscard]] std::span<const Operand> onlyEffects() const override { return transfer_.words; }

 private:
  void remember(Warp& warp, LaneMask lanes, const PerLane<Place>& places) const {
    const Region* region = places[firstLane(lanes)].region;
    if (!region || !region->shadow) return;
    if (warp.recentLoads.size() == kRecentLoads) warp.recentLoads.pop_front();
    warp.recentLoads.push_back({warp.site(), lanes, transfer_.bytes, warp.block().barrierTime(),
                                places, warp.registers[transfer_.words.front().slot]});
  }

  Transfer transfer_;
  bool isCoherent_;
  uint32_t reach_;  // Up to the last byte that is used.
  // The bits of each word.
  std::array<uint32_t, kMaxAccessBytes / 4> used_{};
  std::array<uint32_t, kMaxAccessBytes / 4> unused_{};
};

class Store final : public Operation {
 public:
  explicit Store(Transfer transfer) : transfer_(std::move(transfer)) {}

  void run(Warp& warp, LaneMask lanes) const override {
    const auto& [address, bytes, words, strength] = transfer_;
    const PerLane<uint64_t> addresses = evaluate(warp, lanes, address);
    const uint32_t mask = lowBits(8 * static_cast<int>(bytes));
    Port port(warp, Intent::Write, strength);
    for (const int lane : LanesOf(lanes)) {
      const Place place = port.locate(lane, address.space, addresses[lane], bytes);
      if (!place.region) continue;
      for (size_t i = 0; i < words.size(); ++i)
        port.write(lane, place.wordsOn(i), mask, warp.registers.get(words[i], lane));
      if (strength != Strength::Plain) port.publish(lane, place);
    }
  }

 private:
  Transfer transfer_;
};

// The lanes that run a fence together release each other's accesses too, as the hardware's do.
class Fence final : public Operation {
 public:
  explicit Fence(Strength scope) : scope_(scope) {}

  void run(Warp& warp, LaneMask lanes) const override {
    Clock own;
    warp.addOwnAccesses(own, lanes);
    SharedView before;
    std::shared_ptr<View> after;
    for (const int lane : LanesOf(lanes)) {
      if (warp.views[lane] != before) {
        before = warp.views[lane];
        after = std::make_shared<View>(*before);
        Released& released = after->released;
        released.toBlock.join(before->seen);
        released.toBlock.join(own);
        if (scope_ == Strength::Grid) released.toGrid = released.toBlock;
      }
      warp.views[lane] = after;
    }
  }

 private:
  Strength scope_;
};

Transfer transferOf(const Address& address, Operand value) {
  Transfer transfer{.address = address, .bytes = static_cast<uint32_t>(value.bits + 7) / 8};
  transfer.words = value.isWide() ? std::vector{value.word(0), value.word(1)} : std::vector{value};
  return transfer;
}

// What `ld` and `st` have in common.
struct Access {
  Access(Decoder& d, size_t addressIndex) : type(d.type(kMemoryTypes)) {
    const std::optional<int> vector = d.acceptOneOf({"v2", "v4", "v8"});
    count = vector ? 2 << *vector : 1;
    transfer.bytes = count * bitWidth(type) / 8;
    if (transfer.bytes > kMaxAccessBytes) d.unsupported();
    const std::string_view order = addressIndex == 0 ? "release" : "acquire";
    const int choice = d.acceptOneOf({"weak", "volatile", "relaxed", order}).value_or(0);
    if (choice != 0) transfer.strength = acceptScope(d);
    isOrdered = choice == 3;
    acceptCacheHints(d);
    transfer.address = d.address(addressIndex, d.space());
  }

  // Narrow elements travel packed in words, through temporaries. `convert(word, elements)` is
  // called for each of those.
  template <class Convert>
  void assignWords(Decoder& d, std::span<const Operand> elements, Convert convert) {
    const size_t perWord = std::clamp<size_t>(32 / bitWidth(type), 1, count);
    for (size_t i = 0; i < count; i += perWord) {
      if (perWord == 1) {
        const std::vector<Operand> words = transferOf({}, elements[i]).words;
        transfer.words.insert(transfer.words.end(), words.begin(), words.end());
      } else {
        transfer.words.push_back(d.temporary(static_cast<int>(perWord) * bitWidth(type)));
        convert(transfer.words.back(), elements.subspan(i, perWord));
      }
    }
  }

  Type type;
  size_t count = 1;
  bool isOrdered = false;
  Transfer transfer;
};

void decodeLoad(Decoder& d) {
  const bool isCoherent = !d.accept("nc");
  d.acceptOneOf({"ca", "cg", "cs", "lu", "cv"});
  Access access(d, 1);
  const std::vector<Operand> results = d.results(0, access.type, access.count);
  std::vector<std::pair<Operand, std::span<const Operand>>> packed;
  access.assignWords(d, results, [&](Operand word, std::span<const Operand> elements) {
    packed.emplace_back(word, elements);
  });
  d.emit<Load>(access.transfer.cost(), std::move(access.transfer), d.usedBytes, isCoherent);
  for (const auto& [word, elements] : packed) unpack(d, elements, word);
}

void decodeStore(Decoder& d) {
  d.acceptOneOf({"wb", "cg", "cs", "wt"});
  Access access(d, 0);
  access.assignWords(
      d, d.sources(1, access.type, access.count),
      [&](Operand word, std::span<const Operand> elements) { pack(d, word, elements); });
  if (access.isOrdered) emitFence(d, access.transfer.strength);
  d.emit<Store>(access.transfer.cost(), std::move(access.transfer));
}

void decodeFence(Decoder& d) {
  // Every strong read acquires, so such a fence has nothing left to do.
  const bool onlyAcquires = d.acceptOneOf({"acquire", "release", "acq_rel", "sc"}) == 0;
  const Strength scope = d.accept("gl") ? Strength::Grid : acceptScope(d);
  if (!onlyAcquires) emitFence(d, scope);
}

// A prefetch of any address is allowed, and changes no value.
void decodePrefetch(Decoder& d) {
  d.expectOneOf({"L1", "L2", "L2::evict_last", "L2::evict_normal"});
  d.address(0, d.space());
}

// A policy only steers caches, so any value will do.
void decodeCreatePolicy(Decoder& d) {
  d.expect("fractional");
  d.expectOneOf({"L2::evict_last", "L2::evict_normal", "L2::evict_first", "L2::evict_unchanged"});
  d.acceptOneOf({"L2::evict_first", "L2::evict_unchanged"});
  if (d.operandCount() > 1) d.source(1, Type::F32);
  copy(d, d.result(0, d.type({Type::B64})), d.constant(0, 64));
}

}  // namespace

void emitLoad(Decoder& d, const Address& address, Operand into) {
  d.emit<Load>(kAccessCost, transferOf(address, into));
}

void emitStore(Decoder& d, const Address& address, Operand from) {
  d.emit<Store>(kAccessCost, transferOf(address, from));
}

Strength acceptScope(Decoder& d) {
  return d.acceptOneOf({"cta", "gpu", "sys"}) == 0 ? Strength::Block : Strength::Grid;
}

void emitFence(Decoder& d, Strength scope) { d.emit<Fence>(kAccessCost, scope); }

size_t acceptCacheHints(Decoder& d) {
  d.acceptOneOf({"L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last",
                 "L1::no_allocate"});
  d.acceptOneOf({"L2::64B", "L2::128B", "L2::256B"});
  if (!d.accept("L2::cache_hint")) return d.operandCount();
  d.source(d.operandCount() - 1, Type::B64);
  return d.operandCount() - 1;
}

std::span<const Opcode> transferOpcodes() {
  static constexpr auto kOpcodes = std::to_array<Opcode>({{"ld", decodeLoad},
                                                          {"ldu", decodeLoad},
                                                          {"st", decodeStore},
                                                          {"fence", decodeFence},
                                                          {"membar", decodeFence},
                                                          {"prefetch", decodePrefetch},
                                                          {"prefetchu", decodePrefetch},
                                                          {"createpolicy", decodeCreatePolicy}});
  return kOpcodes;
}

}  // namespace tilefuzz::executor::sim
