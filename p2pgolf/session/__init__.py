"""The protocol: frames and moves in; what to save, send and show out. Does no I/O."""
