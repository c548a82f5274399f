# run.sh BODY [SUBBLOCKS [BLOCKS]] runs the lines of BODY on the pipes executor. `out` is an unwritten
# f32[16]. `whole` is a tile of 2 by 8 with the views `top` and `bottom`, and `other` lies apart.
cat > "$1.cpp" <<END
__global__ AICORE void kernel(__gm__ float* out) {
  using Whole = Tile<TileType::Vec, float, 2, 8, BLayout::RowMajor, 2, 8, SLayout::NoneBox, 512>;
  using Row = Tile<TileType::Vec, float, 1, 8>;
  using Out = GlobalTensor<float, pto::Shape<1, 1, 1, 2, 8>, pto::Stride<16, 16, 16, 8, 1>>;
  Whole whole; Whole other; Row top; Row bottom;
  TASSIGN(whole, 0); TASSIGN(other, 64); TASSIGN(top, 0);
  TASSIGN(bottom, reinterpret_cast<uint64_t>(whole.data() + 8));
  Out all = Out(out);
$(cat "$1")
}
END
exec tilefuzz exec "$1.cpp" --executor pipes --grid "${3:-1}" --block "${2:-1}" --arg 'f32[16]' \
  --all --step-limit 100000
