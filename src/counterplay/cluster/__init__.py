"""Work on a Dask cluster. Dask is imported only when a scheduler is named."""

import lazy_loader

# The names of `__init__.pyi` are imported when first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
