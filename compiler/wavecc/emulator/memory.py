"""One byte-addressed memory for all address spaces, laid out as flat addresses see it."""

import zlib

# What the launch environment provides lies above any address that a program is given.
CODE = 0x7000_0000_0000
DATA = 0x7100_0000_0000
SCRATCH = 0x7200_0000_0000
SYSTEM = 0x7300_0000_0000
IMAGES = 0x7400_0000_0000
GDS = 0x7500_0000_0000
VOID = 0x7600_0000_0000  # where an access goes that fails a range check: it reads zeros, and writes nothing
SHARED_APERTURE = 0x0001_0000 << 32
PRIVATE_APERTURE = 0x0002_0000 << 32

MASK32 = 0xFFFF_FFFF
MASK64 = 0xFFFF_FFFF_FFFF_FFFF


def shared_address(offset: int) -> int:
    return SHARED_APERTURE + (offset & MASK32)


def private_address(item: int, offset: int) -> int:
    """Every work-item has a private space of its own."""
    return PRIVATE_APERTURE + ((item + 1) << 32) + (offset & MASK32)


def synchronizer_address(operation: str, resource: int) -> int:
    """Past the addresses of GDS."""
    return GDS + (1 << 32) + (zlib.crc32(operation.encode()) << 2 & ~0xFF) + 4 * (resource % 64)


def flat_address(item: int, address: int) -> int:
    return private_address(item, address) if address >> 32 == PRIVATE_APERTURE >> 32 else address


def describe(address: int) -> str:
    if address >> 32 == SHARED_APERTURE >> 32:
        return f"local[{address & MASK32:#x}]"
    if address >> 48 == PRIVATE_APERTURE >> 48:
        return f"private[{address & MASK32:#x}] of work-item {(address - PRIVATE_APERTURE >> 32) - 1}"
    return f"region[{address - GDS:#x}]" if address >> 40 == GDS >> 40 else f"global[{address:#x}]"


class Memory(dict[int, int]):
    """Bytes by address. One that nothing has set reads as junk, which `seed` varies."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed
        self.written: set[int] = set()
        self.has_smooth_images = True  # or else samples are read from memory
        self.image_shapes: dict[int, str] = {}  # by descriptor, which is where the hardware before GFX10 finds them

    def __missing__(self, address: int) -> int:
        return (address + self.seed) * 0x9E3779B1 >> 15 & 0xFF

    def read(self, address: int, size: int) -> bytes:
        return bytes(size) if address == VOID else bytes(map(self.__getitem__, range(address, address + size)))

    def preset(self, address: int, data: bytes) -> None:
        self.update(enumerate(data, address))

    def catch_up(self, address: int, size: int) -> None:
        """Comes before an atomic operation, which sees what other agents have written since the last load."""

    def write(self, address: int, data: bytes) -> None:
        """A store by the program."""
        self.update(enumerate(data, address))
        self.written.update(range(address, address + len(data)))
