// Each report of the simulator, beside the nearest kernel that must raise none.
#include "kernel.h"

namespace tilefuzz::executor {
namespace {

using std::string;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

struct Case {
  const char* name;
  string outcome;
  Kernel kernel;
};

void check(const std::vector<Case>& cases) {
  for (const auto& [name, outcome, kernel] : cases) {
    const Judged<Runs> runs = kernel.run();
    EXPECT_EQ(kernel.outcome(), outcome) << name << ": " << (runs ? "" : runs.error().summary);
  }
}

constexpr const char* kClean = "clean";
constexpr const char* kSharedRace = "race shared-race";
constexpr const char* kGlobalRace = "race global-race";
constexpr const char* kUnwritten = "illegal-access unwritten-memory";
constexpr const char* kUnset = "illegal-access unwritten-register";

string fill() { return "st.shared.u32 [myS], t;"; }
string refill() { return "add.u32 r9, t, 100; st.shared.u32 [myS], r9;"; }
string bar() { return "bar.sync 0;"; }
string use() { return "st.global.u32 [myOut], r0;"; }
// Reads the word of thread `t ^ distance`.
string readOther(int distance) {
  return "xor.b32 r8, myS, " + std::to_string(4 * distance) + "; ld.shared.u32 r0, [r8];";
}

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
