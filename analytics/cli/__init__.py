"""The `groundtrace` command: parse, call, show."""
