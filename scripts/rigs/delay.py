"""A long cable for kernels without netem: passes frames between two tap devices, late.

Usage: delay.py SECONDS DEVICE DEVICE. It makes the devices, prints a line, and runs until killed.
"""
import fcntl
import os
import select
import struct
import sys
import time
from collections import deque

# From linux/if_tun.h. Offloads keep TCP's large segments whole, so that few frames pass.
TUNSETIFF, TUNSETOFFLOAD = 0x400454CA, 0x400454D0
IFF_TAP, IFF_NO_PI, IFF_VNET_HDR = 0x0002, 0x1000, 0x4000
TUN_F_CSUM, TUN_F_TSO4 = 0x01, 0x02
FRAME_BYTES = 1 << 17


def open_tap(name: str) -> int:
    tap = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(tap, TUNSETIFF,
                struct.pack("16sH22x", name.encode(), IFF_TAP | IFF_NO_PI | IFF_VNET_HDR))
    fcntl.ioctl(tap, TUNSETOFFLOAD, TUN_F_CSUM | TUN_F_TSO4)
    return tap


def relay(delay_s: float, first: int, second: int) -> None:
    under_way: deque[tuple[float, int, bytes]] = deque()
    while True:
        while under_way and under_way[0][0] <= time.monotonic():
            os.write(*under_way.popleft()[1:])
        wait_s = max(under_way[0][0] - time.monotonic(), 0) if under_way else None
        for tap in select.select([first, second], [], [], wait_s)[0]:
            under_way.append((time.monotonic() + delay_s, first + second - tap,
                              os.read(tap, FRAME_BYTES)))


if __name__ == "__main__":
    taps = [open_tap(name) for name in sys.argv[2:]]
    # The ranks spin on every core.
    os.nice(-20)
    print("ready", flush=True)
    relay(float(sys.argv[1]), *taps)
