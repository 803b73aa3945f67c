from scopehooks.harnesses import claude, codex, gemini
from scopehooks.harnesses.event import Harness

HARNESSES: dict[str, Harness] = {"claude": claude, "codex": codex, "gemini": gemini}
