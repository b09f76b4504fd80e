# cgroup-filter.py CGROUP RULE: attaches an egress filter to the cgroup, as systemd's IPAddressDeny= does.
import ctypes, os, platform, socket, struct, sys

group, rule = sys.argv[1:]
op = lambda code, registers=0, offset=0, value=0: struct.pack("<BBhi", code, registers, offset, value)
verdict = lambda passes: op(0xB7, value=passes) + op(0x95)
# Lets a packet go only if the field of __sk_buff at the offset has the value.
only = lambda offset, value: op(0x61, 0x12, offset) + op(0x15, 2, 2, value) + verdict(0) + verdict(1)
if rule == "nothing":
    program = verdict(0)
elif rule == "ipv6":
    program = only(16, socket.htons(0x86DD))
else:
    program = only(40, socket.if_nametoindex(rule))


def bpf(command, attributes):
    number = {"x86_64": 321, "aarch64": 280}[platform.machine()]
    result = ctypes.CDLL(None, use_errno=True).syscall(number, command, attributes, len(attributes))
    if result < 0:
        sys.exit(os.strerror(ctypes.get_errno()))
    return result


code, licence = ctypes.create_string_buffer(program), ctypes.create_string_buffer(b"MIT")
loaded = bpf(5, struct.pack("IIQQ", 8, len(program) // 8, ctypes.addressof(code), ctypes.addressof(licence)))
bpf(8, struct.pack("IIII", os.open(group, os.O_RDONLY), loaded, 1, 0))
