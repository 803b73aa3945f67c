"""What the commands do, from claim to release."""
