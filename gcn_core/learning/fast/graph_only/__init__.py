"""The baselines that use the graph alone, and no features: label propagation and Node2Vec.

They have no `Network`, and always run on the CPU. ``trainer.py`` fits them into the common training loop.
"""
