"""The garbage collector's settings for a process of our own. A library must leave them alone."""

import gc

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def spare_the_collector() -> None:
    """Call once started. At its defaults the collector walks a large pool again and again during a pass."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
