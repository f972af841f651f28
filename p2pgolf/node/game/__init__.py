"""One game at one peer. `loop.GameLoop` starts its tasks, and decides when it is over."""
