"""The `ltr-demo` command."""
