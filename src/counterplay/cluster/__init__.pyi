# The engines that the registry offers.

from .sharded import ShardedTraversal as ShardedTraversal
