"""Speed beside a peer, line by line: `python -m benchmarks.speed [NAME...]`."""
