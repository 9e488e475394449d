"""Where the checker puts the memory that a function is given, clear of what the compiler allocates itself."""

from wavecc.emulator.memory import SYSTEM

# In each work-item's private space: an entry point's own stack, the caller's objects, and a callee's stack.
CALLERS_OBJECTS = 0x20000
STACK_POINTER = 0x40000
LARGE_RESULT = 0x140000  # where a result goes that registers cannot hold
# In LDS, the module's variables come first. GFX6 needs every address to be positive.
LOCAL_END = 0x4000_0000

KERNEL_ARGUMENTS = SYSTEM + 0xFFFF_FFF0  # so that adding an offset carries
DISPATCH_PACKET = SYSTEM + 0x1000
QUEUE = SYSTEM + 0x2000
SCRATCH_TABLE = SYSTEM + 0x3000
DISPATCH_ID = 0x1_0000_0007
