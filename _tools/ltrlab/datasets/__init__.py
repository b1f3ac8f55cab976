"""The book's own data."""
