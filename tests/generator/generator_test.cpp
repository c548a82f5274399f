// Properties of generated and mutated programs, over fixed seeds.
#include "generator/generator.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "generator/cost.h"
#include "generator/drafts.h"
#include "generator/seeds.h"
#include "ir/parser.h"
#include "ir/printer.h"
#include "ir/rewrite.h"
#include "oracle/interpreter.h"
#include "oracle/undefined.h"

namespace tilefuzz::generator {
namespace {

using ir::Feature;
using ir::Op;

constexpr uint64_t kSeeds = 500;

// Each test runs in a process of its own, and so makes only as many as it needs.
std::vector<ir::Kernel> programs(uint64_t count, const ir::Capabilities& capabilities = {}) {
  std::vector<ir::Kernel> kernels;
  kernels.reserve(count);
  for (uint64_t seed = 0; seed < count; ++seed) kernels.push_back(generate(seed, capabilities));
  return kernels;
}

std::map<std::string, double> sharesOfForms(const std::vector<ir::Kernel>& kernels) {
  std::map<std::string, double> shares;
  for (const ir::Kernel& kernel : kernels) {
    const ir::Forms forms = ir::formsOf(kernel);
    for (const ir::Form form : ir::allForms())
      if (forms.contains(form)) shares[form.name()] += 1.0 / static_cast<double>(kernels.size());
  }
  return shares;
}

void expectSound(const generator::Test& test) {
  const std::string text = ir::print(test.kernel);
  SCOPED_TRACE(text);
  const Result<ir::Kernel> parsed = ir::parse({"generated.tile", text});
  ASSERT_TRUE(parsed) << parsed.error().message;
  EXPECT_EQ(ir::print(*parsed), text);
  const Judged<oracle::Expectation> answer = oracle::interpret(*parsed);
  ASSERT_TRUE(answer) << answer.error().summary;
  EXPECT_TRUE(answer->inputs == test.expectation.inputs);
  ASSERT_EQ(answer->buffers.size(), test.expectation.buffers.size());
  for (size_t i = 0; i < answer->buffers.size(); ++i)
    EXPECT_TRUE(answer->buffers[i].contents == test.expectation.buffers[i].contents);
}

TEST(Generator, TextOfEachProgramIsDefinedAndGivesItsExpectation) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    expectSound(generateTest(seed));
  }
}

TEST(Generator, ProgramDependsOnItsSeedAlone) {
  const std::vector<ir::Kernel> forwards = programs(kSeeds);
  std::set<std::string> texts;
  for (uint64_t seed = kSeeds; seed-- > 0;) {
    const std::string text = ir::print(generate(seed));
    EXPECT_EQ(text, ir::print(forwards[seed])) << "seed " << seed;
    texts.insert(text);
  }
  EXPECT_EQ(texts.size(), kSeeds);
}

TEST(Generator, FewDraftsAreRefused) {
  // Among fewer, chance alone would often pass the limit.
  constexpr uint64_t kDrafts = 3000;
  uint64_t refused = 0;
  for (uint64_t seed = 0; seed < kDrafts; ++seed) {
    Random random(seed);
    refused += accept(draft(random, {}), {}) ? 0 : 1;
  }
  EXPECT_LE(refused, kDrafts / 20);
}

TEST(Generator, SketchesAreShortAndGiveEachThreadAVector) {
  uint64_t accepted = 0;
  uint64_t dense = 0;
  uint64_t statements = 0;
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    Random random(seed);
    const ir::Kernel kernel = sketch(random, {});
    if (!accept(kernel, {})) continue;
    ++accepted;
    statements += ir::countStatements(kernel);
    dense += ir::contains(kernel.body, [&](const ir::Node& node) {
      return node.type().isTile() && ir::cellCount(node.shape()) >= 4 * kernel.threads;
    });
  }
  EXPECT_GE(accepted, kSeeds * 3 / 4);
  EXPECT_GE(dense, accepted / 2);
  EXPECT_LE(statements, 8 * accepted);
}

TEST(Generator, WritesLargeProductsOnlyForATargetWithWarpGroups) {
  const auto hasLargeProduct = [](const ir::Kernel& kernel) {
    return kernel.threads >= 256 && ir::contains(kernel.body, [](const ir::Node& node) {
             return node.is(Op::Dot) && node.shape().front() >= 128 && node[0].shape().back() >= 16;
           });
  };
  const auto large =
      std::ranges::count_if(programs(kSeeds, {.hasWarpGroups = true}), hasLargeProduct);
  EXPECT_GE(large, kSeeds / 50);
  EXPECT_LE(large, kSeeds / 10);
  EXPECT_LT(std::ranges::count_if(programs(kSeeds), hasLargeProduct), large / 4);
}

