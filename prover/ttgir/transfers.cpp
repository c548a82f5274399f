#include "prover/ttgir/transfers.h"

#include <algorithm>

namespace tilefuzz::prover::ttgir {
namespace {

constexpr int64_t kMostCount = int64_t{1} << 24;

class Transfer {
 public:
  Transfer(const Operation& operation, Values& values, Storage& storage)
      : operation_(operation), values_(values), builder_(values.builder), storage_(storage) {}

  void load() { builder_.add(Access{storage_.placeOf(onlyBuffer(0))}); }

  void store() { write({storage_.placeOf(onlyBuffer(1)), true}); }

  void copy() {
    const bool isMasked = operation_.text.contains(" mask %");
    write({.place = storage_.placeOf(onlyBuffer(1)),
           .writes = true,
           .queue = Queue::Copies,
           .wanted = isMasked ? values_[operand(2)].mask : kTrue});
    if (!operation_.results.empty()) give(builder_.token(Queue::Copies, 1));
  }

  void commit() {
    // Before Triton 3.5 no keyword stood before the tokens.
    for (const ValueId token : operation_.operands)
      if (!values_.flows.comesFrom(token, kCopy) && !builder_.model.flaw)
        builder_.model.flaw =
            unsupportedAt(builder_.site, "malformed-group",
                          fmt::format("{} is not the token of a copy", values_.nameOf(token)));
    builder_.commit(Queue::Copies);
    if (!operation_.results.empty()) give(builder_.token(Queue::Copies, 0));
  }

  void wait() {
    Wait wait{Queue::Copies, count(integerAttribute(operation_.text, "num"))};
    for (const ValueId token : operation_.operands) wait.tokens.push_back(values_.token(token));
    builder_.add(std::move(wait));
  }

  // Each is a group of its own. One that is not asynchronous waits for all.
  void product() {
    for (const size_t position : {0, 1})
      if (position == 1 || values_[operand(position)].view)
        builder_.add(Access{storage_.placeOf(operand(position)), false, Queue::Products});
    builder_.commit(Queue::Products);
    if (!attribute(operation_.text, "isAsync").value_or("").starts_with("true"))
      builder_.add(Wait{Queue::Products});
    give(builder_.token(Queue::Products, 0));
  }

  void productWait() {
    builder_.add(Wait{Queue::Products, count(integerAttribute(operation_.text, "pendings"))});
    for (size_t position = 0; position < operation_.results.size(); ++position)
      values_[operation_.results[position]] = values_[operand(position)];
  }

  // Its last operands are the target, the mbarrier and a predicate.
  void bulkLoad() {
    const ValueId target = operand(operation_.operands.size() - 3);
    const Place signal = storage_.placeOf(operand(operation_.operands.size() - 2), true);
    builder_.addIf(values_.truth(operation_.operands.back()), [&] {
      write({.place = storage_.placeOf(target),
             .writes = true,
             .signal = signal,
             .signalledBytes = values_.view(target).type.bytes()});
    });
  }

  void bulkStore() {
    const Place source = storage_.placeOf(onlyBuffer(operation_.operands.size() - 1));
    builder_.add(Access{source, false, Queue::Stores});
    builder_.commit(Queue::Stores);
  }

  void storeWait() {
    builder_.add(Wait{Queue::Stores, count(integerAttribute(operation_.text, "pendings"))});
  }

  void initSignal() {
    const Signal signal{Signal::Kind::Init, storage_.placeOf(onlyBuffer(0), true), literal()};
    if (signal.count == 0) builder_.refuse("malformed", "its count is 0");
    builder_.add(signal);
    storage_.occupy(signal.place);
  }

  void invalidateSignal() {
    builder_.add(Signal{Signal::Kind::Invalidate, storage_.placeOf(onlyBuffer(0), true)});
  }

  void expect() { arrive(1, literal()); }

  void plainArrive() { arrive(literal(), 0); }

