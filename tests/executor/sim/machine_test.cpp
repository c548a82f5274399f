// How threads run: divergence, calls, variables and launches. The conformance test has the GPU's
// answers for single instructions.
#include <random>

#include "kernel.h"

namespace tilefuzz::executor {
namespace {

using std::string;
using testing::Each;
using testing::ElementsAre;

// Each thread stores r0.
Kernel storing(const string& body, int threads = 32, const string& module = "") {
  return {body + "st.global.u32 [myOut], r0;", threads, 1, module};
}

TEST(Divergence, LanesMeetAgainHoweverTheCodeIsLaidOut) {
  const string mask = "activemask.b32 r0;";
  const string coldBlockLast =
      "bra A; J:" + mask + "bra E; A: @!first bra J; mov.u32 r1, 1; bra J; E:";
  const string exitBeforeLoop =
      "mov.u32 r1, t; bra L; X:" + mask +
      "bra E; L: setp.eq.u32 p0, r1, 0; @p0 bra X; sub.u32 r1, r1, 1; bra L; E:";
  EXPECT_THAT(storing(coldBlockLast).output(32), Each(0xFFFFFFFF));
  EXPECT_THAT(storing(exitBeforeLoop).output(32), Each(0xFFFFFFFF));
  EXPECT_THAT(storing("@first call f;" + mask, 32, ".func f() { ret; }").output(32),
              Each(0xFFFFFFFF));
  EXPECT_THAT(storing("mov.u32 r0, 0; @first bra E;" + mask + "E:", 3).output(3),
              ElementsAre(0, 6, 6));
}

TEST(Divergence, ShufflesInTwoBranchesExchange) {
  const string body =
      "add.u32 r1, t, 10; add.u32 r2, t, 20; @first bra A;"
      "shfl.sync.bfly.b32 r3, r1, 1, 31, 3; mov.u32 r0, r3; bra E;"
      "A: shfl.sync.bfly.b32 r0, r2, 1, 31, 3; E:";
  EXPECT_THAT(storing(body, 2).output(2), ElementsAre(11, 20));
}

TEST(Divergence, ALaneCanWaitForAnotherOfItsWarp) {
  const string inTurn =
      "W: ld.volatile.global.u32 r0, [io]; add.u32 r1, r0, t; setp.ne.u32 p0, r1, 3; @p0 bra W;"
      "red.global.add.u32 [io], 1;";
  EXPECT_THAT(storing(inTurn, 4).output(4), ElementsAre(3, 2, 1, 0));
}

TEST(Divergence, AnInstructionMayOverwriteItsGuard) {
  EXPECT_THAT(
      storing("setp.eq.u32 p1, t, 99; @first setp.ne.u32 first|p1, t, 0; selp.u32 r0, 1, 0, p1;", 2)
          .output(2),
      ElementsAre(1, 0));
}

TEST(Calls, RecurseWithTheirOwnRegistersAndFrames) {
  // sum(n) = n + n + sum(n - 1), with one n kept in a register and one on the stack.
  const string sum =
      ".func (.reg .b32 y) sum(.reg .b32 n) { .reg .b32 m; .reg .pred p; .local .b32 kept;"
      "mov.b32 y, 0; setp.eq.u32 p, n, 0; @p ret; st.local.b32 [kept], n; sub.u32 m, n, 1;"
      "call (y), sum, (m); ld.local.b32 m, [kept]; add.u32 y, y, m; add.u32 y, y, n; }";
  EXPECT_THAT(storing("call (r0), sum, (t);", 5, sum).output(5), ElementsAre(0, 2, 6, 12, 20));
}

TEST(Calls, StartWithAnUnwrittenFrame) {
  const string module =
      ".func set() { .local .b32 x; st.local.b32 [x], 1; }"
      ".func (.reg .b32 y) get() { .local .b32 x; ld.local.b32 y, [x]; }";
  EXPECT_EQ(storing("call set; call (r0), get;", 1, module).outcome(),
            "illegal-access unwritten-memory");
}

TEST(Calls, GoThroughPointersThatDifferByLane) {
  const string module =
      ".func (.param .b32 y) one() { st.param.b32 [y], 1; } .func (.param .b32 y) two() "
      "{ st.param.b32 [y], 2; } .const .u64 table[2] = {one, two};";
  const string call =
      "{ .param .b32 y; P: .callprototype (.param .b32 _) _; call (y), d0, P; ld.param.b32 r0, "
      "[y]; }";
  const string lookUp = "mad.wide.u32 d1, t, 8, table; ld.const.u64 d0, [d1];";
  EXPECT_THAT(storing(lookUp + call, 2, module).output(2), ElementsAre(1, 2));
  EXPECT_EQ(storing("mov.u64 d0, 8;" + call, 1, module).outcome(), "illegal-access bad-jump");
}

TEST(Variables, StartAsInitialisedInEachRun) {
  const string module =
      ".global .u32 rows[2][2] = {{1}, {3, 4}}; .global .u64 last = generic(rows)+12;"
      ".const .u16 open[] = {5, 6};";
  const Kernel kernel{
      "atom.global.add.u32 r0, [rows+4], 9; ld.global.u32 r1, [rows+8];"
      "ld.global.u64 d0, [last]; ld.u32 r2, [d0]; ld.const.u16 r3, [open+2];"
      "st.global.v4.u32 [out], {r0, r1, r2, r3};",
      1, 1, module};
  EXPECT_THAT(kernel.output(4), ElementsAre(0, 3, 4, 6));
  EXPECT_THAT(kernel.output(4), ElementsAre(0, 3, 4, 6));
}

TEST(Variables, BracesScopeRegistersAndLabels) {
  const string twice = "{ .reg .b32 t; mov.u32 t, 5; bra A; trap; A: add.u32 r0, r0, t; }";
  const string vector = ".reg .v2 .b32 v; ld.global.v2.b32 v, [in+8]; add.u32 r0, v.y, t;";
  EXPECT_THAT(storing(vector + twice + twice, 2).output(2), ElementsAre(13, 14));
}

TEST(Video, ComparesEachField) {
  const std::pair<string, uint32_t> cases[] = {{"vset4.u32.u32.lt", 0x00010000},
                                               {"vset4.s32.s32.lt", 0x01010000},
                                               {"vset4.u32.u32.ge", 0x01000101},
                                               {"vset4.u32.u32.eq", 0x00000100},
                                               {"vset2.s32.s32.gt", 0x00000001}};
  for (const auto& [form, expected] : cases)
    EXPECT_THAT(storing(form + " r0, 0xFF010203, 0x02020202, 0;").output(1), ElementsAre(expected))
        << form;
}

TEST(Matrices, WmmaMultipliesInEachShape) {
  const auto registers = [](int first, int count) {
    string list = "r" + std::to_string(first);
    for (int i = 1; i < count; ++i) list += ", r" + std::to_string(first + i);
    return "{" + list + "}";
  };
  // Both factors are the bytes of `in`: A by rows, and B by columns with a stride of 32.
  const auto byteAt = [](int index) { return index % 4 == 0 ? index / 4 : 0; };
  for (const auto& [rows, columns] : {std::pair{16, 16}, {32, 8}, {8, 32}}) {
    const string form = fmt::format(".sync.aligned.m{}n{}k16", rows, columns);
    const string a = registers(8, rows / 8);
    const string b = registers(8 + rows / 8, columns / 8);
    const string c = registers(0, 8);
    const Kernel kernel{
        fmt::format("wmma.load.a{0}.row.u8 {1}, [in]; wmma.load.b{0}.col.u8 {2}, [in], 32;"
                    "wmma.load.c{0}.row.s32 {3}, [in]; wmma.mma{0}.row.col.s32.u8.u8.s32 {3}, {1}, "
                    "{2}, {3};"
                    "wmma.store.d{0}.row.s32 [out], {3};",
                    form, a, b, c),
        32};
    std::vector<uint32_t> expected;
    for (int cell = 0; cell < rows * columns; ++cell) {
      expected.push_back(cell);
      for (int k = 0; k < 16; ++k)
        expected.back() += byteAt(cell / columns * 16 + k) * byteAt(cell % columns * 32 + k);
    }
    EXPECT_EQ(kernel.output(256), expected) << form;
  }
}

TEST(Launches, LeaveUnwrittenOutputsPoisoned) {
  EXPECT_THAT(storing("mov.u32 r0, 7;", 1).output(2), ElementsAre(7, 0xCDCDCDCD));
}

TEST(Launches, GiveABufferOnlyTheAlignmentThatItPromises) {
  const Kernel kernel{"ld.global.v2.u32 {r0, r1}, [in];"};
  launch::Launch launch = kernel.launch();
  std::get<launch::Buffer>(launch.arguments[0]).alignment = 8;
  EXPECT_TRUE(makeSimulator()->run(kernel.source(), launch));
  std::get<launch::Buffer>(launch.arguments[0]).alignment = 4;
  EXPECT_EQ(makeSimulator()->run(kernel.source(), launch).error().kind, "misaligned");
}

TEST(Launches, LetAnAtomicOnALastByteTakeItsWord) {
  const auto kindOf = [](const string& body) {
    const Kernel kernel{body, 4};
    launch::Launch launch = kernel.launch();
    launch.arguments[2] = launch::Buffer{"io", ElementType::U8, {2}, launch::Access::InOut, {0, 0}};
    const Judged<Runs> runs = makeSimulator()->run(kernel.source(), launch);
    return runs ? "clean" : runs.error().kind;
  };
  const auto retryLoop = [](const string& increment) {
    return "ld.global.u32 r0, [io]; L: add.u32 r1, r0, " + increment +
           "; atom.global.cas.b32 r2, [io], r0, r1; setp.ne.u32 p0, r2, r0; mov.b32 r0, r2; @p0 "
           "bra L;";
  };
  EXPECT_EQ(kindOf(retryLoop("0x100")), "clean");
  EXPECT_EQ(kindOf(retryLoop("0x10000")), "global-out-of-bounds");
  EXPECT_EQ(kindOf("red.global.or.b32 [io], 0x100;"), "clean");
  EXPECT_EQ(kindOf("red.global.add.u32 [io], 1;"), "global-out-of-bounds");
  EXPECT_EQ(kindOf("ld.global.u32 r0, [io];"), "global-out-of-bounds");
}

TEST(Launches, BeyondTheLimitsAreUnsupported) {
  EXPECT_EQ((Kernel{"", 1, 1 << 30}.outcome()), "unsupported too-large");
  EXPECT_EQ(Kernel{".local .b8 huge[99999999];"}.run().error().verdict, Verdict::Unsupported);
}

TEST(BadInput, AnyMixOfInstructionsGetsAnAnswer) {
  const std::vector<string> mnemonics = {"add.u32",
                                         "mad.wide.s16",
                                         "ld.v2.u64",
                                         "st.shared.v4.b8",
                                         "atom.cas.b64",
                                         "red.add.f16x2.noftz",
                                         "mov.b64",
                                         "cvt.rn.f16x2.f32",
                                         "setp.lt.and.f16x2",
                                         "bar.red.popc.u32",
                                         "bar.sync",
                                         "call",
                                         "bra",
                                         "brx.idx",
                                         "shfl.sync.up.b32",
                                         "cp.async.ca.shared.global",
                                         "mbarrier.init.b64",
                                         "ret",
                                         "ldmatrix.sync.aligned.m8n8.x2.b16",
                                         "mbarrier.arrive.b64",
                                         "cvta.local.u64",
                                         "set.eq.u16.f16x2"};
  const std::vector<string> operands = {
      "t",    "r0",    "d0",    "io",  "h0",    "first",   "!p0",      "p0|p1",
      "_",    "4",     "-1",    "1.5", "s",     "f",       "L",        "k",
      "[io]", "[s+4]", "[myS]", "[l]", "[pIn]", "{r0, t}", "{d0, io}", "{h0, h1, h2, h3}",
      "{}",   "(t)",   "(l)"};
  int ran = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    std::mt19937 random(seed);
    string body = ".local .b64 l; " + mnemonics[random() % mnemonics.size()];
    for (unsigned i = 0, count = random() % 4; i < count; ++i)
      body += (i == 0 ? " " : ", ") + operands[random() % operands.size()];
    const Judged<Runs> runs = Kernel{body + "; L:", 33, 1, ".func f(.reg .b32 x) {}"}.run();
    ran += runs ? 1 : 0;
    EXPECT_TRUE(runs || !runs.error().summary.empty()) << "seed " << seed;
  }
  EXPECT_GT(ran, 0);
}

}  // namespace
}  // namespace tilefuzz::executor
