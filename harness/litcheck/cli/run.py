"""`litcheck run`: lit's command line."""

from litcheck.cli.one_run import Run, discover, print_error
from litcheck.cli.run_flags import options_of, parse_flags
from litcheck.lit.errors import LitError
from litcheck.lit.session import Session


def main(argv: list[str]) -> int:
    flags = parse_flags(argv)
    try:
        if flags.watch:
            from litcheck.cli.watch import watch

            return watch(flags)
        with Session(options_of(flags)) as session:
            return Run(flags, session).exit_code(discover(flags, session))
    except LitError as error:
        print_error(error)
        return 2
