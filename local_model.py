"""In a checkout, `python -m local_model` is another name for `metacog local-model`."""

import sys

from metacog_core.cli import main

if __name__ == "__main__":
    main(["local-model", *sys.argv[1:]], prog_name="metacog")
