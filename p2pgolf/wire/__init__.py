"""What peers send and records hold: types, canonical msgpack, signatures, limits."""
