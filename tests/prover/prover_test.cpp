#include "prover/prover.h"

#include <gtest/gtest.h>

#include "prover/induction.h"
#include "prover/prune.h"
#include "prover/ttgir/reader.h"

namespace tilefuzz::prover {
namespace {

// Each text is followed by what replaces all its mentions.
using Edits = std::vector<std::string>;

std::string edited(std::string text, const Edits& edits) {
  for (size_t edit = 0; edit < edits.size(); edit += 2) {
    const std::string& from = edits[edit];
    EXPECT_TRUE(text.contains(from)) << from;
    for (size_t at = text.find(from); at != std::string::npos;
         at = text.find(from, at + edits[edit + 1].size()))
      text.replace(at, from.size(), edits[edit + 1]);
  }
  return text;
}

std::string ring(const Edits& edits = {}) {
  return edited(readSource("examples/ring.ttgir")->text, edits);
}

std::string hopper(const Edits& edits = {}) {
  return edited(readSource("tests/prover/hopper.ttgir")->text, edits);
}

// A function with the scalars %n and %m, and a buffer %s of two slots.
std::string kernel(const std::string& body) {
  std::string text = "tt.func @f(%p: !tt.ptr<i32>, %t: tensor<8xi32>, %n: i32, %m: i32) {\n";
  for (const int value : {0, 1, 2, 1000, 77777})
    text += fmt::format("%c{0} = arith.constant {0} : i32\n", value);
  text += "%s = ttg.local_alloc : () -> !ttg.memdesc<2x8xi32>\n" + body + "\ntt.return\n}\n";
  const Edits macros = {"SLOT", "ttg.memdesc_index %s",
                        "];",   "] : !ttg.memdesc<2x8xi32> -> !ttg.memdesc<8xi32>",
                        "COPY", "ttg.async_copy_global_to_local %p,",
                        "LOAD", "%x = ttg.local_load",
                        "DONE", "ttg.async_commit_group",
                        "WAIT", "ttg.async_wait {num = 0 : i32}"};
  for (size_t at = 0; at < macros.size(); at += 2)
    if (text.contains(macros[at])) text = edited(text, {macros[at], macros[at + 1]});
  return text;
}

// Runs find most races before a proof is tried, so each is also put to the induction alone.
Proof check(const std::string& text) {
  Judged<Model> model = ttgir::read({"test", text}).value().front();
  if (!model) return {model.error()};
  Solver solver;
  Proof proof = prove(*model, solver);
  if (!proof.witnesses.empty()) {
    prune(*model);
    const std::vector<Trial> trials = trialsFor(*model, {});
    EXPECT_NE(Induction(*model, trials).attempt(solver).judgement.verdict, Verdict::Proved) << text;
  }
  return proof;
}

std::string kindOf(const std::string& text) {
  const Judgement judgement = check(text).judgement;
  return fmt::format("{} {}", nameOf(judgement.verdict), judgement.kind);
}

// "TRIPS trips, slot S of BUFFER: FIRST, SECOND", where each is a line with its iterations.
std::string witnessOf(const std::string& text) {
  const Proof proof = check(text);
  if (proof.judgement.verdict != Verdict::Race) return proof.judgement.summary;
  const Witness& witness = proof.witnesses.front();
  const auto spell = [](const Witness::Moment& moment) {
    std::string words = std::to_string(moment.site.line);
    for (const int64_t iteration : moment.iterations) words += fmt::format("@{}", iteration);
    return words;
  };
  return fmt::format("{} trips, slot {} of {}: {}, {}", witness.trips ? witness.trips->count : 0,
                     witness.race->slot, witness.race->buffer, spell(witness.race->first),
                     spell(witness.race->second));
}

constexpr const char* kProved = "proved race-free";

TEST(Copies, ARightRingIsProved) {
  EXPECT_EQ(kindOf(ring()), kProved);
  EXPECT_EQ(kindOf(ring({"num = 2", "num = 1"})), kProved);
  EXPECT_EQ(kindOf(ring({"%ta, %tb {", "{"})), kProved);
  EXPECT_EQ(kindOf(ring({"step %c1", "step %n"})), kProved);
  EXPECT_EQ(kindOf(ring({"arith.select %wraps, %c0, %next", "arith.remsi %i, %c2"})), kProved);
}

TEST(Copies, TheSyntaxOfOlderReleasesIsRead) {
  EXPECT_EQ(kindOf(ring({"tokens ", "", "memdesc_index", "memdesc_subview", "] :", ", %c0] :"})),
            kProved);
}

TEST(Copies, EachRacingEditHasItsWitness) {
  EXPECT_EQ(witnessOf(ring({"num = 2", "num = 3"})), "1 trips, slot 0 of %b: 19, 33@0");
  EXPECT_EQ(witnessOf(ring({"%w = ", "// "})), "1 trips, slot 0 of %a: 17, 32@0");
  EXPECT_EQ(witnessOf(ring({"%last = %c-1", "%last = %c0"})), "1 trips, slot 1 of %a: 21, 32@0");
  EXPECT_EQ(witnessOf(ring({"%next, %c2", "%next, %c1"})), "2 trips, slot 0 of %a: 36@0, 32@1");
  EXPECT_EQ(witnessOf(ring({"%11 = ", "// ", "%9, %11", "%9, %10"})),
            "2 trips, slot 1 of %b: 23, 33@1");
}

TEST(Copies, AWaitAnswersOnlyForItsTokens) {
  EXPECT_EQ(kindOf(ring({"%ta, %tb {", "%ta {"})), "race missing-token");
  // The later group stands for the earlier one, so this does not race.
  EXPECT_EQ(kindOf(ring({"%ta, %tb {", "%tb {"})), "unsupported malformed-group");
  EXPECT_EQ(kindOf(ring({" tokens %10", ""})), "unsupported malformed-group");
  EXPECT_EQ(kindOf(ring({"%11 = ", ""})), "unsupported malformed");
}

TEST(Copies, ASlotOutsideItsBufferIsNoVerdict) {
  EXPECT_EQ(kindOf(ring({"2x128", "1x128"})), "unsupported slot-outside-buffer");
  EXPECT_EQ(kindOf(ring({"sge, %next", "sgt, %next"})), "unsupported slot-outside-buffer");
}

TEST(Storage, ACopyMayOutliveItsBufferOnlyIfNothingFollows) {
  const std::string next = "%z = ttg.local_alloc %p : (tensor<8xi32>) -> !ttg.memdesc<8xi32>\n";
  EXPECT_EQ(kindOf(ring({"%end = ", "// "})), kProved);
  EXPECT_EQ(kindOf(ring({"tt.return", next + "tt.return"})), kProved);
  EXPECT_EQ(kindOf(ring({"%end = ", "// ", "tt.return", next + "tt.return"})),
            "race freed-in-flight");
  EXPECT_EQ(
      kindOf(ring({"%end = ", "// ", "ttg.local_dealloc", "//", "tt.return", next + "tt.return"})),
      "unsupported possible-race");
}

TEST(Storage, OffsetsSayWhichBuffersOverlap) {
  const auto placed = [](int offset) {
    return ring({"%a = ttg.local_alloc", "%a = ttg.local_alloc {allocation.offset = 0 : i32}",
                 "%b = ttg.local_alloc",
                 fmt::format("%b = ttg.local_alloc {{allocation.offset = {} : i32}}", offset)});
  };
  EXPECT_EQ(kindOf(placed(1024)), kProved);
  EXPECT_EQ(witnessOf(placed(512)), "1 trips, slot 0 of %b: 19, 21");
}

TEST(Hopper, ARightPipelineIsProved) { EXPECT_EQ(kindOf(hopper()), kProved); }

TEST(Hopper, EachRacingEditHasItsWitness) {
  EXPECT_EQ(witnessOf(hopper({"pendings = 1", "pendings = 2"})),
            "3 trips, slot 0 of %ring: 21@0, 29@1");
  EXPECT_EQ(witnessOf(hopper({"%phase = %c0", "%phase = %c1"})),
            "1 trips, slot 0 of %ring: 15, 21@0");
  EXPECT_EQ(witnessOf(hopper({"xori %phase, %slot", "xori %phase, %c0"})),
            "3 trips, slot 0 of %ring: 29@1, 21@2");
  EXPECT_EQ(kindOf(hopper({"%r#0 {pendings = 0", "%r#0 {pendings = 1"})),
            "race unfinished-product");
  EXPECT_EQ(kindOf(hopper({"ttng.async_tma_store_wait", "//"})), "race freed-in-flight");
  // The end of the kernel frees what nothing else has.
  EXPECT_EQ(kindOf(hopper({"ttng.async_tma_store_wait", "//", "ttg.local_dealloc %out", "//"})),
            "race freed-in-flight");
}

TEST(Hopper, AMisusedMbarrierIsNeverProved) {
  for (const char* bytes : {"%nextBar, 4096", "%nextBar, 16384"})
    EXPECT_EQ(kindOf(hopper({"%nextBar, 8192", bytes})), "unsupported broken-phase");
  EXPECT_EQ(kindOf(hopper({"%bar1, 1", "%bar1, 2"})), "unsupported broken-phase");
  EXPECT_EQ(kindOf(hopper({"ttng.init_barrier %bar1", "//"})), "unsupported broken-phase");
  EXPECT_NE(kindOf(hopper({"slt, %ahead", "sle, %ahead"})), kProved);
}

std::string skippingWaitAt(const std::string& comparison) {
  return kernel(R"(%v = SLOT[%c0];
scf.for %i = %c0 to %n step %c1 : i32 {
  COPY %v
  DONE
  )" + comparison +
                R"(
  scf.if %usual {
    WAIT
  }
  LOAD %v
})");
}

TEST(Control, ARareRaceIsFound) {
  EXPECT_EQ(witnessOf(skippingWaitAt("%usual = arith.cmpi ne, %i, %c1000 : i32")),
            "1001 trips, slot 0 of %s: 10@1000, 16@1000");
  EXPECT_EQ(kindOf(skippingWaitAt("%k = arith.subi %m, %c77777 : i32\n"
                                  "%usual = arith.cmpi ne, %k, %c1000 : i32")),
            "race missing-wait");
  EXPECT_EQ(kindOf(skippingWaitAt("%usual = arith.cmpi sge, %i, %c0 : i32")), kProved);
}

TEST(Control, ARaceBeyondAllRunsIsNotProved) {
  EXPECT_EQ(check(skippingWaitAt("%usual = arith.cmpi ne, %i, %c77777 : i32")).judgement.verdict,
            Verdict::Unsupported);
  // The product wraps round to a negative number.
  EXPECT_NE(kindOf(skippingWaitAt("%k = arith.muli %i, %c77777 : i32\n"
                                  "%usual = arith.cmpi sge, %k, %c0 : i32")),
            kProved);
}

TEST(Control, AValueThatIsNotModelledGivesNoWitness) {
  EXPECT_EQ(kindOf(skippingWaitAt("%usual = arith.cmpf oeq, %f, %f : f32")),
            "unsupported malformed");
  EXPECT_EQ(kindOf(skippingWaitAt("%f = arith.sitofp %i : i32 to f32\n"
                                  "%usual = arith.cmpf oeq, %f, %f : f32")),
            "unsupported possible-race");
  EXPECT_EQ(kindOf(skippingWaitAt("%k = tt.load %p : !tt.ptr<i32>\n"
                                  "%usual = arith.cmpi ne, %k, %c2 : i32")),
            "race missing-wait");
}

TEST(Control, BranchesOnOneConditionGoTogether) {
  const std::string body = R"(%v = SLOT[%c0];
%go = arith.cmpi sgt, %m, %c2 : i32
scf.if %go {
  COPY %v
  DONE
}
scf.for %i = %c0 to %n step %c1 : i32 {
  scf.if %go {
    WAIT
  }
  LOAD %v
})";
  EXPECT_EQ(kindOf(kernel(body)), kProved);
  EXPECT_EQ(
      kindOf(kernel(edited(body, {"scf.if %go {\n    WAIT", "scf.if %go {\n} else {\nWAIT"}))),
      "race missing-wait");
}

