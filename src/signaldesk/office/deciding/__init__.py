"""Strategy, tactics, simulation and the policy gate. Pure functions of the world."""
