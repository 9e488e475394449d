/* The CRC-32 of each lane's own record, four bits at a time from a constant table. */
#include "builtins.h"

#define BIT(x) ((x) >> 1 ^ ((x) & 1 ? 0xEDB88320u : 0))
#define NIBBLE(x) BIT(BIT(BIT(BIT(x##u))))

constant uint remainders[16] = {
    NIBBLE(0), NIBBLE(1), NIBBLE(2),  NIBBLE(3),  NIBBLE(4),  NIBBLE(5),  NIBBLE(6),  NIBBLE(7),
    NIBBLE(8), NIBBLE(9), NIBBLE(10), NIBBLE(11), NIBBLE(12), NIBBLE(13), NIBBLE(14), NIBBLE(15),
};

KERNEL crc32(global uint *checksums, global const uchar *records, uint length) {
  global const uchar *record = records + global_id() * length;
  uint crc = ~0u;
  for (uint i = 0; i < length; i++) {
    crc ^= record[i];
    crc = crc >> 4 ^ remainders[crc & 15];
    crc = crc >> 4 ^ remainders[crc & 15];
  }
  checksums[global_id()] = ~crc;
}
