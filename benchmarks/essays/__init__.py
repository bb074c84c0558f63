"""The essay recipes on Argument Annotated Essays: `python -m benchmarks.essays`."""
