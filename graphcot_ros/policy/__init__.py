"""From a sub-goal to a blended horizon of joint targets."""
