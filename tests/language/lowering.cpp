// `supported` and `lowered_t`: which instruction and which policies a description becomes.
#include <language/asking.hpp>

namespace language {
namespace {

/// The instruction that @p g takes on @p backend, or "none".
template <class G, class Backend>
std::string instruction(G g, Backend backend) {
  if constexpr (supported_v<decltype(g | backend)>) {
    return lowered_t<G, Backend>::plan.instruction.letters;
  } else {
    return "none";
  }
}

/// Expects @p g to take an instruction with these @p words on sm70, sm75, sm80 and sm90.
void expect_instructions(auto g, const std::array<const char*, 4>& words) {
  EXPECT_THAT((std::array{instruction(g, sm70), instruction(g, sm75), instruction(g, sm80),
                          instruction(g, sm90)}),
              testing::ElementsAre(HasSubstr(words[0]), HasSubstr(words[1]), HasSubstr(words[2]),
                                   HasSubstr(words[3])));
}

constexpr const char* fma = "multiply-add";

TEST(Instructions, SixteenBitFloats) {
  expect_instructions(halves, {"m8n8k4", "m16n8k8", "m16n8k16", "wgmma"});
  expect_instructions(product<bf16>, {fma, fma, "m16n8k16.row.col.f32.bf16", "wgmma"});
  EXPECT_THAT(instruction(halves | accumulate<f16>, sm80), HasSubstr("f16.f16.f16.f16"));
  EXPECT_THAT(instruction(halves | mma, sm90), HasSubstr("m16n8k16"));
  EXPECT_THAT(instruction(halves | simt, sm90), HasSubstr(fma));
}

TEST(Instructions, EightBits) {
  expect_instructions(product<s8, u8, s32>, {"dp4a", "m8n8k16", "m16n8k32", "wgmma"});
  expect_instructions(product<e4m3, e5m2, float>, {"m8n8k4", "m16n8k8", "m16n8k32", "wgmma"});
}

TEST(Instructions, PackedTypes) {
  expect_instructions(product<u4, s4, s32>, {"none", "m8n8k32", "m16n8k64", "m16n8k64"});
  expect_instructions(xor_bits, {"none", "m8n8k128", "xor", "xor"});
  expect_instructions(product<b1, b1, s32>, {"none", "none", "m16n8k256", "and"});
}

TEST(Instructions, FloatIsNeverRoundedUnasked) {
  expect_instructions(product<float>, {fma, fma, fma, fma});
  expect_instructions(product<float> | tf32, {fma, fma, "tf32", "wgmma"});
  expect_instructions(product<float, f16> | split_f16, {"m8n8k4", "m16n8k8", "m16n8k16", "wgmma"});
  expect_instructions(product<float> | split_tf32, {fma, fma, "tf32", "wgmma"});
  EXPECT_THAT(instruction(product<c32>, sm80), HasSubstr(fma));
  EXPECT_THAT(instruction(product<c32> | tf32, sm80), HasSubstr("tf32"));
}

TEST(Instructions, DoublesTakeAWiderShapeOnHopper) {
  expect_instructions(product<double>, {fma, fma, "m8n8k4", "m16n8k"});
  expect_instructions(product<c64>, {fma, fma, "m8n8k4", "m16n8k"});
}

TEST(Instructions, Wmma) {
  expect_instructions(product<bf16> | wmma, {"none", "none", "m16n16k16", "m16n16k16"});
  EXPECT_THAT(instruction(halves | wmma_shape<32, 8, 16>, sm70), HasSubstr("wmma.m32n8k16"));
  EXPECT_EQ(instruction(product<s8> | wmma, sm70), "none");
  EXPECT_THAT(instruction(product<s8> | wmma, sm75), HasSubstr("wmma.m16n16k16"));
}

TEST(Policies, FollowTileWarpsAndStages) {
  using Kernel =
      lowered_t<decltype(halves | tile<64, 128, 32> | warps<1, 4, 2> | stages<5>), backends::Sm80>;
  EXPECT_EQ((std::array{Kernel::tile_m, Kernel::tile_n, Kernel::tile_k}),
            (std::array{64, 128, 32}));
  EXPECT_EQ(Kernel::threads, 32 * 1 * 4 * 2);
  EXPECT_EQ(Kernel::StageA::bytes, 64 * 32 * 2);
  EXPECT_EQ(Kernel::plan.shared_bytes, 5 * (64 + 128) * 32 * 2);
}

TEST(Policies, CopyAsynchronouslyFromAmpereOn) {
  using G = decltype(halves | wmma);
  EXPECT_FALSE((lowered_t<G, decltype(sm70)>::LoaderA::asynchronous));
  EXPECT_FALSE((lowered_t<G, decltype(sm75)>::LoaderB::asynchronous));
  EXPECT_TRUE((lowered_t<G, decltype(sm80)>::LoaderA::asynchronous));
  EXPECT_GT((lowered_t<G, decltype(sm80)>::stages), 2);
}

TEST(Clauses, ComeInAnyOrderAndCanBeNamed) {
  constexpr auto schedule = stages<2> | warps<2, 2>;
  using First =
      lowered_t<decltype(halves | tile<64, 64, 64> | warps<2, 2> | stages<2>), backends::Sm80>;
  EXPECT_TRUE(
      (std::is_same_v<First,
                      lowered_t<decltype(halves | schedule | tile<64, 64, 64>), backends::Sm80>>));
  EXPECT_TRUE(
      (std::is_same_v<First,
                      lowered_t<decltype(tile<64, 64, 64> | halves | schedule), backends::Sm80>>));
}

TEST(Clauses, DropTheBackendsThatCannotHonourThem) {
  EXPECT_TRUE(supported(halves | stages<3>));
  EXPECT_FALSE(supported(halves | stages<3> | sm75));
  EXPECT_THAT(explain(halves | stages<3>),
              testing::AllOf(HasSubstr("sm80"), Not(HasSubstr("sm75"))));
  // Hopper's wgmma has no sliced-K, and that must not break a description from before it.
  EXPECT_THAT(ask(halves | warps<2, 2, 2>, {h100, {256, 256, 256}}), StartsWith("sm80 mma"));
  EXPECT_FALSE(supported(halves | wgmma | warps<2, 2, 2>));
}

TEST(Clauses, DoNotBindTheHost) {
  EXPECT_TRUE(supported(product<b1, b1, s32> | host | wgmma | tile<3, 5, 7> | stages<9>));
}

TEST(Supported, TakesAnyTypeAndNeverFailsToCompile) {
  EXPECT_TRUE(supported_v<const decltype(halves)&>);
  EXPECT_FALSE(supported_v<void>);
  EXPECT_FALSE(supported_v<std::string>);
  EXPECT_FALSE(supported(sm80));
  EXPECT_FALSE(supported(halves | tile<1024, 1024, 4096> | warps<1024, 1024, 1024> | stages<64>));
  EXPECT_FALSE(supported(halves | tile<1, 1, 1>));
}

}  // namespace
}  // namespace language
