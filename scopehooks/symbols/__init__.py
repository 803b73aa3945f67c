"""Definitions and callers, read with tree-sitter. Nothing here loads until a symbol is named."""