TEST(Generator, FillsTilesOfEachWidthWithConstantsOfEitherSign) {
  std::set<std::pair<int, bool>> seen;
  for (const ir::Kernel& kernel : programs(3000))
    ir::visit(kernel, [&](const ir::Node& node) {
      if (!node.is(Op::Var) || !node.variable().type().isTile() || node.size() == 0) return;
      if (const auto value = node[0].integer(); value && (*value > 8 || *value < -8))
        seen.emplace(byteSize(node[0].element()), *value < 0);
    });
  EXPECT_EQ(seen.size(), 8);
}

TEST(Generator, CoversTheLanguage) {
  std::map<std::string, double> shares = sharesOfForms(programs(3000));
  for (const ir::Form form : ir::allForms()) EXPECT_GE(shares[form.name()], 0.01) << form.name();
  for (const ir::Form form : std::initializer_list<ir::Form>{
           Feature::ReusedAtomic, Feature::Ticket, Feature::ThreadBranch, Feature::MemoryBranch,
           Feature::BlockBranch, Feature::SharedOnBothSides, Feature::CrossThreadShared,
           Feature::NestedView, Feature::ViewAlias, Feature::GuardedLoad, Op::For})
    EXPECT_GE(shares[form.name()], 0.05) << form.name();
}

TEST(Generator, GuardsKeepLoadsFromReallyLeavingTheirBuffers) {
  uint64_t needed = 0;
  for (const ir::Kernel& kernel : programs(kSeeds)) {
    const ir::Kernel eager = ir::rewrite(kernel, [](const ir::Node& node) {
      const bool guards = node.is(Op::Ternary) && node.type().isScalar();
      return guards ? ir::Node(Op::Select, node.operands()) : node;
    });
    const Judged<oracle::Expectation> answer = oracle::interpret(eager);
    needed += !answer && answer.error().kind == oracle::kind::kOutOfBounds ? 1 : 0;
  }
  EXPECT_GE(needed, kSeeds / 20);
}

TEST(Generator, NearlyAllStatementsAffectAnOutput) {
  size_t executed = 0;
  size_t idle = 0;
  for (const ir::Kernel& kernel : programs(kSeeds)) {
    oracle::Influence influence;
    ASSERT_TRUE(oracle::interpret(kernel, {.influence = &influence}));
    executed += influence.executed;
    idle += influence.idle.size();
  }
  EXPECT_LE(idle, executed / 10);
}

struct Target {
  std::string name;
  ir::Capabilities capabilities;
  std::vector<ir::Form> expected;
};

ir::Capabilities allBut(const ir::Forms& forms) {
  return {.forms = ir::Forms::all().without(forms)};
}

std::vector<Target> restrictedTargets() {
  ir::Capabilities tiles = allBut(
      {Op::Shared, Op::View, Op::MakeRecord, Feature::RaggedTile, Feature::RaggedThreads,
       Feature::PartialWarp, Feature::TilePart, Feature::TilePartAssignment, Feature::Padded,
       Feature::Subblocks, ElementType::F8E4M3, ir::HintKind::Vector, ir::HintKind::ColumnMajor});
  tiles.forms = tiles.forms.without(ir::scalarLevel());
  tiles.minThreads = 32;
  tiles.maxThreads = 256;
  tiles.minDotExtent = 16;

  ir::Capabilities threads = allBut({Feature::Rank1, Feature::Rank2, Feature::Rank3, Feature::Rank4,
                                     Op::MaskedLoad, Op::MaskedStore, ir::HintKind::Stages});
  threads.maxSharedBytes = 1024;

  ir::Capabilities plain = allBut({Op::While,
                                   Op::Call,
                                   Op::Cumsum,
                                   Op::Cummax,
                                   Op::FloorMod,
                                   Op::Bitcast,
                                   Op::AtomicAdd,
                                   Op::AtomicCas,
                                   Feature::Gather,
                                   Feature::Scatter,
                                   Feature::Rank3,
                                   Feature::Rank4,
                                   Feature::Strides,
                                   Feature::RunTimeExtent,
                                   Feature::NegativeStep,
                                   Feature::Grid2D,
                                   Feature::Grid3D,
                                   Feature::InOutBuffer,
                                   ElementType::F64,
                                   ElementType::U64});
  return {{"tiles", tiles, {Op::Dot, Op::MaskedLoad, Op::Sum, ir::HintKind::Stages}},
          {"threads", threads, {Op::Shared, Feature::Ticket, Feature::GuardedLoad}},
          {"plain", plain, {Op::View, Op::Dot, Op::For}}};
}

