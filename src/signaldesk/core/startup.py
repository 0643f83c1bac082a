"""What each of our programs does first."""

import atexit
import gc
import sys

_M_ARENA_MAX = -8


def tune_interpreter() -> None:
    """Imports make many objects and no garbage, and collecting at exit frees what the system frees anyway."""
    gc.set_threshold(50_000, 10, 10)
    atexit.register(gc.freeze)
    # A thread in a transaction needs the interpreter back after each statement, and by default waits 5 ms for it.
    sys.setswitchinterval(0.0005)
    if sys.platform == "linux":
        import ctypes

        # glibc gives each thread a heap, which keeps what it frees: a quarter of a large run's memory.
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(_M_ARENA_MAX, 1)
