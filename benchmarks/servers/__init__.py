"""Arguendo and its peers as real servers on loopback, and the people who use them."""
