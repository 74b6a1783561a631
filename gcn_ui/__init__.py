"""The Streamlit interface: the shell around the pages, the session, shared controls and the components."""

import os

# After a matrix product, OpenBLAS's threads would busy-wait on cores that other users need.
# NumPy reads this variable when it is imported.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
