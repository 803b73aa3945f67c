"""A warm process that answers for the sh entry points, since starting Python costs more than a commit should."""
