"""The full-screen view. `app` has its entry points, and each `Page` draws on a `Canvas`."""
