"""The policy: pure functions from an actor, changes and claims to findings."""
