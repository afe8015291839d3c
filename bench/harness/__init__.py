"""The benchmark harness. To add a server, edit programs.py; to add a row or a target, rows.py."""