TEST(Generator, StaysWithinCapabilitiesAndStillUsesThem) {
  for (const auto& [name, capabilities, expected] : restrictedTargets()) {
    SCOPED_TRACE(name);
    const std::vector<ir::Kernel> kernels = programs(kSeeds, capabilities);
    uint64_t refused = 0;
    for (uint64_t seed = 0; seed < kSeeds; ++seed) {
      const std::optional<ir::Problem> problem = ir::findUnsupported(kernels[seed], capabilities);
      EXPECT_FALSE(problem) << "seed " << seed << ": " << problem->message;
      Random random(seed);
      refused += accept(draft(random, capabilities), capabilities) ? 0 : 1;
    }
    EXPECT_LE(refused, kSeeds / 5);
    std::map<std::string, double> shares = sharesOfForms(kernels);
    for (const ir::Form form : expected) EXPECT_GE(shares[form.name()], 0.02) << form.name();
  }
}

TEST(Generator, EndsEvenIfOneFormOrAllAreMissing) {
  for (const ir::Form form : ir::allForms())
    for (uint64_t seed = 0; seed < 2; ++seed)
      EXPECT_FALSE(ir::verify(generate(form.slot() * 2 + seed, allBut({form})))) << form.name();
  EXPECT_EQ(ir::countStatements(generate(1, {.forms = {}})), 0);
}

TEST(Seeds, EachIdiomIsDefined) {
  EXPECT_GE(seedIdioms().size(), 12);
  for (const ir::Kernel& idiom : seedIdioms()) {
    const Judged<generator::Test> test = accept(idiom, {});
    EXPECT_TRUE(test) << idiom.name << ": " << test.error().summary;
  }
}

TEST(Mutation, GivesAnotherSoundProgramAndAlwaysTheSameOne) {
  const std::vector<ir::Kernel> kernels = programs(kSeeds / 2);
  size_t failures = 0;
  for (uint64_t seed = 0; seed < kernels.size(); ++seed) {
    SCOPED_TRACE(seed);
    const std::optional<generator::Test> mutant = mutate(kernels[seed], seed);
    if (!mutant) {
      ++failures;
      continue;
    }
    expectSound(*mutant);
    const std::string text = ir::print(mutant->kernel);
    EXPECT_NE(text, ir::print(kernels[seed]));
    EXPECT_EQ(text, ir::print(mutate(kernels[seed], seed)->kernel));
  }
  EXPECT_LE(failures, kernels.size() / 20);
}

// Filling a buffer takes a rank, but no tile lends its shape to new code.
TEST(Mutation, GrowsAProgramThatHoldsARankButNoTile) {
  const ir::Kernel kernel = ir::parse({"parent.tile", R"(
kernel parent(o: out i32[32], p: out i32[32]) grid(1) threads(32) {
  o[:] = 1;
  p[thread] = thread;
}
)"})
                                .value();
  ASSERT_TRUE(ir::formsOf(kernel).contains(Feature::Rank1));
  int children = 0;
  for (uint64_t seed = 0; seed < 200; ++seed)
    if (const std::optional<generator::Test> child = mutate(kernel, seed)) {
      ++children;
      expectSound(*child);
    }
  EXPECT_GT(children, 150);
}

TEST(Mutation, StaysSoundAndWithinCapabilitiesOverManyGenerations) {
  for (const Target& target : restrictedTargets()) {
    SCOPED_TRACE(target.name);
    generator::Test test = generateTest(7, target.capabilities);
    for (uint64_t seed = 0; seed < 60; ++seed) {
      test = mutate(test.kernel, seed, target.capabilities).value_or(test);
      EXPECT_FALSE(ir::findUnsupported(test.kernel, target.capabilities)) << "seed " << seed;
    }
    expectSound(test);
  }
}

TEST(Generator, DensestProgramsAreSoundAndHaveMoreNodesForTheirCost) {
  const auto densityAmong = [](int written) {
    double nodes = 0;
    double instructions = 0;
    for (uint64_t seed = 0; seed < 40; ++seed)
      for (const generator::Test& test : generateDensest(seed, written, 1)) {
        expectSound(test);
        nodes += ir::countNodes(test.kernel);
        instructions += estimateCost(test.kernel.body, test.kernel.threads).instructions;
      }
    return nodes / instructions;
  };
  EXPECT_GT(densityAmong(4), densityAmong(1));
}

TEST(CrossOver, GivesASoundProgramThatWritesOutputsOfBothParents) {
  const std::vector<ir::Kernel> kernels = programs(kSeeds / 5);
  size_t children = 0;
  for (uint64_t seed = 1; seed < kernels.size(); ++seed) {
    SCOPED_TRACE(seed);
    const std::optional<generator::Test> child = crossOver(kernels[seed - 1], kernels[seed], seed);
    if (!child) continue;
    ++children;
    expectSound(*child);
    for (const ir::Kernel& parent : {kernels[seed - 1], kernels[seed]})
      EXPECT_TRUE(std::ranges::any_of(parent.parameters, [&](const ir::Parameter& each) {
        return each.isBuffer() && each.variable.type().access != launch::Access::In &&
               child->kernel.findParameter(each.variable) != nullptr;
      }));
  }
  EXPECT_GE(children, kernels.size() / 3);
}

}  // namespace
}  // namespace tilefuzz::generator
