"""What each of our programs does first."""

import atexit
import gc


def speed_up_imports() -> None:
    """Imports make many objects and no garbage, and collecting at exit frees what the system frees anyway."""
    gc.set_threshold(50_000, 10, 10)
    atexit.register(gc.freeze)
