"""The only code that imports pygit2 or runs git. It holds no policy."""
