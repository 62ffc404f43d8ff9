"""Chains on a Dask cluster: over a chunked array, or over a list of files."""

try:
    from ._array import filter_array
    from ._files import Report, filter_files
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"pixfuse.dask needs {error.name}: install pixfuse with its extra, as 'pixfuse[dask]'"
    ) from error

__all__ = ["Report", "filter_array", "filter_files"]
