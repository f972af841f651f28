"""The measurements in docs/performance.md and docs/network.md."""
