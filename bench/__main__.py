import argparse
import importlib

USUAL = ["live", "commands", "experiments"]
ALONE = [*USUAL, "scaling", "pages", "coverage", "background", "outputs"]
# Each part, and the modules that it runs.
PARTS = {name: [name] for name in ALONE} | {
    "rates": ["rates", "probe_rates"],
    "audit-rates": ["rates"],
    "probe-rates": ["probe_rates"],
    "audit-speed": ["audit_speed"],
    "probe-speed": ["probe_speed"],
}

parser = argparse.ArgumentParser("python3 make.py bench")
parser.add_argument("part", nargs="?", choices=PARTS, help="by default, the first three")
chosen = parser.parse_args().part
for module in PARTS[chosen] if chosen else USUAL:
    importlib.import_module(f"bench.{module}").main()
