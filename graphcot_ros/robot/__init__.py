"""The arm: its profile, kinematics, hand and coordinate frames."""
