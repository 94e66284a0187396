"""The embedded MuJoCo world and its seeded scenes."""
