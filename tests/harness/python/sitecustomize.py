"""Python reads this at its start. A test's processes end too soon to gain by collecting garbage."""

import atexit
import gc

gc.disable()
atexit.register(gc.freeze)
