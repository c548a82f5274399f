// Building, rewriting and walking trees.
#include <gmock/gmock.h>

#include <set>

#include "ir/build.h"
#include "ir/dataflow.h"
#include "ir/parser.h"
#include "ir/printer.h"
#include "ir/rewrite.h"
#include "ir/verifier.h"

namespace tilefuzz::ir {
namespace {

using testing::HasSubstr;

Kernel kernelOf(const std::string& body) {
  return parse({"t.tile", "kernel k(o: inout i32[8] = zeros) grid(1) threads(8) {" + body + "}"})
      .value();
}

TEST(Tree, ABrokenRuleMakesEveryNodeAboveItInvalid) {
  const Stmt statement = let("x", Node(Op::Add, {i32(1), boolean(true)}));
  EXPECT_FALSE(block({statement}).type().isValid());
  EXPECT_THAT(findTypeProblem(statement).value().message, HasSubstr("'+' needs numbers"));
}

TEST(Tree, TheTwoZerosAreDifferentLiterals) {
  EXPECT_EQ(floatLiteral(0.0, ElementType::F32), literal(0, ElementType::F32));
  EXPECT_NE(floatLiteral(-0.0, ElementType::F32), literal(0, ElementType::F32));
}

TEST(Tree, RewriteTurnsAStatementIntoManyOrNone) {
  const Kernel kernel = rewrite(kernelOf("barrier; if true { o = 1; }"), [](const Node& node) {
    if (node.is(Op::Barrier)) return Stmt();
    return node.is(Op::Assign) ? block({node, node}) : node;
  });
  EXPECT_EQ(print(kernel.body), " {\n  if true {\n    o = 1;\n    o = 1;\n  }\n}");
  EXPECT_EQ(countStatements(kernel), 3);
}

TEST(Tree, WhatDoesNotChangeKeepsItsIdentity) {
  const Kernel kernel = kernelOf("o = o + 1;");
  EXPECT_EQ(rewrite(kernel.body, std::identity()).identity(), kernel.body.identity());
}

TEST(Tree, OnlyAFreshCopyMayStandBesideItsOriginal) {
  const Kernel kernel = kernelOf("let x = 1; o = x;");
  EXPECT_THAT(verify(kernel.withBody(block({kernel.body, kernel.body}))).value().message,
              HasSubstr("declared twice"));
  EXPECT_FALSE(verify(kernel.withBody(block({kernel.body, freshCopy(kernel.body)}))));
  EXPECT_THAT(verify(kernel.withBody(block({kernel.body[1]}))).value().message,
              HasSubstr("'x' is not declared here"));
}

TEST(Tree, RetypeCarriesADeclarationToItsUses) {
  Kernel kernel = kernelOf("view v = o[:]; let x = v; barrier; v = x + 1;");
  Variable& buffer = kernel.parameters[0].variable;
  buffer = buffer.withType(Type::global(ElementType::I32, {4}, launch::Access::InOut));
  EXPECT_TRUE(verify(kernel));
  kernel = retype(kernel);
  EXPECT_FALSE(verify(kernel));
  EXPECT_EQ(kernel.body[1].variable().type().shape, Shape{4});
}

TEST(Tree, DataflowJoinsBranchesAndFollowsBackEdges) {
  struct LastStored {
    std::set<int> values;
    void join(const LastStored& other) { values.insert(other.values.begin(), other.values.end()); }
    bool operator==(const LastStored&) const = default;
  };
  const Kernel kernel =
      kernelOf("o = 1; for i in 0..2 { barrier; if i == 0 { o = 2; } else { o = 3; } } o = 4;");
  LastStored state;
  std::set<int> atBarrier;
  walkForward(kernel.body, state, [&](const Stmt& statement, LastStored& last) {
    if (statement.is(Op::Barrier)) atBarrier = last.values;
    if (statement.is(Op::Assign)) last.values = {static_cast<int>(*statement[1].integer())};
    return statement;
  });
  EXPECT_EQ(atBarrier, (std::set{1, 2, 3}));
  EXPECT_EQ(state.values, std::set{4});
}

}  // namespace
}  // namespace tilefuzz::ir
