// Starts the global loads of a `stages(n)` loop n - 1 iterations early, as asynchronous copies into
// rotating shared buffers.
//
//   for k in 0..m stages(2) {        async_copy(ring[0], a[0], 0 < m); commit;
//     s = a[k];                 =>   for k in 0..m {
//     use(s);                          wait(0);
//   }                                  async_copy(ring[(k + 1) % 2], a[k + 1], k + 1 < m); commit;
//                                      use(ring[k % 2]);
//                                    }
//
// A load qualifies if every iteration runs it, the loop does not write its buffer, and its address
// can be computed ahead. Each copy is a commit group of its own. The barrier that must follow the
// wait is left to insert-barriers, which sees the buffers that the wait names.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "compiler/lowering/lowering_passes.h"
#include "compiler/lowering/places.h"
#include "compiler/lowering/sequence.h"
#include "ir/build.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kWeakWait{"pipeline-weak-wait",
                          "leaves one more iteration's copies in flight than is safe",
                          "a stages loop, a global tile load"};
constexpr Fault kMissingWait{"pipeline-missing-wait",
                             "omits the wait where it would leave no group in flight",
                             "a loop with two stages, a global tile load"};
constexpr Fault kFewStages{"pipeline-few-stages",
                           "allocates a slot for each copy in flight, but none for the one in use",
                           "a stages loop, a global tile load"};
constexpr Fault kRotation{"pipeline-rotation-off-by-one",
                          "copies into the slot after the one that the iteration will read",
                          "a stages loop, a global tile load, as many trips as stages"};
constexpr Fault kDroppedCommit{"pipeline-dropped-commit",
                               "commits the prologue's copies together, but counts them apart",
                               "a loop with three or more stages, a global tile load"};
constexpr Fault kDroppedToken{"pipeline-dropped-token",
                              "waits only for the first of an iteration's copies",
                              "a stages loop, two global tile loads"};
constexpr Fault kUnmaskedPrologue{"pipeline-unmasked-prologue",
                                  "assumes that the loop runs at least as long as its prologue",
                                  "a stages loop, a global tile load, fewer trips than stages"};
constexpr Fault kIgnoresOtherUses{
    "pipeline-rotates-live-buffer",
    "rotates a shared buffer although the loop reads it before the copy refills it",
    "a stages loop, a copy into shared memory, a value carried round the loop"};
constexpr std::array kFaults = {kWeakWait,         kMissingWait,     kFewStages,
                                kRotation,         kDroppedCommit,   kDroppedToken,
                                kUnmaskedPrologue, kIgnoresOtherUses};

// A loop may add this much shared memory to what the program declares.
constexpr int64_t kBudgetBytes = 64 * 1024;

struct Copy {
  Expr load;  // In terms of the counter and of values from outside the loop.
  Expr ring;
};

int countUses(const Node& node, const Variable& variable) {
  int count = 0;
  visit(node, [&](const Node& n) { count += n.is(Op::Ref) && n.variable() == variable; });
  return count;
}

class Pipeliner {
 public:
  Pipeliner(const Kernel& kernel, const Stmt& loop, const Faults& faults)
      : kernel_(kernel),
        places_(kernel),
        loop_(loop),
        faults_(faults),
        ahead_(*loop.hint(HintKind::Stages) - 1),
        slots_(faults.has(kFewStages) ? ahead_ : ahead_ + 1) {
    visit(loop[3], [&](const Node& node) {
      if (node.declares()) changing_.insert(node.variable());
      if (!hasAny(node.info().effects, Effects::Write)) return;
      const Variable& changed =
          node[0].type().isPlace() ? places_.bufferOf(node[0]) : baseOf(node[0]);
      changing_.insert(changed);
      ++writes_[changed];
    });
  }

  Stmt run() {
    std::vector<Stmt> body;
    for (const Stmt& statement : loop_[3].operands()) body.push_back(redirect(statement, body));
    if (copies_.empty()) return loop_;

    from_ = out_.bind("from", loop_[0]);
    const Expr to = out_.bind("to", loop_[1]);
    step_ = out_.bind("step", loop_[2]);
    const Expr distance(Op::Sub, {cast(to, ElementType::I64), cast(from_, ElementType::I64)});
    const Expr count(Op::CeilDiv, {distance, cast(step_, ElementType::I64)});
    trips_ = out_.bind(
        "trips", cast(Expr(Op::Max, {count, literal(0, ElementType::I64)}), ElementType::I32));
    prologue();
    out_.add(forLoop(trip_, i32(0), trips_, i32(1), steadyState(block(std::move(body))))
                 .withLocation(loop_.location()));
    // Masked-off copies still write zeros, which must land before the storage is used again.
    out_.add(wait(0));
    return out_.take();
  }

