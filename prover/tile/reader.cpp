#include "prover/tile/reader.h"

#include "ir/indexing.h"
#include "ir/rewrite.h"
#include "prover/tile/scalars.h"

namespace tilefuzz::prover::tile {
namespace {

using ir::Expr;
using ir::HintKind;
using ir::Node;
using ir::Op;
using ir::Stmt;

// A narrower copy is a plain load and store.
constexpr int64_t kLeastAsynchronousBytes = 4;

struct View {
  Place place;
  std::vector<int64_t> strides;  // In bytes.
};

Place somewhereIn(Place place) {
  place.isWhole = false;
  place.knownByte.reset();
  return place;
}

class Reader {
 public:
  Reader(const ir::Kernel& kernel, const std::map<int, int>& lines)
      : kernel_(kernel), lines_(lines), terms_(builder_.model.terms), scalars_(kernel, builder_) {}

  Model read() {
    builder_.model.name = kernel_.name;
    builder_.model.hasBarriers = true;
    ir::visit(kernel_.body, [&](const Node& node) {
      if (node.is(Op::AsyncCopy)) rings_.try_emplace(baseOf(node[0]), siteOf(node));
    });
    block(kernel_.body);
    return builder_.finish();
  }

 private:
  // A statement that a pass made has the line of the first piece of the source in it.
  [[nodiscard]] Site siteOf(const Stmt& statement) const {
    int line = 0;
    std::ignore =
        contains(statement, [&](const Node& node) { return (line = node.location().line) > 0; });
    if (const auto found = lines_.find(line); found != lines_.end()) line = found->second;
    const bool isNamed =
        statement.info().lowered || statement.is(Op::For) || statement.is(Op::While);
    return {line > 0 ? line : builder_.site.line,
            isNamed ? std::string(statement.info().spelling) : "statement"};
  }

  void block(const Stmt& body) {
    for (const Stmt& inner : body.operands()) statement(inner);
    for (const Stmt& inner : body.operands()) {
      if (!inner.is(Op::Shared) || !rings_.contains(inner.variable())) continue;
      builder_.site = rings_.at(inner.variable());
      builder_.add(Drained{views_.at(inner.variable()).place.buffers.front()});
    }
  }

  void statement(const Stmt& node) {
    builder_.site = siteOf(node);
    if (isDivergent_ && node.info().lowered)
      builder_.refuse("divergent-pipeline", "the threads of a block may not all reach it");
    switch (node.op()) {
      case Op::Block: return block(node);
      case Op::Shared: return declare(node);
      case Op::If:
      case Op::For:
      case Op::While:
        return node.hint(HintKind::Uniform) && !isDivergent_ ? uniform(node) : divergent(node);
      case Op::Barrier: return isDivergent_ ? void() : builder_.add(Barrier{});
      case Op::AsyncCopy: return copy(node);
      case Op::CommitCopies: return builder_.commit(Queue::Copies);
      case Op::WaitCopies: return builder_.add(Wait{Queue::Copies, node.ints().at(0)});
      case Op::View:
        accessesInside(node[0], false);
        if (node[0].type().isShared()) views_[node.variable()] = viewOf(node[0], true);
        return;
      case Op::Let:
      case Op::Var: accesses(node, false); return scalars_.declare(node);
      case Op::Assign:
      case Op::Update:
        accesses(node, false);
        if (!node[0].is(Op::Ref)) return;
        return node.is(Op::Assign) && !isDivergent_ ? scalars_.assign(node[0].variable(), node[1])
                                                    : scalars_.forget(node[0].variable());
      case Op::MaskedStore:
      case Op::Eval: return accesses(node, false);
      default: builder_.refuse("unknown-op", "it is not modelled");
    }
  }

  void declare(const Stmt& declaration) {
    const ir::Type& type = declaration.variable().type();
    const std::optional<int64_t> offset = declaration.hint(HintKind::Offset);
    if (!offset) builder_.refuse("unknown-buffer", "its buffer has no address");
    std::vector<int64_t> strides(type.rank());
    int64_t bytes = byteSize(type.element);
    for (int axis = type.rank() - 1; axis >= 0; --axis) {
      strides[axis] = bytes;
      bytes *= type.shape[axis] + (axis == type.rank() - 1 ? type.layout.rowPadding : 0);
    }
    std::vector<Buffer>& buffers = builder_.model.buffers;
    const int number = static_cast<int>(buffers.size());
    const auto ring = rings_.find(declaration.variable());
    const std::string& name = declaration.variable().name();
    buffers.push_back(
        {ring == rings_.end() ? name : fmt::format("the {} for line {}", name, ring->second.line),
         *offset, bytes, bytes});
    views_[declaration.variable()] = {{{number}, terms_.number(*offset), bytes}, strides};
  }

