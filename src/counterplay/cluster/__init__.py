"""Work on a Dask cluster. Dask is imported only when a scheduler is named."""