 private:
  // The expression in terms of the counter, if it can safely be computed for any iteration.
  std::optional<Expr> inAdvance(const Expr& expr) const {
    const Expr open = substitute(expr, known_);
    const bool unsafe = open.effects() != Effects::Pure || contains(open, [&](const Node& node) {
                          const bool divides =
                              node.is(Op::Div) || node.info().rule == Rule::Integer2;
                          return changing_.contains(node.variable()) ||
                                 (divides && node[1].integer().value_or(0) <= 0);
                        });
    return unsafe ? std::nullopt : std::optional(open);
  }

  std::optional<Expr> earlyLoad(const Node& node) const {
    if (!node.is(Op::Load) && !(node.is(Op::MaskedLoad) && node[2] == literal(0, node.element())))
      return std::nullopt;
    if (!node[0].type().isGlobal() || !node.type().isTile() || node.type().rank() == kMaxRank ||
        writes_.contains(places_.bufferOf(node[0])) || bytes_ + ringBytes(node) > kBudgetBytes)
      return std::nullopt;
    const std::optional<Expr> place = inAdvance(node[0]);
    const std::optional<Expr> mask = inAdvance(node.is(Op::Load) ? boolean(true) : node[1]);
    if (!place || !mask) return std::nullopt;
    return Expr(Op::MaskedLoad, {*place, *mask, literal(0, node.element())});
  }

  [[nodiscard]] int64_t ringBytes(const Expr& load) const {
    return slots_ * cellCount(load.shape()) * byteSize(load.element());
  }

  // Adds a copy for the load, and returns the slot that holds this iteration's tile.
  Expr prefetch(const Expr& load) {
    Shape shape = load.shape();
    shape.insert(shape.begin(), slots_);
    copies_.push_back({load, out_.declare(shared("ring", Type::shared(load.element(), shape)))});
    bytes_ += ringBytes(load);
    return indexAxis(copies_.back().ring, 0, ref(slot_.variable()));
  }

  // Whether the ring can stand in for the buffer that the statement fills.
  bool fillsOwnBuffer(const Stmt& statement, const std::vector<Stmt>& earlier) const {
    if (!statement.is(Op::Assign) || !statement[0].is(Op::Ref)) return false;
    const Variable& buffer = statement[0].variable();
    if (buffer.role() != Role::Shared || statement[0].shape() != statement[1].shape()) return false;
    if (faults_.has(kIgnoresOtherUses) && uses(block(earlier), buffer))
      return writes_.at(buffer) == 1;
    return writes_.at(buffer) == 1 && !uses(block(earlier), buffer) &&
           countUses(loop_, buffer) == countUses(kernel_.body, buffer);
  }

  // Notes a value or a global view that later addresses can be built on.
  void learn(const Stmt& statement) {
    if (!statement.is(Op::Let) && !(statement.is(Op::View) && statement[0].type().isGlobal()))
      return;
    const std::optional<Expr> value = inAdvance(statement[0]);
    if (!value) return;
    if (statement.is(Op::Let)) {
      known_.emplace(statement.variable(), *value);
    } else {
      sourceViews_.push_back(statement.withOperand(0, *value));
      changing_.erase(statement.variable());
    }
  }

  Stmt redirect(const Stmt& statement, const std::vector<Stmt>& earlier) {
    learn(statement);
    if (!statement.holdsTile()) return statement;
    if (fillsOwnBuffer(statement, earlier)) {
      if (const std::optional<Expr> load = earlyLoad(statement[1])) {
        slotViews_.push_back(view(statement[0].variable().name(), prefetch(*load)));
        rotated_.emplace(statement[0].variable(), ref(slotViews_.back().variable()));
        return {};
      }
    }
    return rewrite(statement, nullptr, [&](const Node& node) -> std::optional<Node> {
      const std::optional<Expr> load = earlyLoad(node);
      return load ? std::optional(read(prefetch(*load))) : std::nullopt;
    });
  }

