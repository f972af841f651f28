"""The measurements in docs/performance.md, and those of links."""
