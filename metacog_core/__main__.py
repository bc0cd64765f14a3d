from metacog_core.cli import main

main(prog_name="metacog")
