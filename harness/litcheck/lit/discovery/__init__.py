"""Finds suites, their build trees and their tests."""

from litcheck.lit.discovery.tests import Discovery

__all__ = ["Discovery"]
