"""Where the app's scripts and samples are, in an installed wheel or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

APP_FOLDER = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
SAMPLE_FOLDER = APP_FOLDER / "sample_data"
SAMPLE_FILE = SAMPLE_FOLDER / "simulated_study.csv"
BETTORS_NAME, BETTORS_FILE = "Simulated bettors", SAMPLE_FOLDER / "simulated_bettors.csv"
TEMPLATE_FILE = SAMPLE_FOLDER / "template.csv"

SAMPLE_NAME, RECORDED_NAME = "Simulated sample", "Recorded SmolLM2 run"
RECORDED_GAME_NAME = "Recorded SmolLM2 betting game"
BUILT_IN = {
    SAMPLE_NAME: SAMPLE_FILE,
    BETTORS_NAME: BETTORS_FILE,
    RECORDED_GAME_NAME: SAMPLE_FOLDER / "recorded_game.csv",
    RECORDED_NAME: SAMPLE_FOLDER / "recorded_run.csv",
}
# A user's dataset may already have the name of any later sample, and then hides that sample.
RESERVED_NAMES = (SAMPLE_NAME, RECORDED_NAME)
