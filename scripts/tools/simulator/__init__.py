"""Real sessions in memory: `Room` for a scripted game, and `Simulation` for a seeded one."""
