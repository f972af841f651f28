"""Finds tables on the local network, and keeps an authenticated link to every other peer.

`sightings.Search` finds tables, and `network.Network` announces ours and keeps its `links/`.
"""
