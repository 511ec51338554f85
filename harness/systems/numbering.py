"""The numbers that machines give their common system calls, which programs copy from tutorials."""

from collections.abc import Mapping

Numbering = Mapping[str, int]

MARS: Numbering = {"exit": 10, "open": 13, "read": 14, "write": 15, "close": 16}
# For each system, the machines whose examples its users are likely to meet.
NEAR_LINUX: Mapping[str, Numbering] = {
    "32-bit ARM": {"exit": 1, "read": 3, "write": 4, "open": 5, "close": 6, "exit_group": 248},
    "x86-64": {"read": 0, "write": 1, "open": 2, "close": 3, "exit": 60, "exit_group": 231},
    "MARS": {"exit": MARS["exit"]},
}
NEAR_MARS: Mapping[str, Numbering] = {
    "MIPS Linux": {"exit": 4001, "read": 4003, "write": 4004, "open": 4005, "close": 4006},
    "RISC-V": {"read": 63, "write": 64, "exit": 93, "open": 1024},
}