  void waitForSignal() {
    Terms& terms = values_.terms();
    const Signal signal{.kind = Signal::Kind::Wait,
                        .place = storage_.placeOf(operand(0), true),
                        .parity = values_.number(operand(1))};
    builder_.addIf(predicateAt(2), [&] {
      builder_.add(Require{
          terms.all({terms.atMost(kZero, signal.parity), terms.atMost(signal.parity, kOne)}),
          "broken-phase", "its phase is neither 0 nor 1"});
      builder_.add(signal);
    });
  }

 private:
  [[nodiscard]] ValueId operand(size_t position) const {
    return values_.operand(operation_, position);
  }

  // Another release may give the operation a second buffer, with a meaning that we do not know.
  ValueId onlyBuffer(size_t position) {
    const auto isBuffer = [&](ValueId value) { return values_[value].view.has_value(); };
    if (std::ranges::count_if(operation_.operands, isBuffer) > 1)
      builder_.refuse("unknown-op", "its form with several shared buffers is not modelled");
    return operand(position);
  }

  // Buffers may follow it, which only stay alive for the operation.
  Term predicateAt(size_t position) {
    if (position >= operation_.operands.size() || values_[operand(position)].view) return kTrue;
    return values_.truth(operand(position));
  }

  [[nodiscard]] int64_t count(std::optional<int64_t> number) const {
    if (!number || *number < 0 || *number > kMostCount)
      builder_.refuse("malformed", "its count cannot be read");
    return *number;
  }

  // The number that stands after the first operand.
  [[nodiscard]] int64_t literal() const {
    const std::string text = withoutAttributes(operation_.text);
    const std::vector<std::string_view> parts = split(split(text, ":").front(), ",");
    return count(parts.size() > 1 ? parseInteger(parts[1]) : std::nullopt);
  }

  void give(Term token) { values_[values_.result(operation_)] = {token}; }

  void write(const Access& access) {
    builder_.add(access);
    storage_.occupy(access.place);
  }

  void arrive(int64_t arrivals, int64_t bytes) {
    if (arrivals == 0) builder_.refuse("malformed", "its count is 0");
    const Signal signal{Signal::Kind::Arrive, storage_.placeOf(onlyBuffer(0), true), arrivals,
                        bytes};
    builder_.addIf(predicateAt(1), [&] { builder_.add(signal); });
  }

  const Operation& operation_;
  Values& values_;
  Builder& builder_;
  Storage& storage_;
};

struct Entry {
  std::string_view name;
  void (Transfer::*read)();
};

constexpr Entry kTransfers[] = {{"ttg.local_load", &Transfer::load},
                                {"ttg.local_store", &Transfer::store},
                                {kCopy, &Transfer::copy},
                                {kCommit, &Transfer::commit},
                                {kWait, &Transfer::wait},
                                {kProduct, &Transfer::product},
                                {kProductWait, &Transfer::productWait},
                                {"ttng.async_tma_copy_global_to_local", &Transfer::bulkLoad},
                                {"ttng.async_tma_gather", &Transfer::bulkLoad},
                                {"ttng.async_tma_copy_local_to_global", &Transfer::bulkStore},
                                {"ttng.async_tma_reduce", &Transfer::bulkStore},
                                {"ttng.async_tma_scatter", &Transfer::bulkStore},
                                {"ttng.async_tma_store_wait", &Transfer::storeWait},
                                {"ttng.init_barrier", &Transfer::initSignal},
                                {"ttng.inval_barrier", &Transfer::invalidateSignal},
                                {"ttng.barrier_expect", &Transfer::expect},
                                {"ttng.arrive_barrier", &Transfer::plainArrive},
                                {"ttng.wait_barrier", &Transfer::waitForSignal}};

}  // namespace

bool readTransfer(const Operation& operation, Values& values, Storage& storage) {
  const auto* entry = std::ranges::find(kTransfers, operation.name, &Entry::name);
  if (entry == std::end(kTransfers)) return false;
  Transfer transfer(operation, values, storage);
  (transfer.*entry->read)();
  return true;
}

}  // namespace tilefuzz::prover::ttgir
