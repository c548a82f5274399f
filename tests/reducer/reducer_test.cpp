// The reducer, under predicates that stand for bugs.
#include "reducer/reducer.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "generator/generator.h"
#include "ir/build.h"
#include "ir/printer.h"
#include "ir/rewrite.h"
#include "oracle/compare.h"
#include "reducer/size.h"
#include "tests/oracle/programs.h"

namespace tilefuzz::reducer {
namespace {

using ir::Op;
using oracle::parsed;

ir::Kernel example(const std::string& name) {
  return ir::parseFile("examples/" + name + ".tile").value();
}

bool writesOutput(const oracle::Expectation& answer) {
  return std::ranges::any_of(answer.buffers, [](const oracle::ExpectedBuffer& buffer) {
    return std::ranges::count(buffer.written, true) > 0;
  });
}

Predicate holding(std::vector<std::string> pieces) {
  return [pieces = std::move(pieces)](const Candidate& candidate) {
    const std::string text = ir::print(candidate.kernel);
    return writesOutput(candidate.expectation) &&
           std::ranges::all_of(pieces, [&](const std::string& p) { return text.contains(p); });
  };
}

// Stands for a compiler that takes one op for another.
Predicate confusing(Op right, Op wrong) {
  return [=](const Candidate& candidate) {
    const Judged<oracle::Expectation> run =
        oracle::interpret(ir::rewrite(candidate.kernel, [&](const ir::Node& node) {
          return node.is(right) ? ir::Node(wrong, node.operands(), node.attributes()) : node;
        }));
    return run && oracle::compare(candidate.expectation, oracle::resultsOf(*run)).verdict ==
                      Verdict::Mismatch;
  };
}

// On one line, and from the parameters on.
std::string reduced(const ir::Kernel& kernel, const Predicate& stillFails) {
  std::string text;
  for (const char c : ir::print(reduce(kernel, stillFails).kernel))
    if (std::isspace(c) == 0 || text.back() != ' ') text += c == '\n' ? ' ' : c;
  return text.substr(text.find('('), text.size() - text.find('(') - 1);
}

TEST(Reducer, ShrinksLoopsExtentsAndTypes) {
  EXPECT_EQ(reduced(example("pipelined_matmul"), holding({"dot("})),
            "(o: out i32[1, 1], a: in i32[1, 1] = zeros) grid(1) threads(1) { o = dot(a, a); }");
  EXPECT_EQ(reduced(example("pipelined_matmul"), holding({"stages("})),
            "(o: out i32[1]) grid(1) threads(1) { for i in 0..1 stages(2) { o = 1; } }");
}

TEST(Reducer, DropsAxes) {
  EXPECT_EQ(reduced(example("running_sum"), confusing(Op::Sum, Op::ReduceMax)),
            "(a: in i32[2] = fill(1), o: out i32[1]) grid(1) threads(1) { o = sum(a, 0); }");
}

TEST(Reducer, KeepsARareOperatorOnlyWhereItMatters) {
  const ir::Kernel kernel = parsed(R"(
    kernel k(a: in i32[2] = iota, o: out i32[1]) grid(1) threads(1) { o = reduce_max(a / 3, 0); })");
  const auto reducesAResult = [](const Candidate& candidate) {
    return ir::contains(candidate.kernel.body, [](const ir::Node& node) {
      return node.info().rule == ir::Rule::Reduce && node[0].size() == 2;
    });
  };
  EXPECT_THAT(reduced(kernel, reducesAResult), testing::ContainsRegex(R"(sum\(.* \+ )"));
  EXPECT_THAT(reduced(kernel, confusing(Op::Div, Op::Mul)), testing::HasSubstr(" / "));
}

TEST(Reducer, StoresAnIndexInPlaceOfUsingIt) {
  const ir::Kernel kernel = parsed(R"(
    kernel k(a: in i32[8] = iota, o: out i32[8], n: i32 = 5) grid(1) threads(1) { o[a[n - 2]] = 1; })");
  EXPECT_THAT(reduced(kernel, confusing(Op::Sub, Op::Add)), testing::HasSubstr("{ o[0] = "));
}

TEST(Reducer, ShrinksTheLaunch) {
  EXPECT_EQ(reduced(example("compact"), confusing(Op::AtomicAdd, Op::AtomicOr)),
            "(o: inout i32[1] = zeros) grid(1) threads(2) { atomic_add(o[0], 1); }");
  EXPECT_EQ(reduced(example("block_branch"), confusing(Op::BlockX, Op::BlockY)),
            "(o: out i32[2]) grid(2) threads(1) { o[block.x] = 0; }");
}

TEST(Reducer, KeepsTheOneTripThatFails) {
  const ir::Kernel kernel = parsed(R"(
    kernel k(o: out bool[4]) grid(1) threads(1) { for i in 0..4 { o[i] = i * 3 < 6; } })");
  EXPECT_THAT(reduced(kernel, confusing(Op::Lt, Op::Le)), testing::Not(testing::HasSubstr("for")));
}

TEST(Reducer, PutsTheCounterInPlaceOfWhatVaries) {
  const ir::Kernel kernel = parsed(R"(
    kernel k(a: in i32[2, 1, 1] = iota, o: out i32[1]) grid(1) threads(1) {
      var x: i32[1] = 0;
      for i in 0..2 { x = sum(a[i, :, :], 1); }
      o = x;
    })");
  const Predicate losesTheLastTrip = [](const Candidate& candidate) {
    const Judged<oracle::Expectation> run =
        oracle::interpret(ir::rewrite(candidate.kernel, [](const ir::Node& node) {
          return node.is(Op::For) && node[1].integer() == 2 ? node.withOperand(1, ir::i32(1))
                                                            : node;
        }));
    return run && oracle::compare(candidate.expectation, oracle::resultsOf(*run)).verdict ==
                      Verdict::Mismatch;
  };
  EXPECT_EQ(reduced(kernel, losesTheLastTrip),
            "(o: out i32[1]) grid(1) threads(1) { for i in 0..2 { o[0] = i; } }");
}

TEST(Reducer, InlinesViewsFunctionsAndRecords) {
  const ir::Kernel kernel = parsed(R"(
    record Pair { low: i64, high: i64 }
    fn split(x: i64) -> Pair { var rest = x; rest -= 3; return Pair(x & 3, floordiv(rest, 4)); }
    kernel k(n: i32 = 8, a: in i64[4, n] strides(9, 1) padded(0) = random(5, -90, 90),
             o: out i64[2, 4]) grid(2) threads(4) options(arch = sm_90) {
      view row = a[block.x + 1, 2 +: 6];
      view part = row[1 +: 4];
      var pair = split(part[thread]);
      pair.low += 1;
      o[block.x, thread] = pair.high * pair.low;
    })");
  EXPECT_EQ(reduced(kernel, confusing(Op::FloorDiv, Op::Div)),
            "(o: out i32[1]) grid(1) threads(1) { o[0] = floordiv(-79, 2); }");
}

TEST(Reducer, SimplifiesTheFieldsOfARecordThatMustStay) {
  const ir::Kernel kernel = parsed(R"(
    record R { first: u16 }
    kernel k(o: out u16[1]) grid(1) threads(1) { o[0] = R(1).first; })");
  EXPECT_THAT(ir::print(reduce(kernel, holding({"record", ".first"})).kernel),
              testing::Not(testing::HasSubstr("u16")));
}

TEST(Reducer, TidiesWhatMustStay) {
  const ir::Kernel kernel = parsed(R"(
    record Pair7 { value: i32 }
    fn pick3(unused: f32, given: Pair7) -> i32 { return given.value; }
    kernel k(result: out i32[2]) grid(1, 1, 2) threads(1) {
      result[block.z] = pick3(1.5, Pair7(block.z));
    })");
  const Predicate callsInTwoPlaces = [](const Candidate& candidate) {
    return holding({"record", "fn ", ".value"})(candidate) &&
           std::ranges::count(candidate.expectation.buffers.front().written, true) == 2;
  };
  EXPECT_EQ(reduced(kernel, callsInTwoPlaces),
            "(x: R) -> i32 { return x.value; } kernel repro(o: out i32[2]) grid(1) threads(2) { "
            "o[thread] = f(R(1)); }");
}

TEST(Reducer, AsksOnlyAboutNewDefinedPrograms) {
  std::set<std::string> asked;
  std::string lastBest;
  const Predicate fails = holding({"transpose("});
  const Reduction reduction =
      reduce(example("subviews"),
             [&](const Candidate& candidate) {
               const std::string text = ir::print(candidate.kernel);
               EXPECT_TRUE(asked.insert(text).second) << text;
               EXPECT_TRUE(oracle::interpret(parsed(text))) << text;
               return fails(candidate);
             },
             {.onBest = [&](const ir::Kernel& kernel) { lastBest = ir::print(kernel); }});
  EXPECT_EQ(reduction.queries, asked.size());
  EXPECT_EQ(ir::print(reduction.kernel), lastBest);
  EXPECT_FALSE(reduction.stopped);
}

// Any program may reach any step, and none may assert or offer one that does not print.
TEST(Reducer, TakesGeneratedPrograms) {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    const ir::Kernel kernel = generator::generate(seed);
    int queries = 0;
    const Reduction reduction = reduce(kernel, [&](const Candidate& candidate) {
      EXPECT_EQ(ir::print(parsed(ir::print(candidate.kernel))), ir::print(candidate.kernel));
      return ++queries % 16 == 0;
    });
    EXPECT_LE(sizeOf(reduction.kernel), sizeOf(kernel));
  }
}

TEST(Reducer, DeletesInChunks) {
  std::string body;
  for (int i = 0; i < 200; ++i)
    body += "o[" + std::to_string(i) + (i == 77 ? "] = abs(thread);" : "] = 1;");
  const Reduction reduction = reduce(
      parsed("kernel k(o: out i32[200]) grid(1) threads(1) {" + body + "}"), holding({"abs("}));
  EXPECT_EQ(ir::countStatements(reduction.kernel), 1);
  EXPECT_LT(reduction.queries, 50);
}

TEST(Reducer, KeepsUnusedCodeThatTheFailureNeeds) {
  EXPECT_EQ(reduced(parsed(R"(kernel k(o: out i32[8]) grid(1) threads(8) {
                                let unused = thread * 3; o[thread] = thread + 5; })"),
                    holding({"let "})),
            "(o: out i32[1]) grid(1) threads(1) { let x = 0; o[0] = 1; }");
}

TEST(Reducer, StopsWithTheBestSoFar) {
  const ir::Kernel kernel = example("thread_branch");
  bool improved = false;
  const Reduction reduction = reduce(kernel, holding({"shared"}),
                                     {.onBest = [&](const ir::Kernel&) { improved = true; },
                                      .shouldStop = [&] { return improved; }});
  EXPECT_TRUE(reduction.stopped);
  EXPECT_LT(ir::countStatements(reduction.kernel), ir::countStatements(kernel));
  EXPECT_GT(ir::countStatements(reduction.kernel), 2);
}

TEST(Reducer, ReturnsTheInputIfNothingElseFails) {
  const ir::Kernel kernel = example("ternary");
  EXPECT_EQ(ir::print(reduce(kernel, [](const Candidate&) { return false; }).kernel),
            ir::print(kernel));
}

}  // namespace
}  // namespace tilefuzz::reducer
