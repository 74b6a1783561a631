"""Run the subcommands as ``python -m gcn_core``, which also works on a machine without Streamlit."""

import sys

from gcn_core.cli import main

sys.exit(main(sys.argv[1:]))