TEST(Control, ARotationGoesOnThroughNestedLoops) {
  const std::string body = R"(%v = SLOT[%c0];
COPY %v
DONE
%r = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %c0) -> (i32) : i32 {
  %q = scf.for %j = %c0 to %m step %c1 iter_args(%slot = %outer) -> (i32) : i32 {
    %other = arith.subi %c1, %slot : i32
    %next = SLOT[%other];
    %now = SLOT[%slot];
    COPY %next
    DONE
    ttg.async_wait {num = 1 : i32}
    LOAD %now
    scf.yield %other : i32
  }
  scf.yield %q : i32
})";
  EXPECT_EQ(kindOf(kernel(body)), kProved);
  EXPECT_EQ(witnessOf(kernel(edited(body, {"%slot = %outer", "%slot = %c0"}))),
            "1 trips, slot 1 of %s: 16@0@0, 16@1@0");
}

TEST(Control, WhileLoopsCarriedViewsAndEarlyReturnsAreRead) {
  const std::string body = R"(%v = SLOT[%c0];
%w = SLOT[%c1];
%none = arith.cmpi sle, %n, %c0 : i32
cf.cond_br %none, ^bb1, ^bb2
^bb1:
  tt.return
^bb2:
COPY %v
DONE
%r:3 = scf.while (%i = %c0, %a = %v, %b = %w) : (i32, !ttg.memdesc<8xi32>, !ttg.memdesc<8xi32>) -> (i32, !ttg.memdesc<8xi32>, !ttg.memdesc<8xi32>) {
  %more = arith.cmpi slt, %i, %n : i32
  scf.condition(%more) %i, %a, %b : i32, !ttg.memdesc<8xi32>, !ttg.memdesc<8xi32>
} do {
^bb0(%j: i32, %now: !ttg.memdesc<8xi32>, %next: !ttg.memdesc<8xi32>):
  WAIT
  COPY %next
  DONE
  LOAD %now
  %k = arith.addi %j, %c1 : i32
  scf.yield %k, %next, %now : i32, !ttg.memdesc<8xi32>, !ttg.memdesc<8xi32>
}
LOAD %r#2)";
  EXPECT_EQ(kindOf(kernel(body)), kProved);
  EXPECT_EQ(witnessOf(kernel(edited(body, {"%r#2", "%r#1"}))), "1 trips, slot 1 of %s: 23@0, 29");
}

