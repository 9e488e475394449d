"""Regenerates the checks in test files: the same as `litcheck update`."""

import sys

import litcheck

if __name__ == "__main__":
    sys.exit(litcheck.main(["update", *sys.argv[1:]]))
