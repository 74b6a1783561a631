"""Streamlit glue: the shell, the state, shared controls and the components."""

import os

# After a product OpenBLAS's threads would spin, on a core that a class needs. NumPy reads this as it loads.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
