"""An audit in each of its formats. Every one streams, so memory does not grow with the history."""
