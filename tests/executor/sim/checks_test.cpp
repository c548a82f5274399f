// The simulator's reports of bad accesses, hangs and unknown code, and the evidence that it gives.
#include "cases.h"

namespace tilefuzz::executor {
namespace {

using std::string;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

constexpr const char* kUnset = "illegal-access unwritten-register";

TEST(Accesses, StayInBoundsAndAligned) {
  const string global = "illegal-access global-out-of-bounds";
  const string shared = "illegal-access shared-out-of-bounds";
  const string three = " .align 16 .u32 three[3];";
  const string widened = "ld.v4.u32 {r1, r2, r3, r0}, [three];";
  const string marked = ".pragma \"used_bytes_mask 0xfff\";";
  const string dynamic = ".extern .shared .align 16 .b8 dyn[];";
  check({
      {"the last word", kClean, {"ld.global.u32 r0, [in+1020];"}},
      {"past it, unused", global, {"ld.global.u32 r0, [in+1024];"}},
      {"before the first", global, {"st.global.u8 [out+-1], 0;"}},
      {"null", global, {"ld.u32 r0, [0];"}},
      {"guarded", kClean, {"setp.gt.u32 p0, t, 99; @p0 ld.global.u32 r0, [in+1024];"}},
      {"shared", shared, {"ld.shared.u32 r0, [s+1024];"}},
      {"a widened load", global, {widened, 1, 1, ".global" + three}},
      {"that is marked so", kClean, {marked + widened, 1, 1, ".global" + three}},
      {"but the mark is for one load",
       global,
       {marked + widened + widened, 1, 1, ".global" + three}},
      {"and its word is not loaded", kUnset, {marked + widened + use(), 1, 1, ".global" + three}},
      {"in shared memory it needs no mark", kClean, {widened, 1, 1, ".shared" + three}},
      {"unless its word is used", kUnwritten, {widened + use(), 1, 1, ".shared" + three}},
      {"a store that wide", shared, {"st.v4.u32 [three], {t, t, t, t};", 1, 1, ".shared" + three}},
      {"shared, by a generic address", shared, {"cvta.shared.u64 d0, s; st.u32 [d0+1024], 0;"}},
      {"dynamic shared", kClean, {"st.shared.u32 [dyn+60], 0;", 1, 1, dynamic}},
      {"reserved shared", kClean, {"mov.u32 r0, %reserved_smem_offset_1; st.shared.u32 [r0], 0;"}},
      {"past dynamic shared", shared, {"st.shared.u32 [dyn+64], 0;", 1, 1, dynamic}},
      {"local",
       "illegal-access local-out-of-bounds",
       {".local .u32 l[4]; st.local.u32 [l+4096], 0;"}},
      {"constant",
       "illegal-access constant-out-of-bounds",
       {"ld.const.u32 r0, [c+4];", 1, 1, ".const .u32 c = 1;"}},
      {"misaligned", "illegal-access misaligned", {"ld.global.v2.u32 {r0, r1}, [in+4];"}},
      {"a write to an input", "illegal-access write-to-input", {"st.global.u32 [myIn], g;"}},
      {"a trap", "illegal-access trap", {"@first trap;"}},
  });
}

TEST(Unwritten, CountsOnlyWhereItIsUsed) {
  const string load = "ld.shared.u32 r0, [myS];";
  check({
      {"shared", kUnwritten, {load + use()}},
      {"an output", kUnwritten, {"ld.global.u32 r0, [myOut];" + use()}},
      {"an atomic on an output", kUnwritten, {"red.global.add.u32 [myOut], 1;"}},
      {"local", kUnwritten, {".local .u32 l; ld.local.u32 r0, [l];" + use()}},
      {"a register", kUnset, {use()}},
      {"in some lanes", kUnset, {"@warp0 mov.u32 r0, 1;" + use()}},
      {"stored by the others only", kClean, {"@first mov.u32 r0, 1; @first " + use()}},
      {"a guard", kUnset, {"@p0 st.global.u32 [myOut], 1;"}},
      {"the guard of an unused value", kClean, {"@p0 mov.u32 r0, 1; @p0 ld.global.u32 r1, [in];"}},
      {"the guard of a used one", kUnset, {"mov.u32 r0, 0; @p0 mov.u32 r0, 1;" + use()}},
      {"padding in shared memory", kClean, {"st.shared.u32 [myS], r1;"}},
      {"that comes back", kUnset, {"st.shared.u32 [myS], r1;" + load + use()}},
      {"a lane that exited",
       "illegal-access absent-lane",
       {"@first ret; shfl.sync.idx.b32 r0, t, 0, 31, -1;" + use()}},
      {"the end of a short warp, unused",
       kClean,
       {"shfl.sync.down.b32 r0, t, 4, 31, -1; setp.lt.u32 p0, t, 36; @p0 " + use(), 40}},
  });
}

TEST(Unwritten, IsTrackedBitByBit) {
  // r1 has an unwritten upper half, and r2 is all unwritten.
  const auto after = [](const string& code) {
    return Kernel{"mov.b16 h0, 5; mov.b32 r1, {h0, h1};" + code + use(), 32};
  };
  const string asWord = "selp.b32 r0, 1, 0, p0;";
  check({
      {"and", kClean, after("and.b32 r0, r1, 0xFFFF;")},
      {"and, one bit more", kUnset, after("and.b32 r0, r1, 0x1FFFF;")},
      {"or", kClean, after("or.b32 r0, r1, 0xFFFF0000;")},
      {"xor", kUnset, after("xor.b32 r0, r1, 0xFFFF0000;")},
      {"lop3", kClean, after("lop3.b32 r0, 0xFFFF, r1, t, 0xCA;")},
      {"shl", kClean, after("shl.b32 r0, r1, 16;")},
      {"shl, one bit less", kUnset, after("shl.b32 r0, r1, 15;")},
      {"shift count", kUnset, after("shl.b32 r0, 1, r2;")},
      {"prmt", kClean, after("prmt.b32 r0, r1, r2, 0x1010;")},
      {"prmt of the upper half", kUnset, after("prmt.b32 r0, r1, r2, 0x2010;")},
      {"dp2a", kClean, after("dp2a.lo.u32.u32 r0, t, r1, 0;")},
      {"dp2a of the upper half", kUnset, after("dp2a.hi.u32.u32 r0, t, r1, 0;")},
      {"bfi", kClean, after("bfi.b32 r0, t, r1, 16, 16;")},
      {"bfe", kClean, after("bfe.s32 r0, r1, 8, 8;")},
      {"cvt", kClean, after("cvt.s32.s16 r0, r1;")},
      {"64 bits", kClean, after("mov.b64 d0, {t, r2}; add.u64 d0, d0, 9; cvt.u32.u64 r0, d0;")},
      {"a carry", kUnset, after("shr.b32 r0, r1, 31; add.u32 r0, r0, 1; and.b32 r0, r0, 2;")},
      {"a product", kClean, after("mul.lo.u32 r0, r1, 0x30000;")},
      {"packed halves", kClean, after("add.f16x2 r0, r1, r1; and.b32 r0, r0, 0xFFFF;")},
      {"an atomic and", kClean,
       after("red.shared.and.b32 [myS], -2; ld.shared.b32 r0, [myS]; and.b32 r0, r0, 1;")},
      {"a settled inequality", kClean, after("setp.eq.u32 p0, r1, 0;" + asWord)},
      {"an open one", kUnset, after("setp.eq.u32 p0, r1, 5;" + asWord)},
      {"a settled order", kClean, after("shr.b32 r0, r1, 24; setp.lt.s32 p0, r0, 256;" + asWord)},
      {"below a maximum", kClean, after("max.u32 r0, r1, 0x10005; and.b32 r0, r0, 0xFFFF;")},
      {"where its operands differ", kUnset, after("max.u32 r0, r1, 0x10004; and.b32 r0, r0, 1;")},
      {"a false conjunct", kClean,
       after("setp.gt.u32 p1, t, 99; setp.eq.and.u32 p0, r2, 0, p1;" + asWord)},
      {"a float times zero", kUnset, after("mul.f32 r0, r2, 0f00000000;")},
      {"a shuffle", kClean, after("@first mov.u32 r2, 1; shfl.sync.idx.b32 r0, r2, 0, 31, -1;")},
      {"from another lane", kUnset,
       after("@first mov.u32 r2, 1; shfl.sync.idx.b32 r0, r2, 1, 31, -1;")},
      {"a settled vote", kClean,
       after("@first setp.eq.u32 p1, t, 0; vote.sync.any.pred p0, p1, -1;" + asWord)},
      {"rows of a product", kClean,
       after("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {r0, r3, r4, r5}, {t, r2}, {t}, {t, "
             "t, t, t};")},
      {"the other rows", kUnset,
       after("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {r3, r4, r0, r5}, {t, r1}, {t}, {t, "
             "t, t, t};")},
  });
}

TEST(Hangs, AreToldFromWaiting) {
  const string store = "st.global.u32 [myOut], t;";
  const string gridBarrier =
      "@!first bra B; red.global.add.u32 [io], 1; W: ld.volatile.global.u32 r0, [io];"
      "setp.lt.u32 p0, r0, 40; @p0 bra W; B:" +
      bar();
  check({
      {"an early return", kClean, {"@first ret;" + bar() + store}},
      {"round the barrier", "hang divergent-barrier", {"@warp0 bra S;" + bar() + "S:" + store}},
      {"one lane goes round", "hang divergent-barrier", {"@!first " + bar() + store}},
      {"two barriers", "hang deadlock", {"@warp0 bar.sync 0; @!warp0 bar.sync 1;"}},
      {"a warp at two aligned barriers", "hang deadlock", {"@first " + bar() + "@!first " + bar()}},
      {"at two that are not", kClean, {"@first barrier.sync 0; @!first barrier.sync 0;"}},
      {"too high a count", "hang deadlock", {"bar.sync 1, 96;"}},
      {"a count of no whole warps", "hang bad-barrier", {"bar.sync 1, 40;"}},
      {"a shuffle against a barrier",
       "hang deadlock",
       {"@first shfl.sync.idx.b32 r0, t, 0, 31, -1;" + bar()}},
      {"outside its own mask", "illegal-access bad-member-mask", {"bar.warp.sync 1;"}},
      {"an endless loop", "hang step-limit", {"L: add.u32 t, t, 1; bra L;", 64, 1000}},
      {"a flag that stays down",
       "hang endless-wait",
       {"W: ld.volatile.global.u32 r0, [io]; setp.eq.u32 p0, r0, 0; @p0 bra W;", 32, 100}},
      {"a barrier of the grid", kClean, {gridBarrier, 64, 40}},
      {"endless recursion",
       "illegal-access stack-overflow",
       {"call f;", 1, 1, ".func f() { call f; }"}},
  });
}

TEST(Refusals, NameTheLine) {
  const string unknown = "unsupported unknown-instruction";
  const string bad = "undefined bad-input";
  check({
      {"Hopper", unknown, {"wgmma.fence.sync.aligned;"}},
      {"a modifier", unknown, {"add.fancy.u32 r0, t, t;"}},
      {"a type", unknown, {"add.b32 r0, t, t;"}},
      {"code that never runs", unknown, {"ret; cp.async.bulk.commit_group;"}},
      {"a function that is never named", kClean, {"", 1, 1, ".func f() { wgmma.fence; }"}},
      {"a special register", unknown, {"mov.u32 r0, %clusterid.x;"}},
      {"an external call", "unsupported external-call", {"call f;", 1, 1, ".extern .func f();"}},
      {"an undeclared register", bad, {"mov.u32 r16, 0;"}},
      {"a narrow register", bad, {"add.u64 d0, r0, 1;"}},
      {"too few operands", bad, {"add.u32 r0, 1;"}},
      {"too many", bad, {"add.u32 r0, 1, 2, 3;"}},
      {"a missing label", bad, {"bra nowhere;"}},
      {"a syntax error", bad, {"add.u32 r0 1;"}},
  });
  const Judgement judgement = Kernel{"\nelect.sync r0|p0, -1;"}.run().error();
  EXPECT_EQ(judgement.line, 11);
  EXPECT_EQ(judgement.summary, "the simulator does not know elect.sync, PTX line 11");
}

TEST(Evidence, HasBothLinesAndThreads) {
  const Judgement race = Kernel{fill() + "\n" + readOther(32) + "\n" + use()}.run().error();
  EXPECT_EQ(race.summary,
            "thread 0 reads shared byte 128 of s, which thread 32 writes, with no barrier between");
  EXPECT_THAT(race.evidence,
              ElementsAre(Pair("read", "ld.shared.u32, PTX line 11, thread 0 (warp 0)"),
                          Pair("write", "st.shared.u32, PTX line 10, thread 32 (warp 1)"),
                          Pair("use", "st.global.u32, PTX line 12, thread 0 (warp 0)")));
  EXPECT_THAT((Kernel{"ld.global.u32 r0, [myIn+8];", 128, 2}.run().error().summary),
              HasSubstr("thread 126 of block 1 reads 4 bytes at global byte 1024 of in"));
}

}  // namespace
}  // namespace tilefuzz::executor
