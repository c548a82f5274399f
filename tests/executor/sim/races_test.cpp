// Each race that the simulator reports, beside the nearest kernel that must raise none.
#include "cases.h"

namespace tilefuzz::executor {
namespace {

using std::string;

constexpr const char* kSharedRace = "race shared-race";
constexpr const char* kGlobalRace = "race global-race";

string refill() { return "add.u32 r9, t, 100; st.shared.u32 [myS], r9;"; }

TEST(Races, OfANonCoherentLoadWithTheKernelsOwnWrites) {
  const string stale = "race stale-load";
  const string load = "ld.global.nc.u32 r0, [myIo];";
  const string store = "st.global.u32 [myIo], 7;";
  check({
      {"own store", stale, {store + load + use()}},
      {"own atomic", stale, {"red.global.add.u32 [myIo], 1;" + load + use()}},
      {"a barrier does not help", stale, {store + bar() + load + use()}},
      {"coherent load", kClean, {store + "ld.global.u32 r0, [myIo];" + use()}},
      {"store comes later", kClean, {load + store + use()}},
      {"never used", kClean, {store + load}},
      {"another byte", kClean, {"st.global.u8 [myIo], 7; ld.global.nc.u8 r0, [myIo + 1];" + use()}},
  });
}

TEST(Races, BetweenAReadAndAWrite) {
  const string syncWarp = "bar.warp.sync -1;";
  const string halves = "and.b32 r1, t, 16; shl.b32 r1, 0xFFFF, r1; bar.warp.sync r1;";
  check({
      {"barrier", kClean, {fill() + bar() + readOther(32) + use()}},
      {"no barrier", kSharedRace, {fill() + readOther(32) + use()}},
      {"read runs first",
       kSharedRace,
       {"@!warp0 " + fill() + "@!warp0 ret;" + readOther(32) + use()}},
      {"lanes of a warp", kSharedRace, {fill() + readOther(1) + use()}},
      {"warp barrier", kClean, {fill() + syncWarp + readOther(1) + use()}},
      {"warp barrier, other warp", kSharedRace, {fill() + syncWarp + readOther(32) + use()}},
      {"half a warp", kClean, {fill() + halves + readOther(8) + use()}},
      {"the other half", kSharedRace, {fill() + halves + readOther(16) + use()}},
      {"a shuffle orders nothing",
       kSharedRace,
       {fill() + "shfl.sync.bfly.b32 r1, t, 1, 31, -1;" + readOther(1) + use()}},
      {"own word", kClean, {fill() + readOther(0) + refill() + use()}},
      {"overwritten after the use",
       kSharedRace,
       {fill() + bar() + readOther(1) + use() + refill()}},
      {"overwritten before the use",
       kSharedRace,
       {fill() + bar() + readOther(1) + refill() + bar() + use()}},
      {"overwritten after a barrier",
       kClean,
       {fill() + bar() + readOther(1) + bar() + refill() + use()}},
      {"one of many readers",
       kSharedRace,
       {fill() + bar() + "ld.shared.u32 r0, [s+252]; setp.eq.u32 p0, t, 7; @p0 " + use() +
        refill()}},
      {"as an address",
       kSharedRace,
       {fill() + readOther(1) + "mad.wide.u32 d0, r0, 4, in; ld.global.u32 r1, [d0];"}},
      {"as a branch", kSharedRace, {fill() + readOther(1) + "setp.eq.u32 p0, r0, 3; @p0 ret;"}},
      {"through shared memory",
       kSharedRace,
       {fill() + readOther(1) + "st.shared.u32 [myS+512], r0; ld.shared.u32 r0, [myS+512];" +
        use()}},
      {"through the stack",
       kSharedRace,
       {fill() + readOther(1) + ".local .u32 l; st.local.u32 [l], r0; ld.local.u32 r0, [l];" +
        use()}},
  });
}

TEST(Races, ExcuseValuesThatAreUnusedOrTheSame) {
  const string broadcast = "st.shared.u32 [s], 5;";
  check({
      {"unused", kClean, {fill() + readOther(32) + "add.u32 r0, r0, 1;"}},
      {"parked in shared memory", kClean, {fill() + readOther(1) + "st.shared.u32 [myS+512], r0;"}},
      {"unused, then overwritten", kClean, {fill() + bar() + readOther(1) + refill()}},
      {"selected away",
       kClean,
       {fill() + readOther(1) + "setp.gt.u32 p0, t, 99; selp.b32 r0, r0, 0, p0;" + use()}},
      {"used only by its writer",
       kClean,
       {"@first st.shared.u32 [s], 1; ld.shared.u32 r0, [s]; @first " + use()}},
      {"overwritten with itself", kClean, {fill() + bar() + readOther(1) + use() + fill()}},
      {"all write one value", kClean, {broadcast + bar() + "ld.shared.u32 r0, [s];" + use()}},
      {"and read it at once", kClean, {broadcast + "ld.shared.u32 r0, [s];" + use()}},
      {"but not those that did not write",
       kSharedRace,
       {"setp.ne.u32 p0, t, 5; @p0 " + broadcast + "ld.shared.u32 r0, [s];" + use()}},
      {"all increment",
       kSharedRace,
       {broadcast + bar() + "ld.shared.u32 r0, [s]; add.u32 r0, r0, 1; st.shared.u32 [s], r0;",
        32}},
  });
}

TEST(Races, ExcusesCanBeTurnedOff) {
  const auto isClean = [](const SimulatorOptions& options, const Kernel& kernel) {
    return makeSimulator(options)->run(kernel.source(), kernel.launch()).has_value();
  };
  const Kernel unused{fill() + bar() + readOther(1) + refill()};
  const Kernel same{fill() + bar() + readOther(1) + use() + fill()};
  EXPECT_FALSE(isClean({.excusesUnusedReads = false}, unused));
  EXPECT_TRUE(isClean({.excusesUnusedReads = false}, same));
  EXPECT_FALSE(isClean({.excusesSameValues = false}, same));
  EXPECT_TRUE(isClean({.excusesSameValues = false}, unused));
  EXPECT_FALSE(isClean({.excusesSameValues = false}, {"st.shared.u32 [s], 5;"}));
}

TEST(Races, BetweenWrites) {
  const string bytes = "mov.u32 r1, s; add.u32 r1, r1, t; st.shared.u8 [r1], t;";
  check({
      {"different values", kSharedRace, {"st.shared.u32 [s], t;"}},
      {"the same and then another",
       kSharedRace,
       {"st.shared.u32 [s], 5; @first st.shared.u32 [s], 6;"}},
      {"the old value against a new one",
       kSharedRace,
       {"@first st.shared.u32 [s], 5;" + bar() +
        "@first st.shared.u32 [s], 5; setp.eq.u32 p0, t, 40; @p0 st.shared.u32 [s], 6;"}},
      {"neighbouring bytes", kClean, {bytes + "ld.shared.u8 r0, [r1];" + use()}},
      {"a word over them", kSharedRace, {bytes + "ld.shared.u32 r0, [s]; @first " + use()}},
      {"the own byte of that word",
       kClean,
       {bytes + "ld.shared.u32 r0, [s]; and.b32 r0, r0, 255; @first " + use()}},
  });
}

TEST(Races, OfCopiesOfASumThatRoundApartAreNotJudged) {
  // Each of two lanes adds its product to the other's, which nearly cancels it.
  const string products =
      "selp.f32 f0, 1.1, -1.2, first; selp.f32 f3, 1.1, 1.01, first; mul.rn.f32 f1, f0, f3;"
      "shfl.sync.bfly.b32 f2, f1, 1, 31, 3;";
  const string store = "st.shared.f32 [s], f4;";
  check({
      {"fused", "unsupported fused-rounding", {products + "fma.rn.f32 f4, f0, f3, f2;" + store, 2}},
      {"not fused", kClean, {products + "add.rn.f32 f4, f1, f2;" + store, 2}},
      {"other sums", kSharedRace, {products + "fma.rn.f32 f4, f0, f3, f1;" + store, 2}},
  });
}

TEST(Races, InGlobalMemory) {
  const string write = "add.u32 r1, g, 1; st.global.u32 [myIo], r1;";
  const auto read = [](int offset) {
    return "xor.b64 d0, myIo, " + std::to_string(4 * offset) + "; ld.global.u32 r0, [d0];" + use();
  };
  check({
      {"within a block", kGlobalRace, {write + read(32)}},
      {"with a barrier", kClean, {write + bar() + read(32), 64, 2}},
      {"between blocks", kGlobalRace, {write + bar() + read(64), 64, 2}},
      {"blocks write one value", kClean, {"st.global.u32 [out], 7;", 64, 4}},
      {"blocks write their own", kGlobalRace, {"st.global.u32 [out], b;", 64, 2}},
      {"a later block writes an output",
       kGlobalRace,
       {"setp.eq.u32 p0, b, 0; @p0 ld.global.u32 r0, [out+4]; @p0 " + use() + "@!p0 " +
            "st.global.u32 [out+4], 1;",
        1, 2}},
  });
}

TEST(Races, NamedBarriersOrderOnlyTheirWarps) {
  const auto producer = [](const string& order) {
    return "@!warp0 bra C;" + order + "ret; C: setp.ge.u32 p0, t, 64; @!p0 bar.sync 1, 64;" +
           "and.b32 r8, myS, -385; ld.shared.u32 r0, [r8];" + use();
  };
  check({
      {"arrive after the write", kClean, {producer(fill() + "bar.arrive 1, 64;")}},
      {"arrive before it", kSharedRace, {producer("bar.arrive 1, 64;" + fill())}},
      {"a third warp", kSharedRace, {producer(fill() + "bar.arrive 1, 64;"), 96}},
  });
}

TEST(Races, OfAtomics) {
  const string clear = "@first st.shared.u32 [s], 0;";
  const string count = "atom.shared.add.u32 r1, [s], 1;";
  const string total = "ld.shared.u32 r0, [s]; @first " + use();
  const string seed = "ld.global.u32 r0, [io]; L: add.u32 r1, r0, 1;";
  const string retry =
      "atom.global.cas.b32 r2, [io], r0, r1; setp.ne.u32 p0, r2, r0; mov.b32 r0, r2;";
  check({
      {"a counter", kClean, {clear + bar() + count + bar() + total}},
      {"cleared too late", kSharedRace, {clear + count}},
      {"cleared by a later warp",
       kSharedRace,
       {"setp.eq.u32 p0, t, 40; @p0 st.shared.u32 [s], 0;" + count + "mov.b32 r0, r1;" + use()}},
      {"read too early", kSharedRace, {clear + bar() + count + total}},
      {"a retry loop", kClean, {seed + retry + "@p0 bra L;", 64, 2}},
      {"the last one resets",
       kClean,
       {"atom.global.add.u32 r0, [io], 1; setp.eq.u32 p0, r0, 127; @p0 st.global.u32 [io], 0;", 64,
        2}},
      {"block scope across blocks", kGlobalRace, {"red.cta.global.add.u32 [io], 1;", 32, 2}},
      {"a byte through its word",
       kClean,
       {"@first red.global.or.b32 [io], 1; setp.eq.u32 p0, t, 1; @p0 st.global.u8 [io+1], 9;"}},
  });
}

TEST(Races, OnlyTheGuessOfARetryLoopIsExempt) {
  // The load of the own word races with a neighbour's store, and a swap of that word follows.
  const auto then = [](const string& load, const string& between, const string& expected,
                       bool loops) {
    return Kernel{"xor.b32 r8, myS, 4; st.shared.u32 [r8], t; " + load + " r0, [myS];" + use() +
                  between + "L: atom.shared.cas.b32 r1, [myS], " + expected + ", r0;" +
                  (loops ? "setp.eq.u32 p0, t, 99; @p0 bra L;" : "")};
  };
  const string word = "ld.shared.u32";
  check({
      {"all fits", kClean, then(word, "bar.warp.sync -1;", "r0", true)},
      {"no loop", kSharedRace, then(word, "bar.warp.sync -1;", "r0", false)},
      {"a barrier between", kSharedRace, then(word, bar(), "r0", true)},
      {"another value", kSharedRace, then(word, "bar.warp.sync -1;", "-1", true)},
      {"a half of the word", kClean, then("ld.shared.u16", "bar.warp.sync -1;", "r0", true)},
      {"a half, but the other changes", kSharedRace,
       then("ld.shared.u16", "bar.warp.sync -1; or.b32 r2, r0, 0x10000;", "r2", true)},
  });
}

TEST(Races, FencesPublishThroughFlags) {
  // Block 0 waits for block 1, so the two must run side by side.
  const auto message = [](const string& send, const string& receive, int threads = 1) {
    return Kernel{"setp.eq.u32 p0, b, 0; @p0 bra W; st.global.u32 [io+4], 42;" + send +
                      "ret; W: " + receive +
                      "setp.eq.u32 p0, r1, 0; @p0 bra W; ld.global.u32 r0, [io+4];" + use(),
                  threads, 2};
  };
  const string raise = "st.volatile.global.u32 [io], 1;";
  const string release = "st.release.gpu.global.u32 [io], 1;";
  const string poll = "ld.volatile.global.u32 r1, [io];";
  const string lastBlock =
      "st.global.u32 [myIo+4], 1; membar.gl;" + bar() +
      "@first atom.global.inc.u32 r1, [io], 99; @first st.shared.u32 [s], r1;" + bar() +
      "ld.shared.u32 r1, [s]; setp.ne.u32 p0, r1, 2; @p0 ret; ld.global.u32 r0, [io+20];" + use();
  const auto lock = [](const string& fence) {
    return "L: atom.global.cas.b32 r1, [io], 0, 1; setp.ne.u32 p0, r1, 0; @p0 bra L;"
           "ld.global.u32 r0, [io+4]; add.u32 r0, r0, 1; st.global.u32 [io+4], r0;" +
           fence + "atom.global.exch.b32 r1, [io], 0;";
  };
  check({
      {"fence", kClean, message("membar.gl;" + raise, poll)},
      {"release", kClean, message(release, "ld.acquire.gpu.global.u32 r1, [io];")},
      {"no fence", kGlobalRace, message(raise, poll)},
      {"fence of the block", kGlobalRace, message("membar.cta;" + raise, poll)},
      {"fence after the flag", kGlobalRace, message(raise + "membar.gl;", poll)},
      {"one lane polls for its warp", kClean,
       message(release, "@first " + poll + "shfl.sync.idx.b32 r1, r1, 0, 31, -1;", 32)},
      {"the last block", kClean, {lastBlock, 64, 3}},
      {"a lock", kClean, {lock("fence.acq_rel.gpu;"), 64, 2}},
      {"a lock with no fence", kGlobalRace, {lock(""), 64, 2}},
  });
}

TEST(Races, OfMatrixRows) {
  const string rows =
      "and.b32 r1, t, 7; and.b32 r2, t, 32; shl.b32 r1, r1, 4; shl.b32 r2, r2, 2;"
      "mov.u32 r3, s; add.u32 r3, r3, r1; add.u32 r3, r3, r2;";
  // Each lane receives the word that it wrote, but another lane reads it.
  const string load = rows + "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {r0}, [r3];";
  check({
      {"warp barrier", kClean, {fill() + "bar.warp.sync -1;" + load + use()}},
      {"no barrier", kSharedRace, {fill() + load + use()}},
      {"overwritten", kSharedRace, {fill() + bar() + load + refill() + use()}},
  });
}

TEST(Orders, EachGivesItsOutputWhereAnAtomicReturns) {
  const Judged<Runs> runs =
      Kernel{"atom.global.exch.b32 r0, [io], 7; @first st.global.u32 [out], r0;"}.run();
  ASSERT_EQ(runs.value().size(), 2U);
  EXPECT_EQ(std::get<launch::Buffer>(runs->front()[1]).bitsAt(0), 0U);
  EXPECT_EQ(std::get<launch::Buffer>(runs->back()[1]).bitsAt(0), 7U);
}

TEST(Races, OnACellThatATicketPicks) {
  const string byTicket = "st.shared.u32 [s+512], 0;" + bar() +
                          "atom.shared.add.u32 r1, [s+512], 4; mov.u32 r2, s; add.u32 r2, r2, r1;"
                          "st.shared.u32 [r2], t;";
  check({
      {"barrier", kClean, {byTicket + bar() + readOther(0) + use()}},
      {"no barrier", kSharedRace, {byTicket + readOther(0) + use()}},
  });
}

TEST(Races, OfAnUpdateInPlace) {
  const auto update = [](const string& apart, const string& between) {
    return Kernel{"xor.b32 r1, t, " + apart + "; mad.wide.u32 d0, r1, 4, io;" +
                  "ld.global.u32 r0, [d0]; add.u32 r0, r0, 1;" + between +
                  "st.global.u32 [myIo], r0;"};
  };
  const string shuffle = "shfl.sync.bfly.b32 r0, r0, 1, 31, -1;";
  check({
      {"through a shuffle", kClean, update("1", shuffle)},
      {"with none", kGlobalRace, update("1", "")},
      {"of another warp's cells", kGlobalRace, update("32", shuffle)},
  });
}

TEST(Races, OfAsynchronousCopies) {
  const string copy = "cp.async.ca.shared.global [myS], [myIn], 4;";
  const string commit = "cp.async.commit_group;";
  const string second = "cp.async.ca.shared.global [myS+512], [myIn], 4;" + commit;
  const string wait = "cp.async.wait_group 0;";
  const string missingWait = "race missing-wait";
  check({
      {"waited for", kClean, {copy + commit + wait + readOther(0) + use()}},
      {"no wait", missingWait, {copy + commit + bar() + readOther(0) + use()}},
      {"no commit", missingWait, {copy + wait + readOther(0) + use()}},
      {"wait for all", kClean, {copy + "cp.async.wait_all;" + bar() + readOther(32) + use()}},
      {"the older group",
       kClean,
       {copy + commit + second + "cp.async.wait_group 1;" + readOther(0) + use()}},
      {"too weak a wait",
       missingWait,
       {copy + commit + second + "cp.async.wait_group 2;" + readOther(0) + use()}},
      {"no barrier after the wait", kSharedRace, {copy + commit + wait + readOther(1) + use()}},
      {"the barrier before the wait",
       kSharedRace,
       {copy + commit + bar() + wait + readOther(1) + use()}},
      {"a store over it", missingWait, {copy + refill()}},
      {"over bytes being read",
       "race copy-over-read",
       {refill() + bar() + readOther(1) + copy + use()}},
      {"over bytes that were read",
       kClean,
       {refill() + bar() + readOther(1) + bar() + copy + use()}},
      {"all copy the same",
       kClean,
       {"cp.async.cg.shared.global [s], [in], 16; cp.async.wait_all; ld.shared.u32 r0, [s+4];" +
        use()}},
      {"only the source size is read",
       kClean,
       {"cp.async.cg.shared.global [s], [in+1024], 16, 0; cp.async.ca.shared.global [s+16], [0], "
        "4, first;",
        1}},
      {"a source past the end",
       "illegal-access global-out-of-bounds",
       {"cp.async.cg.shared.global [s], [in+1024], 16, 1;", 1}},
  });
}

TEST(Races, MemoryBarriersOrderTheirPhases) {
  const string init = "@first mbarrier.init.shared.b64 [s+1016], 64;";
  const string arrive = "mbarrier.arrive.shared.b64 d0, [s+1016];";
  const string wait = "W: mbarrier.test_wait.shared.b64 p0, [s+1016], d0; @!p0 bra W;";
  const string copy =
      "cp.async.ca.shared.global [myS], [myIn], 4; cp.async.mbarrier.arrive.shared.b64 [s+1016];";
  const string read = readOther(32) + use();
  check({
      {"arrive and wait", kClean, {init + bar() + fill() + arrive + wait + read}},
      {"with copies", kClean, {init + bar() + copy + arrive + wait + read}},
      {"no wait", kSharedRace, {init + bar() + fill() + arrive + read}},
      {"written after arriving", kSharedRace, {init + bar() + arrive + fill() + wait + read}},
      {"no barrier after the init", kSharedRace, {init + arrive}},
      {"never initialised", kUnwritten, {arrive}},
      {"too few arrive", "hang endless-wait", {init + bar() + "@!warp0 ret;" + arrive + wait}},
  });
}

}  // namespace
}  // namespace tilefuzz::executor
