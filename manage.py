#!/usr/bin/env python3
"""Arguendo's command line. Installed from a wheel, the same commands run as `arguendo`."""

from annotate.cli import main

if __name__ == "__main__":
    main()
