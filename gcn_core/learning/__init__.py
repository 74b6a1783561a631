"""Models and training.

Read ``reference.py`` first, then ``models.py`` and ``fast/trainer.py``. The modules ``models``, ``setup`` and
``run`` load without torch.
"""