  // Only a ring is told apart into slots. To name one, other than to fill it, is to claim its tile.
  View viewOf(const Expr& place, bool claims) {
    if (place.is(Op::Ref) && views_.contains(place.variable())) return views_.at(place.variable());
    if (!place.is(Op::Index)) builder_.refuse("unknown-buffer", "its place is not modelled");
    const View base = viewOf(place[0], claims);
    const ir::Indexing indexing = analyseIndex(place.operands()).value();
    View view{base.place, std::vector<int64_t>(indexing.shape.size())};
    const bool isRing = place[0].is(Op::Ref) && rings_.contains(place[0].variable());
    for (size_t axis = 0; axis < indexing.axes.size(); ++axis) {
      const auto& [part, resultAxis] = indexing.axes[axis];
      if (isRing && axis == 0 && part.type().isScalar()) {
        view.place = builder_.slotOf(base.place, scalars_.fixed(part), base.strides[0]);
        if (claims) builder_.add(Claim{view.place});
      } else if (part.type().isTile()) {
        view.place = somewhereIn(view.place);
      } else {
        if (resultAxis >= 0) view.strides[resultAxis] = base.strides[axis];
        if (part.is(Op::All)) continue;
        view.place.isWhole = false;
        const Term offset = scalars_.fixed(part.is(Op::Slice) ? part[0] : part);
        if (std::optional<Term>& byte = view.place.knownByte)
          byte = terms_.add(*byte, terms_.times(offset, base.strides[axis]));
      }
    }
    return view;
  }

  void accessesInside(const Node& node, bool maySkip) {
    for (size_t position = 0; position < node.size(); ++position)
      if (!node[position].isStatement())
        accesses(node[position], maySkip || (position > 0 && isLazy(node.op())));
  }

  void accesses(const Node& node, bool maySkip) {
    accessesInside(node, maySkip);
    const ir::Effects effects = node.info().effects;
    if (!hasAny(effects, ir::Effects::Update) || !node[0].type().isShared()) return;
    const Place place = viewOf(node[0], true).place;
    maySkip = maySkip || isDivergent_ || node.is(Op::MaskedLoad) || node.is(Op::MaskedStore);
    builder_.add(Access{maySkip ? somewhereIn(place) : place, hasAny(effects, ir::Effects::Write)});
  }

  void copy(const Stmt& node) {
    accessesInside(node, false);
    const int64_t bytes = node.hint(HintKind::Vector).value_or(1) * byteSize(node[0].element());
    builder_.add(Access{
        .place = viewOf(node[0], false).place,
        .writes = true,
        .queue = bytes >= kLeastAsynchronousBytes ? std::optional(Queue::Copies) : std::nullopt,
        .fills = true,
        .wanted = scalars_.lastConjunct(node[2])});
  }

  void uniform(const Stmt& node) {
    const auto nested = [&](const Stmt& body) { return builder_.nested([&] { block(body); }); };
    if (node.is(Op::While)) {
      Loop loop;
      loop.head = builder_.nested([&] {
        accesses(node[0], false);
        loop.condition = scalars_.termOf(node[0]);
      });
      loop.body = nested(node[1]);
      return builder_.add(std::move(loop));
    }
    accessesInside(node, false);
    if (node.is(Op::If))
      return builder_.add(Branch{scalars_.termOf(node[0]), nested(node[1]), nested(node[2])});
    const Range range{scalars_.declareCounter(node.variable()), scalars_.fixed(node[0]),
                      scalars_.fixed(node[1]), scalars_.fixed(node[2])};
    builder_.addLoop(range, [&] {
      block(node[3]);
      return Assign{};
    });
  }

  // Some thread may run any of it, any number of times, with any values.
  void divergent(const Stmt& node) {
    const bool wasDivergent = std::exchange(isDivergent_, true);
    ir::visit(node, [&](const Node& inner) {
      if (inner.info().rule == ir::Rule::Assign && inner[0].is(Op::Ref))
        scalars_.forget(inner[0].variable());
    });
    accessesInside(node, true);
    for (const Node& operand : node.operands())
      if (operand.is(Op::Block)) block(operand);
    isDivergent_ = wasDivergent;
  }

  const ir::Kernel& kernel_;
  const std::map<int, int>& lines_;
  Builder builder_;
  Terms& terms_;
  Scalars scalars_;
  std::map<ir::Variable, Site> rings_;  // Each with its first copy.
  std::map<ir::Variable, View> views_;
  bool isDivergent_ = false;
};

}  // namespace

Judged<Model> read(const ir::Kernel& kernel, const std::map<int, int>& lines) {
  try {
    return Reader(kernel, lines).read();
  } catch (const Refusal& refusal) {
    return std::unexpected(refusal.judgement);
  }
}

}  // namespace tilefuzz::prover::tile
