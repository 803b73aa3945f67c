"""Turns a tool call or a shell line into effects. It judges nothing."""
