# The engines that the registry offers.

from .gpu.gpu_traversal import GpuTraversal as GpuTraversal
from .kept_tables import KeptTables as KeptTables
from .lanes.lane_sampler import LaneSampler as LaneSampler
from .leaves.leaf_traversal import LeafTraversal as LeafTraversal
from .linear_program import LinearProgram as LinearProgram
from .native.native_source import NativeSampler as NativeSampler
from .public_chance import PublicChanceSampler as PublicChanceSampler
from .range_rules import RangeRuleTraversal as RangeRuleTraversal
from .range_vectors import RangeTraversal as RangeTraversal
from .restricted_response import RestrictedResponse as RestrictedResponse
from .sampling.dealing import PublicSampler as PublicSampler
from .sampling.deck import DeckSampler as DeckSampler
from .sampling.graph_source import GraphSampler as GraphSampler
from .sampling.listed_source import ListedSampler as ListedSampler
from .sequence import Traversal as Traversal
from .sequence_rules import RuleTraversal as RuleTraversal
from .tabular import TabularTraversal as TabularTraversal
