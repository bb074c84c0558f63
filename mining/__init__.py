"""Argument mining on essays: essays in, components and relations out.

Start at `mining.recipes`. Importing this package does not import torch.
"""
