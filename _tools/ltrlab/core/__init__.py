"""Rows grouped into slates, and the checks, sorting and threads that everything else stands on."""
