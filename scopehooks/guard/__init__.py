"""One call's context: look at the disk, gather facts, judge, record."""
