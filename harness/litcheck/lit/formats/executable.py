"""`ExecutableTest`: each file is a program, which passes by exiting with 0."""

import os

from litcheck.lit.formats.expectations import as_expected, left_out, should_fail
from litcheck.lit.formats.programs import run_program
from litcheck.lit.formats.protocol import OneTestAFile
from litcheck.lit.results import Code, Result
from litcheck.lit.suite import Test


class Executables(OneTestAFile):
    def run(self, test: Test) -> Result:
        options = self.host.options
        if result := left_out(test, options):
            return result
        if not options.execute:
            return test.result(Code.PASS, test.source_path)
        # Unlike other tests, these inherit the whole environment under lit.
        inherited = {name: value for name, value in os.environ.items() if name not in test.config.environment}
        ending = run_program(self.host, test, [test.source_path], inherited)
        result = test.result(ending.code, f"{test.source_path}\n{ending.output}{ending.errors}\n{ending.cause}\n")
        result.programs = ending.programs
        return as_expected(result, should_fail(test, options))
