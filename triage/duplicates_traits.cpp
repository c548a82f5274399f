// The traits of a program, and their weights.
#include <algorithm>
#include <map>
#include <vector>

#include "ir/forms.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"
#include "ir/uniformity.h"
#include "triage/duplicates.h"

namespace tilefuzz::triage {
namespace {

using ir::Node;
using ir::Op;

constexpr double kOptionWeight = 3;
constexpr double kSymptomWeight = 1;
// One slip of a pass may show as any verdict, but seldom as two kinds of one.
constexpr double kKindWeightInPass = 2;
constexpr int kWarp = 32;

struct Trait {
  std::string_view name;
  double weight;
  double weightInPass;
  std::vector<ir::Form> forms;  // Any of them shows it. With none, `Facts` finds it.
};

// A light trait comes and goes with the way in which a repro shows its bug: in a tile or a scalar,
// in shared memory or in an output. A heavy one is left only where the bug needs it. Among the
// repros of one pass, the traits that only lead a program there say little.
const std::vector<Trait>& table() {
  using enum Op;
  using enum ElementType;
  using F = ir::Feature;
  using H = ir::HintKind;
  // clang-format off
  static const std::vector<Trait> kTable = {
      {"arithmetic",      0, 0, {Add, Sub, Mul, Neg}},
      {"bitwise",         0, 0, {And, Or, Xor, BitNot}},
      {"comparison",      0, 0, {Eq, Ne, Lt, Le, Gt, Ge}},
      {"min-max",         1, 1, {Min, Max}},
      {"abs",             3, 3, {Abs}},
      {"division",        3, 3, {Div, FloorDiv, CeilDiv}},
      {"remainder",       2, 3, {Rem, FloorMod}},
      {"shift",           3, 3, {Shl, Shr}},
      {"not",             3, 3, {Not}},
      {"math",            3, 3, {Sqrt, Exp2}},
      {"bitcast",         3, 3, {Bitcast}},
      {"cast",            0, 0, {}},
      {"negative",        0, 0, {}},

      {"unsigned",        3, 3, {U8, U16, U32, U64}},
      {"narrow",          1, 2, {I8, U8, I16, U16}},
      {"wide",            1, 1, {I64, U64}},
      {"float",           0, 0, {F8E4M3, F8E5M2, F16, BF16, F32, F64}},
      {"half",            2, 1, {F16, BF16}},
      {"float8",          3, 3, {F8E4M3, F8E5M2}},
      {"record",          3, 0, {MakeRecord}},
      {"call",            3, 0, {Call}},

      {"condition",       1, 0, {If, Ternary, Select, LogicalAnd, LogicalOr, MaskedLoad, MaskedStore,
                                 F::Padded}},
      {"if",              1, 0, {If}},
      {"else",            1, 1, {}},
      {"ternary",         0, 0, {Ternary, Select}},
      {"and-or",          1, 2, {LogicalAnd, LogicalOr}},
      {"mask",            0, 1, {MaskedLoad, MaskedStore, F::Padded}},
      {"varying-branch",  1, 0, {F::ThreadBranch, F::MemoryBranch}},
      {"memory-branch",   1, 1, {F::MemoryBranch}},

      {"loop",            3, 3, {For, While}},
      {"while",           1, 1, {While}},
      {"nested-loop",     1, 0, {F::NestedLoop}},
      {"varying-loop",    1, 1, {F::VaryingLoop}},
      {"run-time-bound",  0, 0, {F::RunTimeBound}},
      {"countdown",       0, 1, {F::NegativeStep}},
      {"long-step",       1, 1, {}},
      {"empty-loop",      2, 2, {}},
      {"stages",          3, 0, {H::Stages}},
      {"unroll",          3, 0, {H::Unroll}},
      {"flatten",         1, 0, {H::Flatten}},
      {"layout-hint",     1, 1, {H::Swizzle, H::Pad, H::Vector, H::ColumnMajor}},

      {"let",             0, 0, {Let}},
      {"stale-let",       2, 2, {}},
      {"var",             1, 0, {Var}},
      {"carried",         1, 0, {F::CarriedVariable}},
      {"part-assignment", 3, 3, {F::TilePartAssignment}},

      {"tile",            0, 0, {F::Rank1, F::Rank2, F::Rank3, F::Rank4}},
      {"matrix",          1, 0, {F::Rank2, F::Rank3, F::Rank4}},
      {"ragged",          1, 2, {F::RaggedTile}},
      {"broadcast",       0, 0, {F::Broadcast}},
      {"reshape",         1, 0, {Transpose, Reshape}},
      {"sum",             1, 2, {Sum}},
      {"extremum",        1, 3, {ReduceMin, ReduceMax}},
      {"scan",            1, 1, {Cumsum, Cummax}},
      {"dot",             1, 0, {Dot}},

      {"shared",          1, 1, {Shared}},
      {"view",            3, 3, {View}},
      {"barrier",         3, 3, {Barrier}},
      {"reread",          1, 0, {F::VaryingLoad}},
      {"run-time-slice",  1, 0, {F::RunTimeSlice}},
      {"gather",          0, 0, {F::Gather, F::Scatter}},
      {"indirect",        1, 0, {}},
      {"strides",         1, 1, {F::Strides, F::RunTimeExtent}},
      {"atomic",          3, 3, {AtomicAdd, AtomicMin, AtomicMax, AtomicAnd, AtomicOr, AtomicXor,
                                 AtomicExch, AtomicCas}},
      {"atomic-result",   1, 2, {}},
      {"varying-operand", 2, 2, {}},

      {"threads",         0, 0, {}},
      {"warps",           3, 3, {}},
      {"blocks",          0, 0, {}}};
  // clang-format on
  return kTable;
}

class Facts {
 public:
  Facts(const ir::Kernel& kernel, Traits& traits)
      : kernel_(kernel), uniformity_(kernel), traits_(traits) {}

