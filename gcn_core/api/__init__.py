"""The public functions. Each imports its heavy libraries when it is first called."""
