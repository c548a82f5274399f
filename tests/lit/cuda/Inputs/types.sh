# Writes integers.tile and floats.tile, for each of their types, into the folder $1.
set -e
inputs=$(dirname "$0")
rm -rf "$1"
mkdir -p "$1"
for row in i8:-11:127 i16:-11:32767 i32:-11:2147483647 i64:-11:9223372036854775807 \
  u8:0:255 u16:0:65535 u32:0:4294967295 u64:0:18446744073709551615; do
  rest=${row#*:}
  sed "s/TYPE/${row%%:*}/g; s/LOW/${rest%:*}/; s/TOP/${rest#*:}/" "$inputs/integers.tile" \
    >"$1/${row%%:*}.tile"
done
for row in f16:u16:inf bf16:i16:inf f32:u32:inf f64:i64:inf f8e4m3:i8:448.0 f8e5m2:u8:inf; do
  rest=${row#*:}
  sed "s/TYPE/${row%%:*}/g; s/BITS/${rest%:*}/g; s/FAR/${rest#*:}/g" "$inputs/floats.tile" \
    >"$1/${row%%:*}.tile"
done
cp "$inputs/hazards.tile" "$1"
