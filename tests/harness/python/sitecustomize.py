"""Python reads this at its start. A test's processes end too soon to gain by collecting garbage."""

import atexit
import gc
import sys


class FreezeWhenPytestHasLoaded:
    """pytest collects garbage as it ends. That need not go through its own modules' objects."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "_pytest.unraisableexception":
            gc.freeze()


gc.disable()
atexit.register(gc.freeze)
sys.meta_path.insert(0, FreezeWhenPytestHasLoaded())
