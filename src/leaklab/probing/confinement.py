"""Start a program that the system lets write only in certain folders."""

import ctypes
import json
import os
import struct
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

# For /dev/null, and for the shared memory of a script that uses several cores.
DEVICES = Path("/dev")

# From Linux's landlock.h. The system calls have these numbers on every architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH, _NO_NEW_PRIVILEGES = 1, 1, 38
_WRITE_FILE, _REMOVE_OR_MAKE, _MOVE, _TRUNCATE = 1 << 1, 0b1_1111_1111 << 4, 1 << 13, 1 << 14


def start_confined(
    command: Sequence[str], writable: Sequence[Path], **options: Any
) -> "subprocess.Popen[bytes]":
    """As `Popen`. The limit also holds for each program that this one starts."""
    writable = [DEVICES, *writable]
    if sys.platform == "darwin":
        names = (json.dumps(str(path.resolve()), ensure_ascii=False) for path in writable)
        allowed = "".join(f"(allow file-write* (subpath {name}))" for name in names)
        profile = f"(version 1)(allow default)(deny file-write*){allowed}"
        return subprocess.Popen(["/usr/bin/sandbox-exec", "-p", profile, *command], **options)

    def start() -> "subprocess.Popen[bytes]":
        _landlock(writable)
        return subprocess.Popen(command, **options)

    # Landlock binds one thread for good, and what that thread starts. So this one is thrown away.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(start).result()


def can_confine(folder: Path) -> bool:
    """Found by trying, in an empty `folder`: it depends on the kernel, and on any container."""
    if sys.platform not in ("linux", "darwin"):
        return False
    (inside := folder / "inside").mkdir()
    command = ["/bin/sh", "-c", "echo > inside/written; echo > written"]
    try:
        start_confined(command, [inside], cwd=folder, stderr=subprocess.DEVNULL).wait()
    except OSError:
        return False
    return (inside / "written").exists() and not (folder / "written").exists()


def _landlock(writable: Sequence[Path]) -> None:
    if sys.platform != "linux":
        raise OSError("Only Linux has Landlock.")
    libc = ctypes.CDLL(None, use_errno=True)

    def call(function: Any, *arguments: int | bytes) -> int:
        result = function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
        if result < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return int(result)

    version = call(libc.syscall, _CREATE_RULESET, 0, 0, _ASK_VERSION)
    on_files = _WRITE_FILE | _TRUNCATE * (version >= 3)
    on_folders = on_files | _REMOVE_OR_MAKE | _MOVE * (version >= 2)
    rules = call(libc.syscall, _CREATE_RULESET, struct.pack("=Q", on_folders), 8, 0)
    try:
        for path in writable:
            place = os.open(path, os.O_PATH)
            try:
                rule = struct.pack("=Qi", on_folders if path.is_dir() else on_files, place)
                call(libc.syscall, _ADD_RULE, rules, _PATH_BENEATH, rule, 0)
            finally:
                os.close(place)
        call(libc.prctl, _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        call(libc.syscall, _RESTRICT_SELF, rules, 0)
    finally:
        os.close(rules)
