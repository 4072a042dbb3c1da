import argparse
import importlib

PARTS = ["commands", "experiments", "scaling", "pages", "rates"]

parser = argparse.ArgumentParser("python make.py bench")
parser.add_argument("part", nargs="?", choices=PARTS, help="by default, the first two")
chosen = parser.parse_args().part
for part in [chosen] if chosen else PARTS[:2]:
    importlib.import_module(f"bench.{part}").main()
