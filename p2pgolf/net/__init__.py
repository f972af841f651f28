"""Finds tables on the local network, and keeps an authenticated link to every other peer.

`network.Network` is the way in. It uses `discovery/`, and both use `links/`.
"""
