import argparse
import importlib

PARTS = ["live", "commands", "experiments", "scaling", "pages", "rates"]

parser = argparse.ArgumentParser("python make.py bench")
parser.add_argument("part", nargs="?", choices=PARTS, help="by default, the first three")
chosen = parser.parse_args().part
for part in [chosen] if chosen else PARTS[:3]:
    importlib.import_module(f"bench.{part}").main()
