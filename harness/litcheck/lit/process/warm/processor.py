"""All that warming a native program needs to know of the processor and of Linux's calls on it."""

from collections.abc import Mapping
from typing import NamedTuple


class Processor(NamedTuple):
    elf_machine: int
    # Positions among the 64-bit words of the kernel's `user_regs_struct`.
    register_count: int
    program_counter: int
    stack_pointer: int
    function_arguments: tuple[int, ...]
    call_number: int
    call_arguments: tuple[int, ...]
    call_result: int  # it also holds the number that the instruction reads
    step_pointer: int  # a register that functions preserve
    # Machine code.
    breakpoint: bytes
    system_call: bytes
    function_call: bytes  # of the address in `call_result`, from the start of another function
    longest_instruction: int
    stepper: bytes  # runs the steps of `native.py`
    calls: Mapping[str, int]


_X86_64_CALLS = """
    read=0 write=1 open=2 close=3 stat=4 fstat=5 lstat=6 lseek=8 mmap=9 mprotect=10 munmap=11 brk=12 rt_sigaction=13
    rt_sigprocmask=14 ioctl=16 pread64=17 writev=20 access=21 mremap=25 madvise=28 dup2=33 nanosleep=35 getpid=39
    recvmsg=47 clone=56 fork=57 vfork=58 execve=59 uname=63 fcntl=72 getcwd=79 chdir=80 readlink=89 umask=95
    getrlimit=97 sysinfo=99 getuid=102 getgid=104 geteuid=107 getegid=108 setpgid=109 sigaltstack=131 statfs=137
    prctl=157 arch_prctl=158 gettid=186 futex=202 sched_getaffinity=204 getdents64=217 set_tid_address=218
    clock_nanosleep=230 exit_group=231 openat=257 newfstatat=262 readlinkat=267 faccessat=269 set_robust_list=273
    prlimit64=302 getrandom=318 statx=332 rseq=334 clone3=435 faccessat2=439
"""
_X86_64 = Processor(
    elf_machine=62,
    register_count=27,
    program_counter=16,
    stack_pointer=19,
    function_arguments=(14, 13, 12),  # rdi, rsi, rdx
    call_number=15,  # orig_rax
    call_arguments=(14, 13, 12, 7, 9, 8),  # rdi, rsi, rdx, r10, r8, r9
    call_result=10,  # rax
    step_pointer=5,  # rbx
    breakpoint=b"\xcc",
    system_call=b"\x0f\x05",
    function_call=b"\x50\xff\xd0",  # push rax, which aligns the stack; call rax
    longest_instruction=15,
    stepper=bytes.fromhex(
        "488b03"  # step:  mov   rax, [rbx]
        "488b7b08"  #      mov   rdi, [rbx + 8]
        "488b7310"  #      mov   rsi, [rbx + 16]
        "488b5318"  #      mov   rdx, [rbx + 24]
        "4c8b5320"  #      mov   r10, [rbx + 32]
        "4c8b4328"  #      mov   r8, [rbx + 40]
        "4c8b4b30"  #      mov   r9, [rbx + 48]
        "4885c0"  #        test  rax, rax
        "7818"  #          js    leave
        "0f05"  #          syscall
        "4885c0"  #        test  rax, rax
        "488b4338"  #      mov   rax, [rbx + 56]
        "480f444340"  #    cmovz rax, [rbx + 64]
        "480f484348"  #    cmovs rax, [rbx + 72]
        "4889c3"  #        mov   rbx, rax
        "ebc8"  #          jmp   step
        "4c89c3"  # leave: mov   rbx, r8
        "41ffe2"  #        jmp   r10
    ),
    calls={name: int(number) for name, number in (entry.split("=") for entry in _X86_64_CALLS.split())},
)

PROCESSORS: Mapping[str, Processor] = {"x86_64": _X86_64}
