"""The full-screen view. `app` has the ways in; everything else draws on a `Canvas`."""