TEST(Reader, WhatIsNotModelledIsNamedWithItsLine) {
  for (const char* operation :
       {"ttg.local_swap %sa : !ttg.memdesc<128xf32>", "arith.addi %sa, %sa", "ttng.cluster_wait",
        "\"ttg.local_load\"(%sa)", "tt.elementwise_inline_asm \"cp.async.wait_all;\""}) {
    const Judgement judgement =
        check(ring({"%sum = ", std::string(operation) + "\n%sum = "})).judgement;
    EXPECT_EQ(judgement.kind, "unknown-op") << operation;
    EXPECT_EQ(judgement.line, 34) << operation;
  }
  EXPECT_EQ(kindOf(ring({"ctas\" = 1", "ctas\" = 2"})), "unsupported unknown-op");
  EXPECT_EQ(kindOf(ring({"{num = 2 : i32}", ""})), "unsupported malformed");
}

TEST(Reader, ASliceNamesItsOwnByte) {
  const Proof proof = check(kernel(R"(%v = SLOT[%c1];
%half = ttg.memdesc_subslice %v[4] : !ttg.memdesc<8xi32> -> !ttg.memdesc<4xi32>
COPY %v
LOAD %half)"));
  EXPECT_EQ(proof.witnesses.at(0).race->byte, 48);
}

TEST(Reader, NoPartOfATextIsProvedOrCrashes) {
  const std::string text = hopper();
  for (size_t size = 0; size < text.size() - 2; size += 37)
    EXPECT_FALSE(ttgir::read({"cut", text.substr(0, size)})) << size;
  for (size_t at = 0; at < text.size(); at += 3)
    EXPECT_NO_THROW(std::ignore =
                        ttgir::read({"holed", std::string(text).erase(at, 1 + (at % 11))}));
}

}  // namespace
}  // namespace tilefuzz::prover
