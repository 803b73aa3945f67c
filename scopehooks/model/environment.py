"""The variables of git's and of ours that can change an answer."""

from scopehooks.model.who import OVERRIDE_VARIABLE

# Set by the sh hooks around the user's own. Those may hide edits for a while, so nothing is learnt from the disk.
NESTED_VARIABLE = "SCOPEHOOKS_NESTED"
SHELL_VARIABLE = "SCOPEHOOKS_SHELL"  # "sh" or "powershell": the shell that advice is written for
LOCATION_VARIABLES = ("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
# The worker serves only callers who have the same values of these as it has.
GIT_SETUP_VARIABLES = (
    *("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_NAMESPACE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_CEILING_DIRECTORIES", "GIT_NO_REPLACE_OBJECTS"),
)
COMMITTER_VARIABLES = (
    *(f"GIT_{role}_{part}" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL", "DATE")),
    *("EMAIL", "TZ"),
)
CALL_VARIABLES = (
    *LOCATION_VARIABLES,
    *GIT_SETUP_VARIABLES,
    *COMMITTER_VARIABLES,
    *(OVERRIDE_VARIABLE, NESTED_VARIABLE, "SCOPEHOOKS_JUDGED", "SCOPEHOOKS_PROBE", "PRE_COMMIT"),
    *("GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT", "GIT_EDITOR", "GIT_REFLOG_ACTION", "PATH", "SHELL", SHELL_VARIABLE),
)
