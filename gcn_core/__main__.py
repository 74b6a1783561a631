"""``python -m gcn_core``: the commands, on a machine that has no Streamlit."""

import sys

from gcn_core.cli import main

sys.exit(main(sys.argv[1:]))
