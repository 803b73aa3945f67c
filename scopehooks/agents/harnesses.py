from scopehooks.agents import claude, codex, gemini
from scopehooks.agents.event import Harness

HARNESSES: dict[str, Harness] = {"claude": claude, "codex": codex, "gemini": gemini}