  void find() {
    note("threads", kernel_.threads > 1);
    note("warps", kernel_.threads > kWarp);
    note("blocks", kernel_.grid != launch::Dim3{});
    ir::visit(kernel_, [&](const Node& node) { look(node); });
  }

 private:
  void note(const char* trait, bool holds) {
    if (holds) traits_.insert(trait);
  }

  void look(const Node& node) {
    note("negative", constantOf(node).value_or(0) < 0);
    note("cast", node.is(Op::Cast) && !isBool(node) && !isBool(node[0]));
    note("else", node.is(Op::If) && node[2].size() > 0);
    note("varying-operand", isAtomic(node.op()) && !uniformity_.isUniform(node[1]));
    for (size_t position = 0; position < node.size(); ++position) {
      const Node& operand = node[position];
      note("atomic-result", isAtomic(operand.op()) && !node.is(Op::Eval));
      note("indirect",
           node.is(Op::Index) && position > 0 && hasAny(operand.effects(), ir::Effects::Read));
    }
    if (node.is(Op::For)) loop(node);
    if (node.is(Op::Let)) bindings_.emplace(node.variable(), node[0]);
    if (node.is(Op::Ref)) note("stale-let", stale_.contains(node.variable()));
    if (node.is(Op::Assign) || node.is(Op::Update) || node.is(Op::MaskedStore))
      for (const auto& [variable, value] : bindings_)
        if (ir::uses(value, ir::baseOf(node[0])) && !ir::uses(node, variable))
          stale_.insert(variable);
  }

  void loop(const Node& node) {
    const auto from = constantOf(node[0]);
    const auto to = constantOf(node[1]);
    const auto step = constantOf(node[2]);
    note("long-step", !step || *step > 1 || *step < -1);
    note("empty-loop", from && to && step && (*step > 0 ? *from >= *to : *from <= *to));
  }

  static bool isBool(const Node& node) { return node.element() == ElementType::Bool; }

  // Of an integer literal or parameter.
  [[nodiscard]] std::optional<Integer> constantOf(const Node& node) const {
    const ir::Parameter* parameter =
        node.is(Op::Ref) ? kernel_.findParameter(node.variable()) : nullptr;
    if (parameter == nullptr || parameter->isBuffer()) return node.integer();
    const Integer* value = std::get_if<Integer>(&parameter->initializer.numbers.front());
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }

  const ir::Kernel& kernel_;
  const ir::Uniformity uniformity_;
  Traits& traits_;
  std::map<ir::Variable, Node> bindings_;
  std::set<ir::Variable> stale_;  // Those whose value has since been written to.
};

}  // namespace

std::span<const std::string_view> allTraits() {
  static const std::vector<std::string_view> kNames = [] {
    std::vector<std::string_view> names;
    for (const Trait& trait : table()) names.push_back(trait.name);
    return names;
  }();
  return kNames;
}

double weightOf(std::string_view trait, Blamed blamed) {
  if (trait.starts_with(kOptionTrait)) return kOptionWeight;
  if (trait.starts_with(kSymptomTrait)) {
    if (blamed == Blamed::Vaguely) return kSymptomWeight;
    return parseVerdict(trait.substr(kSymptomTrait.size())) ? 0 : kKindWeightInPass;
  }
  const auto found = std::ranges::find(table(), trait, &Trait::name);
  if (found == table().end()) return 0;
  return blamed == Blamed::Pass ? found->weightInPass : found->weight;
}

Traits traitsOf(const ir::Kernel& kernel) {
  Traits traits;
  const ir::Forms forms = ir::formsOf(kernel);
  for (const Trait& trait : table())
    if (std::ranges::any_of(trait.forms, [&](ir::Form form) { return forms.contains(form); }))
      traits.emplace(trait.name);
  Facts(kernel, traits).find();
  // The other two say how a program was tested, and not what it asks of the compiler.
  for (const auto& [key, value] : kernel.options)
    if (key != targets::kPtxasOption && !key.ends_with(".disable"))
      traits.insert(std::string(kOptionTrait) + key);
  return traits;
}

Traits traitsOf(const Case& failure) {
  Traits traits = traitsOf(failure.kernel);
  const Judgement& judgement = failure.outcome.judgement;
  traits.insert(fmt::format("{}{}", kSymptomTrait, nameOf(judgement.verdict)));
  // Which memory a stray access hits, or which cell is wrong first, is chance.
  if (isWrongCode(judgement.verdict) && judgement.verdict != Verdict::Mismatch &&
      !judgement.kind.ends_with("out-of-bounds") && !judgement.kind.contains(' '))
    traits.insert(fmt::format("{}{}", kSymptomTrait, judgement.kind));
  return traits;
}

}  // namespace tilefuzz::triage
