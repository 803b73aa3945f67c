"""The policy, and the only code that makes a finding. It does no I/O. `judge.judge` is the way in."""
