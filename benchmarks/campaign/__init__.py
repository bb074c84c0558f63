"""The Chilean study's quality process, run by simulated people on real rows."""
