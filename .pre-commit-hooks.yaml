- id: litcheck-audit
  name: litcheck audit
  description: Finds checks that never run or cannot fail.
  entry: litcheck audit
  language: python
  files: \.(ll|mir|mlir|test)$
  exclude: (^|/)Inputs/

- id: litcheck-update-check
  name: litcheck update --check
  description: Fails when generated checks are stale.
  entry: litcheck update --check --update-only
  language: python
  files: \.(ll|mir|mlir|test)$
  exclude: (^|/)Inputs/
  # The command runs its files in parallel itself.
  require_serial: true