  [[nodiscard]] Expr counterAt(const Expr& trip) const {
    return {Op::Add, {from_, Expr(Op::Mul, {cast(trip, from_.element()), step_})}};
  }

  void issue(const Expr& trip, const Expr& slot, const Expr& runs, bool commits) {
    std::vector<Stmt> statements = sourceViews_;
    for (const auto& [load, ring] : copies_) {
      const Expr mask = load[1].integer() == 1 ? runs : Expr(Op::And, {load[1], runs});
      statements.push_back(Stmt(Op::AsyncCopy, {indexAxis(ring, 0, slot), load[0], mask}));
      if (commits) statements.push_back(leaf(Op::CommitCopies));
    }
    const Expr counter = out_.bind("next", counterAt(trip));
    out_.add(freshCopy(substitute(block(std::move(statements)), {{loop_.variable(), counter}})));
  }

  void prologue() {
    // A barrier inside the loop may be what orders an earlier write before these reads.
    if (std::ranges::any_of(copies_, [](const Copy& copy) {
          return copy.load[0].type().access != launch::Access::In;
        }))
      out_.add(leaf(Op::Barrier));
    for (int64_t trip = 0; trip < ahead_; ++trip)
      issue(i32(trip), i32(trip),
            faults_.has(kUnmaskedPrologue) ? boolean(true) : Expr(Op::Lt, {i32(trip), trips_}),
            !faults_.has(kDroppedCommit) || trip == ahead_ - 1);
  }

  // Waits until at most this many iterations' copies are in flight.
  [[nodiscard]] Stmt wait(int64_t iterations, size_t tokens = SIZE_MAX) const {
    std::vector<Node> rings;
    for (const Copy& copy : copies_)
      if (rings.size() < tokens) rings.push_back(copy.ring);
    const int64_t groups = (iterations + 1) * std::ssize(copies_) - std::ssize(rings);
    return {Op::WaitCopies, std::move(rings), {.ints = {groups}}};
  }

  Stmt steadyState(const Stmt& body) {
    const Stmt before = out_.take();
    if (!faults_.has(kMissingWait) || ahead_ > 1)
      out_.add(wait(faults_.has(kWeakWait) ? ahead_ : ahead_ - 1,
                    faults_.has(kDroppedToken) ? 1 : SIZE_MAX));
    const Expr next = out_.bind("ahead", plus(ref(trip_), i32(ahead_)));
    const Expr turned = faults_.has(kRotation) ? plus(next, i32(1)) : next;
    issue(next, out_.bind("free", Expr(Op::Rem, {turned, i32(slots_)})),
          Expr(Op::Lt, {next, trips_}), true);

    out_.add(slot_);
    const Variable& counter = loop_.variable();
    rotated_.emplace(counter, out_.bind(counter.name(), counterAt(ref(trip_))));
    out_.add(block(slotViews_));
    out_.add(substitute(body, rotated_));
    Stmt result = out_.take();
    out_.add(before);
    return result;
  }

  const Kernel& kernel_;
  Places places_;
  const Stmt& loop_;
  const Faults& faults_;
  int64_t ahead_;
  int64_t slots_;
  Variable trip_ = counter("trip");
  Stmt slot_ = let("slot", Expr(Op::Rem, {ref(trip_), i32(slots_)}));
  std::set<Variable> changing_;
  std::map<Variable, int> writes_;
  std::map<Variable, Node> known_;
  std::map<Variable, Node> rotated_;
  std::vector<Stmt> sourceViews_;
  std::vector<Stmt> slotViews_;
  std::vector<Copy> copies_;
  int64_t bytes_ = 0;
  Expr from_, step_, trips_;
  Sequence out_;
};

bool asksForStages(const Node& node) {
  // Trips are counted in i64, which cannot hold every u64.
  return node.hint(HintKind::Stages) > 1 && node[0].element() != ElementType::U64;
}

Kernel pipelineLoops(const Kernel& kernel, const Faults& faults) {
  // Groups are counted through the whole thread, so of nested loops only the innermost can count.
  return rewrite(kernel, nullptr, [&](const Node& node) -> std::optional<Node> {
    if (!asksForStages(node) || contains(node[3], asksForStages)) return std::nullopt;
    return Pipeliner(kernel, node, faults).run();
  });
}

}  // namespace

const Pass kPipelineLoops = {.name = "pipeline-loops", .run = pipelineLoops, .faults = kFaults};

}  // namespace tilefuzz::compiler
