"""The paths of the files that we ship: inside the package once installed, else beside it."""

from pathlib import Path

PACKAGE = Path(__file__).parent
_HOME = PACKAGE if (PACKAGE / "asm").is_dir() else PACKAGE.parent
ASM = _HOME / "asm"
PACKAGES_SCRIPT = _HOME / "scripts" / "packages"
DEV_CONTAINER = _HOME / ".devcontainer"
EXAMPLES = _HOME / "examples"
EXTENSION = _HOME / "editors" / "vscode"
RUNTIME = ASM / "runtime"
GAMES = ("game25", "twentyone")
