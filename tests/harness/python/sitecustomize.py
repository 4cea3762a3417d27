"""Python reads this at its start. A test's processes end too soon to gain by collecting garbage."""

import atexit
import gc

gc.disable()
# pytest asks for several full collections as it ends.
gc.collect = lambda generation=2: 0
atexit.register(gc.freeze)
